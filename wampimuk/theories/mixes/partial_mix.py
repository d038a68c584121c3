"""The fixed mix under which the `fast` learner's median time to a share of the words is least.

On the Poisson clock word i is unheard at T with chance exp(-T p_i), independently, and at the median T the chance that
at most `spare` are unheard is a half. That problem is not convex. But the expected number unheard is convex in Tq, and
the median of such a count lies within one of its mean. So the mix that soonest expects `spare` unheard words is all but
the best: no mix has one word more in less median time. The descent starts there.

Where a word needs several hearings, not even the start is convex, and the answer is a local optimum.
"""

import math
from functools import partial

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import sparray
from scipy.special import gammainccinv

from wampimuk.theories.mixes.quickest_mix import Timing, lacking, one_short, quickest_mix, settle
from wampimuk.worlds.world import World

_FAINT = 1e-5  # a situation that expects fewer trials than this in a lifetime is dropped


def partial_mix(world: World, goal: int, hits: int = 1, hidden: tuple[int, ...] = ()) -> np.ndarray:
    """The best mix for `goal` words that are not `hidden`, or an error if a shift of weight would still shorten it."""
    if goal == len(world.words):
        return world.derived(quickest_mix, hits).mix
    if goal * hits == 1 or len(world.situations) == 1:
        return world.uniform_mix
    rates = world.by_word[np.setdiff1d(np.arange(len(world.words)), hidden)] if hidden else world.probabilities
    mix, spare = world.uniform_mix, rates.shape[0] - goal
    for timing in (partial(_expected, hits, spare), partial(_median, hits, spare)):
        mix = improved(rates, timing, mix)
    return mix


def improved(rates: sparray, timing: Timing, mix: np.ndarray) -> np.ndarray:
    """The local optimum near `mix`. A situation that it leaves out gets a little weight, so that it can come back."""
    uniform = np.full(len(mix), 1 / len(mix))
    return settle(rates, timing, partial(_used, rates, timing), 0.999 * mix + 0.001 * uniform).mix


def _used(rates: sparray, timing: Timing, mix: np.ndarray) -> np.ndarray:
    return mix * timing(np.maximum(rates @ mix, 1e-200))[0] > _FAINT


def _expected(hits: int, spare: float, p: np.ndarray) -> tuple[float, np.ndarray]:
    """The time at which `spare` words are expected to be unheard."""
    longest = math.log(gammainccinv(hits, 1 / math.e / len(p))) - math.log(p.min())
    time = math.exp(brentq(lambda x: lacking(hits, math.exp(x) * p).sum() - spare, -1, longest))
    return time, one_short(hits, time * p)


def _median(hits: int, spare: int, p: np.ndarray) -> tuple[float, np.ndarray]:
    """An unheard word holds the learner back just when exactly `spare` of the others are unheard too."""
    early, late = (math.log(_expected(hits, count, p)[0]) for count in (min(spare + 1, len(p) - 0.4), spare))
    time = math.exp(brentq(lambda x: _at_most(lacking(hits, math.exp(x) * p), spare) - 0.5, early - 1e-6, late + 1e-6))
    unheard = lacking(hits, time * p)
    angles, _, spectrum = _spectrum(unheard, spare)
    others = sum((each / _factors(unheard, angle)).real for angle, each in zip(angles, spectrum, strict=True))
    return time, one_short(hits, time * p) * np.maximum(others, 0)


def _at_most(chances: np.ndarray, count: int) -> float:
    _, reach, spectrum = _spectrum(chances, count)
    return float(np.fft.irfft(np.r_[spectrum[0], spectrum[1:] / 2], 2 * reach + 1)[: reach + 1].sum())


def _spectrum(chances: np.ndarray, count: int) -> tuple[np.ndarray, int, np.ndarray]:
    """The characteristic function of how many events happen beyond `count`, which must be near their mean.

    They are surely within `reach` of it, so 2 reach + 1 angles tell all. Those past pi mirror the others, which are
    doubled instead, and those at which the function must be under 1e-16 are left out.
    """
    variance = float(chances @ (1 - chances))
    reach = math.ceil(8 * math.sqrt(variance)) + 12
    angles = 2 * np.pi * np.arange(reach + 1) / (2 * reach + 1)
    angles = angles[variance * (1 - np.cos(angles)) < 38]
    values = np.array([_factors(chances, angle).prod() for angle in angles]) * np.exp(-1j * angles * count)
    return angles, reach, values * np.where(angles > 0, 2, 1)


def _factors(chances: np.ndarray, angle: float) -> np.ndarray:
    return 1 + chances * np.expm1(1j * angle)
