"""A floor under the learning time of any agent, however it adapts, if each trial names just its target.

No learner knows a word unheard, so it is enough to bound the trials T until `goal` of the words that count are heard.

Let trials arrive as a Poisson process of rate 1, which the agent does not see. If it has spent time x_j in situation j,
word i's *exposure* is (Px)_i. Whatever the agent does, the exposures at which the words are first heard are independent
unit exponentials E_i: each first hearing has the exposure as its compensator, and no two coincide. Call E_i the word's
*need*. The agent finishes at a clock time S = sum(x) at which (Px)_i >= E_i for `goal` words. So S is at least what
that would take an agent who knew every need beforehand, and `_at_best_rates`, `_where_confined` and `_at_prices` each
bound that from under. Their greatest, B, depends on the needs alone, so its distribution is the same for every agent.

S is the sum of T unit exponentials that are independent of T. So for any trials t and time b,

    P(T <= t) P(Gamma(t) < b) <= P(S < b) <= P(B < b).

P(B < b) is bounded by drawing needs, and taking an upper confidence limit. The chance of draws so unlucky that any
part of a floor is too high is under `RISK`. The bound on the vocabulary, `_most_known`, draws nothing.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from wampimuk.theories.conditions import Conditions
from wampimuk.theories.distribution import expected_vocabulary
from wampimuk.worlds.world import World

RISK = 1e-6
SHARES = np.arange(10, 100, 2) / 100  # of lifetimes; the draws are too few to say anything of smaller ones

_PILOT_DRAWS = 6
_FEWEST_DRAWS, _MOST_DRAWS = 200, 1000
_RANKS = 100  # how many of the sorted draws get a confidence limit
_NEEDS = 1_000_000  # drawn at a time, and in all unless that leaves too few draws
_MOST_PRICED = 500_000  # cells of P; past this the search for prices would cost more than a simulation
_SHARPNESS = np.geomspace(2, 16, 24)  # in each round of that search

Bound = Callable[[csr_array, np.ndarray, int], np.ndarray]
"""From P's counted rows, (draws, words) needs and how many words can be spared, to (draws,) clock times."""


class Floor(NamedTuple):
    """Plain data, as results keep it."""

    shares: list[float]
    trials: list[int]  # under any agent, less than that share of lifetimes finish in fewer trials than this
    after: list[int]  # numbers of trials
    known: list[float]  # after that many, no agent's learners know more words than this on average

    @property
    def median(self) -> int:
        """No agent's median is less."""
        return self.trials[self.shares.index(0.5)]


def floor_of(conditions: Conditions, after: Sequence[int] = ()) -> Floor | None:
    """With the vocabulary `after` these numbers of trials. None if a trial may name anything but its target."""
    if conditions.options.labels > 1 or conditions.options.asks:
        return None
    world, uncounted = conditions.world, tuple(conditions.uncounted.tolist())
    trials = world.derived(_fewest_trials, conditions.goal, uncounted)
    known = _most_known(_counted(world, uncounted), np.array(after)).tolist() if after else []
    return Floor(SHARES.tolist(), trials.tolist(), list(after), known)


def _counted(world: World, uncounted: tuple[int, ...]) -> csr_array:
    """The rows of P for the words that coverage counts."""
    return world.by_word[np.setdiff1d(np.arange(len(world.words)), uncounted)] if uncounted else world.by_word


def _fewest_trials(world: World, goal: int, uncounted: tuple[int, ...]) -> np.ndarray:
    rates = _counted(world, uncounted)
    clock_bounds = _draw_clock_bounds(rates, rates.shape[0] - goal)
    return np.maximum(_in_trials(clock_bounds), goal)  # each word takes a trial


