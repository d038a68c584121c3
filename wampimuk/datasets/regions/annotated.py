"""A user's photographs, with their boxes from annotations in COCO's JSON, or in Pascal VOC's or LabelMe's XML."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from wampimuk.base.errors import InputError, check_number
from wampimuk.base.progress import track
from wampimuk.datasets.counts import coco, labelme
from wampimuk.datasets.counts.sources import annotation_files
from wampimuk.datasets.counts.tallies import POOLED, finish, gather, respelled
from wampimuk.datasets.images import frame_of, is_image, list_files, named_images
from wampimuk.datasets.regions.boxes import Boxes
from wampimuk.datasets.regions.matching import match_photographs
from wampimuk.datasets.regions.outlines import Outlines, number, place, recorded_size

_OPTIONS = "encoding", "pooled", "min_count", "fold_case", "lemmatise"
_NAMED = 5  # files in a note
_NO_BOX = [np.nan] * 4


def read_annotated(annotations: Path, images: Path, reading: Mapping[str, Any], notes: list[str]) -> Boxes:
    """`images` is a folder or an archive. Whatever cannot be used is left out, and its files are named in `notes`.

    Names and situations are as `read_counts` gives them with the options in `reading`.
    """
    if unused := [key for key in reading if key not in _OPTIONS]:
        raise InputError(f"{unused[0]} is for tables of rows and columns, and does not go with --images")
    min_count = check_number("--min-count", reading.get("min_count", 0))
    outlines = _read_outlines(annotations, reading.get("encoding", "utf-8-sig"), notes)
    edges = np.concatenate([each.edges for each in outlines])
    if np.isnan(edges).any(axis=1).all():
        raise InputError(f"{annotations} has no boxes, so its objects cannot be found in the photographs")
    if np.nanmax(edges) <= 2:
        raise InputError(f"the boxes in {annotations} are given as shares of the sides: they must be in pixels")
    boxes = _in_photographs(outlines, images, notes)

    names = respelled(boxes.names, reading.get("fold_case", False), reading.get("lemmatise"))
    places = (POOLED,) * len(boxes.places) if reading.get("pooled") else boxes.places
    counts = gather(names, places, np.arange(len(names)), boxes.owners, np.ones(len(names)))
    words = set(finish(counts, str(annotations), False, min_count, notes).words)
    kept = [box for box, name in enumerate(names) if name in words]
    names = [names[box] for box in kept]
    return replace(boxes, places=places, owners=boxes.owners[kept], names=tuple(names), corners=boxes.corners[kept])


def _read_outlines(path: Path, encoding: str, notes: list[str]) -> list[Outlines]:
    if coco.is_coco(path):
        return _coco_outlines(path, encoding, notes)
    files = annotation_files(path) if path.is_dir() else [path]
    if files := [file for file in files if file.suffix.lower() == ".xml"]:
        return _xml_outlines(path, files, encoding, notes)
    raise InputError(f"--images needs annotations with boxes, and {path} is not COCO's JSON, or VOC's or LabelMe's XML")


def _coco_outlines(path: Path, encoding: str, notes: list[str]) -> list[Outlines]:
    found = coco.parse_coco(path, encoding, notes)
    objects: dict[int, list[int]] = defaultdict(list)
    for at, owner in enumerate(found.owners.tolist()):
        objects[owner].append(at)
    outlines = []
    for owner, members in sorted(objects.items()):
        image = found.images[owner]
        file = str(image.get("file_name") or image.get("coco_url") or image["id"])
        size = recorded_size(image.get("width"), image.get("height"))
        names = [found.categories[found.kinds[at]] for at in members]
        edges = np.array([_coco_edges(found.objects[at].get("bbox")) for at in members])
        outlines.append(Outlines(file, (file,), "", found.situations[owner], size, names, edges))
    return outlines


def _coco_edges(box: object) -> list[float]:
    if not (isinstance(box, list) and len(box) == 4):
        return _NO_BOX
    left, top, width, height = map(number, box)
    return [left, top, left + width, top + height]


def _xml_outlines(root: Path, files: Sequence[Path], encoding: str, notes: list[str]) -> list[Outlines]:
    def measure(file: Path, annotation: Element, objects: list[Element]) -> Outlines:
        size = recorded_size(annotation.findtext("size/width"), annotation.findtext("size/height"))
        size = size or recorded_size(annotation.findtext("imagesize/ncols"), annotation.findtext("imagesize/nrows"))
        # The annotation's own name comes first, since renaming files leaves <filename> as it was.
        names = file.relative_to(root).as_posix() if root.is_dir() else file.name, labelme.text(annotation, "filename")
        edges = np.array([_xml_edges(item) for item in objects])
        return Outlines(str(file), names, labelme.text(annotation, "folder"), "", size, [], edges)

    found = labelme.parse_labelme(root, files, encoding, notes, measure)
    return [each.measured._replace(place=each.situation, names=each.labels) for each in found]


def _xml_edges(item: Element) -> list[float]:
    """VOC's box, or the one round LabelMe's polygon or mask. Both count from 1, and include the last pixel."""
    points = [[number(point.findtext(axis)) for axis in "xy"] for point in item.iterfind("polygon/pt")]
    for box in (*item.iterfind("bndbox"), *item.iterfind("segm/box")):
        points = [[number(box.findtext(axis + end)) for axis in "xy"] for end in ("min", "max")]
    if not points:
        return _NO_BOX
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    return [*(low - (high > low)), *high]  # a click that was never dragged stays without a size


def _in_photographs(annotations: Sequence[Outlines], images: Path, notes: list[str]) -> Boxes:
    files = {name: read for name, read in list_files(images).items() if is_image(name)}
    matches = match_photographs(annotations, list(files), images.resolve().name)
    claims = Counter(file for match in matches for file in match)
    troubles: dict[str, list[str]] = defaultdict(list)
    photographs: list[str] = []
    places, owners, names, corners = [], [], [], []
    for outlines, match in track(zip(annotations, matches, strict=True), "Checking images", len(matches), minor=True):
        if not match:
            troubles[f"left out annotations whose photograph is not in {images}"].append(outlines.source)
            continue
        if len(match) > 1:
            troubles["left out annotations whose name fits several photographs"].append(outlines.source)
            continue
        file = match[0]
        if claims[file] > 1:
            troubles["left out photographs that several annotations are for"].append(str(file))
            continue
        try:
            placed = place(outlines, frame_of(files[file], str(file)))
        except InputError:
            troubles["left out photographs that cannot be read"].append(str(file))
            continue
        for trouble in placed.troubles:
            troubles[trouble].append(str(file))
        if len(kept := np.flatnonzero(~np.isnan(placed.corners).any(axis=1))):
            owners += [len(photographs)] * len(kept)
            names += [outlines.names[box] for box in kept]
            corners.append(placed.corners[kept])
            photographs.append(str(file))
            places.append(outlines.place)
    notes += [_note(trouble, where) for trouble, where in troubles.items()]
    if not photographs:
        raise InputError(f"no annotated photograph in {images} can be used")
    return Boxes(named_images(images, photographs), tuple(places), np.array(owners), tuple(names), np.vstack(corners))


def _note(trouble: str, where: Sequence[str]) -> str:
    files = list(dict.fromkeys(where))
    more = f" and {len(files) - _NAMED:,} more" if len(files) > _NAMED else ""
    return f"{trouble}: {', '.join(files[:_NAMED])}{more}"
