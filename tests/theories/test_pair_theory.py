"""`theory` and `plan` for elimination, against enumeration, a plain programme and the reference figures."""

import numpy as np
import pytest
from scipy.optimize import brentq, linprog

import wampimuk
from tests.elimination import HOUSE, WORDS, drawn_trials, finished_by, pair_rate, photographed, whole_trials
from wampimuk.theories.distractors import left_out
from wampimuk.theories.pairs import pairs_of

WORLD, NONE = photographed(HOUSE), np.empty(0, int)
COUNTS = np.array([[1e5, 1, 0], [5, 0, 0], [2, 3, 5], [1, 7, 1], [0.01, 0, 3], [40, 2, 0], [3, 3, 0]])


def theory(world=WORLD, agent="passive", **given):
    return wampimuk.theory(world, agent, **{"learner": "eliminative"} | given)


def test_whole_scenes_give_the_enumerated_rates_and_their_roots():
    mix = [0.2, 0.5, 0.3]
    trials, found = whole_trials(HOUSE, mix), theory(agent=wampimuk.FixedMix(mix))
    rivals = {word: set().union(*(scene for _, target, scene in trials if target == word)) - {word} for word in WORDS}
    rates = [[pair_rate(trials, word, rival) for rival in rivals[word]] for word in WORDS[:4]]

    def root(chances):
        return brentq(lambda t: np.prod(1 - (1 - np.array(chances)) ** t) - 0.5, 1, 1e4)

    assert (found.learnable, found.learnable_with_exclusivity) == (4, 5)
    assert (found.hidden, found.slowest) == ({"pillow": ["lamp", "bed"]}, ("cup", "pan"))
    expected = min(map(min, rates)), root([*map(min, rates)]), root(np.concatenate(rates))
    assert (found.p_min, found.lower, found.upper) == pytest.approx(expected)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 7])
def test_drawn_scenes_give_the_enumerated_rates(size):
    mix, pairs = np.array([0.5, 0.2, 0.3]), pairs_of(wampimuk.load_world(COUNTS), size, NONE)
    trials = drawn_trials(COUNTS, size, mix)
    listed = dict(zip(zip(pairs.words, pairs.rivals, strict=True), pairs.rates(mix), strict=True))
    for word, rival in np.ndindex(7, 7):
        if (rate := pair_rate(trials, word, rival)) == 0:
            assert (word, rival) not in listed
        else:
            assert listed.get((word, rival), listed[word, -1]) == pytest.approx(rate, rel=1e-9, abs=0)
    assert pairs.rows(np.arange(len(listed))) @ mix == pytest.approx(pairs.rates(mix), rel=1e-12, abs=0)


@pytest.mark.parametrize("size", [2, 10, 59])
def test_equal_objects_are_left_out_equally_often(size):
    assert left_out(np.full(60, 1 / 60), size)[3, 40] == pytest.approx((60 - size) / 59, rel=1e-10)


def test_scenes_of_one_object_give_the_ideal_learner_s_root():
    found, ideal = theory("zipf:words=60000", scene_size=1), wampimuk.theory("zipf:words=60000")
    assert (found.lower, found.upper, found.p_min) == pytest.approx((ideal.estimate, ideal.estimate, ideal.p_min))


@pytest.mark.parametrize("coverage", [0.25, 0.75, 1])
@pytest.mark.parametrize("epsilon", [0.02, 0.5, 0.9])
def test_the_true_quantile_lies_between_the_bounds(coverage, epsilon):
    found = theory(coverage=coverage, epsilon=epsilon, learnable=True)
    true = np.argmax(finished_by(whole_trials(HOUSE, [1 / 3] * 3), 4 * coverage) >= 1 - epsilon)
    assert found.lower <= true <= found.upper + 2 * (coverage == 1)
    assert found.quantile == pytest.approx(true, rel=0.2, abs=1)


def test_bounds_short_of_every_word_close_on_the_ideal_learner_s_time():
    found = theory("zipf:words=20000", coverage=0.9, scene_size=1)
    true = wampimuk.theory("zipf:words=20000", coverage=0.9).quantile
    assert 0.99 * true < found.lower < true < found.upper < 1.01 * true


