"""The worlds that a policy is trained on, and those held out to judge it."""

import re
from functools import cached_property
from typing import Any

import numpy as np

from wampimuk import registry
from wampimuk.base.errors import InputError, check_choice
from wampimuk.base.specs import parse_spec
from wampimuk.envs.gym.tasks import LADDER
from wampimuk.worlds.fresh import HELD_OUT, FreshWorlds
from wampimuk.worlds.loading import is_family, is_generator
from wampimuk.worlds.world import World, WorldSource, first_world

DEFAULT_ID = "wampimuk/WordLearning-v0"


class TrainingWorlds:
    """One world or several. Called with a generator of random numbers, it gives a lifetime's world.

    `task` is the id of the task whose source of worlds was given.
    """

    def __init__(self, given: Any, reading: dict[str, Any], task: str | None = None) -> None:
        listed = _listed(given)
        if not listed:
            raise InputError("name at least one world")
        self._sources = [registry.loaded(each, reading) for each in listed]
        self.examples = [first_world(each) for each in self._sources]
        if len({len(world.situations) for world in self.examples}) > 1:
            raise InputError("worlds that are trained on together must have the same number of situations")
        if len(self.examples[0].situations) == 1:
            raise InputError("this world has one situation, so there is no choice to learn")
        self.names = [
            task or (each if is_family(each) else world.name) for each, world in zip(listed, self.examples, strict=True)
        ]
        # Whether each is judged on a world that training never meets. A task's own are held out by `evaluate`.
        self.fresh = [callable(each) and not task for each in self._sources]

    def __call__(self, rng: np.random.Generator) -> World:
        return self._draw(int(rng.integers(len(self._sources))), rng)

    @property
    def source(self) -> WorldSource:
        one_world = len(self._sources) == 1 and isinstance(self._sources[0], World)
        return self.examples[0] if one_world else self

    @cached_property
    def judged(self) -> dict[str, World]:
        """For each world in turn, the one that the policy is judged on, under a name of its own."""
        worlds = list(map(self._judged, range(len(self.names))))
        names = [world.name for world in worlds]
        return {
            world.name if names.count(world.name) == 1 else f"{world.name} ({number})": world
            for number, world in enumerate(worlds, 1)
        }

    def _judged(self, index: int) -> World:
        source = self._sources[index]
        if isinstance(source, FreshWorlds):
            return source.held_out()
        return self._draw(index, np.random.default_rng(HELD_OUT))

    def _draw(self, index: int, rng: np.random.Generator) -> World:
        source = self._sources[index]
        return source if isinstance(source, World) else source(rng)


def task_id(given: Any) -> str | None:
    """The id of the suite's task that `given` names, with or without `wampimuk/`, if it names one."""
    listed = _listed(given)
    full_names = [f"wampimuk/{each.removeprefix('wampimuk/')}" for each in listed if isinstance(each, str)]
    ids = [name for name in full_names if re.fullmatch(r"wampimuk/\w+-v\d+", name)]
    if not ids:
        return None
    if len(listed) > 1:
        raise InputError(f"{ids[0]} has worlds of its own, so it is trained on alone")
    return check_choice("task to train on", ids[0], [DEFAULT_ID, *LADDER])


def as_families(given: Any) -> list[Any]:
    """What these names meant before checkpoints of version 3: a seedless `permuted` or `sunlike` was a family."""

    def renamed(name: str) -> str:
        generator, settings = parse_spec(name)
        if generator not in ("permuted", "sunlike") or "seed" in settings:
            return name
        return f"{name},seed=fresh" if settings else f"{generator}:seed=fresh"

    return [renamed(each) if is_generator(each) else each for each in _listed(given)]


def are_families(given: Any) -> bool:
    return all(map(is_family, _listed(given)))


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]
