"""`optimal` and `planner`, which plan either for hearing each word or for ruling out each word's rivals."""

from dataclasses import replace
from typing import Any

import numpy as np

from wampimuk.agents.agent import AgentTraits
from wampimuk.agents.choosers import fixed
from wampimuk.agents.choosers.pair_planner import PairPlanner
from wampimuk.agents.choosers.planner import Patient, Planner
from wampimuk.base.errors import InputError, check_choice, check_fraction
from wampimuk.base.progress import log
from wampimuk.envs.core.observer import has_associations
from wampimuk.envs.learnable import goal, hidden_but_for_luck, lost_by, uncounted
from wampimuk.envs.learner import learner_traits
from wampimuk.envs.options import Options
from wampimuk.envs.theory.mixes.pair_mix import plan_pairs
from wampimuk.envs.theory.mixes.partial_mix import partial_mix
from wampimuk.envs.theory.mixes.partial_pair_mix import partial_pair_mix
from wampimuk.envs.theory.pairs import pairs_of
from wampimuk.envs.worlds.world import World

NO_MEDIAN_FOR_PAIRS = "the least median time is known only for hearing the words, not for ruling out their rivals"


class PlannedMix(fixed.FixedMix):
    def __init__(self, weights: Any, coverage: float = 1.0) -> None:
        super().__init__(weights)
        self.planned_coverage = coverage


class PairMix(PlannedMix):
    @property
    def traits(self) -> AgentTraits:
        return AgentTraits(mix=self.mix, knows="P and which objects are seen together")


def optimal(
    world: World,
    options: Options,
    learner: Any,
    minimise: str | None = None,
    theory: str | None = None,
    coverage: float | None = None,
) -> PlannedMix:
    """The best fixed mix for the run's coverage. For every word it is the paper's, which makes the rarest likeliest.

    Args:
        minimise: "bound" is the paper's mix at any coverage, and "median" the least median time to hear enough words.
        theory: "hearing" plans for the words, and "pairs" for each word's rivals. By default it is "pairs" for
            elimination on whole scenes, and where the mix for hearing would keep the learner from its goal.
        coverage: The share of the words to plan the least median time for, in place of the run's.
    """
    if minimise is not None:
        check_choice("minimise", minimise, ("bound", "median"))
    if minimise == "median" and theory == "pairs":
        raise InputError(NO_MEDIAN_FOR_PAIRS)
    median = minimise == "median" or coverage is not None
    if coverage is None:
        coverage = 1.0 if minimise == "bound" else options.coverage
    aim = replace(options, coverage=check_fraction("coverage", coverage, allow_one=True))
    if _for_pairs(world, learner, theory) and minimise != "median":
        return _pair_mix(world, aim, learner)
    chosen = _hearing_mix(world, aim, learner, median)
    if theory is None and not median and _shuts_out(chosen.mix, world, aim, learner):
        return _pair_mix(world, aim, learner)
    return chosen


def _hearing_mix(world: World, options: Options, learner: Any, median: bool) -> PlannedMix:
    words, hidden = len(world.words), hidden_but_for_luck(learner, world, options)
    heard, hits = effective(world, learner)
    needed = goal(world, options, hidden)
    if needed < words - len(hidden):
        mix = heard.derived(partial_mix, needed, hits, tuple(hidden.tolist()))
    elif median:
        mix = heard.derived(partial_mix, words, hits)
    else:
        mix = fixed.optimal(heard).mix
    return PlannedMix(mix, options.coverage)


def _pair_mix(world: World, options: Options, learner: Any) -> PairMix:
    hidden = _hidden(world, options, learner)
    needed = goal(world, options, hidden)
    if needed < len(world.words) - len(hidden):
        mix = world.derived(partial_pair_mix, needed, options.scene_size, tuple(hidden.tolist()))
    else:
        mix = plan_pairs(world, options.scene_size, hidden).mix
    return PairMix(mix, options.coverage)


def _shuts_out(mix: np.ndarray, world: World, options: Options, learner: Any) -> bool:
    """Whether the goal is in the learner's reach, but not in the situations that this mix visits."""
    hidden = hidden_but_for_luck(learner, world, options)
    in_reach = len(hidden) < len(world.words) and goal(world, options, hidden) <= len(world.words) - len(hidden)
    return in_reach and lost_by(mix, learner, world, options, hidden_but_for_luck) is not None


def effective(world: World, learner: Any) -> tuple[World, int]:
    """The world with each word's P in proportion to its effective hearings, and how many of those a word needs."""
    if not (accumulates := learner_traits(learner).accumulates):
        return world, 1
    hits, chances, *_ = accumulates(world.words)
    if np.ptp(chances):
        world = world.thinned(chances / chances.max())
    return world, hits


def warn_of_purpose(name: str, agent: Any, options: Options) -> None:
    """Say so if `optimal` was told to plan for another coverage than it is run to."""
    if isinstance(agent, PlannedMix) and agent.planned_coverage != options.coverage and len(agent.mix) > 1:
        log.warning(
            f"{name} is planned for {100 * agent.planned_coverage:.10g}% of the words, and to "
            f"{100 * options.coverage:.10g}% it can be far slower than passive: plain optimal plans for the run"
        )


def planner(world: World, options: Options, learner: Any, theory: str | None = None) -> Planner:
    """Whenever the known words change, goes where the unknown ones are nearest their best: by sum of P_ij / max_k P_ik.

    Short of full coverage the sum is of P_ij. A situation's score is halved for every 32 hearings that it gives in
    vain. With `theory=pairs`, a word's chance is that of its hardest pair that is still open. Both rules are greedy.
    """
    if not _for_pairs(world, learner, theory):
        return Patient() if learner_traits(learner).accumulates else Planner()
    return PairPlanner(pairs_of(world, options.scene_size, _hidden(world, options, learner)), has_associations(learner))


def _for_pairs(world: World, learner: Any, theory: str | None) -> bool:
    if theory is None:
        return world.whole and learner_traits(learner).eliminates
    return check_choice("theory", theory, ("hearing", "pairs")) == "pairs"


def _hidden(world: World, options: Options, learner: Any) -> np.ndarray:
    """Nothing is spent on the words that cannot be learned, whether or not coverage counts them."""
    return uncounted(learner, world, replace(options, learnable=True))
