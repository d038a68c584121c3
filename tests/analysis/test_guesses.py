"""First-guess accuracy."""

import numpy as np
import pytest

import wampimuk
from wampimuk.analysis.statistics import share


def test_the_interval_covers_when_words_in_a_lifetime_are_not_independent():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(2000):
        words = rng.integers(150, 200, 20)
        _, low, high = share(rng.binomial(words, rng.beta(6, 14, 20)), words)
        covered += low <= 0.3 <= high
    assert covered / 2000 == pytest.approx(0.95, abs=0.018)


def test_stored_results_report_guesses(tmp_path):
    lived = wampimuk.simulate("creatures", learner="crossmodal", scene_size=5, coverage=0.5, absent=0.2, runs=4)
    wampimuk.save_results(lived, tmp_path)
    results = wampimuk.load_results(tmp_path)
    page = wampimuk.report(tmp_path).read_text()
    assert "first guess right" in page
    assert (tmp_path / "figures/guesses.pdf").exists()

    scenes = results.tables["examples"].groupby("word")
    assert (scenes["referent"].sum() == 1).all() and np.allclose(scenes["likelihood"].sum(), 1)


def test_examples_go_both_ways_right_and_wrong():
    tables = wampimuk.simulate("creatures", learner="crossmodal", scene_size=5, coverage=0.5, runs=1).tables
    scenes, named = (
        rows.loc[rows.groupby(key)["likelihood"].idxmax()]
        for rows, key in ((tables["examples"], "word"), (tables["named_examples"], "name"))
    )
    assert (scenes["referent"].sum(), (named["word"] == named["name"]).sum(), len(scenes), len(named)) == (3, 3, 6, 6)
    assert tables["word_guesses"].set_index("word")["right"][scenes["word"]].tolist() == scenes["referent"].tolist()


def test_other_learners_have_none():
    results = wampimuk.simulate("creatures", runs=2)
    assert "first_guess" not in results.summary()
