"""The rule for showing a whole scene: the target is one of its instances, and the scene is that one's photograph."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.sampling import SLOT, fill_each, pick_slot, restart, uniform
from wampimuk.datasets.counts.matrix import Photographs
from wampimuk.engine.sources.layout import HEAD, IMAGES, SCENE_LENGTH, THINGS
from wampimuk.engine.sources.scenes import WorldArrays


class Album(NamedTuple):
    home_start: np.ndarray  # (cells + 1,) each cell's first home
    homes: np.ndarray  # SLOT, for each photograph that a cell is in; "word" holds the photograph
    start: np.ndarray  # (photographs + 1,) each photograph's first entry in `cells`
    cells: np.ndarray  # the cells of P that are in each


def make_album(photographs: Photographs, world: WorldArrays) -> Album:
    counts = photographs.counts
    owners = np.repeat(np.arange(counts.shape[1]), np.diff(counts.indptr))
    keys = np.repeat(np.arange(len(world.start) - 1), np.diff(world.start)) * counts.shape[0] + world.slots["word"]
    order = np.argsort(keys)
    wanted = photographs.situations[owners].astype(np.int64) * counts.shape[0] + counts.indices
    cells = order[np.searchsorted(keys[order], wanted)]
    by_cell, homes = np.argsort(cells, kind="stable"), np.zeros(counts.nnz, SLOT)
    home_start, homes["word"] = np.searchsorted(cells[by_cell], np.arange(len(keys) + 1)), owners[by_cell]
    fill_each(counts.data[by_cell], home_start, homes)
    return Album(home_start, homes, counts.indptr.astype(np.int64), cells.astype(np.int32))


def draw_photograph(
    album: Album, rng: np.ndarray, scene: np.ndarray, shown: np.ndarray, apart: bool, _situation: int, elapsed: int
) -> int:
    """Add the other cells of a photograph to the target's, and return the scene's size. See `draw_distractors`.

    The photograph's number is left in `shown`.
    """
    if apart:
        restart(rng, elapsed)
    target, size = scene[0], 1
    first = album.home_start[target]
    photograph = album.homes[pick_slot(uniform(rng), album.homes, first, album.home_start[target + 1] - first)]["word"]
    shown[0] = photograph
    for k in range(album.start[photograph], album.start[photograph + 1]):
        cell = album.cells[np.uint64(k)]
        if cell != target:
            scene[np.uint64(size)] = cell
            size += 1
    return size


def add_regions(start: np.ndarray, words: np.ndarray, rows: np.ndarray, shown: np.ndarray, trial: np.ndarray) -> int:
    """Give each object its own region of the photograph that is shown. The first three list each photograph's."""
    for entry in range(start[shown[0]], start[shown[0] + 1]):
        for k in range(trial[HEAD, SCENE_LENGTH]):
            if trial[THINGS, k] == words[entry]:
                trial[IMAGES, k] = rows[entry]
    return 0
