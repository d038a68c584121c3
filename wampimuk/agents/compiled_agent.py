"""Agents whose rule is compiled, so that a whole lifetime runs without returning to Python between visits."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from wampimuk.agents.agent import View, Visit
from wampimuk.base.compiled import Closure, invoke, rule
from wampimuk.base.errors import InputError
from wampimuk.envs.core.lifetime import Lifetime
from wampimuk.envs.core.loop import GOAL, KNOWN, STATE, TRIALS
from wampimuk.envs.learner import READY

SITUATION, STAY = range(2)
"""In `visit`: where the agent is, and the trials that it will stay for."""


class CompiledAgent:
    """`act` and `steer` call the one rule, so they make the same choices."""

    def new_mind(self, view: View, rng: np.random.Generator) -> Any:
        """A NamedTuple of arrays and numbers: all that the rule keeps through a lifetime."""
        raise NotImplementedError

    @staticmethod
    def choose(mind: Any, observation: np.ndarray, visit: np.ndarray, trials: int) -> int:
        """The rule, which is compiled. Given the trials so far, it sets `visit[STAY]` and returns a situation."""
        raise NotImplementedError

    def restrict(self, mind: Any, observation: np.ndarray, closed: np.ndarray) -> None:
        """Make the next choice one of the situations that are not `closed`, and reopen any that were."""

    def reset(self, rng: np.random.Generator) -> None:
        self._rng, self._mind, self._restricted, self._visit = rng, None, False, np.zeros(2, np.int64)

    def _begin(self, view: View) -> None:
        if self._mind is None:
            self._mind = self.new_mind(view, self._rng)
            self._rule = Closure(_turn(self.choose), self._mind, view.observation, self._visit)

    def act(self, view: View) -> Visit:
        self._begin(view)
        if view.closed is not None or self._restricted:
            self._restricted = view.closed is not None
            closed = np.zeros(len(view.observation), np.bool_) if view.closed is None else view.closed
            self.restrict(self._mind, view.observation, closed)
        if not self._rule(view.trials):
            raise self._failure()
        return Visit(int(self._visit[SITUATION]), int(self._visit[STAY]))

    def steer(self, lifetime: Lifetime, view: View) -> Any:
        """What stands in for the lifetime's trial loop, and calls it for each visit."""
        self._begin(view)
        steered = Closure(_steer, lifetime.life.clock, lifetime.loop(), self._rule, self._visit, view.dwell)

        def loop(*arguments: int) -> None:
            if not steered(*arguments):
                raise self._failure()

        return loop

    def _failure(self) -> InputError:
        return InputError(f"{type(self).__name__}.choose failed with the error shown above")


@functools.cache
def _turn(choose: Any) -> Callable[..., int]:
    """The agent's turn, for a closure: it fills in `visit`. It returns 0 if it fails."""
    choose = rule(choose)

    def turn(mind: Any, observation: np.ndarray, visit: np.ndarray, trials: int) -> int:
        situation = choose(mind, observation, visit, trials)
        if not 0 <= situation < len(observation) or visit[STAY] < 1:
            raise IndexError("choose must return a situation, and stay for at least one trial")
        visit[SITUATION] = situation
        return 1

    return turn


def _steer(clock: np.ndarray, loop: int, turn: int, visit: np.ndarray, dwell: int, _situation: int, count: int) -> int:
    end = clock[TRIALS] + count
    while clock[STATE] == READY and clock[TRIALS] < end and clock[KNOWN] < clock[GOAL]:
        start = clock[TRIALS]
        if visit[STAY] == 0:
            if not invoke(turn, start):
                return 0
            visit[STAY] += -visit[STAY] % dwell
        invoke(loop, visit[SITUATION], min(visit[STAY], end - start), False)
        visit[STAY] -= clock[TRIALS] - start
    return 1
