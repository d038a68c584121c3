"""Whether stored work was made from the same world, on whatever machine."""

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log
from wampimuk.worlds.loading import is_generator, load_ungrounded, load_world
from wampimuk.worlds.world import World

EVIDENCE = ("mixes", "marginals", "examples")
"""The tables that say something of the world that they were made in."""


def describe_world(world: World) -> dict[str, Any]:
    sizes = {"words": len(world.words), "situations": len(world.situations)}
    sizes |= {"photographs": len(world.photographs.situations)} if world.whole and world.photographs else {}
    return {"name": world.name, "generated": world.generated, "sha256": world.digest, "hashed": "inputs", **sizes}


def same_world(stored: Mapping[str, Any], world: World, results: Iterable[Mapping[str, pd.DataFrame]] = ()) -> bool:
    """Whether `stored`, from `describe_world`, describes `world`. `results` are any tables that were stored with it."""
    if "hashed" in stored:
        return bool(stored["sha256"] == world.digest)
    # Release 0.1.0 hashed computed numbers, which another machine cannot make again. Its other records must decide.
    if stored["sha256"] == world.bits:
        return True
    if not (world.recipe or world.grounding):
        return False
    checks = [check for tables in results for check in _checks(tables, world)]
    if world.generated:
        return all(checks) and is_generator(stored["name"]) and _generates(stored["name"], world)
    if agree := bool(checks) and all(checks) and stored["name"] == world.name:
        log.warning(f"{world.name} fits what Wampimuk 0.1.0 stored, which is too little to check every image and text")
    return agree


def _generates(name: str, world: World) -> bool:
    with suppress(InputError):  # the words first, so that no other world's images are drawn in vain
        return load_ungrounded(name).words == world.words and load_world(name).digest == world.digest
    return False


def _checks(tables: Mapping[str, pd.DataFrame], world: World) -> Iterable[bool]:
    """Whether each fixed mix gives the words their stored probabilities, and each stored picture is the world's."""
    from PIL import Image

    for agent, mix in tables["mixes"].groupby("agent") if "mixes" in tables else ():
        marginal = tables["marginals"][tables["marginals"]["agent"] == agent]
        named = (tuple(marginal["word"]), tuple(mix["situation"])) == (world.words, world.situations)
        yield named and np.allclose(world.marginal(mix["share"].to_numpy()), marginal["probability"], 1e-11, 0)
    if world.grounding and "examples" in tables:
        pictures = world.grounding.percepts.pictures
        for png in tables["examples"]["png"]:
            seen = np.asarray(Image.open(io.BytesIO(png)), np.int16)
            # Shrinking an image rounds differently from one processor to another.
            yield seen.shape == pictures.shape[1:] and any(abs(seen - each).max() <= 2 for each in pictures)
