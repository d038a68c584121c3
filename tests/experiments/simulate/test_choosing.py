"""The choice rule in forced choice, accuracy in sweeps, and yoked partners."""

from itertools import combinations

import numpy as np
import pytest

import wampimuk
from wampimuk.base.sampling import stream
from wampimuk.learners.choice import Rule
from wampimuk.learners.forced_choice import drawn_choice
from wampimuk.learners.strengths import Strengths

WORLD = "permuted:words=30,situations=4"


@pytest.mark.parametrize("alternatives", [3, 6])
def test_drawn_alternatives_against_every_set_of_them(alternatives):
    row = np.array([2.0, 3, 1, 0.5, 0, 0])
    pulls = (row + 0.1) ** 2
    exact = np.mean([pulls[0] / (pulls[0] + sum(each)) for each in combinations(pulls[1:], alternatives - 1)])
    table, rng = Strengths(np.zeros(4, int), np.arange(4), row[:4]), stream(np.random.default_rng(0))
    found = drawn_choice(table, np.zeros(1, int), alternatives, 6, 1, Rule(0.5, 0.2, 0.1, 0.0), rng)
    assert found == pytest.approx(0.8 * exact + 0.2 / alternatives, abs=0.012 if alternatives < 6 else 1e-12)


def test_a_fitted_learner_carries_its_rule_unless_one_is_given():
    def accuracy(learner, **more):
        given = {"scene_size": 2, "trials": 2000, "forced_choice": "all", "runs": 2}
        return wampimuk.simulate("uniform:words=10", learner=learner, **given, **more).summary()["accuracy"][0]

    assert accuracy("cooccurrence:choice=0") == accuracy("cooccurrence:choice=1", choice="strongest") == 1
    assert [accuracy("cooccurrence"), accuracy("cooccurrence:choice=0", choice="proportional")] == pytest.approx(
        [0.5] * 2
    )
    assert accuracy("fast:lapse=0.5") == pytest.approx(0.55)


def test_a_sweep_reports_accuracy(cli, tmp_path):
    (tmp_path / "s.toml").write_text('world = "uniform:words=20"\ntrials = [10, 40]\nforced_choice = 4\nruns = 400\n')
    printed = cli("sweep", tmp_path / "s.toml", "--out", tmp_path / "out").out
    found = wampimuk.load_results(tmp_path / "out").summary()
    assert found["accuracy"].tolist() == pytest.approx([1 - 0.75 * 0.95**t for t in (10, 40)], abs=0.01)
    assert f"{found['accuracy'][1]:.3f}" in printed and (tmp_path / "out/figures/accuracy-by-trials.png").exists()


def test_cells_with_other_limits_are_read_after_the_same_trials(tmp_path):
    found = wampimuk.sweep(world=WORLD, max_trials=[30, 5000], forced_choice=4, runs=10, out=tmp_path).summary()
    assert found["accuracy_after"].tolist() == [29, 29] and found["accuracy"][0] == found["accuracy"][1] < 0.9


def test_a_slow_partner_has_its_own_limit():
    found = wampimuk.simulate("uniform:words=3", yoked="accumulator:chance=0.01", runs=3).tables["yoked"]
    assert found["yoked_trials"].min() > 1000 and not found["yoked_censored"].any()


def test_a_yoked_partner_gets_as_long_as_it_needs(cli, tmp_path):
    given = "--agent", "curious", "--agent", "passive", "--scene-size", 3, "--runs", 8, "--out", tmp_path, "--json"
    printed = cli("simulate", WORLD, "--yoked", "accumulator:hits=9", *given).json()["agents"]["curious"]
    pairs = wampimuk.load_results(tmp_path).rows("yoked", "curious")
    long = wampimuk.simulate(WORLD, "curious", scene_size=3, runs=8, trials=20_000, record=True)
    assert pairs["trials"].tolist() == printed["times"] == long.times("curious").tolist()
    ninth = [
        own.groupby("word_1", observed=True)["trial"].nth(8).max() for _, own in long.tables["trials"].groupby("run")
    ]
    assert pairs["yoked_trials"].tolist() == ninth and not pairs["yoked_censored"].any()
    assert printed["yoked"]["sooner"] == 8 and printed["yoked"]["ratio"] == np.median(ninth) / printed["median"]
    assert "yoked over chooser" in (tmp_path / "report.html").read_text()
