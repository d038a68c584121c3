"""A learner's time to its goal, and its vocabulary on the way, from its hearing curves."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from wampimuk.theories.distribution import LearningTime, few_enough
from wampimuk.theories.hearing_curves import HearingCurves


class Basis(NamedTuple):
    """How a time was worked out: the attributes of `LearningTime` that have these names."""

    label: str
    method: str
    error: float = 0.0


class EstimatedTime(LearningTime):
    """`known_chances` gives each word's chance of being known after a number of trials."""

    def __init__(self, known_chances: Callable[[float], np.ndarray], goal: int, basis: Basis) -> None:
        self._known_chances = known_chances
        self._label = basis.label
        self.goal = goal
        self.least = goal
        self.exact = False
        self.exact_moments = not basis.error
        self.method = basis.method
        self.error = basis.error

    @property
    def label(self) -> str:
        return self._label

    def known_chances(self, trials: float) -> np.ndarray:
        return self._known_chances(trials)


class CurveTime(EstimatedTime):
    """For words that stay known. On the Poisson clock the vocabulary is a sum of independent Bernoulli variables.

    `p` and `curves` are for the words that coverage counts.
    """

    def __init__(self, p: np.ndarray, curves: HearingCurves, goal: int, basis: Basis) -> None:
        super().__init__(partial(curves.known_after, p), goal, basis)
        self._p = p
        self._curves = curves
        self._spare = len(p) - goal

    def clock_cdf(self, time: float) -> float:
        """Given that it finishes: a curve that was estimated may stop just short of certainty."""
        return self._at_goal(time) / self._ever

    def _at_goal(self, time: float) -> float:
        unknown = self._curves.unknown_at(self._p, time)
        unknown = unknown[unknown > 1e-17]
        return few_enough(unknown, self._spare) if self._spare else float(np.prod(1 - unknown))

    @cached_property
    def _ever(self) -> float:
        return self._at_goal(self.longest)

    @cached_property
    def longest(self) -> float:
        """By then every word that can be heard is past the end of its curve."""
        heard = self._p > 0
        lengths = (self._curves.end - self._curves.start)[heard]
        return float(((2 * lengths + 200) / self._p[heard]).max())


class SampledTime(EstimatedTime):
    """The distribution of some drawn lifetimes' `times`.

    Their logarithms are smoothed with a normal kernel of Silverman's width, and shrunk to keep their variance.
    """

    def __init__(
        self, known_chances: Callable[[float], np.ndarray], goal: int, basis: Basis, times: np.ndarray
    ) -> None:
        super().__init__(known_chances, goal, basis)
        self._times = times
        logs = np.log(times)
        smoothing = 1.06 * len(times) ** -0.2
        self._centres = logs.mean() + (logs - logs.mean()) * math.sqrt(1 - smoothing**2)
        clock_variance = (1 / times).mean()  # of the logarithm of a sum of so many unit exponentials
        self._centres -= clock_variance / 2
        self._width = math.sqrt(smoothing**2 * logs.var() + clock_variance)

    def clock_cdf(self, time: float) -> float:
        return float(ndtr((math.log(time) - self._centres) / self._width).mean())

    @cached_property
    def longest(self) -> float:
        return math.exp(self._centres.max() + 10 * self._width)

    @cached_property
    def _moments(self) -> tuple[float, float]:
        mean = float(self._times.mean())
        return mean, float(self._times.var()) + mean


def median_error(times: np.ndarray) -> float:
    """The standard error of some lifetimes' median, as a share of it, taking them as lognormal."""
    return math.sqrt(math.pi / 2 / len(times)) * float(np.log(times).std(ddof=1))