def _draw_clock_bounds(rates: csr_array, spare: int) -> np.ndarray:
    """Draws of B. To save time it leaves out any bound that is never the greatest in a few draws beforehand."""
    words = rates.shape[0]
    rng = np.random.default_rng(0)
    bounds: list[Bound] = [_at_best_rates]
    if rates.shape[1] > 1:
        bounds.append(_where_confined)
    if _can_price(rates):
        bounds.append(_at_prices)
    needs = rng.standard_exponential((_PILOT_DRAWS, words))
    winners = np.argmax([bound(rates, needs, spare) for bound in bounds], axis=0)
    bounds = [bounds[each] for each in np.unique(winners)]

    effort = len(_SHARPNESS) if _at_prices in bounds else 1
    draws = int(np.clip(_NEEDS // (words * effort), _FEWEST_DRAWS, _MOST_DRAWS))
    batch = max(1, _NEEDS // words)
    found = []
    for done in range(0, draws, batch):
        needs = rng.standard_exponential((min(batch, draws - done), words))
        found.append(np.max([bound(rates, needs, spare) for bound in bounds], axis=0))
    return np.concatenate(found)


def _at_best_rates(rates: csr_array, needs: np.ndarray, spare: int) -> np.ndarray:
    """No word's exposure grows quicker than in its best situation. With one situation this is S itself."""
    last = rates.shape[0] - spare - 1
    return np.partition(needs / _best_rates(rates), last, axis=1)[:, last]


def _where_confined(rates: csr_array, needs: np.ndarray, spare: int) -> np.ndarray:
    """A word that is found in one situation only must be waited for there, or else spared.

    Let u_j(x_j) of them be unheard in situation j. The sum of u_j is at most `spare`, so for any penalty c >= 0,
    S >= sum_j (x_j + c u_j(x_j)) - c spare. Each term is least at x_j = 0 or at the end of one of its words' waits.
    """
    confined = np.flatnonzero(np.diff(rates.indptr) == 1)
    if len(confined) <= spare:
        return np.zeros(len(needs))
    confined = confined[np.argsort(rates.indices[rates.indptr[confined]], kind="stable")]
    cells = rates.indptr[confined]
    _, starts, sizes = np.unique(rates.indices[cells], return_index=True, return_counts=True)
    chances = rates.data[cells]
    if not spare:
        return np.maximum.reduceat(needs[:, confined] / chances, starts, axis=1).sum(axis=1)
    still_unheard = np.repeat(starts + sizes, sizes) - np.arange(len(confined)) - 1

    def in_order(waits: np.ndarray) -> np.ndarray:
        for start, size in zip(starts, sizes, strict=True):
            waits[:, start : start + size].sort(axis=1)
        return waits

    def total(waits: np.ndarray, penalty: float) -> np.ndarray:
        staying = np.minimum.reduceat(waits + penalty * still_unheard, starts, axis=1)
        return np.minimum(staying, penalty * sizes).sum(axis=1) - penalty * spare

    # Each draw of B must be independent of the others, so the penalty is fitted to waits of its own.
    typical = in_order(np.random.default_rng(1).standard_exponential((_PILOT_DRAWS, len(chances))) / chances)
    penalty = max(np.geomspace(1, typical.max() + 1, 80), key=lambda each: total(typical, each).sum())
    return total(in_order(needs[:, confined] / chances), penalty)


def _at_prices(rates: csr_array, needs: np.ndarray, spare: int) -> np.ndarray:
    """Take any prices y >= 0 of the words' exposures at which no situation earns more than 1 a unit of time.

    Then S = sum(x) >= y.Px, which is at least the sum of y_i E_i over the words heard, and so over the cheapest.
    """
    costs = _prices(rates, needs, np.full(len(needs), spare)) * needs
    return np.sort(costs, axis=1)[:, : rates.shape[0] - spare].sum(axis=1)


def _prices(rates: csr_array, needs: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """(draws, words) y with P'y <= 1. Any such give a bound, so the search need not converge.

    They approach the dual of the least sum(x) at which the unmet shares of the needs add up to `spare`. Words that a
    mix serves badly are priced high, and the mix then moves towards the situations that earn most.
    """
    words, situations = rates.shape
    table: Any = rates.toarray() if rates.nnz > 0.1 * words * situations else rates
    beyond_spare = np.maximum(np.arange(1, words + 1) - spare[:, None], 1e-100)
    mix = np.ones((len(needs), situations))
    for sharpness in _SHARPNESS:
        met = (mix @ table.T) / needs
        enough = (np.sort(met, axis=1).cumsum(axis=1) / beyond_spare).min(axis=1, keepdims=True)
        prices = np.minimum(enough / met, 1) ** sharpness / needs
        earnings = prices @ table
        usual = np.average(earnings, axis=1, weights=mix, keepdims=True)
        mix *= np.maximum(earnings / usual, 1e-6) ** (1.5 / sharpness)
    return prices / earnings.max(axis=1, keepdims=True)


def _in_trials(clock_bounds: np.ndarray) -> np.ndarray:
    """For each of `SHARES`, one more than the most trials t for which these draws of B show that P(T <= t) is less."""
    draws = len(clock_bounds)
    ranks = np.linspace(1, draws, _RANKS).astype(np.int64)
    times = np.clip(np.sort(clock_bounds)[ranks - 1], 0, 1e18)
    earlier = special.betaincinv(ranks, draws + 1 - ranks, 1 - RISK / _RANKS)  # P(B < time) is at most this
    wanted = np.minimum(earlier / SHARES[:, None], 1)  # (shares, ranks) P(Gamma(t) < time) must be more than this
    deviations = np.minimum(special.ndtri(wanted), 10)
    # The normal approximation proposes t, and the exact chance confirms it.
    trials = np.floor(times - np.maximum(deviations, 0) * np.sqrt(times))
    holds = special.gammainc(np.maximum(trials, 1), times) > wanted
    return np.where(holds, trials, 0).max(axis=1).astype(np.int64) + 1


def _most_known(rates: csr_array, trials: np.ndarray) -> np.ndarray:
    """A bound on the mean number of words heard in each number of trials.

    A trial names one word, and names each with at most the chance that it has in its best situation. And at any prices
    with P'y <= 1, a trial's word is worth at most 1 on average, so t trials buy at most the cheapest words worth t.
    """
    words = rates.shape[0]
    most = np.minimum(expected_vocabulary(_best_rates(rates), trials), trials)
    if _can_price(rates):
        spares = words * special.expit(np.linspace(-4, 4, 33))
        for prices in _prices(rates, np.ones((len(spares), words)), spares):
            most = np.minimum(most, np.interp(trials, np.append(0, np.sort(prices).cumsum()), np.arange(words + 1)))
    return most


def _best_rates(rates: csr_array) -> np.ndarray:
    return np.maximum.reduceat(rates.data, rates.indptr[:-1])


def _can_price(rates: csr_array) -> bool:
    return rates.shape[1] > 1 and rates.nnz <= _MOST_PRICED
