"""The distribution of the `fast` learner's time to a coverage, under fixed word probabilities.

If trials arrived as a Poisson process of rate 1, words would be heard independently, and the *clock time* S of the last
one needed would have a distribution that is easy to compute. S is the sum of T unit exponentials, where T is the true
number of trials. So E[T] = E[S] and Var T = Var S - E[S], exactly.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import comb, ndtr

from wampimuk.base.compiled import compiled
from wampimuk.base.errors import InputError, check_fraction
from wampimuk.worlds.options import words_needed
from wampimuk.worlds.time_bounds import log_all_heard, log_miss

SMALL = 16
"""Up to this many words, the distribution function is the exact sum over their subsets."""

SURELY = 45
"""An event that is expected this many times has happened."""

_NORMAL_VARIANCE = 400  # from here on, a skew-corrected normal gives a count's distribution to about 1e-5
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


class LearningTime:
    """The number of trials until `coverage` of the words with probabilities `p` have been heard.

    `mean` and `sd` are exact. `cdf` and `quantile` are exact if `exact`; otherwise they are the clock time's, narrowed
    to the true spread.

    Another theory's time is a subclass with its own `clock_cdf`, `longest` and `known_chances`, and `exact` false.
    """

    method = "From the closed form for a learner that needs one hearing of each word."
    error = 0.0  # the standard error of the median, as a share of it, where simulated hearings were used

    def __init__(self, p: Any, coverage: float = 1.0) -> None:
        p = np.asarray(p, np.float64)
        if p.ndim != 1 or not len(p) or not (p >= 0).all() or p.sum() > 1 + 1e-9:
            raise InputError("word probabilities must be a list of numbers, none negative, that sum to at most 1")
        self.goal = words_needed(check_fraction("coverage", coverage, allow_one=True), len(p))
        self._p = np.sort(p[p > 0])
        self._spare = len(self._p) - self.goal
        if self._spare < 0:
            raise InputError(f"only {len(self._p):,} words can be heard, and the coverage needs {self.goal:,}")
        self.exact = len(self._p) <= SMALL
        self.exact_moments = True
        self.least = self.goal  # no lifetime takes fewer trials

    @property
    def label(self) -> str:
        """How far it can be trusted, in a word: "exact", "estimated" (to within `error`) or "approximate"."""
        return "exact" if self.exact else "approximate"

    def clock_cdf(self, time: float) -> float:
        """P(S <= time)."""
        rates = self._p[: np.searchsorted(self._p, SURELY / time)] * time  # the other words have surely been heard
        if self._spare == 0:
            return math.exp(log_all_heard(-rates))
        return few_enough(np.exp(-rates), self._spare)

    def clock_quantile(self, level: float) -> float:
        return math.exp(brentq(lambda x: self.clock_cdf(math.exp(x)) - level, -40, math.log(self.longest), xtol=1e-9))

    @property
    def longest(self) -> float:
        """A time on the clock by which the learner has all but surely finished."""
        return (math.log(len(self._p)) + 40) / self._p[0]

    def known_chances(self, trials: float) -> np.ndarray:
        """Each word's chance of being known after this many trials, in any one order."""
        return -np.expm1(log_miss(self._p) * trials) if trials else np.zeros(len(self._p))

    def expected_known(self, trials: np.ndarray) -> np.ndarray:
        """The mean number of words known after each number of `trials`."""
        return np.array([self.known_chances(each).sum() for each in np.atleast_1d(trials)])

    def sd_known(self, trials: np.ndarray) -> np.ndarray:
        """The standard deviation of that number."""
        return np.sqrt([self._variance_known(each) for each in np.atleast_1d(trials)])

    def _variance_known(self, trials: float) -> float:
        """Words compete for a fixed number of trials: two covary by about -trials times their chances' slopes."""
        if trials < 1:
            return 0.0
        chances = self.known_chances(trials)
        step = max(1, 1e-4 * trials)
        slopes = (chances - self.known_chances(trials - step)) / step
        competition = trials * (slopes.sum() ** 2 - slopes @ slopes)
        return max(float(chances @ (1 - chances) - competition), 0.0)

    @cached_property
    def _moments(self) -> tuple[float, float]:
        """The mean and variance of S, by Gauss-Legendre quadrature in log time."""
        low = self.clock_quantile(1e-12)
        edges = np.linspace(math.log(low), math.log(self.clock_quantile(1 - 1e-11)), 17)
        half = (edges[1] - edges[0]) / 2
        times = np.exp((edges[:-1, None] + half * (1 + _NODES)).ravel())
        areas = np.tile(_WEIGHTS * half, 16) * times * (1 - np.array([self.clock_cdf(t) for t in times]))
        return low + areas.sum(), 2 * areas @ (times - low) - areas.sum() ** 2

    @property
    def mean(self) -> float:
        return float(self._moments[0])

    @property
    def sd(self) -> float:
        return math.sqrt(max(self._moments[1] - self.mean, 0))

    @property
    def _narrowing(self) -> float:
        return max(self.sd / math.sqrt(self._moments[1]), 1e-9)

    def cdf(self, trials: float) -> float:
        """The chance that the learner has finished within `trials`."""
        if trials < self.least:
            return 0.0
        if self.exact:
            misses, weights = self._subsets
            return float(np.clip(1 - weights @ np.exp(misses * math.floor(trials)), 0, 1))
        clock = self.mean + (math.floor(trials) + 0.5 - self.mean) / self._narrowing
        return self.clock_cdf(clock) if clock > 0 else 0.0

    def quantile(self, level: float) -> int:
        """The fewest trials within which a share `level` of learners have finished."""
        check_fraction("the quantile's level", level)
        if not self.exact:
            return max(
                self.least, math.ceil(self.mean + (self.clock_quantile(level) - self.mean) * self._narrowing - 0.5)
            )
        low, high = self.goal - 1, self.goal
        while self.cdf(high) < level - 1e-13:
            low, high = high, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.cdf(middle) < level - 1e-13 else (low, middle)
        return high

    @cached_property
    def _subsets(self) -> tuple[np.ndarray, np.ndarray]:
        """Inclusion-exclusion for "more than `spare` words are unheard": each subset's log(1 - p) and its weight."""
        mass, size = np.zeros(1), np.zeros(1, np.int64)
        for probability in self._p:
            mass, size = np.concatenate([mass, mass + probability]), np.concatenate([size, size + 1])
        mass, size = mass[size > self._spare], size[size > self._spare]
        return log_miss(mass), (-1.0) ** (size - self._spare - 1) * comb(size - 1, self._spare)


