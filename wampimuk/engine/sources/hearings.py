"""The source of a fixed mix's trials that shows only the hearings of some words, and counts the trials between.

A trial's target is one of the open words with a fixed chance, so the next such trial is a geometric wait away. Its word
is drawn in proportion to p, its situation in proportion to q_j P_ij, and its scene as for any other trial.
"""

import math
from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import compiled
from wampimuk.base.sampling import SLOT, fill_each, fill_slots, pick_slot, stream, uniform
from wampimuk.engine.closure import Closure
from wampimuk.engine.sources import scenes
from wampimuk.engine.sources.drawn import Drawn, world_arrays
from wampimuk.engine.sources.scenes import WorldArrays
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

BATCH = 2**15
"""The most hearings that are drawn at a time."""

HEARING = np.dtype([("trial", "f8"), ("nth", "i8"), ("word", "i4"), ("cell", "i4"), ("situation", "i4")])
"""The trial that it falls on, how many times its word has then been heard, and its cell of P."""


class Homes(NamedTuple):
    """Where each word is heard under one mix."""

    p: np.ndarray  # (words,) each one's chance of being a trial's target
    start: np.ndarray  # (words + 1,) each one's first entry in the next two
    slots: np.ndarray  # (cells,) SLOT; "word" holds the cell
    situations: np.ndarray  # (cells,)


class Hearings(Drawn):
    """A driver that plays these counts hearings, and `batch` says which trial each one is."""

    def __init__(self, world: World, options: Options, mix: np.ndarray) -> None:
        super().__init__(world, options)
        self._homes = _homes(world, mix)
        self.p = self._homes.p
        self.heard = np.zeros(len(world.words), np.int64)  # how often each word has been drawn
        self._batch = np.zeros(BATCH, HEARING)
        self._first = np.zeros(1, np.int64)  # the hearings that were played before this batch

    def reset(self, run: int, rng: np.random.Generator) -> None:
        super().reset(run, rng)
        self._stream = stream(rng)
        self.heard.fill(0)

    def batch(self, words: np.ndarray, count: int, trials: float, played: int) -> np.ndarray:
        """Draw the next `count` hearings of these words after so many `trials`, to follow those `played` so far."""
        self._first[0] = played
        batch = self._batch[:count]
        _draw(self._homes, words, trials, self._stream, self.heard, batch)
        return batch

    def _show(
        self, trial: np.ndarray, cells: np.ndarray, known: np.ndarray | None, distractors: Closure | None
    ) -> Closure:
        return Closure(_show, self._world.derived(world_arrays), self._batch, self._first, cells, trial, distractors)


def _homes(world: World, mix: np.ndarray) -> Homes:
    arrays = world.derived(world_arrays)
    table = world.by_word
    cells = np.argsort(arrays.slots["word"], kind="stable")  # now in the order of `table`
    slots = np.zeros(table.nnz, SLOT)
    slots["word"] = cells
    start = table.indptr.astype(np.int64)
    fill_each(table.data * mix[table.indices], start, slots)
    return Homes(world.marginal(mix), start, slots, table.indices.astype(np.int32))


@compiled
def _draw(
    homes: Homes, words: np.ndarray, trials: float, rng: np.ndarray, heard: np.ndarray, batch: np.ndarray
) -> None:
    rates = np.empty(len(words))
    total = 0.0
    for k, word in enumerate(words):
        rates[k] = homes.p[word]
        total += rates[k]
    slots = np.empty(len(words), SLOT)
    fill_slots(rates, slots)
    log_miss = math.log1p(-min(total, 1.0))
    for k in range(len(batch)):
        trials += 1 + np.floor(math.log(1 - uniform(rng)) / log_miss)
        word = words[pick_slot(uniform(rng), slots, 0, len(words))]
        first = homes.start[word]
        home = pick_slot(uniform(rng), homes.slots, first, homes.start[word + 1] - first)
        heard[word] += 1
        hearing = batch[k]
        hearing["trial"] = trials
        hearing["nth"] = heard[word]
        hearing["word"] = word
        hearing["cell"] = homes.slots[home]["word"]
        hearing["situation"] = homes.situations[home]


def _show(
    world: WorldArrays,
    batch: np.ndarray,
    first: np.ndarray,
    cells: np.ndarray,
    trial: np.ndarray,
    distractors: int,
    _situation: int,
    played: int,
) -> int:
    hearing = batch[played - first[0]]
    scenes.show_target(world, cells, trial, distractors, hearing["situation"], hearing["cell"], played)
    return 0
