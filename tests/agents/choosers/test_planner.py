import functools

import numpy as np
import pytest

import wampimuk

COUNTS = np.array([[9, 1, 0], [5, 0, 0], [2, 0, 5], [0, 7, 1], [0, 0, 3], [0, 2, 0], [3, 3, 1], [1, 2, 9]])


def exact_moments(counts, goal):
    """The mean and standard deviation of the planner's time, by recursion over the sets of unknown words."""
    p = counts / counts.sum(axis=0)
    worth = p / p.max(axis=1, keepdims=True) if goal == len(p) else p

    @functools.cache
    def moments(unknown):
        if len(p) - len(unknown) == goal:
            return np.zeros(2)
        chances = p[list(unknown), worth[list(unknown)].sum(axis=0).argmax()]
        rate = chances.sum()
        rest = [moments(tuple(other for other in unknown if other != word)) for word in unknown]
        mean, square = chances @ np.array(rest) / rate
        return np.array([1 / rate + mean, (2 - rate) / rate**2 + 2 * mean / rate + square])

    mean, square = moments(tuple(range(len(p))))
    return mean, np.sqrt(square - mean**2)


@pytest.mark.parametrize(("engine", "used", "runs"), [("auto", "jump", 4000), ("kernel", "kernel", 2500)])
@pytest.mark.parametrize("goal", [8, 6])
def test_times_agree_with_enumeration(engine, used, runs, goal):
    counts = COUNTS + 0.01 * COUNTS * np.random.default_rng(0).random(COUNTS.shape)  # so that no scores tie
    results = wampimuk.simulate(counts, "planner", runs=runs, coverage=goal / 8, engine=engine)
    mean, sd = exact_moments(counts, goal)
    assert results.settings["agents"]["planner"]["engine"] == used
    assert results.times("planner").mean() == pytest.approx(mean, rel=0.025)
    assert results.times("planner").std() == pytest.approx(sd, rel=0.07)


def test_jumps_keep_their_precision_over_twelve_orders_of_magnitude():
    counts = np.array([[1, 0], [1e-12, 0], [0, 1], [0, 2e-12]])
    times = wampimuk.simulate(counts, "planner", runs=5000).times("planner")
    assert times.mean() == pytest.approx(1.5e12, rel=0.03)


def test_jumps_and_trials_give_the_same_vocabulary_curve():
    def curve(engine):
        results = wampimuk.simulate("permuted:words=60,situations=6", "planner", engine=engine)
        return results.tables["curves"].groupby("trial")["known"].mean().loc[10:200].to_numpy()

    assert curve("auto") == pytest.approx(curve("kernel"), rel=0.04)


def test_it_leaves_a_situation_in_which_a_word_cannot_be_learned():
    # Words 0 and 1 are likeliest in the first situation, but are always in its scenes together.
    counts = np.array([[1, 1, 0], [1, 0, 1], [0, 40, 40], [0, 30, 30], [0, 20, 20]])
    results = wampimuk.simulate(counts, "planner", learner="eliminative", scene_size=2, runs=20, max_trials=5000)
    assert not results.runs["censored"].any()


def test_it_takes_at_most_half_of_optimals_time_on_permuted():
    world = wampimuk.load_world("permuted:seed=1001")
    median = np.median(wampimuk.simulate(world, "planner", runs=200).times("planner"))
    assert median <= 0.5 * wampimuk.theory(world, "optimal").quantile


def test_it_comes_within_five_percent_of_the_floor_on_ade20k(real):
    times = wampimuk.simulate(real("ade20k/scene_object.csv"), "planner", runs=150).times("planner")
    assert times.mean() == pytest.approx(945_342, rel=0.05)
