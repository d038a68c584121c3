"""A lifetime whose trials happen at times, in minutes since birth, and that goes on after its goal is reached."""

from typing import Any

import numpy as np

from wampimuk.base import limits
from wampimuk.engine.childhood.forgetting import Retention, fade, new_retention
from wampimuk.engine.childhood.talk import DAY, new_talk, playable_end, time_of, tour
from wampimuk.engine.closure import Closure
from wampimuk.engine.lifetime import Lifetime
from wampimuk.learners.interface import CompiledLearner, Learner
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


class Child(Lifetime):
    """Lives once, and has room for `most_intervals` of talk. With a half-life it forgets, drawing from `lapses_rng`.

    The trials are played only when somebody asks what the child knows, so that a month can be one call to the kernel.
    """

    def __init__(
        self,
        world: World,
        learner: Learner | CompiledLearner,
        options: Options,
        *,
        trials_an_hour: float,
        half_life_days: float | None,
        lapses_rng: np.random.Generator,
        most_intervals: int,
        **parts: Any,
    ) -> None:
        super().__init__(world, learner, options, **parts)
        self.on_goal = lambda: limits.TRIALS
        self.talk = new_talk(most_intervals, trials_an_hour / 60)
        self.mixes: list[np.ndarray] = []  # those that the intervals' places refer to
        self._retention: Retention | None = None
        if half_life_days is not None:
            self._retention = new_retention(self.setting.words, half_life_days * DAY, self.drawn.horizon, lapses_rng)
        self._played = 0  # intervals
        self._playable_end = Closure(playable_end, self.talk)
        self._tours: dict[Closure, Closure] = {}  # by the trial loop that each calls

    @property
    def beliefs(self) -> np.ndarray:
        return self._retention.beliefs if self._retention else self.life.beliefs

    def _bind(self, learner: CompiledLearner) -> Closure:
        turn = super()._bind(learner)
        if not self._retention:
            return turn
        life = self.life
        return Closure(fade, self._retention, self.talk, life.clock, life.beliefs, life.trial, turn)

    def judge(self) -> None:
        if self._retention and self.trials:
            turn = self.turn()
            turn(False)  # it hears nothing, and words lapse
        super().judge()

    def number(self, where: Any) -> int:
        """A situation or a mix, as the place of an interval."""
        if isinstance(where, int):
            return where
        self.mixes.append(where)
        return -len(self.mixes)

    @property
    def intervals(self) -> np.ndarray:
        """The intervals of talk so far."""
        return self.talk.intervals[: self.talk.used[0]]

    def bring_to(self, now: float) -> None:
        """Make what is known, and what agents observe, true of this moment."""
        intervals = self.talk.intervals
        loop = self._tour()
        while self._played < self.talk.used[0]:
            first = self._played
            self._played = self._playable_end(first, loop is not None)
            place = int(intervals["place"][first : self._played].min())  # the mix, if there is one
            due = int(intervals["due"][self._played - 1])
            situation = self.source.go(place if place >= 0 else self.mixes[-1 - place])
            self.run(due - self.trials, situation, loop=loop)
        if self._retention is not None:
            self._retention.state["until"] = now
            self.judge()

    def _tour(self) -> Closure | None:
        """A loop that goes from place to place, unless the trials must pass through Python."""
        loop = None if self.watchers else self.loop()
        if loop is None:
            return None
        if loop not in self._tours:
            self._tours[loop] = Closure(tour, self.talk, np.zeros(1, np.int64), self.life.clock, loop)
        return self._tours[loop]

    def times(self, trials: np.ndarray) -> np.ndarray:
        """When these trials, counted from 1, took place."""
        within = np.searchsorted(self.intervals["due"], trials)
        return time_of(self.intervals[within], self.talk.pace, trials)
