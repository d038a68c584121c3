"""From whatever names a world to the world."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from wampimuk.base.errors import InputError, check_choice
from wampimuk.base.keywords import spelled_out
from wampimuk.base.specs import build, parse_spec
from wampimuk.worlds import generators
from wampimuk.worlds.grounded import generators as grounded
from wampimuk.worlds.options import ANY_WORLD, Loading
from wampimuk.worlds.rooms import rooms
from wampimuk.worlds.world import World

GENERATORS: dict[str, Callable[..., World]] = {
    "uniform": generators.uniform,
    "zipf": generators.zipf,
    "permuted": generators.permuted,
    "sunlike": generators.sunlike,
    "rooms": rooms,
    "creatures": grounded.creatures,
    "flickr8k": grounded.flickr8k,
    "cifar100": grounded.cifar100,
    "miniplaces": grounded.miniplaces,
    "entities": grounded.entities,
    "annotated": grounded.annotated,
    "grounded": grounded.grounded,
}
"""A generator's positional-only arguments are told whether to ground the world, and whether its scenes are whole."""

_WITH_BOXES = "images", "encoder", "corpus"


def is_generator(source: Any) -> bool:
    return isinstance(source, str) and source.partition(":")[0].strip() in GENERATORS


@spelled_out()
def load_world(source: Any, **reading: Unpack[Loading]) -> World:
    """A world from a generator (`"zipf:words=1000"`), a file, a folder, a DataFrame or an array.

    A generator's name wins over a file of the same name: write `./zipf` for the file.
    """
    return _load(source, reading, True)


def load_ungrounded(source: Any, **reading: Unpack[Loading]) -> World:
    """`load_world` for a caller that needs P alone. It builds no grounding, unless P is made from the photos."""
    return _load(source, reading, False)


def _load(source: Any, loading: Mapping[str, Any], grounding: bool) -> World:
    whole = loading.get("scenes") == "whole"
    world = _make(source, {key: value for key, value in loading.items() if key not in ANY_WORLD}, grounding, whole)
    if loading.get("ground") is not None:
        check_choice("ground", loading["ground"], ("creatures",))
        world = world.derived(grounded.with_creatures) if grounding else world
    return world if loading.get("scenes") is None else world.with_scenes(loading["scenes"])


def _make(source: Any, reading: Mapping[str, Any], grounding: bool, whole: bool) -> World:
    reading = {key: value for key, value in reading.items() if value is not None or key not in _WITH_BOXES}
    if isinstance(source, World) or is_generator(source):
        if misplaced := [key for key in _WITH_BOXES if key in reading]:
            raise InputError(
                f"{misplaced[0]} goes with a file or folder of annotations; a generator has its own options, as in "
                "miniplaces:encoder=sift"
            )
        if reading:
            raise InputError(f"{next(iter(reading))} applies only to a world that is read from a table")
        if isinstance(source, World):
            return source
        name, options = parse_spec(source)
        given = [grounding, whole][: GENERATORS[name].__code__.co_posonlyargcount]
        return replace(build(name, GENERATORS[name], options, *given), name=source)

    from wampimuk.datasets.counts.sources import read_counts

    if not isinstance(source, str | Path):
        _refuse_without_boxes(reading)
        return World.from_counts(read_counts(source, whole, **reading), "table")
    path = Path(source).expanduser()
    if not path.exists():
        hint = "" if path.suffix else f", and no such generator ({', '.join(GENERATORS)})"
        raise InputError(f"no such file: {source}{hint}")
    if "images" in reading:
        return grounded.annotated(grounding, str(path), **reading)
    _refuse_without_boxes(reading)
    if (path / "scenes.csv").exists() or (path / "seed_words.txt").exists():
        return grounded.grounded(grounding, whole, str(path), **reading)
    return World.from_counts(read_counts(path, whole, **reading), path.resolve().name)


def _refuse_without_boxes(reading: Mapping[str, Any]) -> None:
    if given := [key for key in _WITH_BOXES if key in reading]:
        raise InputError(f"{given[0]} needs COCO, VOC or LabelMe annotations, and their photographs in --images")
