"""The floor under any agent, against the best that any can do."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array

import wampimuk
from wampimuk.theories import floor
from wampimuk.theories.conditions import Conditions
from wampimuk.worlds.options import Options

RNG = np.random.default_rng(0)
TABLES = {
    "dense": RNG.random((7, 4)) ** 6 + 1e-3,
    "sparse": np.array([[90, 0, 0], [2, 0, 0], [1, 0, 0], [0, 70, 0], [0, 1, 0], [0, 0, 3], [9, 20, 200]]),
    "one rare word each": np.vstack([np.eye(6) + 0.01, np.full(6, 30)]),
    "one situation": np.array([[50], [20], [9], [3], [2], [1], [1]]),
    "no luck": np.eye(7),
}


def best_by_dynamic_programming(table, reward, trials):
    """For each number of trials from 0, the greatest mean of `reward`, which is indexed by the set of words heard."""
    sets = np.arange(len(reward))
    after_hearing = sets[:, None] | (1 << np.arange(len(table)))
    value, best = reward.astype(float), []
    for _ in range(trials + 1):
        best.append(value[0])
        value = (value[after_hearing] @ table).max(axis=1)
    return np.array(best)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(("coverage", "hidden"), [(1, []), (0.8, []), (0.5, []), (1, [2, 4]), (0.8, [0, 6])])
def test_no_policy_beats_it(name, coverage, hidden):
    world = wampimuk.load_world(TABLES[name])
    table = world.probabilities.toarray()
    conditions = Conditions(world, Options(coverage=coverage, learnable=bool(hidden)), np.array(hidden, int))
    found = floor.floor_of(conditions, range(1, 200))
    counted = np.setdiff1d(np.arange(7), hidden)
    heard = ((np.arange(2**7)[:, None] >> counted) & 1).sum(axis=1)

    finished = best_by_dynamic_programming(table, heard >= conditions.goal, 2 * found.trials[-1] + 20)
    assert (finished[np.array(found.trials) - 1] < found.shares).all()
    if coverage == 1:
        assert found.median >= 0.45 * np.searchsorted(finished, 0.5)
    assert (best_by_dynamic_programming(table, heard, 199)[1:] <= np.array(found.known) + 1e-9).all()


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("spare", [0, 1])
def test_each_bound_is_under_the_time_of_an_agent_that_knows_every_need(name, spare):
    table = TABLES[name] / TABLES[name].sum(axis=0)
    needs = np.random.default_rng(1).standard_exponential((3, 7))
    choices = ~np.eye(7, dtype=bool) if spare else np.ones((1, 7), bool)
    ones = np.ones(table.shape[1])
    least = np.array([min(linprog(ones, -table[kept], -each[kept]).fun for kept in choices) for each in needs])
    for bound in (floor._at_best_rates, floor._where_confined, floor._at_prices):
        assert (bound(csr_array(table), needs, spare) <= least * (1 + 1e-9)).all()


@pytest.mark.parametrize(
    ("world", "coverage", "share"),
    [
        ("sunlike:words=300,situations=30", 1, 0.9),
        ("sunlike:words=300,situations=30", 0.9, 0.8),
        ("permuted:words=200,situations=20", 1, 0.55),
        ("permuted:words=200,situations=20", 0.9, 0.4),
        ("zipf:words=300", 0.9, 0.9),
    ],
)
def test_the_planner_is_over_it_and_not_far(world, coverage, share):
    results = wampimuk.simulate(world, "planner", coverage=coverage, runs=400)
    times, found = results.times("planner"), results.floor
    assert (np.quantile(times, found.shares) >= found.trials).all()
    assert found.median > share * np.median(times)
    curves = results.readings("curves", "planner")
    most = np.interp(curves.index, found.after, found.known)
    assert (curves.mean(axis=1) <= most + 4 * curves.sem(axis=1) + 0.02).all()


def test_a_word_too_rare_ever_to_be_heard_gives_a_finite_floor():
    world = wampimuk.load_world(np.array([[1, 1], [1e-60, 1e-70], [1, 0]]))
    assert floor.floor_of(Conditions(world, Options(), np.zeros(0, int))).median > 1e17


@pytest.mark.parametrize("given", [{"labels": 2, "scene_size": 2}, {"asker": "teacher"}, {"cue": True}])
def test_there_is_none_where_a_trial_may_name_another_object(given):
    world = wampimuk.load_world(TABLES["dense"])
    assert floor.floor_of(Conditions(world, Options(**given), np.zeros(0, int))) is None


def test_there_is_none_for_a_new_world_each_run_or_a_replay():
    def worlds(rng):
        return wampimuk.load_world(rng.random((5, 2)))

    assert wampimuk.simulate(worlds, "planner", runs=1).floor is None
    recorded = wampimuk.simulate("zipf:words=5", runs=1, record=True)
    assert wampimuk.simulate("zipf:words=5", replay=recorded).floor is None


def test_it_counts_only_the_learnable_words():
    given = {"scenes": "whole", "learner": "eliminative", "learnable": True, "runs": 10}
    results = wampimuk.simulate("rooms:words=80,situations=12,photographs=200", "curious", **given)
    assert max(results.floor.known) <= results.settings["world"]["learnable"] < 80
    assert results.floor.median < np.median(results.times("curious"))
