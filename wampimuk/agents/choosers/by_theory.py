"""`optimal` and `planner`, which plan by the theory of the learner that they run with."""

from dataclasses import replace
from typing import Any

import numpy as np

from wampimuk.agents.agent import AgentTraits
from wampimuk.agents.choosers import fixed
from wampimuk.agents.choosers.pair_planner import PairPlanner
from wampimuk.agents.choosers.planner import Patient, Planner
from wampimuk.base.errors import InputError, check_choice, check_fraction
from wampimuk.base.progress import log
from wampimuk.learners.learnable import hidden_but_for_luck, lost_by, theory_of, uncounted
from wampimuk.learners.strengths import has_associations
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.elimination import Elimination
from wampimuk.theories.hearing import Hearing
from wampimuk.theories.interface import Theory
from wampimuk.theories.pairs import pairs_of
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

NO_MEDIAN_FOR_PAIRS = "the least median time is known only for hearing the words, not for ruling out their rivals"

_FOR_ANY_LEARNER = {"hearing": Hearing(), "pairs": Elimination()}
"""What the option `theory` can name, and the theory to plan by if the learner's own is not of that kind."""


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
    guide = _guide(world, learner, theory)
    if minimise == "median" and guide.plans_for == "pairs":
        if theory == "pairs":
            raise InputError(NO_MEDIAN_FOR_PAIRS)
        guide = Hearing()
    median = minimise == "median" or coverage is not None
    if coverage is None:
        coverage = 1.0 if minimise == "bound" else options.coverage
    aim = replace(options, coverage=check_fraction("coverage", coverage, allow_one=True))
    chosen = _planned_mix(guide, world, aim, learner, median)
    may_switch = theory is None and not median and guide.plans_for == "hearing"
    if may_switch and _shuts_out(chosen.mix, world, aim, learner):
        return _planned_mix(Elimination(), world, aim, learner, median)
    return chosen


def _guide(world: World, learner: Any, kind: str | None) -> Theory:
    """The theory to plan by: the learner's own, unless it declines or is not of the `kind` that is asked for."""
    own = theory_of(learner)
    if kind is None:
        return own if own and own.guides_agents(world) else Hearing()
    check_choice("theory", kind, _FOR_ANY_LEARNER)
    return own if own and own.plans_for == kind else _FOR_ANY_LEARNER[kind]


def _planned_mix(guide: Theory, world: World, options: Options, learner: Any, median: bool) -> PlannedMix:
    if guide.plans_for == "pairs":
        conditions = Conditions(world, options, _hidden_from_pairs(world, options, learner))
        return PairMix(guide.best_mix(conditions, median), options.coverage)
    conditions = Conditions(world, options, hidden_but_for_luck(learner, world, options))
    return PlannedMix(guide.best_mix(conditions, median), options.coverage)


def _shuts_out(mix: np.ndarray, world: World, options: Options, learner: Any) -> bool:
    """Whether the goal is in the learner's reach, but not in the situations that this mix visits."""
    conditions = Conditions(world, options, hidden_but_for_luck(learner, world, options))
    if conditions.goal > conditions.learnable:
        return False
    return lost_by(mix, learner, world, options, hidden_but_for_luck) is not None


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
    guide = _guide(world, learner, theory)
    if guide.plans_for == "pairs":
        pairs = pairs_of(world, options.scene_size, _hidden_from_pairs(world, options, learner))
        return PairPlanner(pairs, has_associations(learner))
    if guide.only_counts_hearings and not guide.one_hearing_suffices:
        return Patient()
    return Planner()


def _hidden_from_pairs(world: World, options: Options, learner: Any) -> np.ndarray:
    """Nothing is spent on the words that cannot be learned, whether or not coverage counts them. Some must be left."""
    return uncounted(learner, world, replace(options, learnable=True))
