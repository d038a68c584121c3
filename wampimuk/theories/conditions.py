"""What a theory is asked about."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.worlds.options import Options, words_needed
from wampimuk.worlds.world import World


@dataclass(frozen=True, eq=False)
class Conditions:
    """A learner's circumstances: its world, the run's options, and the words that it cannot learn there."""

    world: World
    options: Options
    hidden: np.ndarray  # the numbers of those words

    @property
    def learnable(self) -> int:
        """How many words are not hidden."""
        return len(self.world.words) - len(self.hidden)

    @property
    def uncounted(self) -> np.ndarray:
        """The words that coverage leaves out."""
        return self.hidden if self.options.learnable else self.hidden[:0]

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
