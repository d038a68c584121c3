"""`optimal` and `planner` with the theory of pairs, and the candidates that an informed agent is shown."""

import numpy as np
import pytest

import wampimuk
from tests.elimination import HOUSE, WORDS, photographed
from wampimuk.learners.eliminative import Eliminative

WORLD = photographed(HOUSE)
ROOMS = wampimuk.load_world("rooms:words=80,situations=12,photographs=200,together=0.4,seed=5", scenes="whole")
SETTINGS = {"learner": "eliminative", "learnable": True}


def simulate(world, agent, **given):
    return wampimuk.simulate(world, {"it": agent}, **SETTINGS | {"runs": 4} | given)


class Sets:
    """Elimination as a user might write it, with no `associations`."""

    traits = wampimuk.LearnerTraits(eliminates=True)

    def reset(self, setting, rng):
        self.left = {}

    def learn(self, trials):
        answers = []
        for [word], objects in zip(trials.words.tolist(), trials.objects.tolist(), strict=True):
            left = self.left[word] = self.left.get(word, set(objects)) & set(objects) - {-1}
            answers.append([min(left) if len(left) == 1 else -1])
        return answers


class Heir(Eliminative):
    pass


@pytest.mark.parametrize(
    ("option", "given", "paired"),
    [
        ("", {}, True),
        ("", {"learner": Heir()}, True),
        ("", {"learner": Sets()}, True),
        ("", {"learner": "fast"}, False),
        ("", {"learner": "eliminative:mutual_exclusivity=true"}, False),
        ("", {"scenes": "drawn", "scene_size": 2}, True),
        ("", {"learner": "propose-verify"}, True),
        (":theory=hearing", {}, False),
        (":theory=pairs", {"learner": "eliminative:mutual_exclusivity=true"}, True),
        (":theory=pairs", {"scenes": "drawn", "scene_size": 2}, True),
    ],
)
def test_each_uses_the_theory_that_it_should_and_says_so(option, given, paired):
    agents = ["optimal" + option, "planner" + option]
    results = wampimuk.simulate(WORLD, agents, **SETTINGS | given, runs=2, max_trials=1500)
    assert [("seen together" in each["knows"]) for each in results.settings["agents"].values()] == [paired] * 2
    mix = results.rows("mixes", agents[0])["share"].tolist()
    assert (mix == list(wampimuk.plan(WORLD).mix.values())) != paired
    assert np.isfinite(results.times(agents[1])).all()


def test_sweeps_childhoods_and_new_worlds_get_the_learner_s_theory(tmp_path):
    swept = wampimuk.sweep(world=WORLD, agent="optimal", runs=2, out=tmp_path, **SETTINGS).table("mixes")
    assert swept["share"].tolist() == list(wampimuk.plan(WORLD, learner="eliminative").mix.values())
    assert simulate(lambda rng: WORLD, "planner").runs.equals(simulate(WORLD, "planner").runs)
    routine = {"years": 0.01, "situations": {"shop": {"open": "10:00-11:00"}}}
    lived = wampimuk.childhood(WORLD, ["optimal", "planner"], routine=routine, runs=2, **SETTINGS)
    assert (lived.tables["runs"]["known"] == 4).all()
    assert all("seen together" in each for each in lived.settings["knows"].values())


@pytest.mark.parametrize(
    "given", [{}, {"dwell": 5, "coverage": 0.8}, {"labels": 2, "chatter": 1, "absent": 0.001, "coverage": 0.2}]
)
def test_the_planner_lives_the_same_lifetimes_in_the_environment(given):
    played, stepped = (simulate(ROOMS, "planner", engine=engine, runs=2, **given).runs for engine in ("auto", "env"))
    assert played.equals(stepped) and not played["censored"].any()


def test_the_planner_goes_where_a_rival_can_be_ruled_out():
    """Both are heard most at home. Away, the lamp is alone once in 20 trials, and at home never."""
    world = photographed({"home": [{"lamp": 9, "bed": 1}], "away": [{"lamp": 1}, {"bed": 19}]})
    times = simulate(world, "planner", runs=1000).times("it")
    assert times.mean() == pytest.approx(20 + 20 / 19 - 1, rel=0.08)


def test_the_planner_beats_the_best_mix_and_the_planner_for_hearing():
    agents = ["planner", "optimal", "planner:theory=hearing"]
    found = wampimuk.simulate(ROOMS, agents, runs=200, **SETTINGS).summary(0.99)
    assert found["median_high"][0] < found["median_low"][1:].min()


@pytest.mark.parametrize("learner", ["eliminative", "cooccurrence"])
def test_an_informed_agent_sees_the_candidates_by_the_world_s_own_numbers(learner):
    seen = []

    class Stays:
        observe = "informed"

        def act(self, view):
            pairs = {(WORDS[word], WORDS[thing]) for word, thing in zip(*view.candidates(), strict=True)}
            seen.append((pairs, np.array(WORDS)[view.lacking].tolist()))
            return wampimuk.Visit(0, 500)

    simulate(WORLD, Stays(), learner=learner, runs=1, trials=1000, chatter=1)
    left = {("lamp", "lamp"), ("lamp", "bed"), ("cup", "cup"), ("cup", "bed"), ("cup", "lamp")}
    assert seen == [(set(), ["bed", "cup", "lamp", "pan"]), (left, ["cup", "lamp", "pan"])]


@pytest.mark.parametrize("peek", [lambda view: view.candidates(), lambda view: view.lacking])
def test_an_agent_of_experience_does_not(peek):
    with pytest.raises(AttributeError, match="informed"):
        simulate(WORLD, type("Peeks", (), {"act": staticmethod(peek)}))


def test_short_of_every_word_no_mix_on_a_grid_is_much_quicker():
    world = wampimuk.load_world("rooms:words=60,situations=2,photographs=400,together=0.3,seed=1", scenes="whole")
    grid = {str(share): wampimuk.FixedMix([share, 1 - share]) for share in np.linspace(0.05, 0.95, 10)}
    agents = {"optimal": "optimal", "for every word": "optimal:minimise=bound", **grid}
    medians = wampimuk.simulate(world, agents, runs=1000, coverage=0.6, **SETTINGS).runs.groupby("agent")["trials"]
    medians = medians.median()
    assert medians["optimal"] < 1.05 * medians[list(grid)].min() < 0.95 * medians["for every word"]


@pytest.mark.parametrize("learner", ["eliminative", "pursuit"])
def test_optimal_leaves_the_paper_s_mix_where_that_hides_words(learner):
    counts = np.zeros((8, 3))
    counts[:2, 0], counts[2:, 1], counts[:, 2] = 1, 1, [1, 1, 1, 1, 1, 1, 1, 0.001]
    counts[2, 2] = 50  # so the paper's mix meets the first two only where they are never apart
    assert list(wampimuk.plan(counts).mix.values())[2] == 0
    assert np.isfinite(wampimuk.simulate(counts, "optimal", learner=learner, runs=5).times("optimal")).all()
    with pytest.raises(wampimuk.InputError, match="can never finish"):
        wampimuk.simulate(counts, "optimal:theory=hearing", learner="eliminative")
