"""The same photographs in other arrangements, each of which changes one thing that might hold a learner back."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from wampimuk.datasets.counts.matrix import Counts, Photographs
from wampimuk.worlds.grounded.region_scenes import MOST_HELD_OUT
from wampimuk.worlds.grounding import HeldOut
from wampimuk.worlds.world import World


def dealt(world: World, rng: np.random.Generator) -> World:
    """Each place keeps its number of photographs, and gets them at random from all the places.

    So `passive` repeats photographs as much as before, but favours no kind of scene. `natural` is unchanged.
    """
    assert world.photographs
    return _moved(world, rng.permutation(world.photographs.situations), world.situations)


def tested_evenly(world: World, rng: np.random.Generator) -> World:
    """A world whose test weighs every place alike, as `passive` does.

    A quarter of each place's photographs move to a last situation, where no agent should go, and the judge's views are
    drawn from those. A word that is in none of them keeps its usual views.
    """
    assert world.photographs and world.grounding and world.grounding.regions
    grounding, regions = world.grounding, world.grounding.regions
    counts, homes = world.photographs.counts, world.photographs.situations
    aside = np.zeros(len(homes), bool)
    for place in range(len(world.situations)):
        own = rng.permutation(np.flatnonzero(homes == place))
        aside[own[: min(int(len(own) / 4 + rng.random()), len(own) - 1)]] = True
    totals = np.bincount(homes, counts.sum(axis=0) * aside)
    owners = regions.owners[regions.rows]  # of each entry of the counts

    views = []
    usual = regions.held_out
    for word in range(len(world.words)):
        entries = np.flatnonzero((counts.indices == word) & aside[owners])
        if len(entries):
            weights = counts.data[entries] / totals[homes[owners[entries]]]
            drawn = rng.choice(entries, MOST_HELD_OUT, p=weights / weights.sum())
            views.append(grounding.percepts.images[regions.rows[drawn]])
        else:
            views.append(usual.features[usual.start[word] : usual.start[word + 1]])
    held_out = HeldOut(np.concatenate(views), np.cumsum([0, *map(len, views)]))
    judged = replace(world, grounding=replace(grounding, regions=replace(regions, held_out=held_out)))
    last = max(world.situations, key=len) + " (set aside)"  # a name that no place has
    return _moved(judged, np.where(aside, len(world.situations), homes), (*world.situations, last))


def _moved(world: World, homes: np.ndarray, places: tuple[str, ...]) -> World:
    """The world in which each photograph is in the place that has this number."""
    assert world.photographs
    counts = world.photographs.counts
    matrix = csc_array(counts @ csc_array((np.ones(len(homes)), (np.arange(len(homes)), homes))))
    moved = World.from_counts(Counts(matrix, world.words, places, Photographs(counts, homes)), world.name)
    return replace(moved, generated=world.generated, grounding=world.grounding, whole=True)
