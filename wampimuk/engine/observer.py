"""What an observer is: something that reads a lifetime as it goes, and cannot change it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wampimuk.engine.held_out import HeldOutJudge
from wampimuk.engine.sources.source import Block
from wampimuk.learners.interface import Setting
from wampimuk.learners.strengths import Strengths, has_associations, read_associations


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
    # For a learner that sees regions: its judge, and the accuracy of each of that judge's `words` when last marked.
    held_out_judge: HeldOutJudge | None = None
    accuracies: np.ndarray | None = None

    def strengths(self) -> Strengths:
        """The learner's `associations()`. One without that method has 1 for each of its answers."""
        setting = self.setting
        if not has_associations(self.learner):
            words = np.flatnonzero((self.answers >= 0) & (self.answers < setting.objects))
            return Strengths(words, self.answers[words], np.ones(len(words)))
        return read_associations(self.learner, setting)

    def outdone(self) -> np.ndarray:
        """The words whose answers the strengths do not bear out: another is stronger, or nothing tells them apart."""
        words, objects, values = self.strengths()
        count = self.setting.words
        entries = np.bincount(words[values != 0], minlength=count)
        top = np.where(entries < self.setting.objects, 0.0, -np.inf)
        np.maximum.at(top, words, values)
        own = np.bincount(words, values * (objects == self.answers[words]), count)
        return np.flatnonzero((self.answers >= 0) & ((own < top) | (entries == 0)))


class Observer:
    """A subclass writes `look`, whose numbers become a table with a row for each run and point of the curve."""

    column = "value"  # of that table
    wants_trials = False  # if so, `see` is called
    wants_previews = False  # if so, and the learner is written in Python, `preview` is called

    def reset(self, run: int, rng: np.random.Generator) -> None:
        """Start the lifetime that has this number, perhaps for a second time. `rng` is the observer's own."""

    def look(self, glimpse: Glimpse) -> float:
        """Measure the lifetime at a point of the vocabulary curve."""
        raise NotImplementedError

    def see(self, block: Block) -> None:
        """Take the trials just played, for as long as `look` is called. The block is reused, so copy what you keep."""

    def preview(self, glimpse: Glimpse, block: Block) -> None:
        """Take the trials that the learner is about to be given."""
