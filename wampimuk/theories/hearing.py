"""The theory of the ideal learner, which knows a word for good from its first hearing (Hidaka et al. 2017)."""

import numpy as np

from wampimuk.theories.closed_forms import floor
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.interface import ClosedForms, Description, Jumps, Theory
from wampimuk.theories.poisson_clock import MOST, count_trials
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options
from wampimuk.worlds.time_bounds import bound, independent_root
from wampimuk.worlds.world import World


class Hearing(Theory):
    """For `fast`. Its best mix is the one that every theory has by default."""

    one_hearing_suffices = True
    only_counts_hearings = True

    def applies(self, world: World, options: Options) -> bool:
        return options.labels == 1 and not options.asks

    def unlearnable(self, world: World, options: Options) -> np.ndarray:
        return identifiability.NONE

    def time(self, conditions: Conditions, mix: np.ndarray) -> LearningTime:
        return LearningTime(conditions.marginal(mix), conditions.options.coverage)

    def closed_forms(self, conditions: Conditions, mix: np.ndarray, epsilon: float) -> ClosedForms:
        """The paper's Eqs. 2 and 3, which are for every word."""
        if conditions.options.coverage < 1:
            return ClosedForms()
        p = conditions.marginal(mix)
        return ClosedForms(
            lower=bound(p.max(), len(p), epsilon),
            estimate=independent_root(p, epsilon),
            upper=bound(p.min(), len(p), epsilon),
            floor=conditions.world.derived(floor),
        )

    def jumps(self, conditions: Conditions, mix: np.ndarray) -> Jumps:
        hearings = FirstHearings(conditions.marginal(mix), conditions.goal)
        return Jumps(hearings.acquisitions, hearings.time)

    def describe(self, world: World) -> Description:
        """Results can always work this time out from their marginals, as it bounds every other learner's."""
        return Description({}, {})


class FirstHearings:
    """Exact lifetimes, at a cost that follows the words and not the trials.

    On the Poisson clock word i is first heard at an independent time Exp(1) / p_i. The probabilities `p` may sum to
    less than 1, and a lifetime ends at `goal` words.
    """

    def __init__(self, p: np.ndarray, goal: int) -> None:
        self._words = len(p)
        self._goal = goal
        self._possible = np.flatnonzero(p > 0)
        self._p = p[self._possible]
        self._waits = 1 / self._p
        self._idle = max(0.0, 1 - p.sum()) if p.sum() < 1 - 1e-12 else 0.0  # a trial's chance of naming no word
        # Of the lifetime last drawn:
        self._draws = np.empty(len(self._p))
        self._arrivals = np.empty(len(self._p))  # on the clock
        self._repeats = 0  # the trials before the goal that taught nothing

    def time(self, rng: np.random.Generator) -> int:
        """Draw a lifetime, and return the trial on which it reaches the goal."""
        draws = rng.standard_exponential(out=self._draws)
        arrivals = np.multiply(draws, self._waits, out=self._arrivals)
        if self._goal == len(draws):
            last = arrivals.max()
        else:
            last = np.partition(arrivals, self._goal - 1)[self._goal - 1]
            draws = np.minimum(draws, self._p * last)
        # The sum of p_i max(last - arrival_i, 0), and the trials that name no word.
        self._repeats = int(rng.poisson(min(max(last - draws.sum(), 0), MOST)))
        return self._goal + self._repeats

    def acquisitions(self, rng: np.random.Generator) -> np.ndarray:
        """Each word's trial in the lifetime last drawn, were it to go on, or 0. Asking does not change its time."""
        order = np.argsort(self._arrivals)
        heard_before = np.concatenate([[0], np.cumsum(self._p[order[:-1]])])
        expected = np.minimum(np.diff(self._arrivals[order], prepend=0) * (heard_before + self._idle), MOST)
        within, later = expected[: self._goal], expected[self._goal :]
        repeats = rng.multinomial(self._repeats, within / within.sum()) if self._repeats else np.zeros(self._goal, int)
        if self._repeats > MOST / 2:  # the count was capped, so it cannot be shared out
            repeats = rng.poisson(within)
        trials = np.zeros(self._words, np.int64)
        trials[self._possible[order]] = count_trials(np.concatenate([repeats, rng.poisson(later)]))
        return trials
