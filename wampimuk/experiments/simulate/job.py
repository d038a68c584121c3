"""What is asked of one agent's lifetimes, and what each one gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wampimuk.base import limits
from wampimuk.engine.observer import Observer
from wampimuk.engine.sources.source import Source
from wampimuk.experiments.simulate.observers import Keeper
from wampimuk.learners.interface import CompiledLearner, Learner
from wampimuk.learners.learnable import theory_of, trial_limit
from wampimuk.theories.interface import Theory
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

ENGINES = ("auto", "kernel", "env")


@dataclass(frozen=True)
class Job:
    """The trials are drawn from `world` where `agent` goes, or else they are `source`'s and there is no agent."""

    world: World | None
    agent: Any
    learner: Learner | CompiledLearner
    options: Options
    seed: int
    engine: str = "auto"
    source: Source | None = None
    keepers: Sequence[Keeper] = ()
    observers: Mapping[str, Observer] = field(default_factory=dict)  # by the name of its table
    observed: int = limits.RUNS  # how many runs, from the first, the observers look at
    horizon: int = 0  # they look on to this trial at least, even past the goal
    fixed_length: bool = False  # every lifetime lasts for max_trials
    inspected: bool = False  # the user holds the learner object, and may look at what it has learned
    learner_stream: int = 0
    renew: Callable[[np.random.Generator], World] | None = None  # makes each run's world; `agent` is then made for it

    @property
    def limit(self) -> int:
        """The trial at which a lifetime is censored."""
        if self.world:
            return trial_limit(self.learner, self.world, self.options)
        return self.options.max_trials or limits.TRIALS

    @property
    def theory(self) -> Theory | None:
        """The learner's theory, if it has one that describes these lifetimes."""
        theory = theory_of(self.learner)
        if theory and self.world and theory.applies(self.world, self.options):
            return theory
        return None

    def observers_of(self, run: int) -> list[Observer]:
        return list(self.observers.values()) if run < self.observed else []


@dataclass
class Outcome:
    """One lifetime."""

    engine: str
    trials: int  # the learning time, or where it stopped if censored
    known: int
    censored: bool
    kept: Sequence[Any] = ()  # by each of the job's keepers
    readings: Sequence[Any] = ()  # by each of its observers, at the first points of the curve
    stays_constant: bool = False  # nothing changes after the last event, so readings reach the limit at no cost
    cannot_go_on: bool = False  # its trials ran out, or its parts cannot be copied, so there can be no later readings

    @property
    def points(self) -> int:
        """How many points of the curve have been read."""
        return len(self.readings[0])
