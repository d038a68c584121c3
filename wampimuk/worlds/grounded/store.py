"""Grounded worlds in the cache, as arrays and JSON, under a digest of their inputs and of the code that builds them."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log
from wampimuk.base.storage import atomic, cache_path, load_arrays, save_arrays, source_digest
from wampimuk.datasets.counts.matrix import Photographs
from wampimuk.datasets.images import ImageSet
from wampimuk.spaces.cache import digest
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounded.region_pictures import RegionPictures
from wampimuk.worlds.grounding import Grounding, HeldOut, Percepts, Regions, Seed
from wampimuk.worlds.world import World

_KIND, _VERSION = "grounded-world", 1
_INDICES = [field.name for field in fields(Grounding) if field.name not in ("percepts", "unseen", "regions")]
_SEED = [field.name for field in fields(Seed) if field.name != "words"]


Album = Callable[[Sequence[str]], ImageSet]
"""The photographs of these names. A world of regions keeps their names in the cache, and not their pixels."""


def cached_world(
    name: str, inputs: object, build: Callable[[], World], album: Album | None = None, notes: list[str] | None = None
) -> World:
    """`build()`, unless it has been run before with the same `inputs` and the same source.

    Either way, `notes` ends with what `build` put in it.
    """
    notes = [] if notes is None else notes
    recipe = source_digest("datasets", "spaces", "worlds")
    folder = cache_path("worlds", f"{name}-{digest(recipe, inputs)}")
    if (folder / "world.npz").exists():
        try:
            return _load(folder, album, notes)
        except InputError as error:
            log.warning("building the world again, as its cached copy cannot be used: %s", error)
    _save(build(), folder, notes)
    return _load(folder, album, notes)


def stamp(*paths: Path) -> list[tuple[str, int, int]]:
    """What changes when any of these files, or a file in these folders, does."""
    files = {file for path in paths for file in (path, *path.glob("**/*"), *path.glob("*/*")) if file.is_file()}
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files)]


def _save(world: World, folder: Path, notes: list[str]) -> None:
    assert world.grounding is not None and world.shares is not None
    percepts, matrix = world.grounding.percepts, world.probabilities
    arrays = {name: getattr(world.grounding, name) for name in _INDICES}
    arrays |= {name: getattr(percepts, name) for name in ("images", "sentences", "vectors")}
    arrays |= {f"seed_{name}": getattr(percepts.seed, name) for name in _SEED}
    arrays |= {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shares": world.shares}
    settings: dict[str, Any] = {name: getattr(world, name) for name in ("words", "situations", "name", "generated")}
    settings |= {"seed_words": percepts.seed.words, "texts": percepts.texts, "temperature": percepts.temperature}
    settings["notes"] = notes
    if world.grounding.regions:
        arrays |= _region_arrays(world)
        settings["photographs"] = percepts.pictures.photographs.names
        settings["unseen_photographs"] = world.grounding.unseen.photographs.names
    else:
        arrays |= {"pictures": percepts.pictures, "unseen": world.grounding.unseen}
    with atomic(folder / "visual.npz") as visual, atomic(folder / "projector.npz") as projector:  # over any damage
        percepts.visual.save(visual)
        percepts.projector.save(projector)
    save_arrays(folder / "world.npz", _KIND, _VERSION, arrays, settings)  # last: with it, the folder is whole


def _region_arrays(world: World) -> dict[str, np.ndarray]:
    assert world.photographs and world.grounding and world.grounding.regions
    regions, unseen, counts = world.grounding.regions, world.grounding.unseen, world.photographs.counts
    arrays = {"rows": regions.rows, "corners": regions.corners, "owners": regions.owners}
    arrays |= {"held_out": regions.held_out.features, "unseen_owners": unseen.owners, "unseen_corners": unseen.corners}
    arrays |= {"counts": counts.data, "objects": counts.indices, "starts": counts.indptr}
    return arrays | {"places": world.photographs.situations}


def _load(folder: Path, album: Album | None, notes: list[str]) -> World:
    arrays, saved = load_arrays(folder / "world.npz", _KIND, _VERSION)
    words, situations = tuple(saved["words"]), tuple(saved["situations"])
    percepts = Percepts(
        words=words,
        pictures=arrays.get("pictures"),
        images=arrays["images"],
        texts=tuple(saved["texts"]),
        sentences=arrays["sentences"],
        vectors=arrays["vectors"],
        seed=Seed(tuple(saved["seed_words"]), *(arrays[f"seed_{name}"] for name in _SEED)),
        visual=VisualSpace.load(folder / "visual.npz"),
        projector=Projector.load(folder / "projector.npz"),
        temperature=saved["temperature"],
    )
    matrix = csc_array((arrays["data"], arrays["indices"], arrays["indptr"]), (len(words), len(situations)))
    indices: dict[str, Any] = {name: arrays[name] for name in _INDICES}
    grounding = Grounding(percepts, unseen=arrays.get("unseen"), **indices)
    world = World(matrix, words, situations, arrays["shares"], saved["name"], saved["generated"], grounding)
    notes[:] = saved["notes"]
    return _with_regions(world, arrays, saved, album) if album else world


def _with_regions(world: World, arrays: dict[str, np.ndarray], saved: dict[str, Any], album: Album) -> World:
    assert world.grounding
    percepts = world.grounding.percepts
    side = percepts.visual.size_
    shown = album(saved["photographs"])
    held_out = HeldOut(arrays["held_out"], arrays["unseen_start"])
    grounding = replace(
        world.grounding,
        percepts=replace(percepts, pictures=RegionPictures(shown, arrays["owners"], arrays["corners"], side)),
        unseen=RegionPictures(
            album(saved["unseen_photographs"]), arrays["unseen_owners"], arrays["unseen_corners"], side
        ),
        regions=Regions(arrays["rows"], arrays["corners"], arrays["owners"], shown, held_out),
    )
    counts = csc_array((arrays["counts"], arrays["objects"], arrays["starts"]), (len(world.words), len(shown)))
    return replace(world, grounding=grounding, photographs=Photographs(counts, arrays["places"]), whole=True)
