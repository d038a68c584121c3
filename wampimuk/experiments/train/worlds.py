"""The worlds that a policy is trained on, and those held out to judge it."""

from functools import cached_property
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.specs import parse_spec
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World, WorldSource, first_world

_RENEWED = ("permuted", "sunlike")  # the generators that are quick enough to run for every lifetime
_HELD_OUT = 2**40  # training draws its worlds' seeds from above this, so no seed that a person types was trained on


class TrainingWorlds:
    """One world or several. Called with a generator of random numbers, it gives a lifetime's world."""

    def __init__(self, given: Any, reading: dict[str, Any]) -> None:
        listed = given if isinstance(given, list | tuple) else [given]
        if not listed:
            raise InputError("name at least one world")
        self._given, self._reading = listed, reading
        self._sources = [_source(each, reading) for each in listed]
        self.examples = [first_world(each) for each in self._sources]
        if len({len(world.situations) for world in self.examples}) > 1:
            raise InputError("worlds that are trained on together must have the same number of situations")
        if len(self.examples[0].situations) == 1:
            raise InputError("this world has one situation, so there is no choice to learn")
        self.names = [
            each if isinstance(each, str) and callable(source) else world.name
            for each, source, world in zip(listed, self._sources, self.examples, strict=True)
        ]
        self.fresh = [callable(each) for each in self._sources]

    def __call__(self, rng: np.random.Generator) -> World:
        return self._draw(int(rng.integers(len(self._sources))), rng)

    @property
    def source(self) -> WorldSource:
        return self.examples[0] if self.fresh == [False] else self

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
        """A generator's name gives the world that it gives `simulate`, whose seed training never draws."""
        if isinstance(self._given[index], str) and self.fresh[index]:
            return load_world(self._given[index], **self._reading)
        return self._draw(index, np.random.default_rng(_HELD_OUT))

    def _draw(self, index: int, rng: np.random.Generator) -> World:
        source = self._sources[index]
        return source if isinstance(source, World) else source(rng)


def _source(given: Any, reading: dict[str, Any]) -> WorldSource:
    if callable(given):
        return given
    if isinstance(given, str) and given.partition(":")[0].strip() in _RENEWED:
        name, settings = parse_spec(given)
        if "seed" not in settings:
            spec = f"{name}:" + "".join(f"{key}={value}," for key, value in settings.items())
            return lambda rng: load_world(f"{spec}seed={rng.integers(_HELD_OUT, 2**62)}", **reading)
    return load_world(given, **reading)
