"""An asker's weights for scenes that are given to it outside any lifetime, as a fit needs them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from wampimuk.base.compiled import rule
from wampimuk.base.errors import InputError
from wampimuk.engine.asking.asker import Asker, Sight
from wampimuk.engine.closure import Closure
from wampimuk.learners.interface import Setting


def weigh_scenes(
    asker: Asker,
    setting: Setting,
    objects: np.ndarray,
    claims: np.ndarray,
    asked: np.ndarray,
    sizes: np.ndarray,
    beliefs: np.ndarray,
) -> np.ndarray:
    """(scenes, width): the asker's weight for each object, starting from a new memory.

    `objects`, `claims` and `asked` are as in a `Sight`, with a row for each scene, of which the first `sizes` count.
    """
    weights = np.zeros(objects.shape)
    memory = asker.new_memory(setting)
    weigh_all = Closure(_weigher(asker.weigh), memory, objects, claims, asked, sizes, beliefs, weights)
    if not weigh_all():
        raise InputError(f"{type(asker).__name__}.weigh failed with the error shown above")
    return weights


@functools.cache
def _weigher(weigh: Any) -> Callable[..., int]:
    weigh = rule(weigh)

    def weigh_all(
        memory: Any,
        objects: np.ndarray,
        claims: np.ndarray,
        asked: np.ndarray,
        sizes: np.ndarray,
        beliefs: np.ndarray,
        weights: np.ndarray,
    ) -> int:
        for k, size in enumerate(sizes):
            sight = Sight(objects[k, :size], claims[k, :size], asked[k, :size], objects[k, :0], beliefs)
            weigh(memory, sight, weights[k, :size])
        return 1

    return weigh_all
