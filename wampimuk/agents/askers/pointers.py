"""Learners who point, from what they believe and have asked."""

from typing import Any

import numpy as np

from wampimuk.base.errors import check_number
from wampimuk.engine.asking.asker import Asker, Sight
from wampimuk.learners.interface import LearnerTraits
from wampimuk.worlds.options import Options

EXPLORE = 0.1


class _Pointer(Asker):
    """On the share `explore` of trials it points at any object. By default it does so only if it could starve."""

    def __init__(self, explore: float | None = None) -> None:
        self.explore = None if explore is None else check_number("explore", explore, 0, 1)

    def exploration(self, learner: LearnerTraits, options: Options) -> float:
        return EXPLORE * self._can_starve(learner, options) if self.explore is None else self.explore

    def _can_starve(self, learner: LearnerTraits, options: Options) -> bool:
        return not learner.ideal


class Uncertain(_Pointer):
    """Points at any of the objects that the learner has no word for."""

    def _can_starve(self, learner: LearnerTraits, options: Options) -> bool:
        """An object with a wrong word looks settled, and its own word might never be heard again.

        Being steady is not enough to rule that out, as a guesser keeps its right answers and gives wrong ones too.
        """
        never_guesses = learner.told or learner.eliminates or learner.unlearnable is not None
        can_mislead = options.absent or options.chatter or options.cue
        return not (learner.ideal or (learner.steady and never_guesses and not can_mislead))

    @staticmethod
    def weigh(memory: Any, sight: Sight, weights: np.ndarray) -> None:
        for k in range(len(weights)):
            weights[k] = sight.claims[k] == 0


class Novel(_Pointer):
    """Points at the object that it has least often asked to have named."""

    @staticmethod
    def weigh(memory: Any, sight: Sight, weights: np.ndarray) -> None:
        least = sight.asked[0]
        for asked in sight.asked:
            least = min(least, asked)
        for k in range(len(weights)):
            weights[k] = sight.asked[k] == least
