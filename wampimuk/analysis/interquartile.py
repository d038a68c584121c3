"""The interquartile mean over training runs and tasks, and its stratified bootstrap (Agarwal et al. 2021)."""

from collections.abc import Sequence

import numpy as np

from wampimuk.analysis.statistics import Estimate

_RESAMPLES = 4000
_FEWEST_EPISODES = 6  # as for a median's interval


def interquartile_mean(scores: np.ndarray) -> np.ndarray:
    """Along the last axis, the mean without the lowest and the highest quarter, each rounded down."""
    count = scores.shape[-1]
    return np.sort(scores)[..., count // 4 : count - count // 4].mean(axis=-1)


def over_tasks(tasks: Sequence[np.ndarray], level: float = 0.95) -> Estimate:
    """The interquartile mean of all runs' median scores. Each task's scores are a (runs, episodes) array.

    The interval resamples the runs within each task. One run alone would never vary, so its episodes are resampled.
    """
    rng = np.random.default_rng(0)
    medians = [np.median(scores, axis=1) for scores in tasks]
    value = float(interquartile_mean(np.concatenate(medians)))
    resampled = []
    for scores, runs in zip(tasks, medians, strict=True):
        if len(runs) > 1:
            resampled.append(rng.choice(runs, (_RESAMPLES, len(runs))))
        elif scores.size >= _FEWEST_EPISODES:
            resampled.append(_resampled_medians(scores[0], rng)[:, None])
        else:
            return Estimate(value, np.nan, np.nan)
    tail = (1 - level) / 2
    low, high = np.quantile(interquartile_mean(np.hstack(resampled)), [tail, 1 - tail])
    return Estimate(value, float(low), float(high))


def _resampled_medians(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The middle of n uniform draws has a beta distribution, so no resample need be made whole."""
    middle = (len(scores) + 1) / 2
    return np.quantile(scores, rng.beta(middle, middle, _RESAMPLES), method="inverted_cdf")
