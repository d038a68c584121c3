"""One learner's lifetime in one world: the driver, with the world's options and an agent's visits."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from wampimuk.envs.asking.asked import Asked
from wampimuk.envs.core.closure import Closure
from wampimuk.envs.core.driver import Driver
from wampimuk.envs.core.loop import LifetimeArrays
from wampimuk.envs.core.senses import SenseArrays, Senses
from wampimuk.envs.learnable import trial_limit, uncounted
from wampimuk.envs.learner import CompiledLearner, Learner, learner_traits
from wampimuk.envs.options import Options, visit_length, words_needed
from wampimuk.envs.trials.drawn import Drawn
from wampimuk.envs.trials.source import Source
from wampimuk.envs.worlds.world import World


@functools.lru_cache(16)
def curve_points(max_trials: int) -> tuple[int, ...]:
    """The trials at which a lifetime is measured: 24 to each factor of ten, and the last."""
    steps = np.round(10 ** np.arange(0, np.log10(max_trials), 1 / 24)).astype(np.int64)
    return tuple(np.unique(np.append(steps, max_trials)).tolist())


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
        self.world, self.options, limit, traits = (
            world,
            options,
            trial_limit(learner, world, options),
            learner_traits(learner),
        )
        drawn = drawn or (Asked if options.asks and not source else None)
        self.drawn = drawn(world, options, traits) if drawn else Drawn(world, options)
        self.uncounted = uncounted(learner, world, options)
        goal = words_needed(options.coverage, len(world.words) - len(self.uncounted))
        senses = Senses(world, options.labels, observe, counts, self.uncounted) if observe else None
        idle = (traits.ideal and options.labels == 1) or (traits.restful and self.drawn.plain)
        super().__init__(
            source or self.drawn, learner, goal, limit, curve_points(limit), senses, idle and not drawn, self.uncounted
        )
        if asked := self._asked:
            asked.join(self.life, self.setting)
        self.on_visit: Callable[[int], None] | None = None  # if set, it is told the dwell before each visit

    @property
    def _asked(self) -> Asked | None:
        return self.drawn if isinstance(self.drawn, Asked) else None

    def reset(self, trials_rng: np.random.Generator | None, learner_rng: np.random.Generator, run: int = 0) -> None:
        super().reset(trials_rng, learner_rng, run)
        if self.options.asker != "random":  # it has a new memory
            self.unwire()

    def _shift(self) -> Closure | None:
        return self._asked.shift(super()._shift()) if self._asked else super()._shift()

    def arrays(self) -> list[Any]:
        """All of its own that the trial loop reads or writes, but for an asker. Its features follow `life`."""
        return [*self.life, *self._own(), self.drawn.rng, self.drawn.mix]

    def move(self, arrays: list[Any]) -> None:
        """Use these in place of `arrays()`."""
        self.life, self.drawn.rng, self.drawn.mix = LifetimeArrays(*arrays[:5]), *arrays[-2:]
        self._move_own(arrays[5:-2])
        if self._asked:
            self._asked.join(self.life, self.setting)

    def moved(self, arrays: list[Any]) -> "Lifetime":
        """A shallow copy that uses these."""
        model = copy.copy(self)
        model.senses = copy.copy(self.senses)
        model.source = model.drawn = copy.copy(self.drawn)
        model.move(arrays)
        return model

    def _own(self) -> list[Any]:
        return [*self.senses.arrays] if self.senses else []

    def _move_own(self, arrays: list[Any]) -> None:
        assert self.senses
        self.senses.arrays = SenseArrays(*arrays)

    @property
    def features(self) -> np.ndarray:
        """(situations, features), which change in place."""
        return self.senses.arrays.features if self.senses else np.zeros((0, 0), np.float32)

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
            self.run((start - self.trials) % self.options.dwell, situation)
        else:
            self.run(self.options.dwell, situation)
