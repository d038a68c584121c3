"""What a theory of a learner is. The learner names it as `LearnerTraits(theory=...)`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from wampimuk.theories.conditions import Conditions
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.mixes.hearing_mix import hearing_maximin, hearing_mix
from wampimuk.theories.mixes.maximin_mix import Maximin
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


class TimeBounds(NamedTuple):
    """What is known of a time whose distribution is not."""

    # From epsilon to bounds under and over the trials by which all but that share of learners have finished.
    trials: Callable[[float], tuple[float, float]]
    p_min: float | None = None  # the chance, on a trial, of the slowest thing that the learner waits for
    slowest: tuple[str, str | None] | None = None  # the word that waits for it, and its rival if it has one


class Jumps(NamedTuple):
    """Draws lifetimes exactly, without playing their trials."""

    # Draws a lifetime that goes on for ever: (words,) the trial from which each is known, or 0 for never.
    acquisitions: Callable[[np.random.Generator], np.ndarray]
    # A quicker draw of only the trial that reaches the goal. If there is one it is called first, and `acquisitions`
    # may then be called to complete the same lifetime.
    time: Callable[[np.random.Generator], int] | None = None


class ClosedForms(NamedTuple):
    """The formulas that `wampimuk theory` prints beside the distribution."""

    lower: float | None = None  # under the estimate
    estimate: float | None = None  # of the quantile
    upper: float | None = None  # over the estimate
    floor: float | None = None  # under any agent's mean


class Description(NamedTuple):
    """What results keep, so that `Theory.restore` can work the time out again."""

    settings: dict[str, Any]  # plain values, for the results' settings
    columns: dict[str, np.ndarray]  # each (words,), for their table `marginals`


TimeFromMarginals = Callable[[Any], LearningTime]
"""From one agent's rows of the table `marginals` to its time."""


class Theory:
    """How long a learner takes, and where it should go. Override what is known: every method has a safe default.

    A `mix` is the share of the trials that is spent in each situation, for life. `time`, `bounds` and `jumps` are
    called only where the theory `applies`.
    """

    one_hearing_suffices = False
    """The learner knows a word for good from its first hearing, whatever the options."""

    only_counts_hearings = False
    """Where a word is heard makes no difference to it, and at a test the learner guesses at words it does not know."""

    plays_learner = False
    """It hears the learner itself through `conditions.histories`, so it needs any images and sentences."""

    plans_for = "hearing"
    """What its learner waits for: "hearing" words, settling "pairs", or a "variety" of photographs of each word."""

    # When it holds

    def applies(self, world: World, options: Options) -> bool:
        """Whether it describes lifetimes with these options. By default, if each trial names just its target."""
        return options.labels == 1 and not (options.absent or options.chatter or options.asks)

    def unlearnable(self, world: World, options: Options) -> np.ndarray | None:
        """The numbers of the words that can never be known, under any options; or None if it cannot say."""
        return None

    # The time to the goal

    def time(self, conditions: Conditions, mix: np.ndarray) -> LearningTime | None:
        """The distribution of the trials to the goal, if it is known."""
        return None

    def bounds(self, conditions: Conditions, mix: np.ndarray) -> TimeBounds | None:
        """Bounds on those trials, where there is no distribution."""
        return None

    def closed_forms(self, conditions: Conditions, mix: np.ndarray, epsilon: float) -> ClosedForms:
        """Formulas for the trials by which all but `epsilon` of learners have finished."""
        return ClosedForms()

    def is_affordable(self, conditions: Conditions) -> bool:
        """Whether `bounds` are quick enough for every simulation to work them out unasked."""
        return True

    def trial_limit(self, world: World, usual: int) -> float:
        """The default `max_trials`, given the one that suits a learner for whom one hearing is enough."""
        return usual

    # An exact draw

    def jumps(self, conditions: Conditions, mix: np.ndarray) -> Jumps | None:
        """Lifetimes with just the distribution of played ones, if they can be drawn. A known word must stay known."""
        return None

    # The best mix

    def best_mix(self, conditions: Conditions, median: bool) -> np.ndarray:
        """The mix that reaches the goal soonest. By default it is the best for hearing enough words once.

        If the goal is every learnable word it is the `maximin` mix, unless the least `median` time is asked for.
        """
        return hearing_mix(conditions, 1, median)

    def maximin(self, conditions: Conditions) -> Maximin:
        """The mix under which the slowest thing that the learner waits for is likeliest: by default, a hearing."""
        return hearing_maximin(conditions.world)

    # Results. Any theory's time is stored as a table, but a built-in one can spare that work with these two.

    def describe(self, world: World) -> Description | None:
        """The few values from which `restore` can work the time out again, when it is wanted."""
        return None

    @staticmethod
    def restore(settings: Mapping[str, Any]) -> TimeFromMarginals | None:
        """The way to work it out, if these settings hold this theory's description."""
        return None