def expected_vocabulary(p: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """The exact mean number of words heard after each number of `trials`: the sum of 1 - (1 - p_i)^t."""
    miss = log_miss(p)
    return np.array([-np.expm1(miss * t).sum() for t in np.atleast_1d(trials)])


def few_enough(chances: np.ndarray, count: int) -> float:
    """The chance that at most `count` of some independent events happen."""
    spread = chances * (1 - chances)
    variance = spread.sum()
    if variance < _NORMAL_VARIANCE:
        return _at_most(chances, count)
    z = (count + 0.5 - chances.sum()) / math.sqrt(variance)
    skew = spread @ (1 - 2 * chances) / variance**1.5
    return float(np.clip(ndtr(z) + skew / 6 * (1 - z * z) * math.exp(-z * z / 2) / math.sqrt(2 * math.pi), 0, 1))


@compiled
def _at_most(chances: np.ndarray, count: int) -> float:
    mass = np.zeros(len(chances) + 2)
    mass[0] = 1.0
    low = high = 0  # all but a negligible part of the mass lies between these
    for chance in chances:
        for k in range(high + 1, low, -1):
            mass[k] += chance * (mass[k - 1] - mass[k])
        mass[low] *= 1 - chance
        high += 1
        while mass[high] < 1e-22:
            mass[high] = 0.0
            high -= 1
        while mass[low] < 1e-22:
            low += 1
    return mass[low : max(low, min(count, high) + 1)].sum() / mass[low : high + 1].sum()
