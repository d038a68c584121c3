"""The creatures' scenes, images and sentences, put through the same pipelines as real ones."""

from dataclasses import replace

import numpy as np

from wampimuk.base.progress import progress, track
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.text.space import build_text_space
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.creatures.kinds import Kind, invent_kinds
from wampimuk.worlds.creatures.photographs import photograph_creatures
from wampimuk.worlds.creatures.speech import describe
from wampimuk.worlds.generators import sunlike_counts
from wampimuk.worlds.grounded.building import Material, ground
from wampimuk.worlds.grounded.region_grounding import Knowledge, Speech, ground_regions
from wampimuk.worlds.grounded.region_scenes import region_scenes
from wampimuk.worlds.grounded.store import cached_world
from wampimuk.worlds.world import World

_SENTENCES, _SEED_SENTENCES = 30, 80


def creature_world(
    words: int, situations: int, seed_words: int, images: int, seed: int, projector: str, whole: bool
) -> World:
    if not whole:
        return _habitats(words, situations, seed_words, seed)[0]
    sizes = words, situations, seed_words, images, seed, projector
    return cached_world("creatures", sizes, lambda: build_creatures(*sizes))


def photographed_world(
    words: int, situations: int, seed_words: int, images: int, seed: int, projector: str, whole: bool
) -> World:
    """Whole scenes of the same creatures. The learner starts with the same knowledge, and hears the same sentences."""
    habitats, kinds = _habitats(words, situations, seed_words, seed)
    album_rng, views_rng, rng = np.random.default_rng(seed).spawn(8)[5:]
    boxes, split = photograph_creatures(habitats, kinds[seed_words:], images, album_rng)
    scenes = region_scenes(boxes, split, views_rng, like=habitats)
    if not whole:
        return scenes.world
    sizes = words, situations, seed_words, images, seed, projector

    def build() -> World:
        drawn = creature_world(*sizes, whole=True).grounding
        assert drawn
        known = drawn.percepts
        knowledge = Knowledge(known.visual, known.seed, known.projector, known.temperature)
        speech = Speech(known.texts, known.sentences, known.vectors, drawn.sentence_start, drawn.sentence_rows)
        features = known.visual.transform(boxes.regions(scenes.shown))
        return ground_regions(scenes, features, knowledge, speech, drawn.identify(True).hex(), rng)

    return cached_world("creature-scenes", sizes, build, lambda names: boxes.photographs.select(map(int, names)))


def _habitats(words: int, situations: int, seed_words: int, seed: int) -> tuple[World, list[Kind]]:
    """The world without its grounding, and all the kinds, the seed vocabulary's first."""
    kinds_rng, scenes_rng = np.random.default_rng(seed).spawn(2)
    kinds = invent_kinds(seed_words + words, kinds_rng)
    # The square root keeps which creatures live where, but brings a lifetime down from millions of trials.
    counts = sunlike_counts(words, situations, scenes_rng).sqrt().ceil()
    names = tuple(kind.name for kind in kinds[seed_words:]), tuple(f"habitat{j + 1}" for j in range(situations))
    return World.from_counts(Counts(counts, *names), "creatures", generated=True), kinds


def build_creatures(
    words: int, situations: int, seed_words: int, images: int, seed: int, projector: str = "network"
) -> World:
    world, kinds = _habitats(words, situations, seed_words, seed)
    known_rng, novel_rng, rng = np.random.default_rng(seed).spawn(5)[2:]
    known = examples(kinds[:seed_words], images, _SEED_SENTENCES, known_rng)
    novel = examples(kinds[seed_words:], images, _SENTENCES, novel_rng)

    corpus = [sentence for each in known.sentences.values() for sentence in each]
    text = build_text_space(corpus, weighting="lmi", dimensions=40, power=0.5, centre=True, lemmatise=False)
    visual = VisualSpace(words=256, colour=True, root=True, weighting="lmi", dimensions=64, cache=False)
    with progress("Grounding the creatures", None):
        grounding = ground(novel, known, text, visual, [Projector(projector, centre=True, iterations=40)], rng)
    return replace(world, grounding=grounding)


def examples(kinds: list[Kind], images: int, sentences: int, rng: np.random.Generator) -> Material:
    """All that leaves this module of the kinds: pixels and sentences."""
    from wampimuk.worlds.creatures.drawing import draw

    drawn = [draw(kind, rng) for kind in track(kinds, "Drawing creatures", len(kinds)) for _ in range(images)]
    pictured = {kind.name: range(k * images, (k + 1) * images) for k, kind in enumerate(kinds)}
    return Material(drawn, pictured, {kind.name: describe(kind, sentences, rng) for kind in kinds})
