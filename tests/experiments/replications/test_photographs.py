"""The whole loop on photographs."""

import numpy as np
import pytest
from scipy.special import expit

import wampimuk
from wampimuk.experiments.replications.photographs import rearranged
from wampimuk.experiments.replications.photographs.calibration import Calibrated, calibrate
from wampimuk.theories.variety import effective_photographs

SMALL = "creatures:words=12,situations=2,seed_words=8,images=4,projector=ridge"


@pytest.fixture(scope="module")
def world():
    return wampimuk.load_world(SMALL, scenes="whole")


def test_dealing_keeps_each_place_s_number_of_photographs_and_all_that_natural_meets(world):
    other = rearranged.dealt(world, np.random.default_rng(0))
    homes, new_homes = world.photographs.situations, other.photographs.situations
    assert np.array_equal(np.bincount(homes), np.bincount(new_homes)) and (homes != new_homes).any()
    assert other.marginal(other.shares) == pytest.approx(world.marginal(world.shares))
    assert effective_photographs(other, other.shares) == pytest.approx(effective_photographs(world, world.shares))


def test_the_even_test_has_a_word_s_own_regions_and_none_that_can_still_be_seen(world):
    other = rearranged.tested_evenly(world, np.random.default_rng(0))
    grounding = other.grounding
    aside = other.photographs.situations == len(world.situations)
    assert aside.mean() == pytest.approx(0.25, abs=0.03)
    for word, views in enumerate(np.split(grounding.held_out.features, grounding.held_out.start[1:-1])):
        rows = np.flatnonzero((views[:, None] == grounding.percepts.images).all(axis=2).any(axis=0))
        own = grounding.image_rows[grounding.image_start[word] : grounding.image_start[word + 1]]
        assert set(rows) == set(rows) & set(own[aside[grounding.regions.owners[own]]])
        assert len(rows) or not aside[grounding.regions.owners[own]].any()


@pytest.mark.parametrize(("spread", "error"), [(0, 0.001), (0.5, 0.02)], ids=["equal words", "shrunk by the prior"])
def test_calibration_predicts_a_mix_that_it_was_not_given(world, spread, error):
    truth = Calibrated(world, -2 + np.linspace(-spread, spread, 12), 1.2, 0.7)
    trials = np.geomspace(12, 5000, 20)
    mixes = np.array([[0.1, 0.9], [0.9, 0.1], [0.5, 0.5]])
    fitted = calibrate(world, trials, [(mix, expit(truth.log_odds(mix, trials))) for mix in mixes[:2]])
    assert fitted.vocabulary(mixes[2], trials) == pytest.approx(truth.vocabulary(mixes[2], trials), abs=error)


def test_the_command_reports_what_simulate_finds(cli, world, tmp_path):
    flags = "--world", SMALL, "--trials", 150, "--runs", 2, "--out", tmp_path / "out", "--json"
    found = cli("replicate", "photographs", *flags).json()
    given = {"learner": "prototype", "trials": 150, "runs": 2, "forced_choice": 4}
    plain = wampimuk.simulate(world, ["passive", "natural"], **given)
    known = plain.runs.groupby("agent")["known"].mean() / 12
    assert found["agents"]["passive"]["known"] == pytest.approx(known["passive"])
    assert found["agents"]["natural"]["accuracy"] == pytest.approx(plain.summary()["accuracy"][1])
    assert found["gaps"]["as it is"] == pytest.approx(known["natural"] - known["passive"])
    assert found["agents"]["rl"]["theory_known"] is None and 0 < found["agents"]["optimal"]["theory_known"] < 1
    page = (tmp_path / "out" / "report.html").read_text()
    assert "in theory (approximate)" in page and "Where the learner looked" in page


@pytest.mark.parametrize(
    ("option", "value", "cause"), [("--world", "rooms", "no photographs"), ("--trials", 0, "trials")]
)
def test_bad_input_is_refused(refusal, option, value, cause):
    assert cause in refusal("replicate", "photographs", option, value)
