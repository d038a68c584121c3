import numpy as np
import pytest
from scipy.optimize import brentq

import wampimuk
from wampimuk.theories.mixes import quickest_mix as quickest


def median(p):
    return brentq(lambda time: np.prod(-np.expm1(-p * time)) - 0.5, 1e-3, 1e9)


def test_it_agrees_with_a_search_over_a_grid_of_mixes():
    world = wampimuk.load_world("permuted:words=40,situations=3,seed=2")
    grid = [np.array([a, b, 50 - a - b]) / 50 for a in range(51) for b in range(51 - a)]
    medians = [median(world.marginal(mix)) for mix in grid]
    found = quickest.quickest_mix(world)
    assert found.bound <= found.median <= min(medians)
    assert found.median == pytest.approx(median(world.marginal(found.mix)))
    assert found.mix == pytest.approx(grid[np.argmin(medians)], abs=0.02)


def test_a_useless_situation_gets_no_weight():
    counts = np.array([[1, 0, 100], [1, 0, 1], [0, 1, 100], [0, 1, 1]])
    assert quickest.quickest_mix(wampimuk.load_world(counts)).mix.tolist() == pytest.approx([0.5, 0.5, 0], abs=1e-4)


def test_probabilities_from_1e_minus_12_to_1():
    found = quickest.quickest_mix(wampimuk.load_world(np.array([[1, 0], [1e-12, 0], [0, 1], [0, 1]])))
    assert found.median == pytest.approx(np.log(2) * 1e12, rel=1e-4)
    assert 0 < found.mix[1] < 1e-6


def test_an_answer_that_cannot_be_verified_is_refused(monkeypatch):
    monkeypatch.setattr(quickest, "descend", lambda world, timing, mix: mix)
    with pytest.raises(wampimuk.InputError, match="cannot verify"):
        quickest.quickest_mix(wampimuk.load_world("permuted:words=40,situations=3"))


def test_plan_gives_the_mix_and_simulation_bears_out_its_median(cli, refusal):
    world, agent = "permuted:words=300,situations=30", "optimal:minimise=median"
    plan = cli("plan", world, "--minimise", "median", "--json").json()
    assert plan["median"] < 0.97 * plan["median_optimal"] < plan["median_passive"]
    results = wampimuk.simulate(world, agent, runs=5000)
    assert results.rows("mixes", agent)["share"].tolist() == pytest.approx(list(plan["mix"].values()))
    assert np.median(results.times(agent)) == pytest.approx(plan["median"], rel=0.015)
    assert "bound, median" in refusal("plan", world, "--minimise", "mean")
