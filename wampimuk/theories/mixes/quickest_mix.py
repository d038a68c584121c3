"""The fixed mix under which the median time is least, for a learner that needs `hits` hearings of each word.

If trials arrive as a Poisson process, words are independent, and with p = Pq the median T solves
sum_i log(1 - exp(-T p_i)) = -log 2. That sum is concave in Tq, so 1 / T is concave in q: a local optimum is the
optimum, and the steepest slope at any mix bounds what all others can reach. With more hits each term is the log of a
gamma distribution function, which is concave too.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.optimize import brentq, minimize
from scipy.sparse import sparray

from wampimuk.base.errors import InputError
from wampimuk.theories.mixes.maximin_mix import plan_world
from wampimuk.worlds.time_bounds import log_all_heard
from wampimuk.worlds.world import World

GAP = 1e-3
"""How far, as a share, a verified median may lie over its bound."""

_ROUNDS = 20

Timing = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From the words' probabilities: a time, and in proportion how much a further hearing of each would shorten it."""


class Quickest(NamedTuple):
    mix: np.ndarray
    median: float  # on the Poisson clock
    bound: float  # no mix has a lower one, if the problem is convex


def quickest_mix(world: World, hits: int = 1) -> Quickest:
    """The best mix, or an error if it cannot be verified."""
    timing = _median if hits == 1 else partial(_gamma_median, hits)
    start = 0.9 * plan_world(world).mix + 0.1 * world.uniform_mix
    return settle(world.probabilities, timing, partial(_used, world), start)


def settle(rates: sparray, timing: Timing, used: Callable[[np.ndarray], np.ndarray], mix: np.ndarray) -> Quickest:
    """Descend from `mix` until no slope is left. That never quite reaches zero, so only what is `used` is kept.

    `rates` has a row for each thing that is waited for, and its chance in each situation: for words, it is P.
    """
    for _ in range(_ROUNDS):
        mix = descend(rates, timing, mix)
        kept = np.where(used(mix), mix, 0)
        median, gains = _time_and_gains(rates, timing, pruned := kept / kept.sum())
        if gains.max() <= 1 + GAP:
            return Quickest(pruned, median, median / gains.max())
        mix = 0.99 * mix + 0.01 / len(mix)  # a weight that has reached 0 has no slope, and could never rise again
    raise InputError(f"cannot verify the quickest mix: it gives {median:.6g}, and its bound {median / gains.max():.6g}")


def _used(world: World, mix: np.ndarray) -> np.ndarray:
    """The situations that supply more than next to nothing of some word."""
    columns = world.probabilities
    supplies = np.maximum.reduceat(columns.data / world.marginal(mix)[columns.indices], columns.indptr[:-1]) * mix
    return supplies > 1e-6 / len(mix)


def _median(p: np.ndarray) -> tuple[float, np.ndarray]:
    most = math.log(len(p)) + 2
    rarest = brentq(lambda x: log_all_heard(-x / p.min() * p) + math.log(2), 0.5, most)  # T times the least p
    hearings = rarest / p.min() * p
    return rarest / p.min(), np.exp(-hearings) / -np.expm1(-hearings)


def _gamma_median(hits: int, p: np.ndarray) -> tuple[float, np.ndarray]:
    least, most = special.gammainccinv(hits, [0.6, 0.1 / len(p)])
    rarest = brentq(lambda x: np.log1p(-lacking(hits, x / p.min() * p)).sum() + math.log(2), least, most)
    hearings = rarest / p.min() * p
    return rarest / p.min(), one_short(hits, hearings) / (1 - lacking(hits, hearings))


def lacking(hits: int, hearings: np.ndarray) -> np.ndarray:
    """The chance of too few hearings, where so many are expected."""
    return np.exp(-hearings) if hits == 1 else special.gammaincc(hits, hearings)


def one_short(hits: int, hearings: np.ndarray) -> np.ndarray:
    """The chance of just one too few, which is the slope of `lacking`."""
    return np.exp(special.xlogy(hits - 1, hearings) - hearings - math.lgamma(hits))


def _time_and_gains(rates: sparray, timing: Timing, mix: np.ndarray) -> tuple[float, np.ndarray]:
    """T, and the slope of -log T in each situation's weight. At the optimum that is 1 wherever there is weight."""
    time, weights = timing(p := np.maximum(rates @ mix, 1e-200))
    return time, rates.T @ weights / (p @ weights)


def descend(rates: sparray, timing: Timing, mix: np.ndarray, tolerance: float = 1e-14) -> np.ndarray:
    """L-BFGS on the weights' square roots, in which the curvature is about the same for large and small shares."""

    def cost(roots: np.ndarray) -> tuple[float, np.ndarray]:
        total = roots @ roots
        median, gains = _time_and_gains(rates, timing, roots**2 / total)
        return math.log(median), 2 * roots * (1 - gains) / total

    # The first step has length 1. From roots of that length it could land on a weight of 0, where the cost is endless.
    options = {"ftol": tolerance, "gtol": 1e-9}
    roots = minimize(cost, 4 * np.sqrt(mix), jac=True, method="L-BFGS-B", options=options).x
    return roots**2 / (roots @ roots)
