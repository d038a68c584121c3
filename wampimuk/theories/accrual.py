"""The theory of a learner that needs several effective hearings of each word, and is told the referent.

On the Poisson clock a word's effective hearings are a Poisson process, so its time, in effective exposure, is gamma.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from wampimuk.base.compiled import compiled
from wampimuk.base.errors import InputError
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.distribution import LearningTime, few_enough
from wampimuk.theories.interface import Description, Jumps, Theory, TimeFromMarginals
from wampimuk.theories.mixes.hearing_mix import hearing_maximin, hearing_mix
from wampimuk.theories.mixes.maximin_mix import Maximin
from wampimuk.theories.poisson_clock import MOST, count_trials
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


@dataclass(frozen=True)
class Accrual(Theory):
    """For `accumulator`. A word is known after `hits` effective hearings.

    A hearing of word i on trial t is effective with chance min(1, `chance` x `ease`[i] x (t / `at`) ^ `growth`).
    """

    hits: int
    chance: float = 1.0
    growth: float = 0.0
    at: float = 1.0
    ease: Mapping[str, float] = field(default_factory=dict)  # by spelling; 1 for a word that is not listed

    only_counts_hearings = True

    def chances(self, words: Sequence[str]) -> np.ndarray:
        """(words,) each one's chance on trial `at`. With growth it may pass 1, as earlier chances follow from it."""
        chances = np.full(len(words), self.chance)
        if self.ease:
            folded = {word.casefold(): ease for word, ease in self.ease.items()}
            found = np.array([self.ease.get(word) or folded.get(word.casefold(), np.nan) for word in words])
            if np.isnan(found).all():
                raise InputError(f"ease lists none of the words here: it has {next(iter(self.ease))!r} and the like")
            chances *= np.nan_to_num(found, nan=1)
        return chances if self.growth else np.minimum(chances, 1)

    def applies(self, world: World, options: Options) -> bool:
        return options.labels == 1 and not options.asks

    def unlearnable(self, world: World, options: Options) -> np.ndarray:
        return identifiability.NONE

    def time(self, conditions: Conditions, mix: np.ndarray) -> LearningTime:
        hearings = EffectiveHearings(self.hits, self.chances(conditions.world.words), self.growth, self.at)
        return AccrualTime(conditions.marginal(mix), conditions.options.coverage, hearings)

    def trial_limit(self, world: World, usual: int) -> float:
        slowing = 1 / self.chances(world.words).min()
        if not self.growth:
            return usual * self.hits * slowing
        until_all_are_effective = self.at * math.exp(min(math.log(slowing) / self.growth, 100))
        return usual * self.hits + until_all_are_effective

    def jumps(self, conditions: Conditions, mix: np.ndarray) -> Jumps | None:
        if self.growth:  # the chance follows the trials, which the clock does not know
            return None
        p = conditions.marginal(mix) * self.chances(conditions.world.words)
        return Jumps(partial(_acquisitions, p, self.hits))

    def best_mix(self, conditions: Conditions, median: bool) -> np.ndarray:
        """It ignores growth."""
        return hearing_mix(replace(conditions, world=self._effective(conditions.world)), self.hits, median)

    def maximin(self, conditions: Conditions) -> Maximin:
        return hearing_maximin(self._effective(conditions.world))

    def _effective(self, world: World) -> World:
        """The world with each word's P in proportion to its effective hearings."""
        chances = self.chances(world.words)
        return world.thinned(chances / chances.max()) if np.ptp(chances) else world

    def describe(self, world: World) -> Description:
        if self.growth:  # the time is then only approximate, and reports draw the ideal learner's bound
            return Description({}, {})
        return Description({"hits": self.hits}, {"effective": self.chances(world.words)})

    @staticmethod
    def restore(settings: Mapping[str, Any]) -> TimeFromMarginals | None:
        def time(marginals: Any) -> LearningTime:
            hearings = EffectiveHearings(settings["hits"], marginals["effective"].to_numpy())
            return AccrualTime(marginals["probability"].to_numpy(), settings["options"]["coverage"], hearings)

        return time if "hits" in settings else None


