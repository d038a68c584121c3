"""One learner's lifetime in one world: the driver, with the world's options and an agent's visits."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.engine.asking.asked import Asked
from wampimuk.engine.closure import Closure
from wampimuk.engine.driver import Driver
from wampimuk.engine.features import FeatureArrays, ObservationFeatures
from wampimuk.engine.held_out import HeldOutJudge
from wampimuk.engine.loop import LifetimeArrays
from wampimuk.engine.sights import GroundedFeatures
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.engine.sources.source import Source
from wampimuk.learners.interface import CompiledLearner, Learner, learner_traits
from wampimuk.learners.learnable import trial_limit, uncounted
from wampimuk.worlds.options import Options, visit_length, words_needed
from wampimuk.worlds.world import World


@functools.lru_cache(16)
def curve_points(max_trials: int) -> tuple[int, ...]:
    """The trials at which a lifetime is measured: 24 to each factor of ten, and the last."""
    exponents = np.arange(0, np.log10(max_trials), 1 / 24)
    steps = np.round(10**exponents).astype(np.int64)
    return tuple(np.unique(np.append(steps, max_trials)).tolist())


def _judge_of_regions(world: World, options: Options) -> HeldOutJudge:
    if not world.grounding:
        raise InputError(
            "a learner that sees regions needs a world with images: use creatures, miniplaces or your own with --images"
        )
    if options.asker != "random":
        raise InputError("an asker goes by which object is which, and a learner that sees regions does not know that")
    return HeldOutJudge(world.grounding.held_out, options.pass_mark)


class Lifetime(Driver):
    """`observe` is the observation mode to keep up, if any, and `counts` keeps how often each name was heard where.

    `source` replaces the world's own drawn trials, and `drawn` the class that draws them.
    """

    def __init__(
        self,
        world: World,
        learner: Learner | CompiledLearner,
        options: Options,
        observe: str | None = None,
        *,
        counts: bool = False,
        source: Source | None = None,
        drawn: type[Asked] | None = None,
    ) -> None:
        self.world = world
        self.options = options
        limit = trial_limit(learner, world, options)
        traits = learner_traits(learner)
        if drawn is None and options.asks and not source:
            drawn = Asked
        self.drawn = drawn(world, options, traits) if drawn else Drawn(world, options)
        self.uncounted = uncounted(learner, world, options)
        goal = words_needed(options.coverage, len(world.words) - len(self.uncounted))
        features: ObservationFeatures | None = None
        if observe == "grounded":
            features = GroundedFeatures(world, learner, options.labels, counts)
        elif observe:
            features = ObservationFeatures(world, options.labels, observe, counts, self.uncounted)
        idle = (traits.ideal and options.labels == 1) or (traits.restful and self.drawn.plain)
        super().__init__(
            source or self.drawn,
            learner,
            goal=goal,
            limit=limit,
            points=curve_points(limit),
            observation_features=features,
            idle=idle and not self._asked,
            uncounted=self.uncounted,
            held_out_judge=_judge_of_regions(world, options) if traits.regions else None,
        )
        if self._asked:
            self._asked.join(self.life, self.setting)
        self.on_visit: Callable[[int], None] | None = None  # if set, it is told the dwell before each visit

    @property
    def _asked(self) -> Asked | None:
        """The drawn trials, if something chooses what is named in them."""
        return self.drawn if isinstance(self.drawn, Asked) else None

    def reset(self, trials_rng: np.random.Generator | None, learner_rng: np.random.Generator, run: int = 0) -> None:
        super().reset(trials_rng, learner_rng, run)
        if self.options.asker != "random":  # it has a new memory
            self.forget_closures()

    def _bind(self, learner: CompiledLearner) -> Closure:
        if isinstance(self.observation_features, GroundedFeatures):
            self.observation_features.follow(self.learner, self.life.trial)
        return super()._bind(learner)

    def _on_answer_change(self) -> Closure | None:
        on_change = super()._on_answer_change()
        return self._asked.on_answer_change(on_change) if self._asked else on_change

    @property
    def features(self) -> np.ndarray:
        """(situations, features), which change in place."""
        if self.observation_features:
            return self.observation_features.arrays.features
        return np.zeros((0, 0), np.float32)

    @property
    def dwell(self) -> int:
        """The length of the next step."""
        options = self.options
        if not options.dwell_growth:
            return options.dwell
        return visit_length(options.dwell, options.dwell_growth, self.trials, len(self.world.situations))

    def visit(self, choice: Any, trials: int, until_change: bool = False) -> None:
        """Run `trials` trials in a situation (a number) or a mix (weights), or fewer if the lifetime ends.

        `until_change` lets the visit end with the first dwell in which the known words change.
        """
        situation = self.source.go(choice)
        if self.on_visit:
            self.on_visit(self.dwell)
        if not until_change:
            self.run(trials, situation)
        elif self.compiled:
            start = self.trials
            self.run(trials, situation, watch=True)
            rest_of_dwell = (start - self.trials) % self.options.dwell
            self.run(rest_of_dwell, situation)
        else:
            self.run(self.options.dwell, situation)

    # A batch keeps the arrays of many lifetimes side by side.

    def arrays(self) -> dict[str, Any]:
        """By name, all its own arrays that the trial loop reads or writes, but for an asker's."""
        return self.life._asdict() | self._observation_arrays() | {"rng": self.drawn.rng, "mix": self.drawn.mix}

    def use_arrays(self, arrays: dict[str, Any]) -> None:
        """Use these in place of `arrays()`."""
        self.life = LifetimeArrays._make(arrays[name] for name in LifetimeArrays._fields)
        self.drawn.rng = arrays["rng"]
        self.drawn.mix = arrays["mix"]
        self._use_observation_arrays(arrays)
        if self._asked:
            self._asked.join(self.life, self.setting)

    def copy_using(self, arrays: dict[str, Any]) -> "Lifetime":
        """A shallow copy that uses these in place of `arrays()`."""
        twin = copy.copy(self)
        twin.observation_features = copy.copy(self.observation_features)
        twin.drawn = copy.copy(self.drawn)
        twin.source = twin.drawn
        twin.use_arrays(arrays)
        return twin

    def _observation_arrays(self) -> dict[str, Any]:
        """The array "features", and those from which it is kept up."""
        assert self.observation_features
        return self.observation_features.arrays._asdict()

    def _use_observation_arrays(self, arrays: dict[str, Any]) -> None:
        assert self.observation_features
        self.observation_features.arrays = FeatureArrays._make(arrays[name] for name in FeatureArrays._fields)
