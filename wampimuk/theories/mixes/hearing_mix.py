"""Picks the solver that finds the best mix for hearing words."""

import numpy as np

from wampimuk.theories.conditions import Conditions
from wampimuk.theories.mixes.maximin_mix import Maximin, plan_world
from wampimuk.theories.mixes.partial_mix import partial_mix
from wampimuk.worlds.world import World


def hearing_mix(conditions: Conditions, hits: int, median: bool) -> np.ndarray:
    """`Theory.best_mix` for a learner that needs `hits` hearings of a word."""
    world = conditions.world
    if conditions.goal < conditions.learnable:
        return world.derived(partial_mix, conditions.goal, hits, tuple(conditions.hidden.tolist()))
    if median:
        return world.derived(partial_mix, len(world.words), hits)
    return world.derived(plan_world).mix


def hearing_maximin(world: World) -> Maximin:
    """The mix of Hidaka et al. (2017), which makes the rarest word likeliest."""
    return Maximin(world.derived(plan_world), float(world.marginal(world.uniform_mix).min()))
