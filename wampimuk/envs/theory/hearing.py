"""Exact lifetimes of the `fast` learner under a fixed mix, at a cost that follows the words and not the trials.

Let trials arrive as a Poisson process of rate 1. Word i is then first heard at an independent time Exp(1) / p_i, and
between those times the trials that teach nothing are a Poisson count. Counting them gives each word's exact trial.
"""

import numpy as np

MOST = 4e18  # NumPy's Poisson stops near 9e18, and anything this long is past the greatest max_trials


class Jumps:
    """For word probabilities `p`, which may sum to less than 1, and a lifetime that ends at `goal` words."""

    def __init__(self, p: np.ndarray, goal: int) -> None:
        self._words, self._goal = len(p), goal
        self._possible = np.flatnonzero(p > 0)
        self._p = p[self._possible]
        self._waits = 1 / self._p
        self._idle = max(0.0, 1 - p.sum()) if p.sum() < 1 - 1e-12 else 0.0
        self._draws, self._arrivals = np.empty((2, len(self._p)))
        self._repeats = 0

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


def count_trials(repeats: np.ndarray) -> np.ndarray:
    """The trial of each event, from the trials that pass between it and the last; or 0 if that is too late to count."""
    return np.where(np.cumsum(repeats, dtype=float) > MOST, 0, np.cumsum(repeats + 1))
