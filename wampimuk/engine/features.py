"""The observation features: what agents see of each situation, and the compiled rules that keep that up.

With n one more than the names heard in a situation, and P_ij the chance of word i in situation j:

    untried    1 / n
    novelty    the open words last heard there / n
    variety    the distinct names heard there / n
    unknown    the sum of P_ij over the unknown words
    advantage  the sum of P_ij / max_k P_ik over the unknown words, over the number of words

A word is open if it has been heard only once in the lifetime, or still had no answer when it was last heard.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base.compiled import inline
from wampimuk.engine.closure import Closure
from wampimuk.engine.loop import LifetimeArrays
from wampimuk.engine.sources.drawn import world_arrays
from wampimuk.engine.sources.layout import CELLS, HEAD, SITUATION, UTTERANCE_LENGTH, WORDS
from wampimuk.learners.interface import NO_ANSWER
from wampimuk.worlds.world import World

FEATURES = {
    "experience": ("untried", "novelty", "variety"),
    "informed": ("untried", "novelty", "variety", "unknown", "advantage"),
    "grounded": ("untried", "novelty", "variety", "unsure", *(f"look{k}" for k in range(1, 9))),  # see `sights`
}
_UNTRIED, _NOVELTY, _VARIETY, _UNKNOWN, _ADVANTAGE = range(5)

HOME = np.dtype([("probability", "f8"), ("advantage", "f8"), ("situation", "i8")])
"""One situation that holds a word: P_ij, and P_ij / max_k P_ik."""

TALLY = np.dtype([("trials", "i8"), ("open", "i4"), ("types", "i4")])
"""One situation's trials, open words and distinct names."""

UNKNOWN_SUMS = np.dtype([("probability", "f8"), ("advantage", "f8"), ("words", "i8")])
"""The sums of HOME over one situation's unknown words, and their number."""

UNHEARD, SETTLED = -2, -1
"""A word's `open_in` is one of these, or the situation in which an open word was last heard."""


def scale(features: np.ndarray) -> np.ndarray:
    """log(1 + 10,000 x) / log(10,001), still from 0 to 1. It spreads out the small values, which decide a lifetime."""
    return np.minimum(np.log1p(features * np.float32(10_000)) / np.float32(np.log(10_001)), 1)


def unscale(scaled: np.ndarray) -> np.ndarray:
    """The inverse of `scale`."""
    return np.expm1(scaled * np.float32(np.log(10_001))) / np.float32(10_000)


class FeatureArrays(NamedTuple):
    features: np.ndarray  # (situations, features) float32
    tallies: np.ndarray  # (situations,) TALLY
    met: np.ndarray  # one bit a cell: its name was heard there
    counts: np.ndarray  # (cells,) how often, if that is kept
    sums: np.ndarray  # (situations,) UNKNOWN_SUMS, if informed


class UnknownWords(NamedTuple):
    """All that keeps up the informed features."""

    home_start: np.ndarray  # (words + 1,) each word's first home
    homes: np.ndarray  # (cells,) HOME, word by word
    sums: np.ndarray  # (situations,) UNKNOWN_SUMS
    features: np.ndarray


class Heard(NamedTuple):
    """The live counts, cell by cell. A rule must pass over the cells that are at 0, which would give P away."""

    start: np.ndarray  # (situations + 1,) each one's first cell
    slots: np.ndarray  # (cells,) each one's "word"
    counts: np.ndarray  # (cells,)

    def __deepcopy__(self, memo: Any) -> "Heard":
        return self  # a copy of an agent goes on in the same lifetime


