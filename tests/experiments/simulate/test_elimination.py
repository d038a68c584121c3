"""Elimination's jumps against the trial loop and a Markov chain, and what is refused, stored and reported."""

import numpy as np
import pytest
from scipy import stats

import wampimuk
from tests.elimination import HOUSE, drawn_trials, finished_by, photographed, whole_trials
from wampimuk.analysis.reports.summaries import describe

WORLD, RUNS, UNIFORM = photographed(HOUSE), 3000, [1 / 3] * 3
NO_SHOP = {"homebody": wampimuk.FixedMix([1, 1, 0])}


def simulate(world=WORLD, agents="passive", **given):
    return wampimuk.simulate(world, agents, **{"learner": "eliminative", "learnable": True, "runs": 5} | given)


def engine_of(results):
    return results.settings["agents"][results.agents[0]]["engine"]


@pytest.mark.parametrize(
    ("used", "given", "goal"),
    [
        ("kernel", {"engine": "kernel", "chatter": 2}, 4),
        ("jump", {}, 4),
        ("jump", {"coverage": 0.5, "chatter": 2}, 2),
        ("jump", {"coverage": 0.6, "learnable": False}, 3),
        ("jump", {"max_trials": 40}, 4),
    ],
)
def test_each_engine_agrees_with_the_chain(used, given, goal):
    results = simulate(runs=RUNS, **given)
    times, exact = results.times("passive"), finished_by(whole_trials(HOUSE, UNIFORM), goal)
    exact = exact[: given.get("max_trials", len(exact)) + 1]
    assert engine_of(results) == used
    assert max(abs((times <= t).mean() - chance) for t, chance in enumerate(exact)) < stats.kstwo.isf(1e-3, RUNS)
    assert np.minimum(times, len(exact)).mean() == pytest.approx((1 - exact).sum(), rel=0.045)


def test_jumps_agree_with_the_trial_loop_among_many_photographs():
    world = wampimuk.load_world("rooms:words=150,situations=6,photographs=300,together=0.2", scenes="whole")
    jumped, played = (
        simulate(world, "natural", runs=1000, coverage=0.8, engine=engine).times("natural")
        for engine in ("auto", "kernel")
    )
    assert stats.ks_2samp(1.05 * jumped, played).pvalue < 1e-3 < stats.ks_2samp(jumped, played).pvalue


def test_jumps_give_the_chain_s_curve_and_each_word_s_trial():
    results, trials = simulate(runs=RUNS, trials=60, acquisitions=True), whole_trials(HOUSE, UNIFORM)
    curve, table = results.readings("curves", "passive").mean(axis=1), results.tables["acquisitions"]
    exact = sum(finished_by(trials, goal, 61) for goal in range(1, 5))
    assert engine_of(results) == "jump" and curve.to_numpy() == pytest.approx(exact[curve.index], abs=0.04)
    learned = table["trial"].notna().groupby(table["word"], observed=False).mean()
    assert learned["pillow"] == 0 and learned["lamp"] == pytest.approx(1 - (1 - 1 / 48) ** 60, abs=0.025)
    assert (table.groupby("run")["trial"].count().to_numpy() == results.runs["known"]).all()


@pytest.mark.parametrize(
    "given",
    [
        {"labels": 2},
        {"absent": 0.01},
        {"forced_choice": 2},
        {"record": True},
        {"agents": "planner"},
        {"learner": "eliminative:mutual_exclusivity=true"},
    ],
    ids=str,
)
def test_there_are_no_jumps_where_they_would_not_be_exact(given):
    results = simulate(**given)
    assert engine_of(results) == "kernel"
    assert bool(results.pair_bounds) == (not given.keys().isdisjoint({"forced_choice", "record"}))


def test_cooccurrence_keeps_the_promise_of_its_trait():
    one, other = (simulate(learner=each, engine="kernel", runs=50) for each in ("eliminative", "cooccurrence"))
    assert one.runs.equals(other.runs)


def test_a_mix_that_cannot_finish_is_refused_unless_trials_are_limited():
    with pytest.raises(wampimuk.InputError, match=r"homebody can never finish.* 2 of .*'lamp': always with 'bed'"):
        simulate(agents=NO_SHOP)
    limited = simulate(agents=NO_SHOP, max_trials=1e15)
    assert limited.runs["censored"].all() and (limited.runs["known"] == 2).all() and not limited.pair_bounds
    for given in ({"coverage": 0.5}, {"learner": "eliminative:mutual_exclusivity=true"}, {"learner": "fast"}):
        assert not simulate(agents=NO_SHOP, **given).runs["censored"].any()


def test_the_bounds_of_drawn_scenes_hold_the_chain_s_quantiles():
    counts = np.array([[90, 1], [5, 20], [2, 30], [1, 0]])
    band = simulate(counts, scene_size=2, learnable=False).pair_bounds["passive"]
    true = np.searchsorted(finished_by(drawn_trials(counts, 2, [0.5, 0.5]), 4, 30_000), band.index)
    assert (band["lower"] <= true).all() and (true <= band["upper"] + 2).all() and band["upper"][0.5] < 1.1 * true[4]


def test_a_stored_run_is_reported_with_its_bounds_and_its_own_words(tmp_path):
    wampimuk.save_results(simulate(agents=["passive", "optimal"], runs=30), tmp_path)
    results, page = wampimuk.load_results(tmp_path), wampimuk.report(tmp_path).read_text()
    found = wampimuk.theory(WORLD, "optimal", learner="eliminative")
    assert f"{found.lower:,.0f} to {found.upper:,.0f}" in page and (tmp_path / "figures/pair-bounds.png").exists()
    assert "all of the 4 learnable words" in describe(results) and "whole scenes from 7 photographs" in page
    exact = (1 - finished_by(whole_trials(HOUSE, UNIFORM), 4)).sum()
    assert results.ideal["passive"].mean == pytest.approx(exact, rel=0.12)
