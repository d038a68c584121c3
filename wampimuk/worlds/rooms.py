"""Generated photographs in which objects go together. Only integer and uniform draws and exact arithmetic are used,
so that every processor makes the same world.
"""

from dataclasses import replace

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import check_number, check_whole
from wampimuk.datasets.counts.matrix import Photographs
from wampimuk.datasets.counts.whole_scenes import narrowed, summed
from wampimuk.worlds.generators import check_size, numbered
from wampimuk.worlds.world import World

_SIGHTINGS = 4  # in the mean photograph, before anchors are added
_ANCHORS = 0.1  # share of the words


def rooms(
    words: int = 300, situations: int = 20, photographs: int = 1000, together: float = 0.8, seed: int = 0
) -> World:
    """Each rarer object has an anchor, as a pillow has a bed, and brings it along with probability `together`."""
    words, situations = check_size(words, situations)
    photographs = check_whole("photographs", photographs, situations, limits.PHOTOGRAPHS)
    together = check_number("together", together, 0, 1)
    rng = np.random.default_rng(check_whole("seed", seed, 0))

    start = np.cumsum([0, *_shared_out(photographs, 1 / np.arange(1, situations + 1))])
    places = np.repeat(np.arange(situations), np.diff(start))  # (photographs,) each one's situation
    anchors = max(1, int(_ANCHORS * words))
    anchor = np.r_[np.arange(anchors), rng.integers(anchors, size=words - anchors)]
    homes = places[rng.integers(photographs, size=anchors)][anchor]  # (words,) the situation where each belongs

    # Common objects are seen anywhere, and rare ones mostly at home.
    spread = 1 / (1 + 30 * np.arange(words) / words)
    seen = np.repeat(np.arange(words), _shared_out(max(_SIGHTINGS * photographs, words), spread * spread))
    at_home = rng.integers(start[homes[seen]], start[homes[seen] + 1])
    images = np.where(rng.random(len(seen)) < spread[seen], rng.integers(photographs, size=len(seen)), at_home)
    empty = np.flatnonzero(np.bincount(images, minlength=photographs) == 0)
    seen, images = np.r_[seen, rng.integers(anchors, size=len(empty))], np.r_[images, empty]

    brings, ones, shape = rng.random(len(seen)) < together, np.ones(len(seen)), (words, photographs)
    brought = summed(anchor[seen[brings]], images[brings], ones[brings], shape).sign()
    counts = summed(seen, images, ones, shape).maximum(brought)

    cells = counts.tocoo()
    world = numbered(summed(cells.row, places[cells.col], cells.data, (words, situations)))
    whole = narrowed(Photographs(counts, places), np.ones(words, bool), np.ones(situations, bool))
    return replace(world, photographs=whole)


def _shared_out(total: int, weights: np.ndarray) -> np.ndarray:
    """Whole numbers that add up to `total`: one each, and the rest in proportion to `weights`."""
    ladder = np.cumsum(weights)
    return 1 + np.diff(np.ceil(ladder / ladder[-1] * (total - len(weights))).astype(np.int64), prepend=0)
