"""`theory` and `plan`: what can be said about a world without simulating it."""

from dataclasses import dataclass
from typing import Annotated, Any, Unpack, overload

import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser
from wampimuk.agents.choosers.by_theory import NO_MEDIAN_FOR_PAIRS, effective, optimal, warn_of_purpose
from wampimuk.base.errors import InputError, check_choice, check_fraction, check_number
from wampimuk.base.keywords import LearnerSpec, spelled_out
from wampimuk.base.specs import label
from wampimuk.envs.learnable import uncounted
from wampimuk.envs.learner import learner_traits
from wampimuk.envs.options import SCENE_SIZE_HELP, Loading, Options
from wampimuk.envs.scene_size import with_scene_size
from wampimuk.envs.theory.accrual import AccrualTime
from wampimuk.envs.theory.closed_forms import floor, trials_an_hour, years_needed
from wampimuk.envs.theory.distribution import LearningTime
from wampimuk.envs.theory.mixes.maximin_mix import plan_world
from wampimuk.envs.theory.mixes.pair_mix import plan_pairs
from wampimuk.envs.theory.pair_bounds import Bounds
from wampimuk.envs.theory.pairs import pairs_of
from wampimuk.envs.worlds.loading import load_ungrounded
from wampimuk.envs.worlds.time_bounds import bound, independent_root
from wampimuk.envs.worlds.world import World
from wampimuk.experiments.pair_theory import PairTheory, learnability, with_bounds


@dataclass(frozen=True)
class Theory:
    """`fast` or the `accumulator` under a fixed mix, in trials. docs/theory.md says which values are exact."""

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
) -> Theory: ...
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
) -> Theory | PairTheory:
    """Predict the time of `fast` or the `accumulator`. With `alpha` below 1, a hearing that fails leaves no trace.

    For a learner that eliminates, say which words it can learn, and bound its time to `coverage` of those.
    """
    check_number("alpha", alpha, 1e-9, 1)
    check_fraction("epsilon", epsilon)
    check_number("pace", pace, 1e-9)
    pupil = registry.make_learner(learner)
    traits = learner_traits(pupil)
    counts = traits.ideal or bool(traits.accumulates)
    if not (counts or traits.eliminates or (traits.steady and traits.unlearnable)):
        raise InputError(
            f"there is theory only for learners such as fast, accumulator and eliminative: simulate {label(learner)}"
        )
    if alpha < 1 and not traits.ideal:
        raise InputError("alpha gives the memoryless reference, which is for the fast learner only")
    loaded, options = _load(world, reading, pupil, scene_size, coverage)
    made = Chooser(registry.make_agent(agent, loaded, options, pupil), options)
    if not (counts or traits.eliminates):
        return learnability(loaded, pupil, options)
    if made.traits.mix is None:
        raise InputError(f"there is theory only for a fixed mix, such as passive, natural or optimal: simulate {agent}")
    warn_of_purpose(label(agent), made.agent, options)
    if not counts:
        made.marginal(loaded, 1)
        return with_bounds(loaded, pupil, options, label(agent), made.traits.mix, epsilon, pace)
    words, full = len(loaded.words), coverage == 1
    p = alpha * made.marginal(loaded, words if full else 1)
    time, full = _time(loaded, pupil, p, coverage), full and traits.ideal  # the paper's forms are for one hearing
    quantile = time.quantile(1 - epsilon)
    return Theory(
        words=words,
        situations=len(loaded.situations),
        p_min=float(p.min()),
        p_max=float(p.max()),
        lower=bound(p.max(), words, epsilon) if full else None,
        estimate=independent_root(p, epsilon) if full else None,
        upper=bound(p.min(), words, epsilon) if full else None,
        quantile=quantile,
        mean=time.mean,
        sd=time.sd,
        floor=loaded.derived(floor) / alpha if full else None,
        trials_an_hour=trials_an_hour(quantile),
        years=years_needed(quantile, pace),
        distribution=time,
    )


def _time(world: World, learner: Any, p: Any, coverage: float) -> LearningTime:
    accumulates = learner_traits(learner).accumulates
    return AccrualTime(p, coverage, accumulates(world.words)) if accumulates else LearningTime(p, coverage)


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
    pupil = registry.make_learner(learner)
    traits = learner_traits(pupil)
    counts = traits.ideal or bool(traits.accumulates)
    if not (counts or traits.eliminates):
        raise InputError(f"there is no theory of {label(learner)}'s time: plan for fast, accumulator or eliminative")
    loaded, options = _load(world, reading, pupil, scene_size)
    if counts:
        return _plan_hearing(loaded, options, pupil, minimise, coverage)
    if check_choice("minimise", minimise, ("bound", "median")) == "median" or coverage is not None:
        raise InputError(NO_MEDIAN_FOR_PAIRS)
    return _plan_pairs(loaded, options, pupil)


def _plan_hearing(world: World, options: Options, learner: Any, minimise: str, coverage: float | None) -> Plan:
    def median(mix: np.ndarray) -> int:
        return _time(world, learner, world.marginal(mix), coverage or 1).quantile(0.5)

    chosen = optimal(world, options, learner, minimise, "hearing", coverage).mix
    heard = effective(world, learner)[0]
    best, p_min = heard.derived(plan_world), float(heard.marginal(world.uniform_mix).min())
    quick, slow = median(chosen), median(world.uniform_mix)
    figures = slow / quick, quick, slow, p_min, best.value, best.dual_bound, best.value / p_min, _named(chosen, world)
    if minimise == "bound" and coverage is None:
        return Plan(*figures)
    return MedianPlan(*figures, median(best.mix))


def _plan_pairs(world: World, options: Options, learner: Any) -> PairPlan:
    hidden = uncounted(learner, world, options)
    pairs, learnable = pairs_of(world, options.scene_size, hidden), len(world.words) - len(hidden)
    best = plan_pairs(world, options.scene_size, hidden)
    passive = Bounds(pairs, world.uniform_mix, learnable)
    slow_lower, slow_upper = passive.trials(0.5)
    quick_lower, quick_upper = Bounds(pairs, best.mix, learnable).trials(0.5)
    return PairPlan(
        speed_up=None,
        median=None,
        median_passive=None,
        p_min_passive=passive.p_min,
        p_min_optimal=best.value,
        dual_bound=best.dual_bound,
        ratio=best.value / passive.p_min,
        mix=_named(best.mix, world),
        speed_up_lower=slow_lower / quick_upper,
        speed_up_upper=slow_upper / quick_lower,
        learnable=learnable,
    )


def _named(mix: np.ndarray, world: World) -> dict[str, float]:
    return dict(zip(world.situations, mix.tolist(), strict=True))
