"""Flickr30k Entities (Plummer et al. 2015): photographs, their boxes, and captions whose phrases point to them."""

import io
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
from PIL import ExifTags, Image

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log, track
from wampimuk.datasets.compression import DAMAGE
from wampimuk.datasets.images import IMAGE_SUFFIXES, ImageSet, decode_image, list_files
from wampimuk.datasets.regions.boxes import Boxes
from wampimuk.datasets.tables.cells import decode

_PHRASE = re.compile(r"\[/EN#(?P<chain>\d+)(?P<types>/[^\s\]]*)?\s+(?P<words>[^\[\]]*)\]", re.IGNORECASE)
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
_NOT_VISUAL = "0"
_SAME_SHAPE = 0.03  # resizing rounds the sides, so their ratio may change by this much

Corners = tuple[float, float, float, float]
Notes = dict[str, list[str]]
"""Each thing that was amiss, with the files in which it was."""


class Phrase(NamedTuple):
    """Words of a caption that people marked as meaning one thing."""

    words: str
    box: int  # a row of `Boxes`, or -1 where the thing has none
    start: int  # where the words begin in the caption's text
    types: tuple[str, ...]  # such as people, clothing or scene


class Caption(NamedTuple):
    """One sentence about a photograph."""

    photograph: int
    text: str  # without the marks
    phrases: tuple[Phrase, ...]


@dataclass(frozen=True, eq=False)
class Entities:
    """Photographs with boxes and captions. A photograph's captions come together.

    A *chain* is the phrases that mean one thing, and its box is the largest of those drawn for it. Chains with the
    same box share a row of `boxes`. A box's name is the commonest last word of its phrases, in lower case, or "" if no
    caption mentions it. Entities has no kinds of place, so every photograph's is "entities".
    """

    boxes: Boxes
    captions: tuple[Caption, ...]


class _File(NamedTuple):
    path: str  # for messages
    name: PurePosixPath  # inside its folder or archive
    read: Callable[[], bytes]


def read_entities(folder: str | Path, images: str | Path | None = None, encoding: str = "utf-8") -> Entities:
    """Read `ID.xml`, `ID.txt` and the photograph `ID.jpg` or `ID_ANYTHING.jpg`, in a folder or in archives in it.

    `images` is where the photographs are, if that is elsewhere, and `encoding` is that of the sentences. What cannot
    be used is left out, and named in a notice.
    """
    files = _listing(Path(folder))
    annotations = _by_id(files, {".xml"})
    sentences = _by_id(files, {".txt"})
    pictures = _by_id(_listing(Path(images)) if images else files, IMAGE_SUFFIXES, prefixes=True)
    if not annotations:
        raise InputError(f"{folder} has no annotations: it needs Annotations/ID.xml and Sentences/ID.txt, or their zip")
    notes: Notes = defaultdict(list)
    photographs: list[_File] = []
    owners: list[int] = []
    corners: list[Corners] = []
    captions: list[Caption] = []
    for key in track(sorted(annotations), "Reading annotations", len(annotations), minor=True):
        if key not in pictures:
            notes["left out annotations with no photograph"].append(annotations[key][0].path)
            continue
        if key not in sentences:
            notes["left out annotations with no file of sentences"].append(annotations[key][0].path)
            continue
        annotation = _only(annotations[key])
        picture = _only(pictures[key])
        root = _parse(annotation)
        size = _numbers(root.find("size"), ("width", "height"), annotation)
        if min(size) <= 0:
            raise InputError(f"{annotation.path} gives its photograph no size: <size> needs the width and height")
        if not _fits(picture, size, notes):
            continue
        largest = _largest_boxes(root, size, annotation, notes)
        if not largest:
            notes["left out annotations with no box"].append(annotation.path)
            continue
        distinct = sorted(set(largest.values()))
        rows = {chain: len(corners) + distinct.index(box) for chain, box in largest.items()}
        captions += _captions(_only(sentences[key]), encoding, len(photographs), rows, notes)
        owners += [len(photographs)] * len(distinct)
        corners += distinct
        photographs.append(picture)
    notices = [_notice(what, paths) for what, paths in notes.items()]
    if not captions:
        raise InputError(f"{folder} has no photograph with boxes and captions: {'; '.join(notices)}")
    for notice in notices:
        log.warning("%s", notice)
    image_set = ImageSet(
        names=tuple(str(file.name) for file in photographs),
        tags=((),) * len(photographs),
        loaders=tuple(partial(decode_image, file.read, file.path) for file in photographs),
    )
    places = ("entities",) * len(photographs)
    boxes = Boxes(image_set, places, np.array(owners), _names(captions, len(owners)), np.array(corners))
    return Entities(boxes, tuple(captions))


