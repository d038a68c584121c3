"""What every reader of boxes returns, and the pixels inside a box."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from wampimuk.datasets.images import ImageSet


@dataclass(frozen=True, eq=False)
class Boxes:
    """Photographs, each in a kind of place, and the objects in them. A photograph's boxes come together."""

    photographs: ImageSet
    places: tuple[str, ...]  # (photographs,) each one's situation
    owners: np.ndarray  # (boxes,) the photograph that each is in
    names: tuple[str, ...]  # (boxes,) what each object is called
    corners: np.ndarray  # (boxes, 4) left, top, right and bottom, as shares of the upright photograph's sides

    @property
    def areas(self) -> np.ndarray:
        """(boxes,) each one's share of its photograph."""
        left, top, right, bottom = self.corners.T
        return (right - left) * (bottom - top)

    def largest(self) -> np.ndarray:
        """Each photograph's largest box of each name, in rising order. Of two that are as large, the first."""
        chosen: dict[tuple[int, str], int] = {}
        for box in np.argsort(-self.areas.round(12), kind="stable").tolist():
            chosen.setdefault((int(self.owners[box]), self.names[box]), box)
        return np.array(sorted(chosen.values()), np.int64)

    def regions(self, boxes: np.ndarray) -> ImageSet:
        """The pixels in these boxes, cut out when asked for. In rising order, each photograph is decoded once."""
        photograph = lru_cache(1)(self.photographs.__getitem__)

        def cut(box: int) -> np.ndarray:
            return region(photograph(int(self.owners[box])), self.corners[box])

        names = tuple(self.photographs.names[owner] for owner in self.owners[boxes])
        tags = tuple((self.names[box],) for box in boxes)
        return ImageSet(names, tags, tuple(partial(cut, box) for box in boxes))


def region(photograph: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The pixels that a box covers, of which there is at least one."""
    sides = np.array(photograph.shape[1::-1])
    left, top = np.clip(np.round(corners[:2] * sides).astype(int), 0, sides - 1)
    right, bottom = np.round(corners[2:] * sides).astype(int)
    return photograph[top : max(bottom, top + 1), left : max(right, left + 1)]
