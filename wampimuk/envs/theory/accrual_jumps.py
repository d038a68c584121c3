"""Exact lifetimes, under a fixed mix, of a learner that needs several hearings, at a cost that follows the words.

As in `Jumps`, trials arrive as a Poisson process. A word's last needed hearing comes at a gamma time, and its earlier
ones are spread evenly before that. So going back from the last word, those that remain are thinned binomially.
"""

import numpy as np

from wampimuk.base.compiled import compiled
from wampimuk.envs.theory.hearing import MOST, count_trials


def accrual_jumps(p: np.ndarray, hits: int, rng: np.random.Generator) -> np.ndarray:
    """Each word's trial, or 0 for never. `p` holds the chances of an effective hearing, and may sum to less than 1."""
    possible = np.flatnonzero(p > 0)
    times = rng.standard_gamma(hits, len(possible)) / p[possible]
    order = np.argsort(times)
    times, words = times[order], possible[order]
    in_vain = np.cumsum(p[words]) - p[words] + max(1 - p.sum(), 0)  # a trial's chance of counting for nothing
    repeats = rng.poisson(np.minimum(np.diff(times, prepend=0) * in_vain, MOST))
    trials = np.zeros(len(p), np.int64)
    trials[words] = count_trials(repeats + _earlier(times, hits - 1, np.random.default_rng(rng.integers(2**63))))
    return trials


@compiled
def _earlier(times: np.ndarray, each: int, rng: np.random.Generator) -> np.ndarray:
    """How many of the earlier hearings fall between each of these times and the one before."""
    counts, left = np.zeros(len(times), np.int64), 0
    for k in range(len(times) - 1, -1, -1):
        left += each
        counts[k] = rng.binomial(left, 1 - times[k - 1] / times[k]) if k and left else left
        left -= counts[k]
    return counts