def is_entities(path: Path) -> bool:
    """Whether a folder or a zip has the makers' `Annotations`, or some `ID.xml` with its `ID.txt`."""
    if not (path.is_dir() or path.suffix.lower() == ".zip"):
        return False
    try:
        files = _listing(path)
    except InputError:
        return (path / "annotations.zip").exists()
    annotations = _by_id(files, {".xml"})
    filed = any(each[0].name.parent.name.lower() == "annotations" for each in annotations.values())
    return filed or not annotations.keys().isdisjoint(_by_id(files, {".txt"}))


def _listing(folder: Path) -> list[_File]:
    """The files in a folder, with those in the archives at its top."""
    files = []
    for name, read in list_files(folder).items():
        if folder.is_dir() and len(name.parts) == 1 and name.name.lower().endswith(_ARCHIVES):
            files += _listing(folder / name)
        else:
            files.append(_File(f"{folder}/{name}", name, read))
    return files


def _by_id(
    files: Sequence[_File], suffixes: set[str] | frozenset[str], prefixes: bool = False
) -> dict[str, list[_File]]:
    """Files by their names' stems. With `prefixes`, by what comes before a `_` too, as Flickr8k's are numbered."""
    whole: dict[str, list[_File]] = defaultdict(list)
    begun: dict[str, list[_File]] = defaultdict(list)
    for file in files:
        if file.name.suffix.lower() in suffixes:
            stem = file.name.stem.lower()
            whole[stem].append(file)
            if prefixes:
                begun[stem.partition("_")[0]].append(file)
    return {**begun, **whole}


def _content(file: _File) -> bytes:
    try:
        return file.read()
    except DAMAGE as error:
        raise InputError(f"{file.path} cannot be read: {error}") from error


def _only(files: Sequence[_File]) -> _File:
    """An archive often lies beside its unpacked copy, so a file may be there twice."""
    first, *others = files
    for other in others:
        if _content(other) != _content(first):
            raise InputError(f"{first.path} and {other.path} are for the same photograph, and differ: keep one")
    return first


