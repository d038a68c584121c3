"""What `theory` gives for a learner that rules out rivals: the words that it can learn, and bounds on its time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wampimuk.learners.learnable import hidden_words
from wampimuk.theories.closed_forms import years_needed
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.interface import TimeBounds
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


@dataclass(frozen=True)
class PairTheory:
    """Which words can be learned, and in how many trials. Those are None unless its theory has bounds."""

    words: int
    situations: int
    learnable: int
    learnable_with_exclusivity: int
    hidden: dict[str, list[str]]  # word -> its companions; the commonest words first, and the rarest companions
    p_min: float | None = None  # the slowest pair's rate
    slowest: tuple[str, str | None] | None = None  # its word and its rival, or None if the wait is for any hearing
    lower: float | None = None
    upper: float | None = None
    years_lower: float | None = None
    years_upper: float | None = None
    goal: int | None = None  # how many known words end a lifetime
    # As in a `Prediction`, if the time's distribution is known too:
    quantile: int | None = None
    mean: float | None = None
    sd: float | None = None
    years: float | None = None
    distribution: LearningTime | None = None


def learnability(world: World, learner: Any, options: Options) -> PairTheory:
    words = len(world.words)
    hidden = hidden_words(learner, world, options)
    excluding = words - len(identifiability.held_back_by_twins(world, options))
    companions = identifiability.companions(world, options)
    photographs = world.whole and world.photographs
    common = photographs.counts.sign().sum(axis=1) if photographs else world.marginal(world.uniform_mix)
    hiders = {}
    for word in hidden[np.argsort(-common[hidden], kind="stable")]:
        others = companions.indices[companions.indptr[word] : companions.indptr[word + 1]]
        hiders[world.words[word]] = [world.words[other] for other in others[np.lexsort((others, common[others]))]]
    return PairTheory(words, len(world.situations), words - len(hidden), excluding, hiders)


def with_bounds(
    found: PairTheory, goal: int, bounds: TimeBounds, time: LearningTime | None, epsilon: float, pace: float
) -> PairTheory:
    if time:
        quantile = time.quantile(1 - epsilon)
        years = years_needed(quantile, pace)
        found = replace(found, quantile=quantile, mean=time.mean, sd=time.sd, years=years, distribution=time)
    lower, upper = bounds.trials(epsilon)
    return replace(
        found,
        goal=goal,
        p_min=bounds.p_min,
        slowest=bounds.slowest,
        lower=lower,
        upper=upper,
        years_lower=years_needed(lower, pace),
        years_upper=years_needed(upper, pace),
    )
