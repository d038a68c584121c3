"""Statistics of learning times, in which a censored lifetime is `inf`: longer than any that finished.

All lifetimes of a simulation are censored at one limit, so the Kaplan-Meier estimate is the plain share that finished,
and its median is the plain median with the censored ones ranked last.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from wampimuk.theories.distribution import LearningTime

_RESAMPLES = 4000
_DEVIATIONS = 3.29  # standard errors each side of a 99.9% interval


class Estimate(NamedTuple):
    """`inf` means beyond the limit of trials, and `nan` that censoring leaves the value open."""

    value: float
    low: float
    high: float


def median(times: np.ndarray, level: float = 0.95) -> Estimate:
    """The median, between the two ranks that hold the true one with at least this chance, if there are such ranks."""
    count = len(times)
    outside = int(np.searchsorted(special.bdtr(np.arange(count // 2), count, 0.5), (1 - level) / 2, "right"))
    low, high = np.sort(times)[[outside - 1, count - outside]] if outside else (np.nan, np.nan)
    return Estimate(float(np.median(times)), float(low), float(high))


def least_median(times: np.ndarray, limit: float) -> int:
    """What a median that censoring leaves open is known to exceed. With just half censored, it is under the limit."""
    return int(min(np.median(np.minimum(times, limit)), limit))


def mean(values: np.ndarray, level: float = 0.95) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean of each row, and the ends of its t interval."""
    runs, middle = values.shape[1], values.mean(axis=1)
    error = values.std(axis=1, ddof=1) / np.sqrt(runs) if runs > 1 else np.nan
    reach = special.stdtrit(runs - 1, (1 + level) / 2) * error
    return middle, middle - reach, middle + reach


def ratio(above: np.ndarray, below: np.ndarray, level: float = 0.95) -> Estimate:
    """The ratio of two sums, with a t interval that takes each pair of terms as an independent unit."""
    if not below.sum():
        return Estimate(np.nan, np.nan, np.nan)
    value, runs = float(above.sum() / below.sum()), len(below)
    if runs == 1:
        return Estimate(value, np.nan, np.nan)
    error = np.std(above - value * below, ddof=1) / np.sqrt(runs) / below.mean()
    reach = float(special.stdtrit(runs - 1, (1 + level) / 2) * error)
    return Estimate(value, max(value - reach, 0), value + reach)


def share(sums: np.ndarray, words: np.ndarray, level: float = 0.95) -> Estimate:
    """The pooled share of words, with an interval that takes lifetimes, not words, as the independent units."""
    pooled = ratio(sums, words, level)
    return pooled._replace(high=min(pooled.high, 1))


def speed_up(baseline: np.ndarray, times: np.ndarray, limit: float, level: float = 0.95) -> Estimate:
    """The baseline's median over the agent's. Run i of each shares a seed, so runs are resampled in pairs.

    Each end of the interval takes a censored median at its least favourable: `limit`, or for ever.
    """
    with np.errstate(invalid="ignore"):
        value = np.median(baseline) / np.median(times)
    value = float(value) if 0 < value < np.inf else np.nan
    if 0.5 ** len(times) > (1 - level) / 2:  # as for a median, so few runs cannot hold the truth that often
        return Estimate(value, np.nan, np.nan)
    rng = np.random.default_rng(0)
    resamples = _RESAMPLES if len(times) <= 2000 else _RESAMPLES // 4
    batch = max(1, 1_000_000 // len(times))
    lows, highs = [], []
    for done in range(0, resamples, batch):
        picks = rng.integers(len(times), size=(min(batch, resamples - done), len(times)), dtype=np.int32)
        slow, quick = _middles(baseline[picks]), _middles(times[picks])
        lows.append(np.minimum(slow, limit).mean(axis=1) / quick.mean(axis=1))
        highs.append(slow.mean(axis=1) / np.minimum(quick, limit).mean(axis=1))
    tail = (1 - level) / 2
    low = np.quantile(np.concatenate(lows), tail, method="lower")
    return Estimate(value, float(low), float(np.quantile(np.concatenate(highs), 1 - tail, method="higher")))


def _middles(samples: np.ndarray) -> np.ndarray:
    """(samples, 2): the values whose mean is each median. NumPy sorts short rows sooner than it partitions them."""
    count = samples.shape[1]
    return np.sort(samples, axis=1)[:, [(count - 1) // 2, count // 2]]


def leeway(theory: LearningTime) -> float:
    """The factor by which a theory's times may be too long or too short, at 99.9%, if they were estimated."""
    return float(np.exp(_DEVIATIONS * theory.error))


def goodness_of_fit(times: np.ndarray, limit: float, theory: LearningTime) -> tuple[float, float]:
    """Kolmogorov and Smirnov's distance between simulated times and theory, and its p-value.

    Each time T is replaced by a sum of T unit exponentials, whose distribution is continuous and known exactly, so the
    test leans on no approximation of T's own. With censoring only the part under the limit is compared, which makes
    the p-value conservative. So does a theory's own error: its times are stretched to fit, within their `leeway`.
    """
    from scipy import stats  # slow to import, and a sweep's workers never need it

    finished = np.isfinite(times)
    clock = np.sort(np.random.default_rng(0).gamma(np.where(finished, times, limit + 1)))
    if not finished.all():
        end = stats.gamma.ppf(1e-3 / len(times), limit + 1)  # a censored lifetime's clock is all but surely later
        clock = np.append(clock[clock < end], end)
    nodes = np.unique(np.quantile(clock, np.linspace(0, 1, 400), method="nearest"))
    seen = clock if finished.all() else clock[:-1]
    before, after = (np.searchsorted(seen, nodes, side) / len(times) for side in ("left", "right"))

    def distance_at(stretch: float) -> float:
        expected = np.array([theory.clock_cdf(time / stretch) for time in nodes])
        return float(max((after - expected).max(), (expected - before).max()))

    distance = distance_at(1)
    if theory.error:
        stretches = 1 / leeway(theory), leeway(theory)
        distance = min(distance, float(optimize.minimize_scalar(distance_at, bounds=stretches).fun))
    return distance, float(stats.kstwo.sf(distance, len(times)))
