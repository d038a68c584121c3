"""Objects by photograph, from the XML annotations of LabelMe, SUN and Pascal VOC."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.base.progress import track
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.tallies import gather
from wampimuk.datasets.tables.cells import decode
from wampimuk.datasets.tables.columns import listed

# How much of the object is in view, with the misspellings found in SUN2012.
_VIEW = r"o?c{1,2}l[uil]{0,2}de\w{0,2}|croo?p|cro_p|cropped|truncated"
_SUFFIXES = re.compile(rf"(?:(?:^|[\s_,]+)(?:{_VIEW}))+$|^occluded\s+|occluded$")
_SUN_FILE = re.compile(r"sun_[a-z]{16}\b")
_SUN_FOLDER = re.compile(r"([a-z])/\1")
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")


class _Photograph(NamedTuple):
    file: Path
    folder: str  # as the annotation records it
    labels: list[str]  # one for each whole object
    from_sun: bool  # whether it is named or filed as SUN's are
    measured: Any


class Annotation(NamedTuple):
    situation: str
    labels: list[str]  # one for each whole object
    measured: Any


Measure = Callable[[Path, ElementTree.Element, list[ElementTree.Element]], Any]
"""What more to keep of a file, given its root and its whole objects. The XML itself is too large to keep."""


def read_labelme(root: Path, files: Sequence[Path], encoding: str, notes: list[str]) -> Counts:
    """Whole objects in each folder of XML annotations under `root`. A file is a photograph."""
    photographs = parse_labelme(root, files, encoding, notes)
    words = [label for each in photographs for label in each.labels]
    places = [each.situation for each in photographs]
    images = np.repeat(np.arange(len(photographs)), [len(each.labels) for each in photographs])
    return gather(words, places, np.arange(len(words)), images, np.ones(len(words)), images)


def parse_labelme(
    root: Path, files: Sequence[Path], encoding: str, notes: list[str], measure: Measure | None = None
) -> list[Annotation]:
    """The files that have whole objects."""
    folders = {file.parent for file in files}
    scenes, under_letters = _scene_names(folders) if len(folders) > 1 else ({}, set())
    lettered = any(len(folder.parent.name) == 1 for folder in folders)
    photographs: list[_Photograph] = []
    skipped: Counter[str] = Counter()
    refusal = f"{root} holds no annotated objects"
    for file in track(files, "Reading annotations", len(files)) if len(files) > 1000 else files:
        annotation = _parse(file, encoding)
        if annotation.tag.rpartition("}")[2] == "CHAT":
            raise InputError(f"{file} is a transcript in TalkBank's XML: use the corpus's .cha files")
        if lettered and scenes.get(file.parent) == "misc":
            skipped["files in SUN's folder 'misc'"] += 1
        elif annotation.tag != "annotation":
            skipped["XML files that are not LabelMe's or Pascal VOC's"] += 1
            refusal = _other_format(file, annotation)
        elif objects := _whole_objects(annotation, skipped):
            labels = [text(item, "name") for item in objects]
            measured = measure(file, annotation, objects) if measure else None
            folder = text(annotation, "folder").strip("/")
            named = _SUN_FILE.match(text(annotation, "filename") or file.name) is not None
            filed = file.parent in under_letters or _SUN_FOLDER.match(folder) is not None
            photographs.append(_Photograph(file, _without_letter(folder), labels, named or filed, measured))
    if not photographs:
        raise InputError(refusal)
    notes.extend(f"skipped {what}: {number:,}" for what, number in skipped.items())
    places = [scenes.get(each.file.parent) or each.folder or each.file.resolve().parent.name for each in photographs]
    if not scenes and len(distinct := sorted(set(places))) > 1:
        notes.append(f"read each file's <folder> as its situation: {listed(distinct)} (--pooled makes them one)")
    names = {label: label for each in photographs for label in each.labels}
    if 2 * sum(each.from_sun for each in photographs) > len(photographs):
        names = _sun_names(list(names), notes)
    return [
        Annotation(place, [names[label] for label in each.labels], each.measured)
        for place, each in zip(places, photographs, strict=True)
    ]


def _parse(file: Path, encoding: str) -> ElementTree.Element:
    """`encoding` is for a file that declares none."""
    data = limits.check_file(file, limits.TABLE_BYTES).read_bytes()
    try:
        if b"\0" in data:  # UTF-16, which XML's parser reads itself
            return ElementTree.fromstring(data)
        # The parser knows no other encoding with several bytes to a letter but UTF-8, so it is given text.
        declared = _DECLARATION.match(data)
        content = data.decode(declared[1].decode()) if declared else decode(data, encoding, str(file))
        # Some of SUN's files hold DOS's end-of-file mark, which XML forbids.
        return ElementTree.fromstring(content.replace("\x1a", "").lstrip())
    except InputError:
        raise
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{file} is not in the encoding that its first line declares: {error}") from error
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{file} is not well-formed XML: {error}") from error


def _other_format(file: Path, root: ElementTree.Element) -> str:
    if root.tag == "annotations" and any(child.tag in ("image", "track", "meta") for child in root):
        return f"{file} is in CVAT's own XML, which is not read: export the task as COCO or Pascal VOC"
    return f"{file} is not LabelMe's or Pascal VOC's XML: its outermost element is <{root.tag}>, not <annotation>"


def text(element: ElementTree.Element, path: str) -> str:
    return " ".join(unicodedata.normalize("NFC", element.findtext(path) or "").split())


def _whole_objects(annotation: ElementTree.Element, skipped: Counter[str]) -> list[ElementTree.Element]:
    """VOC's parts lie inside their object. LabelMe's lie beside it, and give its id."""
    objects = []
    for item in annotation.iterfind("object"):
        if text(item, "deleted").lower() in ("1", "true", "yes"):
            skipped["deleted objects"] += 1
        elif text(item, "parts/ispartof").isdecimal():
            skipped["parts of objects"] += 1
        else:
            objects.append(item)
    return objects


def sun_name(label: str) -> str:
    """A label of SUN's without the suffixes that describe the view: "Chair occluded crop" is "chair"."""
    return _SUFFIXES.sub("", " ".join(label.lower().split())).strip()


def _sun_names(labels: list[str], notes: list[str]) -> dict[str, str]:
    names = {label: sun_name(label) for label in labels}
    if changed := sorted(label for label, name in names.items() if name != label):
        notes.append(f"read as SUN's labels, in lower case and without 'occluded' or 'crop': {listed(changed, 3)}")
    return names


def _without_letter(folder: str) -> str:
    """SUN files each category under its first letter: a/abbey."""
    return re.sub(r"^(?:.*/)?(\w)/(?=\1)", "", folder)


def _scene_names(folders: set[Path]) -> tuple[dict[Path, str], set[Path]]:
    """Each folder's situation, and the folders that are filed under their first letters."""
    names, under_letters = {}, set()
    shared = len(Path(os.path.commonpath(folders)).parts)
    for folder in folders:
        # The letter may be the last folder that all share. One further up is the user's own, not SUN's.
        reach = "/".join(folder.parts[max(shared - 1, 0) :])
        if _without_letter(reach) == reach:
            names[folder] = "/".join(folder.parts[shared:])
        else:
            names[folder] = _without_letter(reach)
            under_letters.add(folder)
    return names, under_letters
