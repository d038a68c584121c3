"""`theory` for a learner that must work out the referent."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wampimuk.envs.learnable import check_visits, hidden_words
from wampimuk.envs.options import Options, words_needed
from wampimuk.envs.theory.closed_forms import years_needed
from wampimuk.envs.theory.pair_bounds import Bounds
from wampimuk.envs.theory.pairs import pairs_of
from wampimuk.envs.worlds import identifiability
from wampimuk.envs.worlds.world import World


@dataclass(frozen=True)
class PairTheory:
    """Which words can be learned, and in how many trials. Those are None unless the learner `eliminates`."""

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


def learnability(world: World, learner: Any, options: Options) -> PairTheory:
    words, hidden = len(world.words), hidden_words(learner, world, options)
    excluding = words - len(identifiability.held_back_by_twins(world, options))
    companions, photographs = identifiability.companions(world, options), world.whole and world.photographs
    common = photographs.counts.sign().sum(axis=1) if photographs else world.marginal(world.uniform_mix)
    hiders = {}
    for word in hidden[np.argsort(-common[hidden], kind="stable")]:
        others = companions.indices[companions.indptr[word] : companions.indptr[word + 1]]
        hiders[world.words[word]] = [world.words[other] for other in others[np.lexsort((others, common[others]))]]
    return PairTheory(words, len(world.situations), words - len(hidden), excluding, hiders)


def with_bounds(
    world: World, learner: Any, options: Options, agent: str, mix: np.ndarray, epsilon: float, pace: float
) -> PairTheory:
    found = learnability(world, learner, options)
    if not found.learnable:
        return found
    check_visits(agent, mix, learner, world, options, advice="")
    pairs = pairs_of(world, options.scene_size, hidden_words(learner, world, options))
    bounds = Bounds(pairs, mix, words_needed(options.coverage, found.learnable))
    slowest, (lower, upper) = pairs.named(bounds.worst, world), bounds.trials(epsilon)
    years: dict[str, Any] = {"years_lower": years_needed(lower, pace), "years_upper": years_needed(upper, pace)}
    return replace(found, p_min=bounds.p_min, slowest=slowest, lower=lower, upper=upper, **years)
