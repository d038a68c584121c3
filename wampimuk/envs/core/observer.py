"""What an observer is: something that reads a lifetime as it goes, and cannot change it."""

import copy
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from wampimuk.base.errors import InputError
from wampimuk.envs.learner import Setting
from wampimuk.envs.trials.source import Block


class Strengths(NamedTuple):
    """The entries of a word-by-object table, each once. The rest are 0."""

    words: np.ndarray
    objects: np.ndarray
    values: np.ndarray


@dataclass(eq=False)
class Glimpse:
    """A lifetime at one moment. The arrays are read-only and change in place; objects are as the learner sees them."""

    setting: Setting
    answers: np.ndarray  # (all words,) each one's best referent, or -1
    referents: np.ndarray  # (gold words,) each one's right one, or -1
    acquired: np.ndarray  # (gold words,) the trial since which each is known, or 0
    learner: Any = None  # to be read only
    trials: int = 0
    known: int = 0

    def strengths(self) -> Strengths:
        """The learner's `associations()`. One without that method has 1 for each of its answers."""
        setting = self.setting
        if not has_associations(self.learner):
            words = np.flatnonzero((self.answers >= 0) & (self.answers < setting.objects))
            return Strengths(words, self.answers[words], np.ones(len(words)))
        table: Any = self.learner.associations()
        with suppress(TypeError, ValueError):  # it is no table
            (rows, columns), entries = _entries(table)
            fits = rows <= setting.words and columns <= setting.objects
            if fits and np.isfinite(entries.values).all():
                return entries
        name = type(self.learner).__name__
        raise InputError(f"{name}.associations must return a table of words by objects, of finite numbers")

    def outdone(self) -> np.ndarray:
        """The words whose answers the strengths do not bear out: another is stronger, or nothing tells them apart."""
        words, objects, values = self.strengths()
        count = self.setting.words
        entries = np.bincount(words[values != 0], minlength=count)
        top = np.where(entries < self.setting.objects, 0.0, -np.inf)
        np.maximum.at(top, words, values)
        own = np.bincount(words, values * (objects == self.answers[words]), count)
        return np.flatnonzero((self.answers >= 0) & ((own < top) | (entries == 0)))


def _entries(table: Any) -> tuple[tuple[int, ...], Strengths]:
    """With the table's shape. They are read-only, since they may be the learner's own memory."""
    if issparse(table):
        table = copy.copy(table.tocoo())
        table.sum_duplicates()
        parts = *table.coords, table.data
    else:
        table = np.asarray(table, np.float64)
        parts = *(cells := table.nonzero()), table[cells]
    entries = Strengths(*(part.view() for part in parts))
    for part in entries:
        part.flags.writeable = False
    return table.shape, entries


def has_associations(learner: Any) -> bool:
    return callable(getattr(learner, "associations", None))


class Observer:
    """A subclass writes `look`, whose numbers become a table with a row for each run and point of the curve."""

    column = "value"  # of that table
    wants_trials = False  # if so, `see` is called

    def reset(self, run: int, rng: np.random.Generator) -> None:
        """Start the lifetime that has this number, perhaps for a second time. `rng` is the observer's own."""

    def look(self, glimpse: Glimpse) -> float:
        """Measure the lifetime at a point of the vocabulary curve."""
        raise NotImplementedError

    def see(self, block: Block) -> None:
        """Take the trials just played, for as long as `look` is called. The block is reused, so copy what you keep."""
