"""MiniPlaces (Zhou, Khosla and colleagues): small photographs of places, with their objects outlined."""

import re
from pathlib import Path, PurePosixPath

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.base.progress import track
from wampimuk.datasets.images import list_files, named_images
from wampimuk.datasets.regions.boxes import Boxes

_SIDE = 128  # of every photograph, in pixels
_EDGES = "xmin", "ymin", "xmax", "ymax"


def read_miniplaces(source: Path, categories: Path) -> Boxes:
    """The annotated photographs of a folder or an archive that holds the makers' `images` and `objects`.

    `categories` is their `object_categories.txt`.
    """
    kinds = _read_kinds(categories)
    files = list_files(source)
    annotations = [name for name in files if photograph_of(name)]
    photographs: list[str] = []
    places, owners, names, edges = [], [], [], []
    for annotation in track(annotations, "Reading annotations", len(annotations), minor=True):
        place, objects = _parse(files[annotation]().decode("utf-8", "replace"), source / annotation)
        if not objects:
            continue
        photograph = photograph_of(annotation)
        if photograph not in files:
            raise InputError(f"the photograph {photograph} is missing from {source}")
        for number, box in objects:
            if number not in kinds:
                raise InputError(f"{source / annotation} has the class {number}, which {categories} does not list")
            owners.append(len(photographs))
            names.append(kinds[number])
            edges.append(box)
        photographs.append(str(photograph))
        places.append(place)
    if not photographs:
        raise InputError(f"{source} holds none of MiniPlaces' annotations, which are in its folder 'objects'")
    corners = (np.array(edges) - [1, 1, 0, 0]) / _SIDE  # the makers count from 1, and include both ends
    return Boxes(named_images(source, photographs), tuple(places), np.array(owners), tuple(names), corners.clip(0, 1))


def photograph_of(name: PurePosixPath) -> PurePosixPath | None:
    """The photograph that a file annotates, if it is an annotation. Its own <filename> names another file."""
    found = re.fullmatch(r"(.*/|)objects/((?:train|val)/.*)\.xml", str(name))
    return PurePosixPath(f"{found[1]}images/{found[2]}.jpg") if found else None


def _read_kinds(path: Path) -> dict[int, str]:
    text = limits.check_file(path, limits.TABLE_BYTES).read_text("utf-8-sig", "replace")
    kinds = {int(number): name for name, number in re.findall(r"(?m)^\s*(\S+)[ \t]+(\d+)\s*$", text)}
    if not kinds:
        raise InputError(f"{path} is not MiniPlaces' list of objects, which has lines such as 'armchair 1'")
    return kinds


def _parse(text: str, file: Path) -> tuple[str, list[tuple[int, list[float]]]]:
    """The place, and each object's class and box. The files have no root element, so they are not quite XML."""

    def field(tag: str, within: str) -> str:
        start = within.index(f"<{tag}>") + len(tag) + 2
        return within[start : within.index(f"</{tag}>", start)].strip()

    try:
        place = re.sub(r"^/\w/", "", field("folder", text))
        parts = text.split("<objects>")[1:]
        return place, [(int(field("class", part)), [float(field(edge, part)) for edge in _EDGES]) for part in parts]
    except ValueError as error:
        raise InputError(f"{file} is not one of MiniPlaces' annotations, or it is damaged") from error
