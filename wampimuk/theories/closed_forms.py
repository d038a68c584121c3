"""Closed forms for the `fast` learner with one label a trial. `p` holds each word's probability on a trial.

The root of Eq. 2 and its bound f are in `time_bounds`; the distribution of the true time is in `distribution`.
"""

import numpy as np

from wampimuk.theories.distribution import LearningTime
from wampimuk.worlds.generators import zipf_law
from wampimuk.worlds.world import World

HOURS_A_DAY, DAYS_A_YEAR = 8, 365


def blythe_estimate(words: int) -> float:
    """Hidaka et al. (2017), Eq. 1, right-hand side: W ln W, which lies under the true mean W H_W."""
    return words * float(np.log(words))


def zipf_sensitivity(words: int, exponent: float) -> float:
    """The slope of log f(min p) in the Zipf exponent. It is positive: the paper's formula lacks a minus sign."""
    p = zipf_law(words, exponent)
    mean_log_rank = p @ np.log(np.arange(1, words + 1))
    return float(-p[-1] * (np.log(words) - mean_log_rank) / ((1 - p[-1]) * np.log1p(-p[-1])))


def floor(world: World) -> float:
    """A bound under any agent's mean time to know every word: words found in one situation only must be met there."""
    rows = world.by_word
    cells = rows.indptr[:-1][np.diff(rows.indptr) == 1]
    order = np.argsort(rows.indices[cells], kind="stable")
    situations, p = rows.indices[cells][order], rows.data[cells][order]
    return float(
        sum(LearningTime(part).mean for part in np.split(p, np.flatnonzero(np.diff(situations)) + 1) if len(part))
    )


def simplex_average(world: World, rng: np.random.Generator, draws: int = 2000) -> tuple[float, float]:
    """The mean of min(Pq) over mixes q uniform on the simplex, by Monte Carlo, and its standard error."""
    ones = np.ones(len(world.situations))
    values = np.array([world.marginal(rng.dirichlet(ones)).min() for _ in range(draws)])
    return float(values.mean()), float(values.std(ddof=1) / np.sqrt(draws))


def trials_an_hour(trials: float, years: float = 18, hours_a_day: float = HOURS_A_DAY) -> float:
    """The pace that fits `trials` into a childhood."""
    return trials / (years * DAYS_A_YEAR * hours_a_day)


def years_needed(trials: float, pace: float, hours_a_day: float = HOURS_A_DAY) -> float:
    """How many years `trials` take at `pace` trials an hour."""
    return trials / (pace * hours_a_day * DAYS_A_YEAR)
