"""A compiled agent's rule, called once from Python or before every visit from compiled code."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from wampimuk.base.compiled import rule
from wampimuk.base.errors import InputError
from wampimuk.engine.closure import Closure, invoke
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.loop import GOAL, KNOWN, STATE, TRIALS
from wampimuk.learners.interface import READY

SITUATION, STAY = range(2)
"""In `visit`: where the agent is, and the trials that it will stay for."""


class Steering:
    """The rule `choose(mind, observation, visit, trials)`, bound to one lifetime's mind and observation."""

    def __init__(self, agent_name: str, choose: Callable[..., int], mind: Any, observation: np.ndarray) -> None:
        self.visit = np.zeros(2, np.int64)
        self._agent_name = agent_name
        self._turn = Closure(_turn(choose), mind, observation, self.visit)

    def choose(self, trials: int) -> None:
        """Fill in `visit`, after this many trials."""
        if not self._turn(trials):
            raise self._failure()

    def loop(self, lifetime: Lifetime, dwell: int) -> Callable[..., None]:
        """What stands in for the lifetime's trial loop, and calls it for each visit. A visit is whole dwells."""
        steered = Closure(_steer, lifetime.life.clock, lifetime.loop(), self._turn, self.visit, dwell)

        def loop(*arguments: int) -> None:
            if not steered(*arguments):
                raise self._failure()

        return loop

    def _failure(self) -> InputError:
        return InputError(f"{self._agent_name}.choose failed with the error shown above")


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
