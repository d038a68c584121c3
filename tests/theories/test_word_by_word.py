"""Theory from hearing curves, against closed forms and played lifetimes."""

from itertools import islice, repeat
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

import wampimuk
from wampimuk.theories import equal_words
from wampimuk.theories.hearing_curves import shared_curve

SPARSE = "sunlike:words=60,situations=6"


def mean_time(known):
    """The mean time to know every word, from each one's chance of being known at a time on the Poisson clock."""
    return integrate.quad(lambda t: 1 - np.prod(known(t)), 0, np.inf, limit=200)[0]


@pytest.mark.parametrize(("words", "size"), [(5, 4), (40, 4), (1000, 10)])
def test_guess_and_test_matches_its_closed_form(words, size):
    """1 - a(k) = C / (C + 1) r^(k - 1), summed over a Poisson number of hearings."""
    others = size - 1
    r = 1 - (1 - others / (words - 1)) / size
    scale = others / size / r

    def known(hearings):
        return 1 - np.exp(-hearings) * (1 - scale) - scale * np.exp(-hearings * (1 - r))

    found = wampimuk.theory(f"uniform:words={words}", learner="propose-verify:alpha=1", scene_size=size)
    assert found.mean == pytest.approx(words * mean_time(lambda hearings: known(hearings) ** words), rel=1e-5)
    assert found.distribution.error == 0 and "Markov chain" in found.distribution.method
    if words == 1000:  # the clock is then all but the trials
        assert known(found.quantile / words) ** words == pytest.approx(0.5, abs=0.002)


def test_played_guess_and_test_agrees():
    given = {"learner": "propose-verify:alpha=1", "scene_size": 4}
    time = wampimuk.theory("uniform:words=12", **given).distribution
    played = wampimuk.simulate("uniform:words=12", engine="kernel", runs=1500, **given)
    times = played.times("passive")
    assert times.mean() == pytest.approx(time.mean, rel=0.03)
    assert max(abs(np.mean(times <= t) - time.cdf(t)) for t in range(100, 600, 10)) < 0.04
    known = played.readings("curves", "passive").loc[:300]
    assert known.mean(axis=1).to_numpy() == pytest.approx(time.expected_known(known.index), abs=0.15)
    assert known.std(axis=1).to_numpy() == pytest.approx(time.sd_known(known.index), abs=0.1)


def test_the_chain_for_elimination_matches_inclusion_and_exclusion():
    words, others = 9, 4

    def all_recur(some):
        return comb(words - 1 - some, others - some) / comb(words - 1, others)

    def unknown(k):
        return sum((-1) ** (j + 1) * comb(others, j) * all_recur(j) ** (k - 1) for j in range(1, others + 1))

    assert list(islice(equal_words.elimination(words, others), 12)) == pytest.approx([1, *map(unknown, range(1, 12))])


