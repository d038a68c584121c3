"""Small pictures of regions, which are cut out of their photographs only when they are looked at."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wampimuk.datasets.images import ImageSet
from wampimuk.datasets.regions.boxes import region
from wampimuk.spaces.visual.sift import resize


@dataclass(frozen=True, eq=False, repr=False)
class RegionPictures:
    """Indexed along its first axis like a uint8 array of (regions, side, side, 3)."""

    photographs: ImageSet
    owners: np.ndarray  # (regions,) the photograph that each is in
    corners: np.ndarray  # (regions, 4)
    side: int

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), self.side, self.side, 3

    def __len__(self) -> int:
        return len(self.owners)

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self._cut, range(len(self)))

    def __getitem__(self, index: int | slice | np.ndarray) -> np.ndarray:
        rows = np.arange(len(self))[index]
        pictures = np.array([self._cut(row) for row in rows.ravel().tolist()], np.uint8)
        return pictures.reshape(*rows.shape, *self.shape[1:])

    def _cut(self, row: int) -> np.ndarray:
        return resize(region(self.photographs[self.owners[row]], self.corners[row]), self.side)
