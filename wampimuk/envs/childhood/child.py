"""A lifetime whose trials happen at times, in minutes since birth, and that goes on after its goal is reached."""

from typing import Any

import numpy as np

from wampimuk.base import limits
from wampimuk.envs import kernels
from wampimuk.envs.childhood.forgetting import TIMES, Fading, Retention, new_retention, pass_time
from wampimuk.envs.childhood.routine import DAY, Routine
from wampimuk.envs.learner import CompiledLearner, Learner, Setting
from wampimuk.envs.lifetime import Lifetime
from wampimuk.envs.options import Options
from wampimuk.envs.world import World


class _Forgetful(CompiledLearner):
    def __init__(self, learner: CompiledLearner, retention: Retention) -> None:
        self._learner, self._retention, self.told = learner, retention, learner.told

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        self._learner.reset(setting, rng)
        self.memory = Fading(self._learner.memory, self._retention)

    def grow(self) -> None:
        self._learner.grow()
        self.memory = Fading(self._learner.memory, self._retention)


class Child(Lifetime):
    """Lives once. Trials are evenly spaced in the time that the child is talked to.

    They are played only when somebody asks what the child knows, or when it moves, so that a month of short spells of
    talk can be one call to the kernel.
    """

    def __init__(
        self,
        world: World,
        learner: Learner | CompiledLearner,
        options: Options,
        routine: Routine,
        rng: np.random.Generator,
        observe: str | None = None,
        counts: bool = False,
    ) -> None:
        super().__init__(world, learner, options, observe, counts=counts)
        self.rules = self.rules._replace(max_trials=limits.TRIALS)
        self._retention = None
        if routine.half_life_days is not None:
            self._retention = new_retention(self.setting.words, routine.half_life_days * DAY, rng)
            self.rules = self.rules._replace(known_is_idle=False)  # it counts as a hearing
            if isinstance(learner, CompiledLearner):
                self.learner = _Forgetful(learner, self._retention)
        self._pace = routine.trials_an_hour / 60
        self._where: Any = None
        self._starts: list[float] = []  # of the spells of talk
        self._talked = [0.0]  # the minutes of talk before each spell, and after the last
        self._played = 0  # spells
        self.goal_trial = 0  # on which `coverage` was first reached

    @property
    def talked(self) -> float:
        return self._talked[-1]

    def listen(self, where: Any, start: float, end: float) -> None:
        """Be talked to in a situation, or in a mix."""
        if where is not self._where:
            self._catch_up()
            self._where = where
        self._starts.append(start)
        self._talked.append(self._talked[-1] + end - start)

    def bring_to(self, now: float) -> None:
        """Make what is known, and what agents observe, true of this moment."""
        self._catch_up()
        if self._retention is not None:
            pass_time(self.table, self.rules, self.life, self._retention, float(now))
            self.read_clock()

    def times(self, trials: np.ndarray, first_spell: int = 0) -> np.ndarray:
        """When these trials, counted from 1, took place."""
        talked, talk = np.array(self._talked[first_spell:]), trials / self._pace
        spells = np.clip(np.searchsorted(self._due(talked), trials) - 1, 0, len(talked) - 2)
        return np.array(self._starts[first_spell:])[spells] + talk - talked[spells]

    def _due(self, talked: Any) -> Any:
        return (talked * self._pace * (1 + 1e-12)) // 1  # rounding must not put off a trial that ends a spell

    def _catch_up(self) -> None:
        due = int(self._due(self._talked[-1]))
        while self.trials < due:
            count = due - self.trials
            if self._retention is not None:
                count, self._retention.state["trial"] = min(count, TIMES), 0
                self._retention.times[:count] = self.times(self.trials + np.arange(1, count + 1), self._played)
            self.visit(self._where, count)
            self._pass_goal()
        self._played = len(self._starts)

    def _pass_goal(self) -> None:
        if self.finished:
            self.goal_trial, self.rules = self.trials, self.rules._replace(goal=len(self.world.words) + 1)

    def play(self, block: np.ndarray) -> None:
        """A Python learner has taken in the whole block, so all of it is played, even past the goal."""
        assert not isinstance(self.learner, CompiledLearner)
        script, start = self._ask(self.learner, block), self.trials
        memory = script if self._retention is None else Fading(script, self._retention)
        while self.trials - start < len(block):
            kernels.play_block(self.table, self.rules, self.life, memory, block[self.trials - start :])
            self.read_clock()
            self._pass_goal()