class EffectiveHearings(NamedTuple):
    """`Accrual` for some given words."""

    hits: int
    chances: np.ndarray  # (words,) past 1 they count as 1, once growth is applied
    growth: float = 0.0
    at: float = 1.0


def exposure(hearings: EffectiveHearings, time: Any) -> np.ndarray:
    """The integral, up to `time`, of each word's chance that a hearing is effective."""
    if not hearings.growth:
        return hearings.chances * time
    power = 1 + hearings.growth
    rising = np.minimum(time, _certain_from(hearings))
    return hearings.chances * hearings.at * (rising / hearings.at) ** power / power + time - rising


def time_for(hearings: EffectiveHearings, needed: np.ndarray) -> np.ndarray:
    """The inverse of `exposure`."""
    if not hearings.growth:
        return needed / hearings.chances
    power = 1 + hearings.growth
    certain = _certain_from(hearings)
    rising = hearings.at * (needed * power / hearings.chances / hearings.at) ** (1 / power)
    return np.where(rising <= certain, rising, needed + certain * (1 - 1 / power))


def _certain_from(hearings: EffectiveHearings) -> np.ndarray:
    """When each chance reaches 1."""
    return hearings.at * np.exp(np.minimum(-np.log(hearings.chances) / hearings.growth, 200))


class AccrualTime(LearningTime):
    """`mean` and `sd` are exact unless the chance grows, which follows the trials and is here read off the clock."""

    method = "From the closed form for a learner that needs several hearings of each word."

    def __init__(self, p: Any, coverage: float, hearings: EffectiveHearings) -> None:
        super().__init__(p, coverage)
        self.exact = False
        self.exact_moments = not hearings.growth
        self._hearings = hearings._replace(chances=hearings.chances[p > 0])
        self._p = p[p > 0]
        self.least = self.goal * hearings.hits

    def clock_cdf(self, time: float) -> float:
        lacking = special.gammaincc(self._hearings.hits, self._p * exposure(self._hearings, time))
        lacking = lacking[lacking > 1e-20]
        return few_enough(lacking, self._spare) if self._spare else float(np.prod(1 - lacking))

    @property
    def longest(self) -> float:
        enough = special.gammainccinv(self._hearings.hits, 1e-30)
        return float(time_for(self._hearings, enough / self._p).max())

    def known_chances(self, trials: float) -> np.ndarray:
        """The effective hearings are binomial, exactly so without growth."""
        hits = self._hearings.hits
        if trials < hits:
            return np.zeros(len(self._p))
        return special.betainc(hits, trials - hits + 1, self._p * exposure(self._hearings, trials) / trials)


def _acquisitions(p: np.ndarray, hits: int, rng: np.random.Generator) -> np.ndarray:
    """Each word's trial, or 0 for never. `p` holds the chances of an effective hearing, and may sum to less than 1.

    A word's last needed hearing comes at a gamma time, and its earlier ones are spread evenly before that. So going
    back from the last word, those that remain are thinned binomially.
    """
    possible = np.flatnonzero(p > 0)
    times = rng.standard_gamma(hits, len(possible)) / p[possible]
    order = np.argsort(times)
    times = times[order]
    words = possible[order]
    in_vain = np.cumsum(p[words]) - p[words] + max(1 - p.sum(), 0)  # a trial's chance of counting for nothing
    repeats = rng.poisson(np.minimum(np.diff(times, prepend=0) * in_vain, MOST))
    earlier = _earlier(times, hits - 1, np.random.default_rng(rng.integers(2**63)))
    trials = np.zeros(len(p), np.int64)
    trials[words] = count_trials(repeats + earlier)
    return trials


@compiled
def _earlier(times: np.ndarray, each: int, rng: np.random.Generator) -> np.ndarray:
    """How many of the earlier hearings fall between each of these times and the one before."""
    counts = np.zeros(len(times), np.int64)
    left = 0
    for k in range(len(times) - 1, -1, -1):
        left += each
        counts[k] = rng.binomial(left, 1 - times[k - 1] / times[k]) if k and left else left
        left -= counts[k]
    return counts
