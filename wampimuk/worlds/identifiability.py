"""Words that scenes cannot single out. A word's companion is another object that is in every scene with its own."""

import numpy as np
from scipy.sparse import csr_array

from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

NONE = np.empty(0, np.int64)


def accompanied(world: World, options: Options) -> np.ndarray:
    """The words that have a companion, which a learner that takes each word by itself can never rule out."""
    if options.labels > 1 and options.absent > 0:
        return NONE  # the companion can be the absent target
    return np.flatnonzero(np.diff(companions(world, options).indptr))


def twins(world: World, options: Options) -> np.ndarray:
    """The words whose objects are never seen apart from some other, so that only a guess can choose between them."""
    if options.absent > 0:
        return NONE
    always = companions(world, options)
    return np.flatnonzero(always.multiply(always.T).sum(axis=1))


def held_back_by_twins(world: World, options: Options) -> np.ndarray:
    """The words that have a twin for a companion. Mutual exclusivity rules out any other companion in the end."""
    if options.chatter:
        return NONE  # chatter's wrong claims can happen to take away the right rival
    return np.flatnonzero(companions(world, options)[:, twins(world, options)].sum(axis=1))


def companions(world: World, options: Options) -> csr_array:
    """(words, words): 1 where the column's object is a companion of the row's word."""
    return world.derived(_companions, options.scene_size)


def _companions(world: World, scene_size: int) -> csr_array:
    scenes = world.photographs.counts if world.whole and world.photographs else world.probabilities
    holds = csr_array(scenes > 0, dtype=np.int64)
    roomy = np.diff(scenes.indptr) > (np.inf if world.whole else scene_size)  # here any other object can be left out
    confined = np.flatnonzero(holds @ roomy == 0)
    together = (holds[confined] @ holds.T).tocoo()
    words = confined[together.row]
    always = (together.data == np.diff(holds.indptr)[words]) & (words != together.col)
    return csr_array((np.ones(always.sum()), (words[always], together.col[always])), shape=(len(world.words),) * 2)
