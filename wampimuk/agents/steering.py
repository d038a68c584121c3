"""Agents whose rule is compiled, so that a whole lifetime runs without returning to Python between visits."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from wampimuk.agents.agent import View, Visit
from wampimuk.base.compiled import kernel
from wampimuk.envs.kernels import is_over, visit
from wampimuk.envs.learner import CompiledLearner, has_room
from wampimuk.envs.lifetime import Lifetime
from wampimuk.envs.state import TRIALS, Life, Rules, Scratch, Table

_STRETCH = 1_000_000  # trials between returns to Python, so that Ctrl-C is heard
_RULES: dict[type, Callable[..., tuple[int, int]]] = {}


def choosing_rule(mind: type, rule: Callable[..., tuple[int, int]]) -> None:
    """Register compiled `rule(mind, observation, trials so far)`, which gives a situation and the trials to stay."""
    _RULES[mind] = rule


def _choose(mind: Any, observation: np.ndarray, trials: int) -> tuple[int, int]:
    return _RULES[type(mind)](mind, observation, trials)


@overload(_choose, jit_options={"_nrt": False}, strict=False)
def _compile_choose(mind: Any, observation: Any, trials: Any) -> Callable[..., tuple[int, int]]:
    rule = _RULES[mind.instance_class]
    return lambda mind, observation, trials: rule(mind, observation, trials)


class CompiledAgent:
    """`act` and `live` call the one rule that is registered for the type of its mind, so they make the same choices."""

    observe: str

    def new_mind(self, view: View, rng: np.random.Generator) -> Any:
        """A NamedTuple of arrays and numbers: all that the rule keeps through a lifetime."""
        raise NotImplementedError

    def reset(self, rng: np.random.Generator) -> None:
        self._rng, self._mind, self._restricted = rng, None, False

    def restrict(self, mind: Any, observation: np.ndarray, closed: np.ndarray) -> None:
        """Make the next choice one of the situations that are not `closed`, and reopen any that were."""

    def act(self, view: View) -> Visit:
        self._mind = self._mind or self.new_mind(view, self._rng)
        if view.closed is not None or self._restricted:
            self._restricted = view.closed is not None
            closed = np.zeros(len(view.observation), np.bool_) if view.closed is None else view.closed
            self.restrict(self._mind, view.observation, closed)
        return Visit(*_choose(self._mind, view.observation, view.trials))

    def live(self, lifetime: Lifetime) -> str | None:
        learner = lifetime.learner
        if not isinstance(learner, CompiledLearner) or lifetime.on_trials or type(self).act is not CompiledAgent.act:
            return None
        arrays = lifetime.table, lifetime.rules, lifetime.life, lifetime.scratch
        mind, pending = self.new_mind(View(lifetime, self.observe), self._rng), np.zeros(2, np.int64)
        while not lifetime.over:
            if not _steer(*arrays, learner.memory, mind, lifetime.options.dwell, pending):
                learner.grow()
            lifetime.read_clock()
        return "kernel"


@kernel
def _steer(
    table: Table, rules: Rules, life: Life, scratch: Scratch, memory: Any, mind: Any, dwell: int, pending: np.ndarray
) -> bool:
    """Live a stretch, and say if the learner had room. `pending` is the situation and its trials to come."""
    end = life.clock[TRIALS] + _STRETCH
    while life.clock[TRIALS] < end and not is_over(rules, life):
        if not has_room(memory):
            return False
        start = life.clock[TRIALS]
        if pending[1] == 0:
            pending[0], trials = _choose(mind, life.features, start)
            pending[1] = trials + -trials % dwell
        visit(table, rules, life, scratch, memory, pending[0], min(pending[1], end - start), False)
        pending[1] -= life.clock[TRIALS] - start
    return True
