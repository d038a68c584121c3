"""Downloads turned into the files that Wampimuk reads, and counts written as a long table."""

import csv
import hashlib
import html
import io
import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log, track
from wampimuk.base.storage import atomic
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.sources import read_counts
from wampimuk.datasets.images import list_files, read_images
from wampimuk.datasets.people.experiments import open_rda
from wampimuk.datasets.regions.miniplaces import photograph_of, read_miniplaces

_XSL_EXPERIMENTS = 44  # the published set; the file has nine later ones, of which seven cannot be scored
# SHA-256 of the Wikipedia text that the docs' figures come from, with its tags and without any white space.
_WIKI_TEXT = "fe9a183c7acabe29f5d6bc55d1f4a6985e73c2d8f8ae40d23971f636ec544990"
_WIKI_TAGS = re.compile(
    r"(?i)</?(?:br|hr|ref|references|poem|div|span|font|center|small|big|su[bp]|[ou]l|li|t[rdh]|table|code|pre|math"
    r"|nowiki|mark|del|img|section|score|inputbox|onlyinclude|includeonly|noinclude|[biu])(?:\s[^<>]*)?/?>"
)


def _write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header.split(","))
        writer.writerows(rows)


def spreadsheet_text(name: str) -> str:
    """A spreadsheet would run a name such as =1+1, so it gets an apostrophe, which the table reader takes off again."""
    return f"'{name}" if re.match(r"\s*'*[=+@-]", name) else name


def write_counts(counts: Counts, path: Path, whole: bool = False) -> None:
    """Write a `scene,object,count` table that `read_counts` reads back unchanged. `whole` adds numbered images."""

    def number(value: float) -> str:
        return re.sub(r"^[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", repr(value).removesuffix(".0"))  # 1.234 could be 1234

    words, situations = (list(map(spreadsheet_text, names)) for names in (counts.words, counts.situations))
    header, matrix, places = "scene,object,count", counts.matrix, [[name] for name in situations]
    if whole and (photographs := counts.photographs):
        header, matrix = "scene,image,object,count", photographs.counts
        places = [[situations[at], str(image)] for image, at in enumerate(photographs.situations, 1)]
    entries = matrix.tocoo()
    rows = zip(entries.col.tolist(), entries.row.tolist(), entries.data.tolist(), strict=True)
    with atomic(path) as partial:
        _write_csv(partial, header, ((*places[j], words[i], number(value)) for j, i, value in rows))


def ade20k(sources: Sequence[Path], targets: Sequence[Path]) -> None:
    """The index as a long table."""
    write_counts(read_counts(sources[0]), targets[0])


def sun2012(sources: Sequence[Path], targets: Sequence[Path]) -> None:
    """The archive's XML annotations as a long table, without and with its photographs."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with tarfile.open(sources[0], "r|*") as archive:
                annotations = (member for member in archive if member.isfile() and member.name.endswith(".xml"))
                archive.extractall(folder, annotations, filter="data")
        except (tarfile.TarError, EOFError, zlib.error) as error:
            raise InputError(f"{sources[0]} is damaged: fetch it again, with --overwrite") from error
        counts = read_counts(folder)
    write_counts(counts, targets[0])
    write_counts(counts, targets[1], whole=True)


def cifar100(sources: Sequence[Path], targets: Sequence[Path]) -> None:
    """The binary archive as a zip of `concept/name.png`."""
    images = read_images(sources[0])
    with zipfile.ZipFile(targets[0], "w") as archive:
        for name, pixels in track(zip(images.names, images, strict=True), "Writing images", len(images)):
            Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
            archive.writestr(zipfile.ZipInfo(f"{name}.png"), png.getvalue())


def miniplaces(sources: Sequence[Path], targets: Sequence[Path]) -> None:
    """The annotated photographs and their annotations, unchanged, in a zip; and the list of objects."""
    read_miniplaces(*sources)  # so that a damaged download is refused now
    files = list_files(sources[0])
    with zipfile.ZipFile(targets[0], "w") as archive:
        for annotation in files:
            if (photograph := photograph_of(annotation)) in files:
                for name in (annotation, photograph):
                    archive.writestr(zipfile.ZipInfo(str(name)), files[name](), zipfile.ZIP_DEFLATED)
    targets[1].write_bytes(sources[1].read_bytes())


def simplewiki(sources: Sequence[Path], targets: Sequence[Path]) -> None:
    """WikiExtractor's files as one paragraph a line, without the articles' titles or any markup."""
    digest = hashlib.sha256()
    with lzma.open(targets[0], "wt", encoding="utf-8", newline="\n", preset=2) as corpus:
        for source in sources:
            data = source.read_bytes()
            if not (data.startswith(b"<doc ") and data.rstrip().endswith(b"</doc>")):
                raise InputError(f"{source} is not a whole WikiExtractor file: fetch it again, with --overwrite")
            text = html.unescape(re.sub(r"(?m)^<doc .*\n.*|^</doc>", "", data.decode()))
            digest.update("".join(text.split()).encode())
            lines = (" ".join(_WIKI_TAGS.sub(" ", line).split()) for line in text.split("\n"))
            corpus.writelines(line + "\n" for line in lines if line)
    if digest.hexdigest() != _WIKI_TEXT:  # no refusal, since that copy was not converted by this function
        log.warning("this Wikipedia text differs from the copy that the figures in Wampimuk's docs were measured on")


def xsl(sources: Sequence[Path], targets: Sequence[Path]) -> None:
    """XSLmodels' experiments as tables of training trials, test choices and accuracies."""

    def items(numbers: np.ndarray) -> str:
        return " ".join(f"{number:.0f}" for number in np.ravel(numbers))

    experiments = open_rda(sources[0])[:_XSL_EXPERIMENTS]
    training, tests, accuracy = [], [], []
    for experiment in experiments:
        label, description, participants = (experiment[field][0] for field in ("label", "condition", "n_subj"))
        trials = zip(experiment["train"]["words"], experiment["train"]["objects"], strict=True)
        training += [(label, trial, items(words), items(objects)) for trial, (words, objects) in enumerate(trials, 1)]
        if test := experiment["test"]:
            tests += [(label, items(w), items(o)) for w, o in zip(test["words"], test["objects"], strict=True)]
        for word, share in enumerate(experiment["accuracy"], 1):
            accuracy.append((label, description, int(participants), word, f"{share:.10g}"))
    _write_csv(targets[0], "condition,trial,words,objects", training)
    _write_csv(targets[1], "condition,word,objects", tests)
    _write_csv(targets[2], "condition,description,participants,word,accuracy", accuracy)
