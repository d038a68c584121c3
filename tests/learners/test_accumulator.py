"""The accumulator: its rule, its closed forms, its jumps and its plans."""

import numpy as np
import pytest
from scipy import optimize, stats

import wampimuk
from wampimuk.learners.accumulator import Accumulator

TABLE = np.array([[6, 1], [3, 1], [1, 8]])


def test_one_word_needs_a_negative_binomial_number_of_trials():
    found = wampimuk.theory("uniform:words=1", learner="accumulator:hits=5,chance=0.25")
    assert (found.mean, found.sd) == pytest.approx((20, stats.nbinom(5, 0.25).std()))
    assert found.distribution.expected_known([4, 17]) == pytest.approx([0, stats.nbinom(5, 0.25).cdf(12)])


def test_two_words_by_a_recursion():
    def mean(a, b):
        return (a + b) * 2 if not a * b else 1 + (mean(a - 1, b) + mean(a, b - 1)) / 2

    assert wampimuk.theory("uniform:words=2", learner="accumulator:hits=4").mean == pytest.approx(mean(4, 4))


def test_one_hit_is_the_fast_learner():
    fast, one = (
        wampimuk.theory("zipf:words=300", learner=each, coverage=0.9) for each in ("fast", "accumulator:hits=1")
    )
    assert (one.mean, one.sd, one.quantile) == pytest.approx((fast.mean, fast.sd, fast.quantile), rel=1e-6)


@pytest.mark.parametrize("coverage", [0.5, 1])
def test_jumps_the_kernel_and_theory_agree(coverage):
    world = wampimuk.load_world("zipf:words=8")
    learner = Accumulator(hits=4, chance=0.8, ease={world.words[0].upper(): 0.1, world.words[1]: 5})
    given = {"learner": learner, "runs": 3000, "coverage": coverage, "acquisitions": True}
    jumped, played = (wampimuk.simulate(world, engine=engine, **given) for engine in ("auto", "kernel"))
    assert jumped.summary()["engine"][0] == "jump" and jumped.theory_applies
    assert stats.ks_2samp(jumped.times("passive"), played.times("passive")).pvalue > 0.001
    theory = wampimuk.theory(world, learner=learner, coverage=coverage)
    for found in (jumped, played):
        assert (found.times("passive").mean(), found.times("passive").std()) == pytest.approx(
            (theory.mean, theory.sd), rel=0.045
        )
        curve = found.readings("curves", "passive").mean(axis=1)
        assert curve.to_numpy() == pytest.approx(found.ideal["passive"].expected_known(curve.index), abs=0.08)
    trials = jumped.tables["acquisitions"].dropna()
    assert not trials.duplicated(["run", "trial"]).any() and trials["trial"].min() >= 4


def test_a_chance_that_grows():
    """The first hit comes when the sum of (t / 200)^2 / 2 passes an exponential draw."""
    spec, chances = "accumulator:hits=1,chance=0.5,growth=2,at=200", np.minimum((np.arange(1, 400) / 200) ** 2 / 2, 1)
    exact = 1 + np.cumprod(1 - chances).sum()
    assert wampimuk.simulate("uniform:words=1", learner=spec, runs=2000).times("passive").mean() == pytest.approx(
        exact, rel=0.025
    )
    assert wampimuk.theory("uniform:words=1", learner=spec).mean == pytest.approx(exact, rel=0.02)
    late = "accumulator:hits=3,growth=2,at=5000"  # it reaches 1 on the way
    times = wampimuk.simulate("zipf:words=300", learner=late, runs=400).times("passive")
    assert times.mean() == pytest.approx(wampimuk.theory("zipf:words=300", learner=late).mean, rel=0.025)


@pytest.mark.parametrize("coverage", [None, 0.6])
def test_the_plan_is_the_best_mix_of_a_search(coverage):
    world = wampimuk.load_world(TABLE)
    learner = Accumulator(hits=30, chance=0.01, ease={world.words[2]: 0.5})

    def median(share):
        mix = wampimuk.FixedMix([share, 1 - share])
        return wampimuk.theory(world, mix, learner=learner, coverage=coverage or 1).quantile

    best = optimize.minimize_scalar(median, bounds=(0, 1), method="bounded").fun
    found = wampimuk.plan(world, learner=learner, minimise="median", coverage=coverage)
    assert found.median <= best * 1.002 and found.median_passive == median(0.5)


def test_the_planner_stays_until_the_words_are_learned():
    found = wampimuk.simulate(np.eye(3), "planner", learner="accumulator:hits=500", runs=1)
    assert found.times("planner").tolist() == [1500]


def test_ease_from_a_file(tmp_path, refusal):
    (tmp_path / "ease.csv").write_text("Word;Ease\nword1;0,5\n")
    spec = f"accumulator:hits=2,ease={tmp_path / 'ease.csv'}"
    assert wampimuk.theory("uniform:words=1", learner=spec).mean == pytest.approx(4)
    (tmp_path / "ease.csv").write_text("word,ease\ndog,1\n")
    assert "lists none of the words" in refusal("simulate", "uniform:words=2", "--learner", spec)


def test_childrens_ages(real, cli, tmp_path):
    real("norms/wordbank_production.csv")
    rows = {
        row["name"]: row["ours"]
        for row in cli("replicate", "ages", "--runs", 3, "--out", tmp_path, "--json").json()["rows"]
    }
    assert rows["a constant, held out: mean error in months"] == pytest.approx(3.07, abs=0.15)
    assert rows["accumulator, all cues, held out: mean error in months"] <= 2.25
    assert rows["accumulator, all cues, held out: rank correlation"] >= 0.68
    assert rows["median age of the items, in simulated childhoods"] == pytest.approx(25, abs=1)
    assert (tmp_path / "ease.csv").exists()
