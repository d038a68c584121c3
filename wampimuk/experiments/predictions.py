"""`theory`: what can be said of a learner in a world without simulating its trials."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Unpack, overload

import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser
from wampimuk.agents.choosers.by_theory import warn_of_purpose
from wampimuk.base.errors import InputError, check_fraction, check_number
from wampimuk.base.keywords import LearnerSpec, spelled_out
from wampimuk.base.specs import label
from wampimuk.engine.word_by_word import listening
from wampimuk.experiments.conformance.in_theory import check_theory
from wampimuk.experiments.pair_theory import PairTheory, learnability, with_bounds
from wampimuk.learners.interface import learner_traits
from wampimuk.learners.learnable import check_visits, hidden_but_for_luck, hidden_words, theory_of
from wampimuk.learners.scene_size import with_scene_size
from wampimuk.theories.closed_forms import trials_an_hour, years_needed
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.interface import Theory
from wampimuk.worlds.loading import load_ungrounded, load_world
from wampimuk.worlds.options import SCENE_SIZE_HELP, Loading, Options
from wampimuk.worlds.world import World


@dataclass(frozen=True)
class Prediction:
    """A learner's time under a fixed mix, in trials. docs/theory.md says which values are exact."""

    words: int
    situations: int
    counted: int  # the words among which coverage is counted
    goal: int  # how many of those end a lifetime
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
Learnable = Annotated[bool, "Count coverage among the words that the learner can learn, even if more are in reach."]


@overload
def theory(
    world: Any,
    agent: Any = ...,
    *,
    scene_size: int | None = ...,
    epsilon: float = ...,
    coverage: float = ...,
    pace: float = ...,
    learnable: bool = ...,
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
    learnable: bool = ...,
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
    learnable: Learnable = False,
    **reading: Unpack[Loading],
) -> Prediction | PairTheory:
    """Predict a learner's time and vocabulary, if it has a theory.

    Coverage is counted as `simulate` counts it, but among the words that can be learned if it is otherwise out of
    reach. For a learner that eliminates, the result also says which words those are, and bounds the time.
    """
    check_fraction("epsilon", epsilon)
    check_number("pace", pace, 1e-9)
    pupil = registry.make_learner(learner)
    check_theory(pupil)
    its_theory = theory_of(pupil)
    traits = learner_traits(pupil)
    if not (its_theory or (traits.steady and traits.unlearnable)):
        raise InputError(f"{label(learner)} has no theory, as it does not take each word by itself: simulate it")
    loaded, options = circumstances(world, reading, pupil, scene_size, coverage, learnable)
    if not its_theory or len(hidden_words(pupil, loaded, options)) == len(loaded.words):
        return learnability(loaded, pupil, options)
    check_applies(its_theory, learner, loaded, options)
    mix = _fixed_mix(agent, loaded, options, pupil)
    check_visits(label(agent), mix, pupil, loaded, options, advice="")
    conditions = listening(pupil, loaded, options)
    time = its_theory.time(conditions, mix)
    bounds = its_theory.bounds(conditions, mix)
    if time and not bounds:
        return _prediction(its_theory, conditions, mix, time, epsilon, pace)
    if not bounds and its_theory.plays_learner:
        raise InputError(
            f"{label(learner)} may never reach this coverage here, or takes too many hearings to work out: "
            "give a lower --coverage, or simulate it"
        )
    found = learnability(loaded, pupil, options)
    return with_bounds(found, conditions.goal, bounds, time, epsilon, pace) if bounds else found


def _fixed_mix(agent: Any, world: World, options: Options, learner: Any) -> np.ndarray:
    chooser = Chooser(registry.make_agent(agent, world, options, learner), options)
    if chooser.traits.mix is None:
        raise InputError(f"there is theory only for a fixed mix, such as passive, natural or optimal: simulate {agent}")
    warn_of_purpose(label(agent), chooser.agent, options)
    chooser.marginal(world, 1)  # refuses a mix that does not fit the world
    return chooser.traits.mix


def _prediction(
    theory: Theory, conditions: Conditions, mix: np.ndarray, time: LearningTime, epsilon: float, pace: float
) -> Prediction:
    p = conditions.world.marginal(mix)
    forms = theory.closed_forms(conditions, mix, epsilon)
    quantile = time.quantile(1 - epsilon)
    return Prediction(
        words=len(conditions.world.words),
        situations=len(conditions.world.situations),
        counted=len(conditions.counted),
        goal=conditions.goal,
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


def check_applies(theory: Theory, learner: Any, world: World, options: Options) -> None:
    if not theory.applies(world, options):
        raise InputError(f"the theory of {label(learner)} does not apply to these scenes of {world.name}: simulate it")


def circumstances(
    world: Any, reading: Loading, learner: Any, scene_size: int | None, coverage: float, learnable: bool
) -> tuple[World, Options]:
    """The world and options of the run that is asked about. A world is grounded only if the learner is to be played."""
    its_theory = theory_of(learner)
    load = load_world if its_theory and its_theory.plays_learner else load_ungrounded
    loaded = load(world, **reading)
    options = with_scene_size(Options(coverage=coverage, learnable=learnable), scene_size, loaded, [learner])
    options.widest_scene(loaded)
    unaided = Conditions(loaded, options, hidden_but_for_luck(learner, loaded, options))
    return loaded, replace(options, learnable=learnable or unaided.goal > unaided.learnable)
