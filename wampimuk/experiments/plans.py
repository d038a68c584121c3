"""`plan`: where a learner should go, and how much time that saves."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Unpack

import numpy as np

from wampimuk import registry
from wampimuk.agents.choosers.by_theory import optimal
from wampimuk.base.errors import InputError
from wampimuk.base.keywords import LearnerSpec, spelled_out
from wampimuk.base.specs import label
from wampimuk.engine.word_by_word import listening
from wampimuk.experiments.conformance.in_theory import check_theory
from wampimuk.experiments.predictions import Learnable, SceneSize, check_applies, circumstances
from wampimuk.learners.learnable import theory_of
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.elimination import Elimination
from wampimuk.theories.interface import Theory
from wampimuk.worlds.options import Loading
from wampimuk.worlds.world import World


@dataclass(frozen=True)
class Plan:
    """A fixed mix, and what it does for the median time and for the rarest word."""

    speed_up: float | None  # median_passive / median: the ratio of times
    speed_up_error: float | None  # its standard error, if the medians are estimated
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

    median_optimal: int | None  # None if the learner may never finish under that mix


@dataclass(frozen=True)
class PairPlan(Plan):
    """For a learner that eliminates. The rates are those of the slowest pair of a learnable word and a rival."""

    speed_up_lower: float
    speed_up_upper: float
    learnable: int


@spelled_out()
def plan(
    world: Any,
    *,
    learner: LearnerSpec = "fast",
    scene_size: SceneSize = None,
    minimise: Annotated[str | None, "bound, as the paper does, or median. Default: as the agent optimal."] = None,
    coverage: Annotated[float | None, "Minimise the median time to this share of the words."] = None,
    learnable: Learnable = False,
    **reading: Unpack[Loading],
) -> Plan:
    """The best fixed mix of situations for a learner, and how many times quicker than passive it is.

    For `fast` it is the mix that makes the rarest word likeliest. With `minimise="median"` it is the mix under which
    the median time to know every word is least, and with `coverage` the median time to know that share of them.
    A learner with hearing curves gets the least median time by default.
    """
    pupil = registry.make_learner(learner)
    check_theory(pupil)
    its_theory = theory_of(pupil)
    no_theory = f"there is no theory of {label(learner)}'s time here: plan for fast, or simulate it with optimal"
    if not its_theory:
        raise InputError(no_theory)
    loaded, options = circumstances(world, reading, pupil, scene_size, 1.0 if coverage is None else coverage, learnable)
    check_applies(its_theory, learner, loaded, options)
    conditions = listening(pupil, loaded, options)
    by_pairs = isinstance(its_theory, Elimination) and minimise == "bound"
    mix = optimal(loaded, options, pupil, minimise, "pairs" if by_pairs else None, coverage).mix
    found = _with_medians(its_theory, conditions, mix)
    bounded = _with_bounds(found, its_theory, conditions, mix)
    if bounded:
        return bounded
    if found.median is None:
        raise InputError(no_theory)
    if minimise == "median" or coverage is not None:
        papers_mix = its_theory.maximin(conditions).best.mix
        return MedianPlan(**vars(found), median_optimal=_median(its_theory.time(conditions, papers_mix)))
    return found


def _median(time: LearningTime | None) -> int | None:
    return time.quantile(0.5) if time else None


def _with_medians(theory: Theory, conditions: Conditions, mix: np.ndarray) -> Plan:
    best, passive_rate = theory.maximin(conditions)
    passive = conditions.world.uniform_mix
    quick = theory.time(conditions, mix)
    slow = quick if np.array_equal(mix, passive) else theory.time(conditions, passive)
    speed_up = None
    error = 0.0
    if slow and quick:
        speed_up = slow.quantile(0.5) / quick.quantile(0.5)
        error = 0.0 if slow is quick else speed_up * math.hypot(slow.error, quick.error)
    return Plan(
        speed_up=speed_up,
        speed_up_error=error or None,
        median=_median(quick),
        median_passive=_median(slow),
        p_min_passive=passive_rate,
        p_min_optimal=best.value,
        dual_bound=best.dual_bound,
        ratio=best.value / passive_rate,
        mix=_named(mix, conditions.world),
    )


def _with_bounds(found: Plan, theory: Theory, conditions: Conditions, mix: np.ndarray) -> PairPlan | None:
    slow = theory.bounds(conditions, conditions.world.uniform_mix)
    quick = theory.bounds(conditions, mix)
    if not (slow and quick):
        return None
    slow_lower, slow_upper = slow.trials(0.5)
    quick_lower, quick_upper = quick.trials(0.5)
    return PairPlan(
        **vars(found),
        speed_up_lower=slow_lower / quick_upper,
        speed_up_upper=slow_upper / quick_lower,
        learnable=conditions.learnable,
    )


def _named(mix: np.ndarray, world: World) -> dict[str, float]:
    return dict(zip(world.situations, mix.tolist(), strict=True))
