"""What a projector is worth."""

import numpy as np
import pandas as pd
import pytest

import wampimuk
from wampimuk.experiments.replications.worth import replicate
from wampimuk.experiments.replications.worth.result import Worth
from wampimuk.experiments.replications.worth.savings import Condition, with_spread

SMALL = "creatures:words=12,situations=2,seed_words=8,images=4,projector=ridge"


def test_each_situation_follows_zipfs_law_in_its_own_order():
    spread = with_spread(wampimuk.load_world(np.array([[1, 0], [5, 2], [3, 7]])), 1)
    assert spread.probabilities.toarray() == pytest.approx(np.array([[2 / 11, 0], [6 / 11, 1 / 3], [3 / 11, 2 / 3]]))


def test_the_savings_rise_from_nothing_towards_the_ceiling_and_played_lifetimes_agree(tmp_path):
    worth = replicate(tmp_path / "out", SMALL, scene_sizes=[3], exponents=[0.5], runs=20)
    condition = Condition(3, 0.5)
    dial = worth.points(condition, "dial")
    ceiling = worth.points(condition, "fast").iloc[0]
    fast = wampimuk.theory(with_spread(wampimuk.load_world(SMALL), 0.5), coverage=0.9).quantile
    assert ceiling["theory_saving"] == pytest.approx(1 - fast / dial["theory_median"].iloc[0])
    assert dial["first_guess"].is_monotonic_increasing
    assert dial["theory_saving"].iloc[0] == dial["saving"].iloc[0] == 0
    assert dial["theory_saving"].is_monotonic_increasing
    assert dial["theory_saving"].iloc[-1] < ceiling["theory_saving"]
    assert dial["saving"].to_numpy() == pytest.approx(1 - dial["median"] / dial["median"].iloc[0])
    assert dial["theory_saving"].between(dial["saving_low"], dial["saving_high"]).all()

    trained, shuffled = (worth.points(condition, name)["median"].item() for name in ("trained", "shuffled"))
    assert worth.json()["check"]["saving"] == pytest.approx(1 - trained / shuffled)
    assert worth.answer() in worth.report.read_text()
    assert worth.verdict() in worth.text()


@pytest.mark.parametrize(
    ("saving", "reach", "on_curve", "said"),
    [(0.27, 0.03, True, "could be chance"), (0.2, 0.03, False, "falls off"), (0.2, np.nan, None, "cannot say")],
)
def test_the_check_says_when_the_trained_projector_is_off_the_curve(saving, reach, on_curve, said):
    dial = {"projector": "dial", "theory_error": 0.01}
    rows = [
        dial | {"first_guess": 0.25, "theory_saving": 0},
        dial | {"first_guess": 0.75, "theory_saving": 0.6},
        {"projector": "trained", "first_guess": 0.5, "saving": saving},
    ]
    summary = pd.DataFrame(rows).assign(scene_size=4, exponent=1.0, agent="passive")
    worth = Worth({"world": "w"}, {"summary": summary.assign(saving_low=saving - reach, saving_high=saving + reach)})
    assert worth.check()["gap"] == pytest.approx(saving - 0.3)
    assert worth.check()["on_curve"] is on_curve
    assert said in worth.verdict()


def test_one_lifetime_gives_json_with_no_intervals(cli):
    found = cli(
        "replicate", "worth", "--world", SMALL, "--scene-size", 2, "--exponent", 0, "--runs", 1, "--json"
    ).json()
    assert {(row["scene_size"], row["exponent"], row["saving_low"]) for row in found["rows"]} == {(2, 0, None)}
    assert found["check"]["on_curve"] is None


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [("--world", "zipf:words=9", "no projector"), ("--scene-size", 1, "scene_size"), ("--exponent", 3, "exponent")],
)
def test_bad_input_is_refused(refusal, option, value, cause):
    assert cause in refusal("replicate", "worth", option, value)
