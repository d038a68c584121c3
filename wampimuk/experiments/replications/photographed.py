"""The world of whole scenes that a replication runs on."""

from pathlib import Path
from typing import Any

from wampimuk.base.progress import log
from wampimuk.base.storage import data_folder
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World

_REAL, _STAND_IN = "ade20k/index_ade20k.mat", "rooms"


def photographed(data: Path | None, world: Any) -> World:
    """`world`, by default ADE20K, for which a generated world stands in where it is absent."""
    if world is None and not (world := data_folder(data) / _REAL).exists():
        log.warning("%s is absent, so the generated world %s stands in: see `wampimuk data list`", world, _STAND_IN)
        world = _STAND_IN
    return load_world(world, scenes="whole")
