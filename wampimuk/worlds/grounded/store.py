"""Grounded worlds in the cache, as arrays and JSON, under a digest of their inputs and of the code that builds them."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from scipy.sparse import csc_array

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log
from wampimuk.base.storage import atomic, cache_path, load_arrays, save_arrays, source_digest
from wampimuk.spaces.cache import digest
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounding import Grounding, Percepts, Seed
from wampimuk.worlds.world import World

_KIND, _VERSION = "grounded-world", 1
_INDICES = [field.name for field in fields(Grounding) if field.name not in ("percepts", "regions")]
_SEED = [field.name for field in fields(Seed) if field.name != "words"]


def cached_world(name: str, inputs: object, build: Callable[[], World]) -> World:
    """`build()`, unless it has been run before with the same `inputs` and the same source."""
    recipe = source_digest("datasets", "spaces", "worlds")
    folder = cache_path("worlds", f"{name}-{digest(recipe, inputs)}")
    if (folder / "world.npz").exists():
        try:
            return _load(folder)
        except InputError as error:
            log.warning("building the world again, as its cached copy cannot be used: %s", error)
    _save(build(), folder)
    return _load(folder)


def stamp(*paths: Path) -> list[tuple[str, int, int]]:
    """What changes when any of these files, or a file in these folders, does."""
    files = {file for path in paths for file in (path, *path.glob("**/*"), *path.glob("*/*")) if file.is_file()}
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files)]


def _save(world: World, folder: Path) -> None:
    assert world.grounding is not None and world.shares is not None
    percepts, matrix = world.grounding.percepts, world.probabilities
    arrays = {name: getattr(world.grounding, name) for name in _INDICES}
    arrays |= {name: getattr(percepts, name) for name in ("pictures", "images", "sentences", "vectors")}
    arrays |= {f"seed_{name}": getattr(percepts.seed, name) for name in _SEED}
    arrays |= {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shares": world.shares}
    settings: dict[str, Any] = {name: getattr(world, name) for name in ("words", "situations", "name", "generated")}
    settings |= {"seed_words": percepts.seed.words, "texts": percepts.texts, "temperature": percepts.temperature}
    with atomic(folder / "visual.npz") as visual, atomic(folder / "projector.npz") as projector:  # over any damage
        percepts.visual.save(visual)
        percepts.projector.save(projector)
    save_arrays(folder / "world.npz", _KIND, _VERSION, arrays, settings)  # last: with it, the folder is whole


def _load(folder: Path) -> World:
    arrays, saved = load_arrays(folder / "world.npz", _KIND, _VERSION)
    words, situations = tuple(saved["words"]), tuple(saved["situations"])
    percepts = Percepts(
        words=words,
        pictures=arrays["pictures"],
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
    grounding = Grounding(percepts, **{name: arrays[name] for name in _INDICES})
    return World(matrix, words, situations, arrays["shares"], saved["name"], saved["generated"], grounding)
