"""What agents get to observe of a lifetime in a world, and the compiled rules that keep it up."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base.compiled import inline
from wampimuk.envs.core.closure import Closure
from wampimuk.envs.core.loop import LifetimeArrays
from wampimuk.envs.learner import NO_ANSWER
from wampimuk.envs.trials.drawn import world_arrays
from wampimuk.envs.trials.layout import CELLS, HEAD, SITUATION, UTTERANCE_LENGTH, WORDS
from wampimuk.envs.worlds.world import World

FEATURES = {
    "experience": ("untried", "novelty", "variety"),
    "informed": ("untried", "novelty", "variety", "unknown", "advantage"),
}

HOME = np.dtype([("probability", "f8"), ("advantage", "f8"), ("situation", "i8")])
"""One situation that holds a word: P_ij, and P_ij / max_k P_ik."""

TALLY = np.dtype([("trials", "i8"), ("open", "i4"), ("types", "i4")])
"""One situation's trials, open words (heard once in the lifetime, or still without an answer) and distinct names."""

LACK = np.dtype([("probability", "f8"), ("advantage", "f8"), ("words", "i8")])
"""The sums of HOME over one situation's unknown words, and their number."""

UNHEARD, SETTLED = -2, -1
"""A word's `open_in` is one of these, or the situation in which an open word was last heard."""


def scale(features: np.ndarray) -> np.ndarray:
    """log(1 + 10,000 x) / log(10,001), still from 0 to 1. It spreads out the small values, which decide a lifetime."""
    return np.minimum(np.log1p(features * np.float32(10_000)) / np.float32(np.log(10_001)), 1)


class SenseArrays(NamedTuple):
    features: np.ndarray  # (situations, features) float32
    tallies: np.ndarray  # (situations,) TALLY
    met: np.ndarray  # one bit a cell: its name was heard there
    counts: np.ndarray  # (cells,) how often, if that is kept
    sums: np.ndarray  # (situations,) LACK, if informed


class Lacks(NamedTuple):
    home_start: np.ndarray  # (words + 1,)
    homes: np.ndarray  # (cells,) HOME, word by word
    sums: np.ndarray  # (situations,) LACK
    features: np.ndarray


class Heard(NamedTuple):
    """The live counts, cell by cell. A rule must pass over the cells that are at 0, which would give P away."""

    start: np.ndarray  # (situations + 1,) each one's first cell
    slots: np.ndarray  # (cells,) each one's "word"
    counts: np.ndarray  # (cells,)

    def __deepcopy__(self, memo: Any) -> "Heard":
        return self  # a copy of an agent goes on in the same lifetime


