"""Holds any agent to the rule of the suite's tasks: one situation for each whole visit."""

from typing import Any

import numpy as np

from wampimuk.agents.agent import AgentTraits, Chooser, View
from wampimuk.base.errors import InputError


class WholeVisits:
    """A choice of one situation lasts for whole visits already. A mix is played by turns.

    Each visit goes to the situation that is furthest behind its share, which is quicker than drawing one at random.
    """

    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser
        observe = chooser.observe if chooser.traits.mix is None else "experience"
        self.traits = AgentTraits(observe=observe, wants_counts=chooser.traits.wants_counts)

    def reset(self, rng: np.random.Generator) -> None:
        self._agent = self._chooser.start(rng)
        self._rng = rng
        self._mix_ends = 0  # the trial up to which the agent's latest mix holds
        self._owed = np.zeros(0)  # visits, to each situation

    def act(self, view: View) -> Any:
        situations = len(view.observation)
        if view.trials >= self._mix_ends:
            visit = self._chooser.ask(self._agent, view, view.dwell)
            if np.ndim(visit.choice) == 0:
                return visit
            self._shares = _shares(visit.choice, situations)
            self._mix_ends = view.trials + (view.dwell if visit.until_change else visit.trials)
        if not len(self._owed):
            self._owed = 1e-9 * self._rng.random(situations)  # breaks ties
        self._owed += self._shares
        situation = int(self._owed.argmax())
        self._owed[situation] -= 1
        return situation


def _shares(choice: Any, situations: int) -> np.ndarray:
    """As in any mix, negative weights count as zero, and all zeros as uniform."""
    weights = np.asarray(choice)
    if weights.shape != (situations,) or weights.dtype.kind not in "fiub" or not np.isfinite(weights).all():
        raise InputError(f"a choice is a situation from 0 to {situations - 1} or {situations} finite weights")
    weights = np.maximum(weights, 0.0)
    return weights / weights.sum() if weights.any() else np.full(situations, 1 / situations)
