"""A fixed mix under which a learner that takes words one at a time soon reaches its goal.

A word's hearing curve depends on the situations that it is heard in, and so on the mix. Each round therefore estimates
the curves under the mix in hand, and moves most of the way to the mix that is best for them. The answer is the quickest
of the mixes that were tried, and may be only a local optimum.

For the search, a word's wait on the Poisson clock is taken as gamma, with its curve's mean and variance.
"""

import math
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.optimize import brentq
from scipy.sparse import csr_array, diags_array

from wampimuk.theories.conditions import Conditions, Settling
from wampimuk.theories.hearing_curves import estimated_curves
from wampimuk.theories.mixes.quickest_mix import descend
from wampimuk.theories.pairs import are_affordable, pairs_of

_ROUNDS = 4
_HISTORIES = 24  # of each word, in a round
_KEPT = 0.25  # the share of the old mix in the new, so that no word is shut out of a situation that it needs
_TOLERANCE = 1e-5  # of the descent, as a share of the time
_MEDIAN = 0.6  # a count of unknown words is at most n half the time when its mean is about n and this


class _Waits(NamedTuple):
    """Gamma distributions for the words that are planned for."""

    shapes: np.ndarray
    efficiencies: np.ndarray  # the rate of each, over its word's rate of hearings


def curve_mix(conditions: Conditions, settling: Settling, start: np.ndarray) -> np.ndarray:
    """`start` is a first guess, which is also the answer if the learner cannot be played to its goal."""
    world = conditions.world
    if len(world.situations) == 1:
        return start
    words = np.setdiff1d(np.arange(len(world.words)), conditions.hidden)
    spare = max(len(words) - conditions.goal, 0) + _MEDIAN
    natural = world.uniform_mix if world.shares is None else world.shares
    mix = (1 - _KEPT) * start + _KEPT * (natural + world.uniform_mix) / 2
    mix[world.by_word[words].sum(axis=0) == 0] = 0
    mix /= mix.sum()
    best = start
    least = math.inf
    for left in reversed(range(_ROUNDS + 1)):
        waits = _waits(conditions, settling, mix, words)
        if waits is None:
            break
        rates = csr_array(diags_array(waits.efficiencies) @ _useful_hearings(conditions, mix, words))
        timing = partial(_expected, waits.shapes, spare)
        time = timing(rates @ mix)[0]
        if time < least:
            best = mix
            least = time
        if left:
            mix = (1 - _KEPT) * descend(rates, timing, mix, _TOLERANCE) + _KEPT * mix
    return best


def _waits(conditions: Conditions, settling: Settling, mix: np.ndarray, words: np.ndarray) -> _Waits | None:
    histories = list(islice(conditions.histories(mix, settling), _HISTORIES))
    if not histories or math.isinf(histories[-1].time):
        return None
    mean, variance = estimated_curves(histories, len(conditions.world.words)).moments()
    on_the_clock = (variance + mean)[words]  # each hearing takes an exponential time
    return _Waits(mean[words] ** 2 / on_the_clock, mean[words] / on_the_clock)


def _useful_hearings(conditions: Conditions, mix: np.ndarray, words: np.ndarray) -> csr_array:
    """(words, situations): P, weighted by where a word's hardest rival is absent, with the same totals under `mix`.

    The more often that rival is there, the more it counts. So a word is not sent to where it has a companion.
    """
    world = conditions.world
    scene_size = conditions.options.scene_size
    hearings = world.by_word[words]
    if not are_affordable(world, scene_size):
        return hearings
    pairs = pairs_of(world, scene_size, conditions.hidden)
    apart = pairs.rows(pairs.slowest(pairs.rates(mix)))
    apart.resize(hearings.shape)
    absent = (apart @ mix) / (hearings @ mix)
    return csr_array(diags_array(absent) @ hearings + diags_array(1 / absent - 1) @ apart)


def _expected(shapes: np.ndarray, spare: float, rates: np.ndarray) -> tuple[float, np.ndarray]:
    """A `Timing`: when `spare` words are expected to be unknown."""

    def too_many(log_time: float) -> float:
        return special.gammaincc(shapes, math.exp(log_time) * rates).sum() - spare

    longest = math.log(special.gammainccinv(shapes.max(), 0.1 / len(rates)) / rates.min())
    time = math.exp(brentq(too_many, -50, longest, xtol=1e-9))
    return time, np.exp(special.xlogy(shapes - 1, time * rates) - time * rates - special.gammaln(shapes))
