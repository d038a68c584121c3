"""An episode's trials: a few kinds, which take turns at being named and at being distractors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wampimuk.engine.sources.drawn import Drawn
from wampimuk.envs.gym.fast_mapping.kinds import Kinds
from wampimuk.worlds.generators import uniform
from wampimuk.worlds.options import Options


class Episode(NamedTuple):
    cast: np.ndarray  # (words,) the kind that each word names
    words: np.ndarray  # (trials,) the word that is heard
    sentences: np.ndarray  # (trials,) rows of the kinds' sentences
    views: np.ndarray  # (trials, scene_size) rows of the kinds' images
    answers: np.ndarray  # (trials,) the place of the named kind in its scene


class Episodes:
    """Draws scenes from a uniform world of the episode's words.

    Every object of a scene is then as likely to be named, whatever was seen before. So no preference for a place, a
    look or a familiar object does better than chance: only the word and its sentence can help.
    """

    def __init__(self, kinds: Kinds, words: int, scene_size: int, trials: int) -> None:
        self._kinds = kinds
        self._trials = trials
        self._source = Drawn(uniform(words), Options(scene_size=scene_size))

    def draw(self, rng: np.random.Generator) -> Episode:
        kinds, source = self._kinds, self._source
        cast = rng.choice(len(kinds.names), len(source.gold.words), replace=False)
        block = source.new_block(self._trials)
        source.reset(0, rng)
        source.fill(block, 0)
        words = block.words[:, 0]
        sentences = _one_of_each(kinds.mentions, cast, words, rng)
        views = _one_of_each(kinds.views, cast, block.objects, rng)
        return Episode(cast, words, sentences, views, (block.objects == block.words).argmax(axis=1))


def _one_of_each(
    rows: Sequence[np.ndarray], cast: np.ndarray, members: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Shaped like `members`, which are places in the cast: any one of each one's rows."""
    own = [rows[kind] for kind in cast]
    start = np.cumsum([0, *map(len, own)])
    return np.concatenate(own)[rng.integers(start[members], start[members + 1])]
