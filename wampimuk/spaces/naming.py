"""The whole pipeline, from a photo to its name: a text space, a visual space and the projector between them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.ownership import check_replaceable
from wampimuk.base.progress import log
from wampimuk.base.storage import atomic, check_free, load_arrays, save_arrays
from wampimuk.datasets.images import Images, ImageSet
from wampimuk.spaces.cache import digest
from wampimuk.spaces.projectors import METHODS, Projector
from wampimuk.spaces.retrieval import Choice, Retrieval, choose_settings
from wampimuk.spaces.text.space import TextSpace
from wampimuk.spaces.text.tokens import Tokeniser
from wampimuk.spaces.visual.space import VisualSpace

FILES = {"text": "text.npz", "images": "visual.npz", "fit": "projector.npz"}
"""What each step of `wampimuk space` leaves in a space's folder."""

_NAMING, _KIND, _VERSION = "naming.npz", "naming", 1
_KINDS = {
    "text": {FILES["text"]: "text-space"},
    "images": {FILES["images"]: "visual-space"},
    "fit": {FILES["fit"]: "projector", _NAMING: _KIND},
}
_TRAINING_ROWS = 5_000  # kept to measure hubness against


@dataclass(frozen=True, eq=False)
class Namer:
    """Names images. Make one with `fit_namer` or `Namer.load`."""

    text: TextSpace
    visual: VisualSpace
    projector: Projector
    retrieval: Retrieval
    seen: tuple[str, ...]  # the words that the projector was trained on
    training: np.ndarray  # (rows, visual dimensions): some of what it was trained on
    held_out: dict[str, float]  # `seen`, `unseen` and `harmonic` top-1 accuracy of its settings; empty if not chosen

    def name(
        self,
        images: Images,
        labels: Sequence[str] = (),
        count: int = 5,
        new: Mapping[str, Sequence[str]] | None = None,
    ) -> list[list[tuple[str, float]]]:
        """For each image, the `count` best names, with their scores.

        They are chosen among `labels` and the `new` words, which are known only from the sentences given with each.
        Without either, they are chosen among all the words of the text space.
        """
        count, new = check_whole("count", count), new or {}
        known = [word for word in dict.fromkeys(labels) if word not in new] if len(labels) or new else self.text.words
        rows = [self.text.find(word) or 0 for word in known] if len(labels) or new else np.arange(len(known))
        vectors = self.text.lookup(known) if len(labels) or new else self.text.vectors
        seen = np.isin([*rows, *[-1] * len(new)], [self.text.find(word) or 0 for word in self.seen])
        words, vectors = [*known, *new], np.vstack([vectors, *(self._heard(*each) for each in new.items())])
        scores = self.retrieval.scores(self.projector, self.visual.transform(images), vectors, self.training, seen)
        return [[(words[i], float(row[i])) for i in np.argsort(-row, kind="stable")[:count]] for row in scores]

    def find(self, word: str, images: Images, sentences: Sequence[str] = ()) -> list[tuple[int, float]]:
        """Is this a wampimuk? The images' numbers, the likeliest first, with their cosines.

        With `sentences`, the word is known from them alone.
        """
        vector = self._heard(word, sentences) if len(sentences) else self.text.lookup([word])
        cosines = self.projector.cosines(self.visual.transform(images), vector)[:, 0]
        return [(int(i), float(cosines[i])) for i in np.argsort(-cosines, kind="stable")]

    def _heard(self, word: str, sentences: Sequence[str]) -> np.ndarray:
        if not len(sentences):
            raise InputError(f"the new word {word!r} needs a sentence that uses it")
        if not (vector := self.text.embed(word, sentences)).any():
            raise InputError(f"there is nothing to go on: the text space has no word of the sentences about {word!r}")
        return vector

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the two spaces and the projector into `folder`."""
        folder = Path(folder)
        check_free(folder, overwrite)
        for step in FILES:
            check_step(folder, step, overwrite)
        # No file takes its place until all are written.
        with atomic(folder / FILES["text"]) as text, atomic(folder / FILES["images"]) as visual:
            self.text.save(text)
            self.visual.save(visual)
            self.save_projector(folder)

    def save_projector(self, folder: Path) -> None:
        """Write, or replace, the projector beside spaces that `folder` already holds."""
        check_step(folder, "fit", overwrite=True)
        settings = {"retrieval": asdict(self.retrieval), "seen": self.seen, "held_out": self.held_out}
        settings["parts"] = self._parts()
        with atomic(folder / FILES["fit"]) as projector:
            self.projector.save(projector)
            save_arrays(folder / _NAMING, _KIND, _VERSION, {"training": self.training}, settings)

    def _parts(self) -> str:
        return digest(self.text.vectors, self.visual.arrays_["basis"], self.projector.layers_[0][0])

    @classmethod
    def load(cls, folder: str | Path) -> "Namer":
        """Open a folder written by `save` or by `wampimuk space`."""
        text, visual, projector = (part_of(folder, step) for step in FILES)
        arrays, saved = load_arrays(Path(folder) / _NAMING, _KIND, _VERSION)
        spaces = TextSpace.load(text), VisualSpace.load(visual), Projector.load(projector)
        namer = cls(
            *spaces, Retrieval(**saved["retrieval"]), tuple(saved["seen"]), arrays["training"], saved["held_out"]
        )
        if namer._parts() != saved["parts"]:
            raise InputError(f"a space in {folder} is newer than its projector: run `wampimuk space fit` again")
        return namer


def check_step(folder: Path, step: str, overwrite: bool) -> None:
    """Refuse a folder in which `step` could not write its files."""
    for name, kind in _KINDS[step].items():
        check_replaceable(folder / name, kind, overwrite)


def part_of(folder: str | Path, step: str) -> Path:
    """The file that `step` left in a space's folder."""
    path = Path(folder) / FILES[step]
    if not path.exists():
        raise InputError(f"there is no {path}: make it with `wampimuk space {step}`, or choose another --space")
    return path


