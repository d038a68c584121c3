"""The worlds that a task draws from, each with the times by which it is scored."""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from wampimuk.envs.gym.normalisation import ScoreNormalisation
from wampimuk.worlds.world import World

REFERENCES = Path(__file__).with_name("references.json")
"""For each pool, the times of its worlds in turn. `scripts/suite_references.py` measures them."""

_PATIENCE = 5  # an episode is cut off at this many times passive's time in the family's median world


class Family(Protocol):
    @property
    def shuffled(self) -> bool:
        """Whether each episode has the situations in a new order."""

    @property
    def limit(self) -> int:
        """The trials at which an episode is cut off."""

    def __call__(self, rng: np.random.Generator) -> World:
        """Draw an episode's world."""

    def normalisation(self, world: World) -> ScoreNormalisation:
        """That of a world that was drawn."""


@dataclass(frozen=True)
class Pool:
    """Numbered worlds of one shape. Simulating a world's times costs hundreds of episodes, so those are stored."""

    name: str  # it seeds the worlds, so that two pools share none
    shape: Callable[[np.random.Generator], World]
    size: int
    shuffled: bool

    @property
    def limit(self) -> int:
        return _PATIENCE * int(np.median(_stored()[self.name]["passive"]))

    def __call__(self, rng: np.random.Generator) -> World:
        return self.world(int(rng.integers(self.size)))

    def world(self, number: int) -> World:
        return _world(self, number)

    def normalisation(self, world: World) -> ScoreNormalisation:
        times = _stored()[self.name]
        number = int(world.name.removeprefix(self.name))
        return ScoreNormalisation(times["passive"][number], times["best"][number])


@dataclass(frozen=True)
class OneWorld:
    """The same world in every episode."""

    load: Callable[[], World]
    times: ScoreNormalisation
    shuffled = False

    @property
    def limit(self) -> int:
        return _PATIENCE * self.times.passive

    def __call__(self, rng: np.random.Generator) -> World:
        return self.load()

    def normalisation(self, world: World) -> ScoreNormalisation:
        return self.times


@functools.cache
def _world(pool: Pool, number: int) -> World:
    rng = np.random.default_rng([*pool.name.encode(), number])
    world = pool.shape(rng)
    return replace(world.reordered(rng.permutation(len(world.situations))), name=f"{pool.name} {number}")


@functools.cache
def _stored() -> dict[str, dict[str, list[int]]]:
    return json.loads(REFERENCES.read_text())
