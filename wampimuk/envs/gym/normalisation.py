"""Score normalisation: the scale on which a task's learning times are scored."""

from typing import Any, NamedTuple

import numpy as np


class ScoreNormalisation(NamedTuple):
    """Two median learning times in one world, or arrays of them for several."""

    passive: Any  # scores 0
    best: Any  # scores 1: the quickest informed agent's, or the teacher's

    def score(self, trials: Any) -> Any:
        return (self.passive - trials) / (self.passive - self.best)

    def reward(self, trials: Any, known_before: Any, known: Any, goal: Any, words: Any) -> Any:
        """A visit's share of the score: those of a lifetime that reaches its goal add up to it.

        Passive's time is paid out as words become known, the last ones most, and every trial is charged for.
        """
        unknown_before = words + 1 - np.minimum(known_before, goal)
        unknown = words + 1 - np.minimum(known, goal)
        progress = np.log(unknown_before / unknown) / np.log((words + 1) / (words + 1 - goal))
        return (self.passive * progress - trials) / (self.passive - self.best)
