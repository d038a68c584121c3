"""`plan`: where a learner should go, and how much time that saves."""

from dataclasses import dataclass
from typing import Annotated, Any, Unpack

import numpy as np

from wampimuk import registry
from wampimuk.agents.choosers.by_theory import NO_MEDIAN_FOR_PAIRS, optimal
from wampimuk.base.errors import InputError, check_choice
from wampimuk.base.keywords import LearnerSpec, spelled_out
from wampimuk.base.specs import label
from wampimuk.engine.word_by_word import listening
from wampimuk.experiments.conformance.in_theory import check_theory
from wampimuk.experiments.predictions import Learnable, SceneSize, check_applies, circumstances
from wampimuk.learners.learnable import theory_of
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.interface import Theory
from wampimuk.worlds.options import Loading
from wampimuk.worlds.world import World


@dataclass(frozen=True)
class Plan:
    """A fixed mix, and what it does for the median time and for the rarest word."""

    speed_up: float | None  # median_passive / median: the ratio of times
    median: int | None  # trials under this mix
    median_passive: int | None
    p_min_passive: float
    p_min_optimal: float
    dual_bound: float  # no mix gives the rarest word more
    ratio: float  # p_min_optimal / p_min_passive: the ratio of bounds, which is not the speed-up
    mix: dict[str, float]  # situation -> share


@dataclass(frozen=True)
class MedianPlan(Plan):
    """`mix` is the one with the least median time. The `optimal` figures are still those of the paper's mix."""

    median_optimal: int


@dataclass(frozen=True)
class PairPlan(Plan):
    """The figures are for the slowest pair of a learnable word and a rival.

    Theory only bounds this learner's times, so there are no medians, and the speed-up lies between two bounds.
    """

    speed_up_lower: float
    speed_up_upper: float
    learnable: int


@spelled_out()
def plan(
    world: Any,
    *,
    learner: LearnerSpec = "fast",
    scene_size: SceneSize = None,
    minimise: Annotated[str, "bound, as the paper does, or median."] = "bound",
    coverage: Annotated[float | None, "Minimise the median time to this share of the words."] = None,
    learnable: Learnable = False,
    **reading: Unpack[Loading],
) -> Plan:
    """The mix of situations that makes the rarest word likeliest, and how many times quicker than passive it is.

    With `minimise="median"` it is the mix under which the learner's median time to know every word is least,
    and with `coverage` its median time to know that share of them.
    For a learner that eliminates, it is the mix under which the slowest rival is ruled out soonest.
    """
    check_choice("minimise", minimise, ("bound", "median"))
    pupil = registry.make_learner(learner)
    check_theory(pupil)
    its_theory = theory_of(pupil)
    no_theory = f"there is no theory of {label(learner)}'s time: plan for fast, accumulator or eliminative"
    if not its_theory:
        raise InputError(no_theory)
    loaded, options = circumstances(world, reading, pupil, scene_size, 1.0 if coverage is None else coverage, learnable)
    check_applies(its_theory, learner, loaded, options)
    conditions = listening(pupil, loaded, options)
    for_median = minimise == "median" or coverage is not None
    if its_theory.time(conditions, loaded.uniform_mix):
        mix = optimal(loaded, options, pupil, minimise, its_theory.plans_for, coverage).mix
        return _plan_with_medians(its_theory, conditions, mix, for_median)
    if for_median:
        raise InputError(NO_MEDIAN_FOR_PAIRS)
    found = _plan_with_bounds(its_theory, conditions)
    if not found:
        raise InputError(no_theory)
    return found


def _plan_with_medians(theory: Theory, conditions: Conditions, mix: np.ndarray, for_median: bool) -> Plan:
    def median(mix: np.ndarray) -> int:
        time = theory.time(conditions, mix)
        if not time:
            raise InputError(f"{type(theory).__name__} gives a time for passive, but none for the mix that it plans")
        return time.quantile(0.5)

    best, passive_rate = theory.maximin(conditions)
    quick = median(mix)
    slow = median(conditions.world.uniform_mix)
    found = Plan(
        speed_up=slow / quick,
        median=quick,
        median_passive=slow,
        p_min_passive=passive_rate,
        p_min_optimal=best.value,
        dual_bound=best.dual_bound,
        ratio=best.value / passive_rate,
        mix=_named(mix, conditions.world),
    )
    return MedianPlan(**vars(found), median_optimal=median(best.mix)) if for_median else found


def _plan_with_bounds(theory: Theory, conditions: Conditions) -> PairPlan | None:
    best, passive_rate = theory.maximin(conditions)
    slow = theory.bounds(conditions, conditions.world.uniform_mix)
    quick = theory.bounds(conditions, best.mix)
    if not (slow and quick):
        return None
    slow_lower, slow_upper = slow.trials(0.5)
    quick_lower, quick_upper = quick.trials(0.5)
    return PairPlan(
        speed_up=None,
        median=None,
        median_passive=None,
        p_min_passive=passive_rate,
        p_min_optimal=best.value,
        dual_bound=best.dual_bound,
        ratio=best.value / passive_rate,
        mix=_named(best.mix, conditions.world),
        speed_up_lower=slow_lower / quick_upper,
        speed_up_upper=slow_upper / quick_lower,
        learnable=conditions.learnable,
    )


def _named(mix: np.ndarray, world: World) -> dict[str, float]:
    return dict(zip(world.situations, mix.tolist(), strict=True))