@pytest.mark.parametrize("trials", [0, 1, 7, 3000])
def test_a_curve_is_averaged_over_the_binomial_and_the_poisson(trials):
    curves = shared_curve(iter(0.99 ** np.arange(10**4)), 3)
    p = np.array([1e-9, 0.3, 1.0])
    assert curves.known_after(p, trials) == pytest.approx(1 - (1 - 0.01 * p) ** trials, abs=1e-12)
    assert curves.unknown_at(p, trials) == pytest.approx(np.exp(-0.01 * p * trials), rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("learner", ["eliminative", "fazly"])
def test_estimated_curves_are_within_their_error_where_a_rival_is_nearly_always_there(learner):
    """With three words and scenes of two, a word is known once it has been heard with each of the others."""
    p = np.array([0.9, 0.08, 0.02])
    rates = np.array([p[i] * p[j] / (1 - p[i]) for i in range(3) for j in range(3) if i != j])
    world = pd.DataFrame({"scene": "here", "object": list("abc"), "count": 100 * p})
    found = wampimuk.theory(world, learner=learner, scene_size=2)
    error = found.distribution.error
    assert found.distribution.label == "estimated" and 0 < error < 0.04
    assert found.mean == pytest.approx(mean_time(lambda t: -np.expm1(-rates * t)), rel=3 * error)


def test_the_time_of_a_learner_that_loses_words_is_when_it_first_touches_the_goal():
    """Its chance of being at the goal on a given trial would give a far later median."""
    given = {"learner": "propose-verify:d=0.1", "scene_size": 3, "coverage": 0.7}
    time = wampimuk.theory("uniform:words=10", **given).distribution
    played = wampimuk.simulate("uniform:words=10", engine="kernel", runs=1200, **given)
    for share in (0.25, 0.5, 0.75):
        assert time.quantile(share) == pytest.approx(np.quantile(played.times("passive"), share), rel=0.12)
    assert time.expected_known(time.quantile(0.5))[0] < 6
    known = played.readings("curves", "passive").loc[:300]
    assert known.mean(axis=1).to_numpy() == pytest.approx(time.expected_known(known.index), abs=0.2)


@pytest.mark.parametrize(
    ("world", "learner"),
    [("zipf:words=60", "pursuit"), ("creatures:words=40,situations=4,seed_words=30,images=4", "crossmodal")],
)
def test_an_approximation_is_labelled_and_near(world, learner):
    results = wampimuk.simulate(world, learner=learner, coverage=0.8, runs=80)
    time = results.ideal["passive"]
    assert results.settings["agents"]["passive"]["engine"] == "kernel"
    assert time.label == "approximate" and "It is an approximation" in time.method
    assert time.mean == pytest.approx(results.times("passive").mean(), rel=0.1)


@pytest.mark.parametrize("learner", ["uncertainty", "crossmodal:retrain=true", "shuffled"])
def test_a_learner_whose_words_are_tied_together_has_none(learner, refusal):
    assert "has no theory" in refusal("theory", "uniform:words=5", "--learner", learner)


def test_the_command_gives_the_vocabulary_and_says_how(cli):
    command = "theory", "zipf:words=20", "--learner", "propose-verify", "--coverage", 0.9
    found = cli(*command, "--json").json()
    assert (found["goal"], found["label"]) == (18, "estimated")
    assert found["vocabulary"]["trials"][-1] == found["quantile"]
    assert 15 < found["vocabulary"]["mean"][-1] < 18 and 0.5 < found["vocabulary"]["sd"][-1] < 2
    assert found["method"] in " ".join(cli(*command).out.split())


def test_coverage_is_counted_as_simulate_counts_it_while_that_is_in_reach():
    rows = [("pond", "duck"), ("pond", "reed"), *(("town", thing) for thing in "abcdefgh")]
    world = pd.DataFrame(rows, columns=["scene", "object"]).assign(count=1)
    goals = [
        wampimuk.theory(world, learner="eliminative", **given).goal
        for given in ({"coverage": 0.5}, {"coverage": 0.5, "learnable": True}, {})
    ]
    assert goals == [5, 4, 8]


def test_the_learner_that_a_user_holds_is_not_played():
    learner = wampimuk.ProposeVerify()
    wampimuk.theory("uniform:words=5", learner=learner)
    assert learner.memory == ()


@pytest.mark.parametrize("learner", ["propose-verify", "eliminative"])
@pytest.mark.parametrize("world", [SPARSE, "rooms:words=60,situations=8,photographs=200"])
def test_optimal_and_planner_follow_the_learner(world, learner):
    scenes = "whole" if "rooms" in world else None
    given = {"learner": learner, "coverage": 0.9, "learnable": True, "scenes": scenes}

    def times(agent, runs):
        return np.log(wampimuk.simulate(world, agent, runs=runs, **given).times(agent))

    optimal = times("optimal", 60)
    assert stats.ttest_ind(optimal, times("natural", 60), alternative="greater").pvalue > 0.05
    assert np.median(times("planner", 8)) < np.median(optimal)


def test_the_plan_allows_for_a_word_that_needs_more_hearings():
    """The two places are alike for `fast`, but in one a common object takes long to rule out."""
    counts = {"clear": [1] * 12, "cluttered": [30] + [1] * 11}
    rows = [(place, f"{place}{k}", n) for place, each in counts.items() for k, n in enumerate(each)]
    world = wampimuk.load_world(pd.DataFrame(rows, columns=["scene", "object", "count"]))
    for_hearing = wampimuk.plan(world, minimise="median").mix
    plan = wampimuk.plan(world, learner="eliminative", scene_size=3)
    assert plan.mix["cluttered"] > for_hearing["cluttered"] + 0.1
    other = wampimuk.theory(world, wampimuk.FixedMix(list(for_hearing.values())), learner="eliminative", scene_size=3)
    assert plan.median < 0.95 * other.quantile


def test_on_ade20k_it_has_the_reference_quartiles(real):
    time = wampimuk.theory(real("ade20k/scene_object.csv"), learner="propose-verify", coverage=0.9).distribution
    assert [time.quantile(share) for share in (0.25, 0.5, 0.75)] == pytest.approx([0.953e8, 1.025e8, 1.102e8], rel=0.03)


@pytest.mark.parametrize(("words", "trials"), [(2000, 300), (2000, 1000), (20, 300)])
def test_a_short_run_has_whole_curves_or_none(words, trials):
    """With scenes of one a word is known once heard, so a history that was cut short would show as too few words."""
    given = {"learner": "eliminative", "scene_size": 1, "coverage": 0.001, "trials": trials, "runs": 1}
    world = wampimuk.load_world(f"zipf:words={words}")
    theories = wampimuk.simulate(world, **given).theories
    heard = (1 - (1 - world.marginal(world.uniform_mix)) ** trials).sum()
    assert theories or words > trials
    for time in theories.values():
        assert time.expected_known(trials)[0] == pytest.approx(heard, rel=1e-6)


def test_a_chain_that_does_not_settle_is_not_used():
    assert shared_curve(repeat(0.5), 3) is None


def test_a_plan_states_the_error_of_an_estimated_speed_up():
    plan = wampimuk.plan("permuted:words=20,situations=3", learner="propose-verify:alpha=1", coverage=0.8)
    assert 0.005 < plan.speed_up_error / plan.speed_up < 0.015  # each median's is just under 1%
    assert wampimuk.plan("permuted:words=20,situations=3").speed_up_error is None


@pytest.mark.parametrize("learner", ["propose-verify", "eliminative"])
def test_optimal_visits_the_words_with_a_companion_if_the_goal_needs_them(learner):
    rows = [("pond", "duck"), ("pond", "reed"), *(("town", thing) for thing in "abcdefgh")]
    world = pd.DataFrame(rows, columns=["scene", "object"]).assign(count=1)
    results = wampimuk.simulate(world, "optimal", learner=learner, scene_size=4, coverage=0.9, trials=500, runs=1)
    assert results.tables["mixes"]["share"].tolist() == pytest.approx([0.2, 0.8])
