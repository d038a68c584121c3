"""The grounding of scenes that show their own regions. Nothing is fitted on a held-out photograph."""

import hashlib
import json
from dataclasses import dataclass, replace

import numpy as np

from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounded.region_pictures import RegionPictures
from wampimuk.worlds.grounded.region_scenes import RegionScenes
from wampimuk.worlds.grounding import Grounding, HeldOut, Percepts, Regions, Seed
from wampimuk.worlds.world import World

_TEMPERATURE = 0.15  # where there are no seed words to fit one on


@dataclass(frozen=True, eq=False, repr=False)
class Speech:
    """What is said of a world's words. The fields are those of `Percepts` and `Grounding`."""

    texts: tuple[str, ...]
    sentences: np.ndarray
    vectors: np.ndarray
    sentence_start: np.ndarray
    sentence_rows: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Knowledge:
    """What a learner starts with. The fields are those of `Percepts`."""

    visual: VisualSpace  # fitted
    seed: Seed
    projector: Projector
    temperature: float


def no_seed_words(visual: VisualSpace, visual_dimensions: int, text_dimensions: int) -> Knowledge:
    """A learner that can see, and knows no word."""
    images = np.zeros((0, visual_dimensions), np.float32)
    text = np.zeros((0, text_dimensions), np.float32)
    seed = Seed((), text, images, np.zeros((0, 2), np.int64), text, np.zeros(0, np.int64))
    return Knowledge(visual, seed, Projector.blank(visual_dimensions, text_dimensions), _TEMPERATURE)


def ground_regions(
    scenes: RegionScenes,
    features: np.ndarray,
    knowledge: Knowledge,
    speech: Speech,
    sources: object,
    rng: np.random.Generator,
) -> World:
    """`features` are those of the boxes `scenes.shown`. `sources` is JSON that identifies the pixels and the text."""
    world, boxes, visual = scenes.world, scenes.boxes, knowledge.visual
    assert world.photographs
    counts = world.photographs.counts
    order = rng.permutation(len(scenes.shown))  # for each row of the images, its entry of the counts
    rows = np.argsort(order).astype(np.int32)
    owners = np.repeat(np.arange(counts.shape[1]), np.diff(counts.indptr))[order]
    corners = boxes.corners[scenes.shown[order]]
    photographs = boxes.photographs.select(scenes.photographs)

    rising, places = np.unique(scenes.held_out, return_inverse=True)  # so that each photograph is decoded once
    held_out = HeldOut(visual.transform(boxes.regions(rising))[places], scenes.held_out_start)
    others, other_owners = np.unique(boxes.owners[scenes.held_out], return_inverse=True)
    other_corners = boxes.corners[scenes.held_out]

    percepts = Percepts(
        words=world.words,
        pictures=RegionPictures(photographs, owners, corners, visual.size_),
        images=features[order],
        texts=speech.texts,
        sentences=speech.sentences,
        vectors=speech.vectors,
        seed=knowledge.seed,
        visual=visual,
        projector=knowledge.projector,
        temperature=knowledge.temperature,
    )
    inputs = hashlib.sha256(json.dumps(sources).encode())
    for exact in (owners, corners, held_out.start, other_corners):
        inputs.update(exact.astype("<f8").tobytes())
    grounding = Grounding(
        percepts=percepts,
        image_start=np.r_[0, np.bincount(counts.indices).cumsum()],
        image_rows=rows[np.argsort(counts.indices, kind="stable")].astype(np.int64),
        sentence_start=speech.sentence_start,
        sentence_rows=speech.sentence_rows,
        unseen_start=held_out.start,
        unseen=RegionPictures(boxes.photographs.select(others), other_owners, other_corners, visual.size_),
        inputs=np.frombuffer(inputs.digest(), np.uint8),
        regions=Regions(rows, corners, owners, photographs, held_out),
    )
    return replace(world, grounding=grounding)