class ObservationFeatures:
    """One lifetime's. `counts` keeps how often each name was heard where. `uncounted` words never count as unknown."""

    def __init__(self, world: World, labels: int, observe: str, counts: bool = False, uncounted: Any = ()) -> None:
        self._world = world
        self._labels = labels
        self._informed = observe == "informed"
        self._uncounted = tuple(map(int, uncounted))
        cells = world.probabilities.nnz
        situations = len(world.situations)
        self.arrays = FeatureArrays(
            features=np.zeros((situations, len(FEATURES[observe])), np.float32),
            tallies=np.zeros(situations, TALLY),
            met=np.zeros(cells // 8 + 1, np.uint8),
            counts=np.zeros(cells if counts else 0, np.int64),
            sums=np.zeros(situations if self._informed else 0, UNKNOWN_SUMS),
        )

    def reset(self) -> None:
        for array in self.arrays:
            array.view(np.uint8).fill(0)
        features = self.arrays.features
        features[:, _UNTRIED] = 1
        if self._informed:
            sums = self._world.derived(_sums_at_birth, self._uncounted)
            self.arrays.sums[:] = sums
            features[:, _UNKNOWN] = np.minimum(sums["probability"], 1)
            features[:, _ADVANTAGE] = np.minimum(sums["advantage"] / len(self._world.words), 1)

    @property
    def unknown_words(self) -> UnknownWords:
        home_start, homes = self._world.derived(_homes)
        return UnknownWords(home_start, homes, self.arrays.sums, self.arrays.features)

    def after_each_trial(self, life: LifetimeArrays) -> Closure:
        return Closure(_count_trial, self.arrays, life.words, life.beliefs, life.trial, self._labels)

    def on_answer_change(self) -> Closure | None:
        return Closure(change_unknown, self.unknown_words) if self._informed else None

    @property
    def heard(self) -> Heard:
        if not len(self.arrays.counts):
            raise AttributeError("set wants_counts = True on the agent to have counts kept")
        world = self._world.derived(world_arrays)
        return Heard(world.start, world.slots, self.arrays.counts)

    def counts(self) -> csc_array:
        """(words, situations): how often each name was heard where."""
        # In copies, and with what was never met removed, since the cells' order and places would give P away.
        start, slots, counts = self.heard
        matrix = csc_array((counts, slots["word"], start), shape=self._world.probabilities.shape, copy=True)
        matrix.eliminate_zeros()
        matrix.sort_indices()
        return matrix


def _homes(world: World) -> tuple[np.ndarray, np.ndarray]:
    """Each word's first home, and all the homes."""
    rows = world.by_word
    best = np.maximum.reduceat(rows.data, rows.indptr[:-1])  # (words,) max_k P_ik
    homes = np.zeros(rows.nnz, HOME)
    homes["situation"] = rows.indices
    homes["probability"] = rows.data
    homes["advantage"] = rows.data / np.repeat(best, np.diff(rows.indptr))
    return rows.indptr.astype(np.int64), homes


def _sums_at_birth(world: World, uncounted: tuple[int, ...]) -> np.ndarray:
    """Each situation's UNKNOWN_SUMS while no word is known."""
    home_start, homes = world.derived(_homes)
    is_counted = ~np.isin(np.arange(len(world.words)), uncounted)
    counted = homes[np.repeat(is_counted, np.diff(home_start))]
    sums = np.zeros(len(world.situations), UNKNOWN_SUMS)
    sums["words"] = np.bincount(counted["situation"], minlength=len(sums))
    for name in ("probability", "advantage"):
        sums[name] = np.bincount(counted["situation"], counted[name], minlength=len(sums))
    return sums


@inline
def change_unknown(unknown: UnknownWords, word: int, sign: int) -> int:
    """Add a word to the unknown ones, or with `sign` -1 take it away, and refresh the informed features."""
    if not sign:
        return 0
    words = len(unknown.home_start) - 1
    for k in range(unknown.home_start[word], unknown.home_start[word + 1]):
        home = unknown.homes[k]
        situation = home["situation"]
        sums = unknown.sums[situation]
        sums["words"] += sign
        if sums["words"] == 0:
            sums["probability"] = 0.0
            sums["advantage"] = 0.0
        else:
            # Rounding must not make a situation that still has unknown words look exhausted.
            sums["probability"] = max(sums["probability"] + sign * home["probability"], 1e-30)
            sums["advantage"] = max(sums["advantage"] + sign * home["advantage"], 1e-30)
        unknown.features[situation, _UNKNOWN] = min(sums["probability"], 1.0)
        unknown.features[situation, _ADVANTAGE] = min(sums["advantage"] / words, 1.0)
    return 0


def _count_trial(arrays: FeatureArrays, words: np.ndarray, beliefs: np.ndarray, trial: np.ndarray, labels: int) -> int:
    """Count the names heard, and refresh the experience features. Only the learner's own beliefs are consulted."""
    features, tallies, met, counts, _ = arrays
    situation = trial[HEAD, SITUATION]
    here = tallies[situation]
    here["trials"] += 1
    for k in range(trial[HEAD, UTTERANCE_LENGTH]):
        cell = trial[CELLS, k]
        word = trial[WORDS, k]
        if cell < 0:  # chatter
            continue
        if len(counts):
            counts[cell] += 1

        byte, bit = cell >> 3, cell & 7
        met_before = (met[byte] >> bit) & 1
        here["types"] += 1 - met_before
        met[byte] |= 1 << bit

        was_open_in = words[word]["open_in"]
        if was_open_in >= 0:
            there = tallies[was_open_in]
            there["open"] -= 1
            features[was_open_in, _NOVELTY] = there["open"] * (1 / (1 + there["trials"] * labels))
        still_open = was_open_in == UNHEARD or beliefs[word]["answer"] == NO_ANSWER
        words[word]["open_in"] = situation if still_open else SETTLED
        here["open"] += still_open
    untried = 1 / (1 + here["trials"] * labels)
    features[situation, _UNTRIED] = untried
    features[situation, _NOVELTY] = here["open"] * untried
    features[situation, _VARIETY] = here["types"] * untried
    return 0
