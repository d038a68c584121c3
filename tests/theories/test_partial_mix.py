import itertools

import numpy as np
import pytest
from scipy.optimize import brentq

import wampimuk
from wampimuk.theories.mixes.partial_mix import _median, partial_mix

SMALL = "sunlike:words=100,situations=10"


def chance(hearings, goal):
    """That `goal` words or more are heard, by multiplying out their generating function."""
    counts = np.ones(1)
    for unheard in np.exp(-hearings):
        counts = np.convolve(counts, [unheard, 1 - unheard])
    return counts[goal:].sum()


def median(p, goal):
    return brentq(lambda time: chance(p * time, goal) - 0.5, 0.1, 1e9)


@pytest.mark.parametrize("goal", [2, 6, 9, 11])
def test_no_mix_on_a_grid_is_quicker(goal):
    rng = np.random.default_rng(goal)
    counts = rng.lognormal(0, 1.5, (12, 3)) * (np.tile(np.eye(3), (4, 1)) + (rng.random((12, 3)) < 0.2))
    world = wampimuk.load_world(counts)
    time = median(world.marginal(partial_mix(world, goal)), goal)
    grid = [np.array([a, b, 50 - a - b]) / 50 for a, b in itertools.product(range(51), repeat=2) if a + b <= 50]
    assert 0.49 < max(chance(world.marginal(mix) * time, goal) for mix in grid) < 0.5 + 1e-6


@pytest.mark.parametrize(("words", "goal"), [(5, 2), (40, 39), (600, 300)])
def test_the_median_and_its_slopes_are_those_of_the_generating_function(words, goal):
    p = np.random.default_rng(0).dirichlet(np.full(words, 5))
    time, weights = _median(1, words - goal, p)
    assert time == pytest.approx(median(p, goal))
    rarest = np.argsort(p)[[0, words // 3, words // 2]]
    slopes = np.array([chance(p * time + 1e-5 * (np.arange(words) == word), goal) - 0.5 for word in rarest]) / 1e-5
    assert weights[rarest] / weights[rarest[0]] == pytest.approx(slopes / slopes[0], abs=1e-5)


def test_a_situation_whose_words_can_be_spared_gets_no_weight():
    counts = np.array([[1, 0, 1], [1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1e-9]])
    assert list(wampimuk.plan(counts, coverage=0.8).mix.values()) == pytest.approx([0.5, 0.5, 0], abs=1e-4)
    assert wampimuk.plan(counts, coverage=1) == wampimuk.plan(counts, minimise="median")
    assert wampimuk.plan(counts, coverage=0.01).median == 1


def test_plan_gives_the_mix_and_simulation_bears_out_its_medians(cli, refusal):
    plan = cli("plan", SMALL, "--coverage", 0.95, "--json").json()
    world, agent = wampimuk.load_world(SMALL), "optimal:coverage=0.95"
    results = wampimuk.simulate(world, agent, runs=2000, coverage=0.95)
    assert results.rows("mixes", agent)["share"].tolist() == pytest.approx(list(plan["mix"].values()))
    assert np.median(results.times(agent)) == pytest.approx(plan["median"], rel=0.025)
    for key, mix in {
        "median_passive": world.uniform_mix,
        "median_optimal": [*wampimuk.plan(world).mix.values()],
    }.items():
        assert plan[key] == pytest.approx(median(world.marginal(mix), 95), rel=0.001)
    assert plan["median"] < 0.6 * plan["median_passive"] < 0.06 * plan["median_optimal"]
    assert "coverage must be" in refusal("plan", SMALL, "--coverage", 95)


def mix_of(agent, world=SMALL, **given):
    return wampimuk.simulate(world, agent, runs=1, **given).tables["mixes"]["share"].tolist()


def test_optimal_plans_for_the_coverage_of_its_run():
    paper, partial = (list(wampimuk.plan(SMALL, **given).mix.values()) for given in ({}, {"coverage": 0.95}))
    assert mix_of("optimal", coverage=0.95) == mix_of("optimal:minimise=median", coverage=0.95) == partial
    assert mix_of("optimal") == mix_of("optimal", coverage=0.999) == paper
    assert mix_of("optimal:minimise=bound", coverage=0.95) == paper
    world = wampimuk.load_world(SMALL)
    expected = median(world.marginal(np.array(partial)), 95)
    assert wampimuk.theory(world, "optimal", coverage=0.95).quantile == pytest.approx(expected, rel=0.001)
    assert wampimuk.evaluate("optimal", "wampimuk/Explore-v0", episodes=9).score > 0.8


def test_it_spends_nothing_on_words_that_cannot_be_learned():
    counts = np.zeros((10, 2))
    counts[:2, 0], counts[2:, 1] = 1, 1  # the first two are never seen apart
    assert mix_of("optimal", counts, coverage=0.6)[0] > 0.1
    assert mix_of("optimal", counts, coverage=0.6, learner="eliminative") == [0, 1]


@pytest.mark.parametrize("goal", range(2, 10))
def test_a_descent_that_lands_on_a_weight_of_zero_goes_on(goal):
    counts = np.zeros((10, 2))
    counts[:2, 0], counts[2:, 1] = 1, 1
    world = wampimuk.load_world(counts)
    best = min(median(world.marginal([share, 1 - share]), goal) for share in np.linspace(0.01, 0.99, 99))
    assert median(world.marginal(partial_mix(world, goal)), goal) < 1.001 * best


@pytest.mark.parametrize("run", [wampimuk.simulate, wampimuk.theory])
def test_optimal_warns_outside_its_purpose(run, caplog):
    run(SMALL, "optimal")
    run(SMALL, "optimal", coverage=0.95)
    run(SMALL, "optimal:coverage=0.95", coverage=0.95)
    run(SMALL, "passive", coverage=0.95)
    assert not caplog.messages
    run(SMALL, "optimal:minimise=bound", coverage=0.95)
    run(SMALL, "optimal:coverage=0.95", coverage=0.5)
    first, second = caplog.messages
    assert "planned for 100%" in first
    assert "planned for 95%" in second
