"""The theory by which `optimal` plans for a learner that averages what it sees."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csc_array

import wampimuk
from wampimuk import registry
from wampimuk.datasets.counts.matrix import Counts, Photographs
from wampimuk.theories.variety import Variety, effective_photographs
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

HOMES = np.array([0, 1, 1, 1, 1, 2, 2])
COUNTS = np.array([[1, 2, 1, 1, 1, 0, 0], [1, 0, 0, 1, 0, 3, 1], [1, 0, 1, 0, 0, 1, 0]], float)


@pytest.fixture(scope="module")
def world():
    by_place = csc_array(COUNTS @ np.eye(3)[HOMES])
    counts = Counts(by_place, tuple("abc"), tuple("xyz"), Photographs(csc_array(COUNTS), HOMES))
    return replace(World.from_counts(counts, "small"), whole=True)


def test_effective_photographs_are_one_over_the_chance_that_two_hearings_share_one(world):
    mix = np.array([0.5, 0.3, 0.2])
    chances = COUNTS * (mix / [3, 7, 5])[HOMES]
    shares = chances / chances.sum(axis=1, keepdims=True)
    assert effective_photographs(world, mix) == pytest.approx(1 / (shares**2).sum(axis=1))
    assert effective_photographs(world, np.array([0, 0, 1.0])) == pytest.approx([0, 1.6, 1])


@pytest.mark.parametrize("trials", [3, 1000])
def test_no_mix_on_a_grid_scores_more_than_the_one_found(world, trials):
    theory = Variety()
    steps = np.linspace(0, 1, 41)
    grid = [np.array([x, y, 1 - x - y]) for x in steps for y in steps if x + y <= 1]
    best = max(theory.score(world, mix, trials) for mix in grid)
    assert theory.score(world, theory.mix_for(world, trials, world.uniform_mix), trials) >= best - 1e-6


def test_optimal_plans_for_prototype_without_any_image_or_judge(world):
    def mix(spec):
        return registry.make_agent(spec, world, Options(coverage=0.5), registry.make_learner("prototype")).mix

    variety = {spec: effective_photographs(world, mix(spec)).sum() for spec in ("optimal", "optimal:theory=hearing")}
    assert variety["optimal"] > effective_photographs(world, world.uniform_mix).sum()
    assert variety["optimal"] > variety["optimal:theory=hearing"]


def test_it_gives_no_time():
    with pytest.raises(wampimuk.InputError, match="simulate it"):
        wampimuk.theory("rooms", learner="prototype")
