"""What a theory is asked about."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.worlds.options import Options, words_needed
from wampimuk.worlds.world import World

LIFETIMES = 1000


class Changes(NamedTuple):
    """Each time in a lifetime that a word became known or ceased to be, in order."""

    words: np.ndarray
    signs: np.ndarray  # 1 for a gain, and -1 for a loss
    hearings: np.ndarray  # how often the word had then been heard
    trials: np.ndarray


class History(NamedTuple):
    """A lifetime that went on until every word had settled, or was past all the hearings that matter."""

    changes: Changes
    time: float  # the trial on which it reached the goal, or infinity if it was given up


class Settling(NamedTuple):
    """When a known word is taken to change no more, besides when the learner's trait `firm` says so."""

    steady: bool = False  # at once
    patience: float = math.inf  # after this many more hearings, which is an approximation


@dataclass(frozen=True, eq=False)
class Conditions:
    """A learner's circumstances: its world, the run's options, and the words that it cannot learn there."""

    world: World
    options: Options
    hidden: np.ndarray  # the numbers of those words
    listen: Callable[["Conditions", np.ndarray, Settling], Iterator[History]] | None = None  # plays the learner
    lifetimes: int = LIFETIMES  # the most that are worth drawing for an estimate

    def histories(self, mix: np.ndarray, settling: Settling) -> Iterator[History]:
        """Lifetimes of the learner itself, word by word, for as long as they can be afforded."""
        return islice(self.listen(self, mix, settling), self.lifetimes) if self.listen else iter(())

    @property
    def learnable(self) -> int:
        """How many words are not hidden."""
        return len(self.world.words) - len(self.hidden)

    @property
    def uncounted(self) -> np.ndarray:
        """The words that coverage leaves out."""
        return self.hidden if self.options.learnable else self.hidden[:0]

    @property
    def counted(self) -> np.ndarray:
        """The others."""
        return np.setdiff1d(np.arange(len(self.world.words)), self.uncounted)

    @property
    def goal(self) -> int:
        """How many known words end a lifetime."""
        return words_needed(self.options.coverage, len(self.world.words) - len(self.uncounted))

    def marginal(self, mix: np.ndarray) -> np.ndarray:
        """Each word's chance of being a trial's target, or an error if the mix meets too few words for the goal."""
        return checked_marginal(self.world, mix, self.goal, self.uncounted)


def checked_marginal(world: World, mix: np.ndarray, needed: int, uncounted: Any = ()) -> np.ndarray:
    """Each word's probability under a mix, which must be able to meet `needed` of the words that count."""
    if len(mix) != len(world.situations):
        raise InputError(f"the mix has {len(mix)} weights, but the world {len(world.situations)} situations")
    p = world.marginal(mix)
    never = np.setdiff1d(np.flatnonzero(p == 0), uncounted)
    if len(p) - len(uncounted) - len(never) < needed:
        others = f" and {len(never) - 1:,} other words" if len(never) > 1 else ""
        raise InputError(f"this mix can never meet {world.words[never[0]]!r}{others}: give their situations weight")
    return p
