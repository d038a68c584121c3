"""The fixed mix that maximises the slowest pair's rate. Most pairs are slack, so they are added as they fall short."""

from dataclasses import replace

import numpy as np

from wampimuk.theories.conditions import Conditions
from wampimuk.theories.mixes.maximin_mix import Solution, solve, verified
from wampimuk.theories.mixes.partial_pair_mix import partial_pair_mix
from wampimuk.theories.pairs import pairs_of
from wampimuk.worlds.world import World


def slowest_pairs_mix(conditions: Conditions) -> np.ndarray:
    """The best mix for ruling out the rivals of enough words. For every learnable word it is `plan_pairs`'."""
    world = conditions.world
    scene_size = conditions.options.scene_size
    if conditions.goal < conditions.learnable:
        return world.derived(partial_pair_mix, conditions.goal, scene_size, tuple(conditions.hidden.tolist()))
    return plan_pairs(world, scene_size, conditions.hidden).mix


def plan_pairs(world: World, scene_size: int, hidden: np.ndarray) -> Solution:
    """For all words but the `hidden`. A dual bound on some of the pairs holds for all of them."""
    return world.derived(_plan, scene_size, tuple(hidden.tolist()))


def _plan(world: World, scene_size: int, hidden: tuple[int, ...]) -> Solution:
    pairs = pairs_of(world, scene_size, np.array(hidden, np.int64))
    chosen, adding = np.empty(0, np.int64), pairs.slowest(pairs.rates(world.uniform_mix))
    while len(adding):
        chosen = np.append(chosen, adding)
        rows = pairs.rows(chosen)
        rows.resize(len(chosen), len(world.situations))
        solution = solve(rows)
        rates = pairs.rates(solution.mix)
        slowest = pairs.slowest(rates)
        adding = np.setdiff1d(slowest[rates[slowest] < solution.value * (1 - 1e-9)], chosen)
    return verified(replace(solution, value=float(rates.min()), binding=chosen[solution.binding]))