def _parse(file: _File) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(_content(file).lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{file.path} is not well-formed XML: {error}") from error


def _numbers(element: ElementTree.Element | None, tags: Sequence[str], file: _File) -> list[float]:
    numbers = []
    for tag in tags:
        text = "" if element is None else element.findtext(tag, "")
        try:
            number = float(text)
        except ValueError:
            number = np.nan
        if not np.isfinite(number):
            raise InputError(f"{file.path} needs a number in <{tag}>, and has {text.strip()!r}")
        numbers.append(number)
    return numbers


def _fits(picture: _File, size: Sequence[float], notes: Notes) -> bool:
    """Whether boxes drawn at this width and height can be scaled onto the photograph."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(picture.read())) as image:
            shape = np.log(image.width / image.height)
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            image.draft(None, (1, 1))
            image.load()
    except Exception:  # each of Pillow's decoders fails in its own way
        notes["left out photographs that cannot be read"].append(picture.path)
        return False
    annotated = np.log(size[0] / size[1])
    on_its_side = orientation in (5, 6, 7, 8)
    if on_its_side:
        shape = -shape
    square = abs(shape) <= _SAME_SHAPE
    same = abs(shape - annotated) <= _SAME_SHAPE
    if orientation in range(2, 9) and not (on_its_side and same and not square):
        notes["left out photographs whose EXIF tag turns them, perhaps since they were annotated"].append(picture.path)
        return False
    if same or square:
        return True
    if abs(shape + annotated) <= _SAME_SHAPE:
        notes["left out photographs that were turned after they were annotated"].append(picture.path)
        return False
    notes["stretched the boxes of photographs whose shape has changed, which is wrong if they were cut"].append(
        picture.path
    )
    return True


def _largest_boxes(root: ElementTree.Element, size: Sequence[float], file: _File, notes: Notes) -> dict[str, Corners]:
    """Each chain's largest box, as shares of the sides. Pixels count from 1, and a box includes its last."""
    width, height = size
    largest: dict[str, Corners] = {}
    areas: dict[str, float] = defaultdict(float)
    for item in root.iterfind("object"):
        chains = [(name.text or "").strip() for name in item.iterfind("name")]
        for box in item.iterfind("bndbox"):
            xmin, ymin, xmax, ymax = _numbers(box, ("xmin", "ymin", "xmax", "ymax"), file)
            if xmax <= xmin or ymax <= ymin:
                notes["left out boxes of no size"].append(file.path)
                continue
            left, right = max(xmin - 1, 0), min(xmax, width)
            top, bottom = max(ymin - 1, 0), min(ymax, height)
            if right <= left or bottom <= top or xmin >= width or ymin >= height:
                notes["left out boxes that lie outside their photograph"].append(file.path)
                continue
            if min(xmin, ymin) < 0 or xmax > width + 1 or ymax > height + 1:
                notes["cut boxes at the edge of their photograph"].append(file.path)
            area = (right - left) * (bottom - top)
            for chain in chains:
                if chain != _NOT_VISUAL and area > areas[chain]:
                    areas[chain] = area
                    largest[chain] = (left / width, top / height, right / width, bottom / height)
    return largest


def _captions(file: _File, encoding: str, photograph: int, rows: dict[str, int], notes: Notes) -> list[Caption]:
    captions = []
    for number, line in enumerate(decode(_content(file), encoding, file.path).splitlines(), 1):
        caption = _caption(line.strip(), photograph, rows)
        if "/EN#" in caption.text.upper():
            raise InputError(f"{file.path}, line {number}: a phrase should be marked as in [/EN#12/people a girl]")
        if not caption.text:
            continue
        if not caption.phrases:
            notes["kept captions with no marked phrase, which can be heard but not asked about"].append(file.path)
        captions.append(caption)
    if not captions:
        notes["found no caption in files of sentences"].append(file.path)
    return captions


def _caption(line: str, photograph: int, rows: dict[str, int]) -> Caption:
    text = ""
    phrases = []
    done = 0
    for found in _PHRASE.finditer(line):
        text += line[done : found.start()]
        words = found["words"].strip()
        if words:
            types = tuple((found["types"] or "").split("/")[1:])
            phrases.append(Phrase(words, rows.get(found["chain"], -1), len(text), types))
        text += words
        done = found.end()
    return Caption(photograph, text + line[done:], tuple(phrases))


def _names(captions: Sequence[Caption], boxes: int) -> tuple[str, ...]:
    last_words: list[Counter[str]] = [Counter() for _ in range(boxes)]
    for caption in captions:
        for phrase in caption.phrases:
            if phrase.box >= 0:
                last_words[phrase.box][phrase.words.split()[-1].lower()] += 1
    return tuple(words.most_common(1)[0][0] if words else "" for words in last_words)


def _notice(what: str, paths: Sequence[str]) -> str:
    files = list(dict.fromkeys(paths))
    more = f" and {len(files) - 5:,} more files" if len(files) > 5 else ""
    return f"{what}: {', '.join(files[:5])}{more}"
