"""Which file is an annotation's photograph. Annotations record paths from other machines, and names recur."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from wampimuk.datasets.images import is_image
from wampimuk.datasets.regions.outlines import Outlines


def match_photographs(
    annotations: Sequence[Outlines], files: Sequence[PurePosixPath], root: str
) -> list[list[PurePosixPath]]:
    """For each annotation, the files under the folder `root` that fit it best: one, none, or several that tie.

    Letter case and the suffix may differ. A file that two annotations want goes to the one that it fits better.
    """
    by_stem: dict[str, list[PurePosixPath]] = defaultdict(list)
    for file in files:
        by_stem[_stem(_path(str(file)))].append(file)
    folders = {part for file in files for part in _path(str(file)).parent.parts}
    fits = []
    for annotation in annotations:
        wanted = [_path(name) for name in annotation.files]
        # kitchen/1.xml is not about park/1.jpg, even if kitchen/1.jpg is missing.
        required = folders.intersection(wanted[0].parent.parts)
        mentioned = {*wanted[0].parent.parts, *_path(annotation.folder).parts}
        names = {path.name for path in wanted}
        fit: dict[PurePosixPath, tuple[int, bool]] = {}
        for path in wanted:
            for file in by_stem.get(_stem(path), ()):
                found = _path(f"{root}/{file}")
                if required.issubset(found.parts):
                    fit[file] = len(mentioned.intersection(found.parent.parts)), found.name in names
            if fit:
                break
        best = max(fit.values(), default=None)
        fits.append({file: score for file, score in fit.items() if score == best})
    claims: dict[PurePosixPath, tuple[int, bool]] = {}
    for fit in fits:
        for file, score in fit.items():
            claims[file] = max(score, claims.get(file, score))
    return [[file for file, score in fit.items() if score == claims[file]] for fit in fits]


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/").casefold())


def _stem(path: PurePosixPath) -> str:
    return path.stem if is_image(path) or path.suffix == ".xml" else path.name
