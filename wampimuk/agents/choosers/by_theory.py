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
from wampimuk.engine.word_by_word import Listener
from wampimuk.learners.learnable import hidden_but_for_luck, hidden_words, lost_by, theory_of, uncounted
from wampimuk.learners.memory.associations import TableLearner
from wampimuk.learners.strengths import has_associations
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.elimination import Elimination
from wampimuk.theories.hearing import Hearing
from wampimuk.theories.interface import Theory
from wampimuk.theories.mixes.pair_mix import slowest_pairs_mix
from wampimuk.theories.pairs import pair_load, pairs_of
from wampimuk.theories.word_by_word import WordByWord
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

NO_MEDIAN_FOR_PAIRS = "theory=pairs gives the mix for a bound, and not the one with the least median time"

_KINDS = "hearing", "pairs"
# A planner's survey costs as much as thousands of trials, so it is made less often where a hearing changes less.
_SLOWER_IF_IT_GUESSES = 4
_SLOWER_IF_DRAWN = 4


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
    """The best fixed mix for the run's coverage, by the learner's own theory.

    For `fast` and every word it is the paper's mix, which makes the rarest likeliest. For a learner with hearing curves
    it has the least median time. For `prototype` on whole scenes, it has words heard often and in many different
    photographs. A learner with no theory gets the mix for hearing the words.

    Args:
        minimise: "bound" is the paper's mix at any coverage, and "median" the least median time.
        theory: In place of the learner's own, "hearing" plans to hear the words, and "pairs" to rule out their rivals.
        coverage: The share of the words to plan the least median time for, in place of the run's.
    """
    if minimise is not None:
        check_choice("minimise", minimise, ("bound", "median"))
    if theory is not None:
        check_choice("theory", theory, _KINDS)
    if minimise == "median" and theory == "pairs":
        raise InputError(NO_MEDIAN_FOR_PAIRS)
    median = minimise == "median" or coverage is not None
    if coverage is None:
        coverage = 1.0 if minimise == "bound" else options.coverage
    aim = replace(options, coverage=check_fraction("coverage", coverage, allow_one=True))
    own = theory_of(learner)
    if theory is None and minimise != "bound" and own and _has_curves(own, world, options):
        planned = _for_curves(own, world, aim, learner)
        if planned:
            return planned
    if theory is None and minimise != "bound" and own and own.plans_for == "variety" and world.whole:
        conditions = Conditions(world, aim, hidden_words(learner, world, aim))
        return PairMix(own.best_mix(conditions, True), aim.coverage)
    if theory == "pairs" or (theory is None and minimise != "median" and _eliminates_in_whole_scenes(own, world)):
        return _for_pairs(world, aim, learner)
    conditions = Conditions(world, aim, hidden_but_for_luck(learner, world, aim))
    mix = _for_hearing(own).best_mix(conditions, median)
    if theory is None and not median and _shuts_out(mix, world, aim, learner):
        return _for_pairs(world, aim, learner)
    return PlannedMix(mix, aim.coverage)


def _has_curves(own: Theory | None, world: World, options: Options) -> bool:
    return isinstance(own, WordByWord) and own.applies(world, options)


def _eliminates_in_whole_scenes(own: Theory | None, world: World) -> bool:
    return isinstance(own, Elimination) and world.whole


def _for_hearing(own: Theory | None) -> Theory:
    """The theory by which to plan for hearing words: the learner's own, if it is of that kind."""
    return own if own and own.plans_for == "hearing" else Hearing()


def _for_curves(own: Theory, world: World, options: Options, learner: Any) -> PlannedMix | None:
    """Curves are planned for the words that have no companion. None if the run needs the others too."""
    conditions = Conditions(world, options, hidden_but_for_luck(learner, world, options), Listener(learner))
    goal = conditions.goal
    if goal > conditions.learnable:
        may_finish = goal <= len(world.words) - len(hidden_words(learner, world, options))  # by luck, or by looks
        if may_finish or not conditions.learnable:
            return None
        conditions = replace(conditions, options=replace(options, learnable=True, coverage=1.0))  # as far as it can
    mix = own.best_mix(conditions, True)
    return PairMix(mix, options.coverage) if np.count_nonzero(world.marginal(mix)) >= goal else None


def _for_pairs(world: World, options: Options, learner: Any) -> PlannedMix:
    conditions = Conditions(world, options, _hidden_from_pairs(world, options, learner))
    return PairMix(slowest_pairs_mix(conditions), options.coverage)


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
    vain. For a learner with hearing curves, or with `theory=pairs`, a word's chance is that of being heard without
    the hardest of its rivals that are left. Both rules are greedy.
    """
    own = theory_of(learner)
    if theory is None:
        theory = "pairs" if _waits_for_pairs(learner, world, options) else "hearing"
    if check_choice("theory", theory, _KINDS) == "pairs":
        return _pair_planner(world, options, learner)
    guide = _for_hearing(own)
    if guide.only_counts_hearings and not guide.one_hearing_suffices:
        return Patient()
    return Planner()


def _waits_for_pairs(learner: Any, world: World, options: Options) -> bool:
    """On drawn scenes pairs save a tenth of the trials at most, too little to read a table of every pair for."""
    own = theory_of(learner)
    if _eliminates_in_whole_scenes(own, world):
        return True
    if not isinstance(own, WordByWord) or pair_load(world, options.scene_size) > 1:
        return False
    if world.whole:
        return True
    keeps_few_candidates = has_associations(learner) and not isinstance(learner, TableLearner)
    return own.applies(world, options) and options.scene_size > 1 and keeps_few_candidates


def _pair_planner(world: World, options: Options, learner: Any) -> PairPlanner:
    pairs = pairs_of(world, options.scene_size, _hidden_from_pairs(world, options, learner))
    hearings = 1 if isinstance(theory_of(learner), Elimination) else _SLOWER_IF_IT_GUESSES
    if not world.whole:
        hearings *= _SLOWER_IF_DRAWN
    return PairPlanner(pairs, has_associations(learner), hearings)


def _hidden_from_pairs(world: World, options: Options, learner: Any) -> np.ndarray:
    """Nothing is spent on the words that cannot be learned, whether or not coverage counts them. Some must be left."""
    return uncounted(learner, world, replace(options, learnable=True))
