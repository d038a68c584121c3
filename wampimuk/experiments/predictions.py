"""`theory` and `plan`: what can be said about a world without simulating it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Unpack, overload

import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser
from wampimuk.agents.choosers.by_theory import NO_MEDIAN_FOR_PAIRS, optimal, warn_of_purpose
from wampimuk.base.errors import InputError, check_choice, check_fraction, check_number
from wampimuk.base.keywords import LearnerSpec, spelled_out
from wampimuk.base.specs import label
from wampimuk.experiments.conformance.in_theory import check_theory
from wampimuk.experiments.pair_theory import PairTheory, learnability, with_bounds
from wampimuk.learners.interface import learner_traits
from wampimuk.learners.learnable import check_visits, conditions_for, hidden_words, theory_of
from wampimuk.learners.scene_size import with_scene_size
from wampimuk.theories.closed_forms import trials_an_hour, years_needed
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.interface import Theory
from wampimuk.worlds.loading import load_ungrounded
from wampimuk.worlds.options import SCENE_SIZE_HELP, Loading, Options
from wampimuk.worlds.world import World


@dataclass(frozen=True)
class Prediction:
    """A learner's time under a fixed mix, in trials. docs/theory.md says which values are exact."""

    words: int
    situations: int
    p_min: float
    p_max: float
    lower: float | None  # f(p_max); this and the next two, like `floor`, are for `fast` and full coverage only
    estimate: float | None  # the root of Eq. 2
    upper: float | None  # f(p_min)
    quantile: int  # by which all but epsilon of learners have finished
    mean: float
    sd: float
    floor: float | None  # under any agent's mean
    trials_an_hour: float  # that fit the quantile into 18 years of 8 hours a day
    years: float  # that the quantile takes at the given pace
    distribution: LearningTime


SceneSize = Annotated[int | None, SCENE_SIZE_HELP]


@overload
def theory(
    world: Any,
    agent: Any = ...,
    *,
    scene_size: int | None = ...,
    epsilon: float = ...,
    coverage: float = ...,
    pace: float = ...,
    alpha: float = ...,
    **reading: Unpack[Loading],
) -> Prediction: ...
@overload
def theory(
    world: Any,
    agent: Any = ...,
    *,
    learner: Any,
    scene_size: int | None = ...,
    epsilon: float = ...,
    coverage: float = ...,
    pace: float = ...,
    alpha: float = ...,
    **reading: Unpack[Loading],
) -> Any: ...
@spelled_out()
def theory(
    world: Any,
    agent: Annotated[Any, "An agent with a fixed mix."] = "passive",
    *,
    learner: LearnerSpec = "fast",
    scene_size: SceneSize = None,
    epsilon: Annotated[float, "Share of learners left unfinished; 0.5 gives the median."] = 0.5,
    coverage: Annotated[float, "Share of the words to learn."] = Options.coverage,
    pace: Annotated[float, "Trials an hour, for the conversion to years."] = 206,
    alpha: Annotated[float, "Chance that a hearing succeeds, for the memoryless reference."] = 1.0,
    **reading: Unpack[Loading],
) -> Prediction | PairTheory:
    """Predict a learner's time, if it has a theory. With `alpha` below 1, a hearing that fails leaves no trace.

    For a learner that eliminates, say which words it can learn, and bound its time to `coverage` of those.
    """
    check_number("alpha", alpha, 1e-9, 1)
    check_fraction("epsilon", epsilon)
    check_number("pace", pace, 1e-9)
    pupil = registry.make_learner(learner)
    check_theory(pupil)
    its_theory = theory_of(pupil)
    traits = learner_traits(pupil)
    if not (its_theory or (traits.steady and traits.unlearnable)):
        raise InputError(
            f"there is theory only for learners such as fast, accumulator and eliminative: simulate {label(learner)}"
        )
    if alpha < 1 and not (its_theory and its_theory.one_hearing_suffices):
        raise InputError("alpha gives the memoryless reference, which is for the fast learner only")
    loaded, options = _load(world, reading, pupil, scene_size, coverage)
    chooser = Chooser(registry.make_agent(agent, loaded, options, pupil), options)
    if not its_theory:
        return learnability(loaded, pupil, options)
    _check_applies(its_theory, learner, loaded, options)
    mix = chooser.traits.mix
    if mix is None:
        raise InputError(f"there is theory only for a fixed mix, such as passive, natural or optimal: simulate {agent}")
    warn_of_purpose(label(agent), chooser.agent, options)
    chooser.marginal(loaded, 1)  # refuses a mix that does not fit the world
    conditions = Conditions(loaded, options, hidden_words(pupil, loaded, options))
    if not conditions.learnable:
        return learnability(loaded, pupil, options)
    if alpha < 1:
        conditions = replace(conditions, world=loaded.thinned(np.full(len(loaded.words), alpha)))
    time = its_theory.time(conditions, mix)
    if time:
        return _prediction(its_theory, conditions, mix, time, epsilon, pace)
    check_visits(label(agent), mix, pupil, loaded, options, advice="")
    found = learnability(loaded, pupil, options)
    bounds = its_theory.bounds(conditions, mix)
    return with_bounds(found, bounds, epsilon, pace) if bounds else found


def _prediction(
    theory: Theory, conditions: Conditions, mix: np.ndarray, time: LearningTime, epsilon: float, pace: float
) -> Prediction:
    p = conditions.world.marginal(mix)
    forms = theory.closed_forms(conditions, mix, epsilon)
    quantile = time.quantile(1 - epsilon)
    return Prediction(
        words=len(conditions.world.words),
        situations=len(conditions.world.situations),
        p_min=float(p.min()),
        p_max=float(p.max()),
        lower=forms.lower,
        estimate=forms.estimate,
        upper=forms.upper,
        quantile=quantile,
        mean=time.mean,
        sd=time.sd,
        floor=forms.floor,
        trials_an_hour=trials_an_hour(quantile),
        years=years_needed(quantile, pace),
        distribution=time,
    )


def _check_applies(theory: Theory, learner: Any, world: World, options: Options) -> None:
    if not theory.applies(world, options):
        raise InputError(f"the theory of {label(learner)} does not apply to these scenes of {world.name}: simulate it")


def _load(
    world: Any, reading: Loading, learner: Any, scene_size: int | None, coverage: float = 1.0
) -> tuple[World, Options]:
    options = Options(coverage=coverage, learnable=True)
    loaded = load_ungrounded(world, **reading)
    options = with_scene_size(options, scene_size, loaded, [learner])
    options.widest_scene(loaded)
    return loaded, options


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
    loaded, options = _load(world, reading, pupil, scene_size, 1.0 if coverage is None else coverage)
    _check_applies(its_theory, learner, loaded, options)
    conditions = conditions_for(pupil, loaded, options)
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
