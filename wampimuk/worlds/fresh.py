"""A family of worlds, named by a generator with `seed=fresh`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wampimuk.base.specs import parse_spec
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World

HELD_OUT = 2**40
"""A family draws its worlds' seeds from above this, so it never draws one that a person types."""


@dataclass(frozen=True)
class FreshWorlds:
    """Called with a generator of random numbers, it gives a lifetime's world."""

    name: str
    reading: Mapping[str, Any]  # the keywords of `load_world`

    def __call__(self, rng: np.random.Generator) -> World:
        return self._load(seed=rng.integers(HELD_OUT, 2**62))

    def held_out(self) -> World:
        """The world that the name gives without its seed."""
        return self._load()

    def _load(self, **seed: Any) -> World:
        generator, settings = parse_spec(self.name)
        settings.pop("seed", None)
        listed = ",".join(f"{key}={value}" for key, value in (settings | seed).items())
        return load_world(f"{generator}:{listed}" if listed else generator, **self.reading)
