"""Agents whose rule is compiled, so that a whole lifetime runs without returning to Python between visits."""

from typing import Any

import numpy as np

from wampimuk.agents.agent import View, Visit
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.steering import SITUATION, STAY, Steering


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
        self._rng = rng
        self._mind = None
        self._restricted = False

    def _begin(self, view: View) -> None:
        if self._mind is None:
            self._mind = self.new_mind(view, self._rng)
            self._steering = Steering(type(self).__name__, self.choose, self._mind, view.observation)

    def act(self, view: View) -> Visit:
        self._begin(view)
        if view.closed is not None or self._restricted:
            self._restricted = view.closed is not None
            closed = np.zeros(len(view.observation), np.bool_) if view.closed is None else view.closed
            self.restrict(self._mind, view.observation, closed)
        self._steering.choose(view.trials)
        visit = self._steering.visit
        return Visit(visit.item(SITUATION), visit.item(STAY))

    def steer(self, lifetime: Lifetime, view: View) -> Any:
        """What stands in for the lifetime's trial loop, and calls it for each visit."""
        self._begin(view)
        return self._steering.loop(lifetime, view.dwell)
