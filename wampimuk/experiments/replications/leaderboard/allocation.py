"""The allocation of trials: where an agent spends them as a lifetime goes on."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr

from wampimuk.agents.agent import AgentTraits, Chooser, View
from wampimuk.worlds.world import World

GROUPS = {"richest 1%": 0.01, "next 9%": 0.1, "next 40%": 0.5, "poorest 50%": 1.0}
"""Of situations, by their number of words and then by entropy, with the share at which each group ends."""

FIRST_STAGE = 100
_GROWTH = 1.5


class Allocation(NamedTuple):
    ends: np.ndarray  # (stages,) the trial on which each stage of the lifetime ends
    shares: np.ndarray  # (stages, groups) of the stage's trials


def groups(world: World) -> np.ndarray:
    """Each situation's place in `GROUPS`."""
    columns = world.probabilities
    entropy = np.add.reduceat(entr(columns.data), columns.indptr[:-1])
    ranks = np.argsort(np.lexsort((-entropy, -np.diff(columns.indptr))))
    return np.searchsorted(list(GROUPS.values()), ranks / len(ranks), "right")


def _by_group(world: World, values: np.ndarray) -> np.ndarray:
    return np.bincount(world.derived(groups), values, len(GROUPS))


def fixed_allocation(world: World, mix: np.ndarray, trials: int) -> Allocation:
    return Allocation(np.array([trials]), _by_group(world, mix)[None])


class AllocationRecorder:
    """Stands in for an agent for one lifetime of one label a trial, and counts its trials between visits."""

    def __init__(self, chooser: Chooser, world: World) -> None:
        self._chooser = chooser
        self._world = world
        traits = chooser.traits
        self.traits = AgentTraits(observe=chooser.observe, wants_counts=traits.wants_counts, reward=traits.reward)

    def reset(self, rng: np.random.Generator) -> None:
        self._agent = self._chooser.start(rng)
        self._ends = [0]
        self._totals = [np.zeros(len(GROUPS))]

    def act(self, view: View) -> Any:
        self._view = view
        if view.trials >= max(FIRST_STAGE, _GROWTH * self._ends[-1]):
            self._end_stage()
        return self._agent.act(view)

    def _end_stage(self) -> None:
        self._ends.append(self._view.trials)
        untried = self._view.feature("untried").astype(float)  # 1 / (1 + the trials had in each situation)
        trials = np.rint(1 / untried) - 1
        self._totals.append(_by_group(self._world, trials))

    def allocation(self) -> Allocation:
        """Call it once, when the lifetime is over."""
        self._end_stage()
        spent = np.diff(self._totals, axis=0)
        return Allocation(np.array(self._ends[1:]), spent / spent.sum(axis=1, keepdims=True))
