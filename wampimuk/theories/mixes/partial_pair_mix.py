"""A fixed mix under which a learner that eliminates soon knows a share of the words.

A word is known once each of its rivals is ruled out. On the Poisson clock, and with those waits taken as independent,
the mix is a local optimum of the time at which enough words are expected to be known. Few pairs matter, so each word's
slowest is added, and the mix improved, until the pairs that are left out no longer change that time.
"""

import math
from functools import partial

import numpy as np
from scipy.optimize import brentq

from wampimuk.theories.mixes.partial_mix import improved
from wampimuk.theories.pairs import pairs_of
from wampimuk.worlds.world import World

_NEGLIGIBLE = 0.01  # a share of the time


def partial_pair_mix(world: World, goal: int, scene_size: int, hidden: tuple[int, ...]) -> np.ndarray:
    """For `goal` words, which must be fewer than those that are not `hidden`."""
    pairs, spare = pairs_of(world, scene_size, np.array(hidden, np.int64)), len(world.words) - len(hidden) - goal
    mix, chosen, planned = world.uniform_mix, np.empty(0, np.int64), 0.0
    while True:
        chosen = np.union1d(chosen, pairs.slowest(pairs.rates(mix)))
        rates = pairs.rows(chosen)
        rates.resize(len(chosen), len(world.situations))
        timing = partial(_expected, pairs.words[chosen], spare)
        if timing(np.maximum(rates @ mix, 1e-200))[0] <= planned * (1 + _NEGLIGIBLE):
            return mix
        mix = improved(rates, timing, mix)
        planned = timing(np.maximum(rates @ mix, 1e-200))[0]


def _expected(words: np.ndarray, spare: int, rates: np.ndarray) -> tuple[float, np.ndarray]:
    """A `Timing`: when `spare` words and a half are expected to be unknown, which is close to the median time.

    `words` and `rates` have an entry for each pair.
    """

    def settled(time: float) -> tuple[np.ndarray, np.ndarray]:
        """The logs of the chances that each pair is settled, and that each word is known."""
        by_pair = np.log(-np.expm1(-time * rates))
        return by_pair, np.bincount(words, by_pair)

    def too_many(log_time: float) -> float:
        return -np.expm1(settled(math.exp(log_time))[1]).sum() - (spare + 0.5)

    longest = math.log(math.log(len(rates)) + 1) - math.log(rates.min())
    time = math.exp(brentq(too_many, -5, longest))
    by_pair, by_word = settled(time)
    # A pair holds its word back when it is open and all the word's other pairs are settled.
    return time, np.exp(-time * rates + by_word[words] - by_pair)