class Senses:
    """`counts` keeps how often each name was heard where. `uncounted` words are never lacking."""

    def __init__(self, world: World, labels: int, observe: str, counts: bool = False, uncounted: Any = ()) -> None:
        cells, situations = world.probabilities.nnz, len(world.situations)
        self._world, self._labels, self.observe = world, labels, observe
        self._uncounted = tuple(map(int, uncounted))
        self.arrays = SenseArrays(
            np.zeros((situations, len(FEATURES[observe])), np.float32),
            np.zeros(situations, TALLY),
            np.zeros(cells // 8 + 1, np.uint8),
            np.zeros(cells * counts, np.int64),
            np.zeros(situations * (observe == "informed"), LACK),
        )

    @property
    def lacks(self) -> Lacks:
        return Lacks(*self._world.derived(_homes, self._uncounted)[:2], self.arrays.sums, self.arrays.features)

    def reset(self) -> None:
        for array in self.arrays:
            array.view(np.uint8).fill(0)
        features, sums = self.arrays.features, self.arrays.sums
        features[:, 0] = 1
        if self.observe == "informed":
            sums[:] = self._world.derived(_homes, self._uncounted)[2]
            features[:, 3] = np.minimum(sums["probability"], 1)
            features[:, 4] = np.minimum(sums["advantage"] / len(self._world.words), 1)

    def tally(self, life: LifetimeArrays) -> Closure:
        return Closure(_tally, self.arrays, life.words, life.beliefs, life.trial, self._labels)

    @property
    def shift(self) -> Closure | None:
        return Closure(shift_lacks, self.lacks) if self.observe == "informed" else None

    @property
    def heard(self) -> Heard:
        if not len(self.arrays.counts):
            raise AttributeError("set wants_counts = True on the agent to have counts kept")
        return Heard(*self._world.derived(world_arrays)[:2], self.arrays.counts)

    def counts(self) -> csc_array:
        """(words, situations): how often each name was heard where."""
        # In copies, and with what was never met removed, since the cells' order and places would give P away.
        start, slots, counts = self.heard
        matrix = csc_array((counts, slots["word"], start), shape=self._world.probabilities.shape, copy=True)
        matrix.eliminate_zeros()
        matrix.sort_indices()
        return matrix


def _homes(world: World, uncounted: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """With each situation's LACK while no word is known."""
    rows = world.by_word
    homes, sums = np.zeros(rows.nnz, HOME), np.zeros(len(world.situations), LACK)
    homes["probability"], homes["situation"] = rows.data, rows.indices
    homes["advantage"] = rows.data / np.repeat(np.maximum.reduceat(rows.data, rows.indptr[:-1]), np.diff(rows.indptr))
    counted = np.repeat(~np.isin(np.arange(len(world.words)), uncounted), np.diff(rows.indptr))
    for name in LACK.names or ():
        sums[name] = np.bincount(rows.indices, counted * (1 if name == "words" else homes[name]), len(sums))
    return rows.indptr.astype(np.int64), homes, sums


@inline
def shift_lacks(lacks: Lacks, word: int, sign: int) -> int:
    """Add a word to the unknown ones, or with `sign` -1 take it away, and refresh the informed features."""
    if not sign:
        return 0
    for k in range(lacks.home_start[word], lacks.home_start[word + 1]):
        home = lacks.homes[k]
        lack = lacks.sums[home["situation"]]
        lack["words"] += sign
        if lack["words"] == 0:
            lack["probability"] = lack["advantage"] = 0.0
        else:
            # Rounding must not make a situation that still has unknown words look exhausted.
            lack["probability"] = max(lack["probability"] + sign * home["probability"], 1e-30)
            lack["advantage"] = max(lack["advantage"] + sign * home["advantage"], 1e-30)
        lacks.features[home["situation"], 3] = min(lack["probability"], 1.0)
        lacks.features[home["situation"], 4] = min(lack["advantage"] / (len(lacks.home_start) - 1), 1.0)
    return 0


def _tally(arrays: SenseArrays, words: np.ndarray, beliefs: np.ndarray, trial: np.ndarray, labels: int) -> int:
    """Count the names heard, and refresh the experience features. Only the learner's own beliefs are consulted."""
    features, tallies, met, counts, _ = arrays
    situation = trial[HEAD, SITUATION]
    here = tallies[situation]
    here["trials"] += 1
    for k in range(trial[HEAD, UTTERANCE_LENGTH]):
        cell, word = trial[CELLS, k], trial[WORDS, k]
        if cell < 0:
            continue
        if len(counts):
            counts[cell] += 1
        here["types"] += 1 - (met[cell >> 3] >> (cell & 7) & 1)
        met[cell >> 3] |= 1 << (cell & 7)
        before = words[word]["open_in"]
        if before >= 0:
            tallies[before]["open"] -= 1
            features[before, 1] = tallies[before]["open"] * (1 / (1 + tallies[before]["trials"] * labels))
        still_open = before == UNHEARD or beliefs[word]["answer"] == NO_ANSWER
        words[word]["open_in"] = situation if still_open else SETTLED
        here["open"] += still_open
    share = 1 / (1 + here["trials"] * labels)
    features[situation, 0], features[situation, 1] = share, here["open"] * share
    features[situation, 2] = here["types"] * share
    return 0
