"""The environment's options, checked once for every way of running it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_fraction, check_number, check_whole
from wampimuk.base.specs import label
from wampimuk.datasets.counts.options import Reading
from wampimuk.envs.worlds.time_bounds import independent_root
from wampimuk.envs.worlds.world import World

Reward = Callable[[int, int, int], float]
"""(the visit's trials, its change in known words, the number of words) -> reward."""

REWARDS: dict[str, Reward] = {
    "time": lambda trials, gained, words: -trials / words,
    "words": lambda trials, gained, words: gained / words,
    "count": lambda trials, gained, words: gained * 1.0,
}

SCENE_SIZE = 4
"""Where none is given, the objects in a scene for a learner that must find the referent."""

SCENE_SIZE_HELP = f"Objects in a scene. Default: {SCENE_SIZE}, or 1 if the learner is told the referent."


@dataclass(frozen=True)
class Options:
    """`Settings` and docs/environment.md describe each."""

    scene_size: int = 1  # `with_scene_size` gives the default that suits the learner
    labels: int = 1
    chatter: int = 0
    chatter_words: int = 1000
    chatter_exponent: float = 1.0
    absent: float = 0.0
    dwell: int = 1
    dwell_growth: float = 0.0
    coverage: float = 1.0
    max_trials: int | None = None
    action: str = "situation"
    observe: str = "experience"
    reward: str | Reward = "time"
    learnable: bool = False
    asker: Any = "random"  # or, to be run, an `Asker`
    follows: float = 1.0
    cue: bool = False

    def __post_init__(self) -> None:
        checked = {
            "scene_size": check_whole("scene_size", self.scene_size, 1, limits.SCENE_SIZE),
            "labels": check_whole("labels", self.labels, 1, limits.SCENE_SIZE),
            "chatter": check_whole("chatter", self.chatter, 0, limits.SCENE_SIZE),
            "chatter_words": check_whole("chatter_words", self.chatter_words, 1, limits.WORDS),
            "chatter_exponent": check_number("chatter_exponent", self.chatter_exponent, 0, 10),
            "absent": check_number("absent", self.absent, 0, 1),
            "follows": check_number("follows", self.follows, 0, 1),
            "dwell": check_whole("dwell", self.dwell, 1, limits.TRIALS),
            "dwell_growth": check_number("dwell_growth", self.dwell_growth, 0, 1000),
            "coverage": check_fraction("coverage", self.coverage, allow_one=True),
        }
        if self.max_trials is not None:
            checked["max_trials"] = check_whole("max_trials", self.max_trials, 1, limits.TRIALS)
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        for name in ("learnable", "cue"):
            if getattr(self, name) not in (True, False):
                raise InputError(f"{name} must be true or false, not {getattr(self, name)!r}")
        check_choice("action", self.action, ("situation", "mix"))
        check_choice("observe", self.observe, ("experience", "informed"))
        if not callable(self.reward):
            check_choice("reward", self.reward, REWARDS)

    @property
    def asks(self) -> bool:
        """Whether something points, in which case no theory of hearing or of pairs holds."""
        return self.asker != "random" or self.cue

    def plain(self) -> dict[str, Any]:
        """The options as they are stored."""
        asker = self.asker if isinstance(self.asker, str) else self.asker.spec or label(self.asker)
        return vars(self) | {"reward": label(self.reward), "asker": asker}

    def widest_scene(self, world: World) -> int:
        """The most objects that a trial can show."""
        if not (world.whole and world.photographs):
            if self.labels > self.scene_size:
                raise InputError(f"labels ({self.labels}) cannot be more than scene_size ({self.scene_size})")
            return self.scene_size
        if self.scene_size > 1:
            raise InputError("a whole scene has all the objects of its photograph, so it takes no scene_size")
        return max(world.derived(_widest_photograph), self.labels)

    def trial_limit(self, world: World) -> int:
        """`max_trials`, or by default 100 times the passive median of Eq. 2."""
        return self.max_trials or world.derived(_default_limit)


class Loading(Reading, total=False):
    """The keywords of `load_world`."""

    scenes: Annotated[str | None, None, "drawn (object by object, the default) or whole (the target's photograph)."]
    ground: Annotated[str | None, None, "creatures: give each object generated images, and each word sentences."]


ANY_WORLD = "scenes", "ground"  # those of `Loading` that apply to a world that is not read from a table too


class TrialSettings(Loading, total=False):
    """The keywords of `Settings` that a childhood has too."""

    coverage: Annotated[float, Options.coverage, "Share of the words that ends a lifetime."]
    learnable: Annotated[bool, Options.learnable, "Count coverage among the words that the learner can learn."]
    scene_size: Annotated[int | None, None, SCENE_SIZE_HELP]
    labels: Annotated[int, Options.labels, "Objects named on a trial."]
    chatter: Annotated[int, Options.chatter, "Words on each trial that name nothing."]
    chatter_words: Annotated[int, Options.chatter_words, "Size of the chatter vocabulary."]
    chatter_exponent: Annotated[float, Options.chatter_exponent, "Zipf exponent of the chatter."]
    absent: Annotated[float, Options.absent, "Chance that the target is named but missing."]
    asker: Annotated[Any, Options.asker, "Who picks what is named: random, uncertain, novel, teacher or module:Class."]
    follows: Annotated[float, Options.follows, "Chance that the partner names what is pointed at, and not the target."]
    cue: Annotated[bool, Options.cue, "Tell the learner where it pointed."]
    observe: Annotated[str, Options.observe, "What the agent sees: experience or informed."]


class Settings(TrialSettings, total=False):
    """`Options` and `Loading` as keywords. A number of trials is a float, so that 1e6 can be given."""

    dwell: Annotated[int, Options.dwell, "Trials in a visit."]
    dwell_growth: Annotated[float, Options.dwell_growth, "Lengthen visits to this share of a situation's mean trials."]
    max_trials: Annotated[
        float | None,
        Options.max_trials,
        "Censor lifetimes here. Default: 100 passive medians, or more for a slow learner.",
    ]
    action: Annotated[str, Options.action, "What the agent chooses: situation or mix."]
    reward: Annotated[str | Reward, Options.reward, "What is rewarded: time, words, count or module:function."]


def visit_length(dwell: int, growth: float, trials: int, situations: int) -> int:
    """`growth` times the mean trials a situation has had so far, in whole dwells, and at least one."""
    return dwell * max(1, int(growth * trials / (situations * dwell)))


def words_needed(coverage: float, words: int) -> int:
    """`coverage` of the words, rounded up. Worked in fractions, as 0.07 * 100 is above 7 in floating point."""
    return max(1, math.ceil(Fraction(coverage).limit_denominator(10**9) * words))


def _widest_photograph(world: World) -> int:
    assert world.photographs
    size = int(np.diff(world.photographs.counts.indptr).max())
    limits.check_limit("kinds of object in one photograph", size, limits.SCENE_SIZE)
    return size


def _default_limit(world: World) -> int:
    median = independent_root(world.marginal(world.uniform_mix), 0.5)
    return min(math.ceil(100 * max(median, 1)), limits.TRIALS)
