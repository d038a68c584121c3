"""Objects by photograph, from annotations in COCO's JSON."""

import json
import unicodedata
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.datasets.compression import unpack
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.tallies import POOLED, gather
from wampimuk.datasets.tables.cells import decode

_Record = dict[str, Any]
_LABELME = "is in labelme's JSON, which is not read: convert the folder to COCO, with labelme's labelme2coco.py"


class Instances(NamedTuple):
    images: list[_Record]
    situations: list[str]  # each image's
    categories: list[str]
    objects: list[_Record]
    owners: np.ndarray  # (objects,) each one's image
    kinds: np.ndarray  # (objects,) each one's category


def is_coco(path: Path) -> bool:
    return not path.is_dir() and path.name.lower().endswith((".json", ".json.gz", ".json.bz2", ".json.xz"))


def read_coco(path: Path, encoding: str, notes: list[str]) -> Counts:
    """A crowd counts once, since its number is not given."""
    found = parse_coco(path, encoding, notes)
    ones = np.ones(len(found.objects))
    return gather(found.categories, found.situations, found.kinds, found.owners, ones, found.owners)


def parse_coco(path: Path, encoding: str, notes: list[str]) -> Instances:
    """A file of instances or of panoptic segments."""
    text = decode(unpack(path)[path.name], encoding, str(path))
    try:
        data = json.loads(text, object_hook=_without_outline)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not well-formed JSON: {error}") from error
    if isinstance(data, dict) and "shapes" in data and "annotations" not in data:
        raise InputError(f"{path} {_LABELME}")
    for part in ("images", "annotations", "categories"):
        if not (isinstance(data, dict) and isinstance(data.get(part), list)):
            raise InputError(
                f"{path} has no list of {part!r}, as COCO's annotations of instances have; if it is a table, save it "
                "as CSV, xlsx or Parquet"
            )
    try:
        found = [(item, each) for item in data["annotations"] for each in item.get("segments_info", [item])]
        images = _places(path, "image", data["images"], [item["image_id"] for item, _ in found])
        rows = _places(path, "category", data["categories"], [each["category_id"] for _, each in found])
        words = [_name(category["name"]) for category in data["categories"]]
        scenes = _situations(path, data["images"], notes)
    except KeyError as error:
        raise InputError(f"{path} is not in COCO's format: an entry has no {error}") from error
    except (TypeError, AttributeError) as error:
        raise InputError(f"{path} is not in COCO's format: an entry is not an object with named fields") from error
    if not found:
        raise InputError(f"{path} holds no annotated objects")
    if crowds := sum(each.get("iscrowd") in (1, "1") for _, each in found):
        notes.append(f"counted each crowd as one object: {crowds:,}")
    if empty := len(scenes) - np.count_nonzero(np.bincount(images)):
        notes.append(f"skipped images with no annotation: {empty:,}")
    return Instances(data["images"], scenes, words, [each for _, each in found], images, rows)


def refuse_labelme_folder(folder: Path) -> None:
    """labelme writes a JSON file for each photograph, with its shapes near the top."""
    for path in sorted(path for path in folder.rglob("[!.]*.json") if path.is_file())[:10]:
        with path.open("rb") as file:
            if b'"shapes"' in file.read(2**12):
                raise InputError(f"{path} {_LABELME}")


def _without_outline(record: _Record) -> _Record:
    record.pop("segmentation", None)  # most of the file, and many times that in memory
    return record


def _name(value: object) -> str:
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip()


def _places(path: Path, kind: str, records: list[_Record], wanted: list[object]) -> np.ndarray:
    """Where each wanted id is among the records. Tools write the same id as 7, 7.0 or "7"."""
    places: dict[str, int] = {}
    for at, record in enumerate(records):
        if places.setdefault(str(record["id"]).removesuffix(".0"), at) != at:
            raise InputError(f"{path} gives the {kind} id {record['id']!r} twice")
    found = np.array([places.get(str(each).removesuffix(".0"), -1) for each in wanted], np.int64)
    if (found < 0).any():
        raise InputError(f"{path}: an annotation has the {kind} id {wanted[found.argmin()]!r}, which is not listed")
    return found


def _situations(path: Path, images: list[_Record], notes: list[str]) -> list[str]:
    """COCO has none, so an image's is its field "scene" if someone added one, or else its file's folder."""
    scenes = [_name(image.get("scene", image.get("situation"))) for image in images]
    if any(scenes):
        if not all(scenes):
            raise InputError(f"{path}: the image {images[scenes.index('')]['id']!r} has no 'scene', and others have")
        return scenes
    folders = [PureWindowsPath(_name(image.get("file_name"))).parts[:-1] for image in images]  # either kind of slash
    if len(distinct := set(folders)) < 2:
        notes.append("the images have no 'scene' and are in one folder, so there is one situation")
        return [POOLED] * len(images)
    notes.append("read the images' folders as the situations (--pooled makes them one)")
    shared = next((at for at, parts in enumerate(zip(*distinct, strict=False)) if len(set(parts)) > 1), None)
    shared = max(min(map(len, distinct)) - 1, 0) if shared is None else shared
    return ["/".join(folder[shared:]) or "." for folder in folders]
