"""Worlds of real photographs, whose scenes show each object by its own pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from wampimuk.base.progress import log, track
from wampimuk.base.storage import data_folder
from wampimuk.datasets.images import named_images
from wampimuk.datasets.regions.boxes import Boxes
from wampimuk.datasets.regions.miniplaces import read_miniplaces
from wampimuk.spaces.cache import digest
from wampimuk.worlds.grounded.image_datasets import find_files
from wampimuk.worlds.grounded.region_grounding import ground_regions, no_seed_words
from wampimuk.worlds.grounded.region_scenes import RegionScenes, region_scenes, split_photographs
from wampimuk.worlds.grounded.region_spaces import corpus_space, region_space
from wampimuk.worlds.grounded.region_speech import corpus_speech, find_mentions, silence
from wampimuk.worlds.grounded.store import cached_world, stamp
from wampimuk.worlds.world import World


@dataclass(frozen=True)
class Recipe:
    """How boxes become a world."""

    encoder: str
    seed: int
    develop: bool
    grounded: bool  # if not, nothing is encoded and no text is read
    language: str = "en"


def miniplaces_world(recipe: Recipe, data: str) -> World:
    folder = data_folder(data).expanduser() / "miniplaces"
    source, categories = folder, folder / "object_categories.txt"
    if (folder / "objects").is_dir() and categories.exists() and not (folder / "data.zip").exists():
        inputs = stamp(folder / "objects", categories)  # unpacked, among 100,000 photographs that have no objects
    else:
        source, categories = find_files(data, "miniplaces")
        inputs = stamp(source, categories)
    corpus = find_files(data, "simplewiki")[0] if recipe.grounded else None
    return _world("miniplaces", lambda _: read_miniplaces(source, categories), source, inputs, corpus, recipe)


def _world(
    name: str, read: Callable[[list[str]], Boxes], images: Path, inputs: object, corpus: Path | None, recipe: Recipe
) -> World:
    """`read` adds to a list of notes for the user, and finds its photographs in `images`."""
    notes: list[str] = []

    def build() -> World:
        return boxes_world(read(notes), corpus, recipe)

    if recipe.grounded:
        key = inputs, stamp(corpus) if corpus else None, recipe
        world = cached_world(name, key, build, partial(named_images, images), notes)
    else:
        world = build()
    for note in notes:
        log.warning("%s", note)
    return world


def boxes_world(boxes: Boxes, corpus: Path | None, recipe: Recipe) -> World:
    """A whole-scene world with no seed words. Its visual space is fitted on the regions that it shows."""
    split_rng, views_rng, speech_rng, rng = np.random.default_rng(recipe.seed).spawn(4)
    photographs = boxes.photographs
    contents = [digest(each) for each in track(photographs, "Reading photographs", len(photographs), minor=True)]
    split = split_photographs(photographs.names, contents, recipe.develop, split_rng)
    scenes = region_scenes(boxes, split, views_rng)
    if not recipe.grounded:
        return scenes.world

    visual = region_space(recipe.encoder, len(scenes.shown))
    features = visual.fit_transform(boxes.regions(scenes.shown))
    speech, text = silence(scenes.world.words), ""
    if corpus:
        mentions = find_mentions(corpus, sorted(set(boxes.names)), recipe.language)
        speech = corpus_speech(scenes.world.words, mentions, corpus_space(corpus, recipe.language), speech_rng)
        text = mentions.corpus
    knowledge = no_seed_words(visual, features.shape[1], speech.vectors.shape[1])
    return ground_regions(scenes, features, knowledge, speech, [recipe.encoder, text, _used(scenes, contents)], rng)


def _used(scenes: RegionScenes, contents: Sequence[str]) -> list[str]:
    """The contents of the photographs that are shown, and of those that hold a view to test on."""
    return [contents[each] for each in (*scenes.photographs, *scenes.boxes.owners[scenes.held_out])]