@pytest.mark.parametrize(("scenes", "size"), [("whole", 1), ("drawn", 3)])
def test_the_plan_equals_the_programme_on_every_pair(scenes, size):
    world = wampimuk.load_world("rooms:words=40,situations=8,photographs=150,together=0.5", scenes=scenes)
    found = wampimuk.plan(world, learner="eliminative", scene_size=size, minimise="bound")
    hidden = [world.words.index(word) for word in theory(world, scene_size=size).hidden]
    pairs = pairs_of(world, size, np.array(sorted(hidden), int))
    rows = np.array([pairs.rates(corner) for corner in np.eye(8)]).T
    best = 1 / linprog(np.ones(8), -rows, -np.ones(len(rows))).fun
    assert (found.p_min_optimal, found.dual_bound) == pytest.approx((best, best))
    assert (rows @ list(found.mix.values())).min() == pytest.approx(best)
    assert (found.p_min_passive, found.learnable) == pytest.approx((rows.mean(axis=1).min(), 40 - len(hidden)))


def test_mutual_exclusivity_gets_its_words_and_no_bound():
    world = photographed({"room": [{"cup": 1, "saucer": 1, "table": 1}, {"table": 1}, {"table": 1, "lamp": 1}]})
    found = theory(world, learner="eliminative:mutual_exclusivity=true")
    assert (found.learnable, found.lower, found.upper, found.p_min) == (2, None, None, None)
    assert found.hidden == {"cup": ["saucer", "table"], "saucer": ["cup", "table"]}
    none = theory(photographed({"room": [{"cup": 1, "saucer": 1}]}))
    assert (none.learnable, none.upper, len(none.hidden)) == (0, None, 2)


def test_the_commands(cli):
    whole = "rooms", "--scenes", "whole", "--learner", "eliminative"
    found = cli("theory", *whole, "--agent", "natural", "--agent", "optimal", "--json").json()
    assert found["learnable"] == 300 - len(found["hidden"]) and found["lower"] < found["upper"]
    assert found["p_min"] == cli("plan", *whole, "--json").json()["p_min_optimal"] > found["agents"]["natural"]["p_min"]
    word, others = next(iter(found["hidden"].items()))
    assert f"{word}: always with {others[0]!r}" in cli("theory", *whole).out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("theory rooms --learner integrated", "simulate it"),
        ("plan rooms --learner eliminative:mutual_exclusivity=true", "no theory"),
        ("theory rooms --learner eliminative --agent optimal:theory=pairs,minimise=median", "for a bound"),
        ("theory rooms --learner eliminative --agent planner", "fixed mix"),
        ("theory rooms --learner eliminative --agent optimal:theory=pears", "did you mean 'pairs'"),
        ("theory rooms --learner eliminative --scenes whole --scene-size 3", "no scene_size"),
        ("theory rooms --learner eliminative --scenes whole --agent optimal:theory=hearing", "never finish"),
        ("plan zipf --learner eliminative --scene-size 2", "limit is 20,000,000"),
    ],
)
def test_refusals(refusal, command, cause):
    assert cause in refusal(*command.split())


def test_ade20k(real):
    world = wampimuk.load_world(real("ade20k/index_ade20k.mat"), scenes="whole")
    found, agents = wampimuk.plan(world, learner="eliminative"), ["passive", "natural", "optimal"]
    assert (found.p_min_passive, found.p_min_optimal) == pytest.approx((1.550617e-8, 4.200864e-6), rel=1e-6, abs=0)
    passive, natural = theory(world), theory(world, "natural")
    assert (passive.learnable, passive.learnable_with_exclusivity) == (712, 2330)
    bounds = passive.lower, passive.upper, natural.lower, natural.upper
    assert bounds == pytest.approx((2.091e8, 2.659e8, 2.283e6, 2.659e6), rel=3e-4)
    assert (passive.quantile, natural.quantile) == pytest.approx((2.1e8, 2.35e6), rel=0.07)
    results = wampimuk.simulate(world, agents, learner="eliminative", learnable=True, runs=100)
    for row in results.summary(0.99).itertuples():
        lower, upper = results.pair_bounds[row.agent].loc[0.5]
        assert row.median_low < upper and lower < row.median_high
