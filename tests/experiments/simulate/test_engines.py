"""The engines against enumeration, against theory and against each other."""

import itertools

import numpy as np
import pytest
from scipy import stats

import wampimuk
from wampimuk.theories.distribution import expected_vocabulary
from wampimuk.theories.hearing import FirstHearings

WORLDS = {
    "dense": np.array([[5, 1, 1], [2, 6, 1], [1, 2, 2], [1, 1, 4]]),
    "sparse": np.array([[3, 0, 0], [1, 1, 0], [0, 2, 0], [0, 0, 1], [0, 1, 1]]),
    "one situation": np.array([[5], [3], [2]]),
}
SPARSE = np.random.default_rng(0).poisson(0.25, (120, 15))
RUNS = 3000  # the mean's standard error is then about 1%


def enumerated_moments(p, goal):
    """The mean and variance of the time, as a sum of geometric waits, over every order in which words can come."""
    mean = square = 0
    for order in itertools.permutations(range(len(p)), goal):
        left = 1 - np.cumsum([0, *p[list(order[:-1])]])
        chance, wait = np.prod(p[list(order)] / left), (1 / left).sum()
        mean, square = mean + chance * wait, square + chance * (wait**2 + ((1 - left) / left**2).sum())
    return mean, square - mean**2


@pytest.mark.parametrize(("name", "coverage"), [*((name, 1) for name in WORLDS), ("sparse", 0.6)])
@pytest.mark.parametrize(("engine", "used"), [("auto", "jump"), ("kernel", "kernel"), ("env", "env")])
def test_each_engine_agrees_with_enumeration(engine, used, name, coverage):
    counts = WORLDS[name]
    p = (counts / counts.sum(axis=0)).mean(axis=1)
    mean, variance = enumerated_moments(p, round(coverage * len(p)))
    results = wampimuk.simulate(counts, runs=RUNS, engine=engine, coverage=coverage, dwell=50)
    times, margin = results.times("passive"), 3.3 * np.sqrt(variance / RUNS)
    assert results.settings["agents"]["passive"]["engine"] == used
    assert abs(times.mean() - mean) < margin < 0.04 * mean
    theory = wampimuk.LearningTime(p, coverage)
    assert max(abs((times <= t).mean() - theory.cdf(t)) for t in range(60)) < stats.kstwo.isf(1e-3, RUNS)


@pytest.mark.parametrize("world", ["permuted:words=200,situations=9", SPARSE, "zipf:words=99"])
@pytest.mark.parametrize("coverage", [0.8, 1])
def test_jumps_agree_with_trials_played_one_by_one(world, coverage):
    jumped, played = (
        wampimuk.simulate(world, "optimal", runs=RUNS, engine=engine, coverage=coverage).times("optimal")
        for engine in ("auto", "kernel")
    )
    assert stats.ks_2samp(1.05 * jumped, played).pvalue < 1e-3 < stats.ks_2samp(jumped, played).pvalue


def test_each_words_trial_is_geometric():
    p, rng = np.array([0.5, 0.2, 0.1, 0.05]), np.random.default_rng(0)
    jumps, lives = FirstHearings(p, 4), []
    for _ in range(20_000):
        time = jumps.time(rng)
        lives.append(jumps.acquisitions(rng))
        assert lives[-1].max() == time and len(set(lives[-1])) == 4
    assert np.mean(lives, axis=0) == pytest.approx(1 / p, rel=0.025)
    assert np.mean(np.equal(lives, 1), axis=0) == pytest.approx(p, abs=0.012)


@pytest.mark.parametrize("engine", ["auto", "kernel"])
def test_vocabulary_curves_follow_theory(engine):
    results = wampimuk.simulate("zipf:words=2000", engine=engine)
    curve = results.tables["curves"].query("trial >= 50").groupby("trial")["known"].mean()
    assert curve.to_numpy() == pytest.approx(expected_vocabulary(results.marginal("passive"), curve.index), rel=0.03)


@pytest.mark.parametrize("engine", ["auto", "kernel", "env"])
def test_censored_lifetimes_are_kept_and_marked(engine):
    results = wampimuk.simulate(WORLDS["one situation"], runs=RUNS, max_trials=5, engine=engine)
    runs = results.runs
    assert runs["censored"].mean() == pytest.approx(1 - 0.507, abs=0.03)
    assert (runs["censored"] == (runs["known"] < 3)).all() and (runs["trials"][runs["censored"]] == 5).all()
    assert (np.isinf(results.times("passive")) == runs["censored"]).all()


def test_a_run_depends_on_the_seed_and_its_number_alone():
    def times(**changes):
        settings = {"agents": ["passive", "online:batch=20"], "runs": 6, "seed": 3} | changes
        results = wampimuk.simulate("sunlike:words=30,situations=4", **settings)
        return [results.times(agent)[:6].tolist() for agent in sorted(results.agents)]

    assert times() == times(runs=9) == times(jobs=2) == times(dwell=7) == times(agents=["online:batch=20", "passive"])
    assert times() != times(seed=4)


def test_ten_thousand_childhoods_on_ade20k(real):
    results = wampimuk.simulate(real("ade20k/scene_object.csv"), runs=10_000)
    assert np.median(results.times("passive")) == pytest.approx(3.01e8, rel=0.01)


@pytest.mark.parametrize("settings", [{}, {"max_trials": 700}, {"scene_size": 3, "chatter": 2, "coverage": 0.9}])
def test_passing_over_idle_trials_changes_no_lifetime(settings):
    passed, played = (wampimuk.simulate(SPARSE, engine=engine, dwell=99, **settings) for engine in ("kernel", "env"))
    assert passed.runs.equals(played.runs) and passed.tables["curves"].equals(played.tables["curves"])