def tag_by_captions(images: ImageSet, captions: Mapping[str, Sequence[str]], tokeniser: Tokeniser) -> ImageSet:
    """Tag each image with the content words of its captions."""
    found = [captions.get(name) or captions.get(PurePosixPath(name).name, ()) for name in images.names]
    if not any(found):
        raise InputError(f"the captions are for other images: none is for {images.names[0]} or the rest")
    if bare := [name for name, lines in zip(images.names, found, strict=True) if not lines]:
        log.warning("%d images have no caption, such as %s", len(bare), bare[0])
    tags = (sorted({lemma for line in lines for lemma in tokeniser.lemmas(line)} - {""}) for lines in found)
    return replace(images, tags=tuple(map(tuple, tags)))


def settings_to_try(method: str, hidden: int = 20) -> list[Projector]:
    """The variants of a method that are compared on held-out concepts."""
    check_choice("projector", method, METHODS)
    if method == "network":
        return [Projector(method, centre=True, hidden=hidden, iterations=steps) for steps in (10, 30, 100)]
    if method == "ranking":
        return [Projector(method, centre=True, penalty=penalty, iterations=30) for penalty in (0.01, 0.1, 1.0)]
    penalties = (0.1, 1.0, 10.0) if method in ("ridge", "cca") else (None,)
    return [Projector(method, centre=True, penalty=penalty) for penalty in penalties]


def fit_namer(
    text: TextSpace, visual: VisualSpace, images: ImageSet, method: str = "ridge", *, hidden: int = 20, seed: int = 0
) -> Namer:
    """Fit a projector from tagged images to their words, choosing its settings on held-out concepts.

    Where images have several tags, each concept is one row, summed from its images. Concepts then share images, so
    holding some out would prove nothing, and the method's default settings are used.
    """
    projectors = [p.set_params(seed=check_whole("seed", seed, 0)) for p in settings_to_try(method, hidden)]
    concepts = _known_concepts(text, images)
    vectors = text.lookup(concepts)
    if any(len(tags) > 1 for tags in images.tags):
        source, labels = visual.transform(images, groups=list(concepts.values())), np.arange(len(concepts))
    else:
        source = visual.transform(images.select(i for group in concepts.values() for i in group))
        labels = np.repeat(np.arange(len(concepts)), [len(group) for group in concepts.values()])
    held_out = {}
    if len(concepts) >= 4 and len(labels) >= 2 * len(concepts):
        choice = choose_settings(source, labels, vectors, projectors, seed=seed)
        held_out = {"seen": choice.seen, "unseen": choice.unseen, "harmonic": choice.harmonic}
    else:
        choice = Choice(Projector(method, centre=True, hidden=hidden, seed=seed), Retrieval(), 0, 0)
    projector = choice.projector.fit(source, vectors[labels])
    training = source[np.random.default_rng(seed).permutation(len(source))[:_TRAINING_ROWS]]
    return Namer(text, visual, projector, choice.retrieval, tuple(concepts), training, held_out)


def _known_concepts(text: TextSpace, images: ImageSet) -> dict[str, list[int]]:
    """The images of each word of the space, with a notice of every label that is lost or changed on the way."""
    concepts: dict[str, list[int]] = {}
    missing, changed = [], []
    for label, group in images.by_concept().items():
        if (row := text.find(label)) is None:
            missing.append(label)
            continue
        concepts.setdefault(text.words[row], []).extend(group)
        if text.words[row] != text.tokeniser.key(label):
            changed.append(f"{label} as {text.words[row]}")
    if len(concepts) < 2:
        cause = (
            f"it lacks {', '.join(missing[:10])}" if missing else "put each concept's images in a folder of its name"
        )
        raise InputError(f"the text space has {len(concepts)} of the images' labels, and 2 are needed: {cause}")
    advice = "to keep labels as they are spelled, build the text space with --images"
    if missing:
        log.warning("left out %d labels that the text space lacks (%s): %s", len(missing), advice, ", ".join(missing))
    if changed:
        log.warning("read %d labels as their lemmas (%s): %s", len(changed), advice, ", ".join(changed))
    return concepts
