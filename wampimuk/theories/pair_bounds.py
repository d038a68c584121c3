"""Bounds on the time of a learner that eliminates, under a fixed mix.

A word's time is the longest of its pairs' waits. Its slowest pair alone gives a bound under that. Waits for one word's
rivals end together more often than independent ones would, so taking them as independent gives a bound over it.
That the commonest confounder sets the time is due to Blythe et al. (2010) and Reisenauer et al. (2013).
"""

import math

import numpy as np
from scipy.optimize import brentq

from wampimuk.base.errors import check_fraction
from wampimuk.theories.distribution import SURELY, few_enough
from wampimuk.theories.pairs import HEARING, Pairs
from wampimuk.worlds.time_bounds import independent_root


class Bounds:
    """For `goal` of the pairs' words. The mix can teach `reachable` of them."""

    def __init__(self, pairs: Pairs, mix: np.ndarray, goal: int) -> None:
        rates = pairs.rates(mix)
        slowest = pairs.slowest(rates)
        self.worst = int(slowest[rates[slowest].argmin()])  # the slowest pair of all
        self.p_min = float(rates[self.worst])
        slowest = slowest[rates[slowest] > 0]
        self.reachable = len(slowest)
        # To rule a rival out, the word must be heard.
        implied = (pairs.rivals == HEARING) & (np.append(pairs.rivals[1:], HEARING) != HEARING)
        every = np.flatnonzero(~implied & np.isin(pairs.words, pairs.words[slowest]))
        self._slowest, self._rates, self._goal = rates[slowest], rates[every], goal
        self._words = np.searchsorted(pairs.words[slowest], pairs.words[every])

    def trials(self, epsilon: float) -> tuple[float, float]:
        """Bounds on the trials by which all but `epsilon` of learners have finished."""
        certain = SURELY - math.log(epsilon)  # pairs that are expected more often than this can be left out
        if self._goal == self.reachable:
            lower = independent_root(self._slowest, epsilon)
            return lower, independent_root(self._rates[self._rates * lower < certain], epsilon)
        # Short of every word the bounds are on a Poisson clock. A little chance is set aside for the trials' running
        # behind or ahead of it, by as much as Bernstein's inequality allows.
        level = check_fraction("the quantile's level", 1 - epsilon)
        spare = 1e-3 * min(level, epsilon)
        lower = self._clock(self._slowest, np.arange(self.reachable), level - spare, 1e-30)
        slow, reach = self._rates * lower < certain, -2 * math.log(spare)
        upper = self._clock(self._rates[slow], self._words[slow], level + spare, lower)
        return max(lower - math.sqrt(reach * lower), self._goal), upper + math.sqrt(reach * upper) + reach / 3

    def _clock(self, rates: np.ndarray, words: np.ndarray, level: float, least: float) -> float:
        """When the goal is reached with this chance, if all these waits are independent."""

        def finished(log_time: float) -> float:
            done = np.bincount(words, np.log(-np.expm1(-rates * math.exp(log_time))))
            unknown = -np.expm1(done)
            return few_enough(unknown[unknown > 1e-20], self.reachable - self._goal) - level

        longest = (math.log(len(rates)) + SURELY) / rates.min()
        return math.exp(brentq(finished, math.log(least), math.log(longest), xtol=1e-7))
