"""Boxes as an annotation gives them, in its own pixels, and where they fall in the photograph as it is now."""

from typing import NamedTuple

import numpy as np

from wampimuk.datasets.images import Frame

_SAME_SHAPE = 0.03  # resizing rounds the sides, so their ratio may change by this much
_SLIP = 2  # pixels by which annotation tools overshoot an edge


class Outlines(NamedTuple):
    """The objects in one photograph."""

    source: str  # the annotation, for messages
    files: tuple[str, ...]  # what the photograph may be called, the likeliest first
    folder: str  # where the annotation says that it was, which may be out of date
    place: str
    size: tuple[float, float] | None  # its width and height when it was annotated, if they were recorded
    names: list[str]
    edges: np.ndarray  # (objects, 4) left, top, right and bottom, in pixels from 0; NaN for one with no box


class Placed(NamedTuple):
    corners: np.ndarray  # (objects, 4) as shares of the upright photograph's sides; NaN for one that is left out
    troubles: list[str]  # what the user should be told


def number(value: object) -> float:
    """A coordinate as a file gives it, or NaN."""
    try:
        found = float(str(value).replace(",", "."))  # some tools write in the user's locale
    except ValueError:
        return np.nan
    return found if np.isfinite(found) else np.nan


def recorded_size(width: object, height: object) -> tuple[float, float] | None:
    """Tools that do not know the size write 0."""
    size = number(width), number(height)
    return size if size[0] > 0 and size[1] > 0 else None


def place(outlines: Outlines, frame: Frame) -> Placed:
    """Follow a photograph that was resized, or turned by its EXIF tag. Where that would be a guess, leave it out."""
    pairs = np.sort(outlines.edges.reshape(-1, 2, 2), axis=1)  # a box may be dragged from any corner
    pairs[np.isnan(outlines.edges).any(axis=1)] = np.nan
    size = np.array(outlines.size or (frame.width, frame.height), float)
    overshoots = bool((pairs[:, 1] > size * (1 + _SAME_SHAPE) + _SLIP).any())
    then, now = np.log(size[0] / size[1]), np.log(frame.width / frame.height)
    same, crosswise = abs(now - then) <= _SAME_SHAPE, abs(now + then) <= _SAME_SHAPE

    def refused(why: str) -> Placed:
        return Placed(np.full(outlines.edges.shape, np.nan), [f"left out photographs {why}"])

    if outlines.size is None and overshoots:
        return refused("that are smaller than their boxes, and whose size when annotated is not recorded")
    if frame.orientation == 1:
        if crosswise and not same:
            return refused("that were turned after they were annotated")
        if overshoots and (pairs[:, 1] <= size[::-1] + _SLIP)[~np.isnan(pairs[:, 1])].all():
            return refused("whose boxes fit only if they are turned")
        corners, troubles = _inside(pairs, size)
        if not same:
            troubles.append("stretched the boxes of reshaped photographs, which is wrong if they were cropped")
        return Placed(corners, troubles)
    if frame.orientation < 5 or outlines.size is None or same == crosswise or overshoots:
        return refused("whose EXIF tag turns them, with nothing to tell whether their boxes were drawn before or after")
    corners, troubles = _inside(pairs, size)
    if crosswise:
        corners = _turned(corners, frame.orientation)
        troubles.append("turned the boxes with photographs that were annotated without their EXIF tag's turn")
    return Placed(corners, troubles)


def _inside(pairs: np.ndarray, size: np.ndarray) -> Placed:
    """The part of each box that is in a photograph of this size. `pairs` is (objects, 2 corners, x and y)."""
    within = pairs.clip(0, size)
    boxed = ~np.isnan(pairs).any(axis=(1, 2))
    sized = (pairs[:, 1] > pairs[:, 0]).all(axis=1)
    kept = (within[:, 1] > within[:, 0]).all(axis=1)
    found = {
        "left out objects with no box": ~boxed,
        "left out boxes of no size": boxed & ~sized,
        "left out boxes that lie outside their photograph": sized & ~kept,
        "cut boxes at the edge of their photograph": kept & (abs(within - pairs) > _SLIP).any(axis=(1, 2)),
    }
    corners = np.where(np.reshape(kept, (-1, 1)), (within / size).reshape(-1, 4), np.nan)
    return Placed(corners, [trouble for trouble, boxes in found.items() if boxes.any()])


def _turned(corners: np.ndarray, orientation: int) -> np.ndarray:
    """From the stored pixels to the upright ones. EXIF's orientations 5 to 8 swap the axes, and may reverse either."""
    top, left, bottom, right = corners.T
    if orientation in (6, 7):
        left, right = 1 - right, 1 - left
    if orientation in (7, 8):
        top, bottom = 1 - bottom, 1 - top
    return np.column_stack([left, top, right, bottom])
