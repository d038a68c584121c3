"""The shapes of the suite's worlds. Each function draws one world of its shape."""

import functools
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from wampimuk.worlds.generators import numbered, sunlike_counts, zipf_law
from wampimuk.worlds.grounding import Grounding
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.rooms import rooms
from wampimuk.worlds.world import World

_SITUATIONS = 10
_RICH = 3  # situations. With only one, a list that gambles on where it is would have a good median.
_CAST = 200  # kinds of creature, of which training meets the first half


def steep(rng: np.random.Generator) -> World:
    """Three rich situations, whose own words are far rarer than the five that are everywhere."""
    return _rich_and_poor(rng, words=100, shared=5, exponent=rng.uniform(1.2, 1.5))


def gentle(rng: np.random.Generator) -> World:
    """As `steep`, but with enough common objects, evenly enough, for a scene to leave any of them out."""
    return _rich_and_poor(rng, words=100, shared=8, exponent=rng.uniform(1.0, 1.2))


def _rich_and_poor(rng: np.random.Generator, words: int, shared: int, exponent: float) -> World:
    """A Zipf law in each situation, over the shared words and then its own. A poor one has one to three of its own."""
    poor = rng.integers(1, 4, _SITUATIONS - _RICH)
    rich = rng.multinomial(words - shared - poor.sum(), rng.dirichlet(np.full(_RICH, 20)))
    homes = np.repeat(np.arange(_SITUATIONS), np.concatenate([rich, poor]))
    laws = np.zeros((words, _SITUATIONS))
    for situation in range(_SITUATIONS):
        ranked = np.concatenate([rng.permutation(shared), shared + np.flatnonzero(homes == situation)])
        laws[ranked, situation] = zipf_law(len(ranked), exponent + rng.uniform(-0.05, 0.05))
    return numbered(csc_array(laws))


def decoys(rng: np.random.Generator) -> World:
    """Every situation has 40 words and one law. Three have words of their own, and the rest share one stock.

    So the number of names heard in a situation, which gives the rich ones away in `steep`, says nothing here.
    """
    size = 40
    law = zipf_law(size, rng.uniform(1.2, 1.5))
    laws = np.zeros(((_RICH + 1) * size, _SITUATIONS))
    for situation in range(_SITUATIONS):
        stock = min(situation, _RICH)
        laws[stock * size + rng.permutation(size), situation] = law
    return numbered(csc_array(laws))


def islands(rng: np.random.Generator) -> World:
    """Ten words of its own in each situation, one of them rare, so that a fixed mix gains little."""
    usual = np.array([120, 60, 40, 24, 18, 14, 10, 8, 5, 1])
    counts = np.kron(np.eye(_SITUATIONS), usual[:, None])
    return numbered(csc_array(counts * rng.uniform(0.75, 1.25, (len(counts), 1))))


def photographed(rng: np.random.Generator) -> World:
    """`rooms`, with whole scenes."""
    return rooms(100, _SITUATIONS, 300, seed=int(rng.integers(2**63))).with_scenes("whole")


def thousand(rng: np.random.Generator) -> World:
    """`sunlike`, with 3,000 words in 1,000 situations."""
    return numbered(sunlike_counts(3000, 1000, rng))


def training_creatures(rng: np.random.Generator) -> World:
    return _with_creatures(rng, np.arange(_CAST // 2))


def held_out_creatures(rng: np.random.Generator) -> World:
    return _with_creatures(rng, np.arange(_CAST // 2, _CAST))


def _with_creatures(rng: np.random.Generator, kinds: np.ndarray) -> World:
    """A `gentle` world, whose objects are these kinds in a random order."""
    world = gentle(rng)
    grounding = _only(_cast(), rng.permutation(kinds))
    return replace(world, words=grounding.percepts.words, grounding=grounding)


@functools.cache
def _cast() -> Grounding:
    grounding = load_world(f"creatures:words={_CAST}").grounding
    assert grounding
    return grounding


def _only(cast: Grounding, kinds: np.ndarray) -> Grounding:
    """The grounding of these words alone, in this order. It keeps no images for a test."""
    words = tuple(cast.percepts.words[kind] for kind in kinds)
    percepts = replace(cast.percepts, words=words, vectors=cast.percepts.vectors[kinds])
    vars(percepts)["projected"] = cast.percepts.projected  # one copy serves every world
    images = _rows_of(kinds, cast.image_start, cast.image_rows)
    sentences = _rows_of(kinds, cast.sentence_start, cast.sentence_rows)
    return Grounding(percepts, *images, *sentences, np.zeros(len(kinds) + 1, np.int64), cast.unseen[:0])


def _rows_of(kinds: np.ndarray, start: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    parts = [rows[start[kind] : start[kind + 1]] for kind in kinds]
    return np.cumsum([0, *map(len, parts)], dtype=start.dtype), np.concatenate(parts)
