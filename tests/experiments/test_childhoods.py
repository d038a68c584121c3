import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simpy
from scipy.special import expit
from scipy.stats import chisquare

import wampimuk
from wampimuk import registry
from wampimuk.datasets.people.wordbank import read_wordbank
from wampimuk.theories.distribution import expected_vocabulary

STORED = Path(__file__).parents[1] / "stored" / "childhood-1"
MONTH = 365 * 24 / 12  # hours
# One word in each place, so that a word's age is the time of the first trial there.
PLACES = pd.DataFrame({"scene": ["home", "park", "zoo"], "object": ["cup", "duck", "yak"], "count": 1})


def live(world, agents="passive", *, days=None, runs=1, learner="fast", coverage=1, **routine):
    routine |= {"years": days / 365} if days else {}
    return wampimuk.childhood(
        world, agents, routine=routine, runs=runs, learner=learner, coverage=coverage, scene_size=1
    )


class Rota:
    """Takes the open situations in turn, and notes what was closed and how many trials each has had."""

    def reset(self, rng):
        self.closed, self.last = [], -1

    def act(self, view):
        self.closed.append([] if view.closed is None else np.flatnonzero(view.closed).tolist())
        self.trials = np.rint(1 / view.feature("untried") - 1)
        self.last = next(j % 3 for j in range(self.last + 1, self.last + 4) if j % 3 not in self.closed[-1])
        return self.last


class Spy:
    """A learner in Python that takes a word for the scene's one object, and counts the words."""

    def reset(self, setting, rng):
        self.heard = np.zeros(setting.words, int)

    def learn(self, trials):
        self.heard += np.bincount(trials.words.ravel(), minlength=len(self.heard))
        return trials.objects


def test_a_plain_childhood_is_a_lifetime_with_a_clock():
    world, settings = (
        "permuted:words=2000,situations=5",
        {"learner": "propose-verify", "scene_size": 2, "coverage": 0.1},
    )
    found = wampimuk.childhood(world, years=0.1, runs=3, **settings).tables["runs"]
    assert (found["trials"] == 36 * 8 * 206).all()
    played = wampimuk.simulate(world, runs=3, engine="kernel", **settings)
    day, trial = np.divmod(played.times("passive") - 1, 8 * 206)
    assert found["months"].tolist() == pytest.approx((24 * day + 8 + (trial + 1) / 206) / MONTH)


def test_vocabulary_and_ages_agree_with_the_trial_count_theory():
    world = wampimuk.load_world("permuted:words=3000,situations=4")
    found = live(world, years=0.5, runs=20, trials_an_hour=20, awake=["07:00-12:00", "14:00-19:00"])
    p, means = world.marginal(world.uniform_mix), found.tables["vocabulary"].groupby("trials")["known"].mean()
    assert means.index.tolist() == [200 * day for day in (0, 30, 61, 91, 122, 152, 182)]
    assert means.tolist() == pytest.approx(expected_vocabulary(p, means.index), rel=0.015)
    by_day_ten = (found.tables["acquisitions"]["months"] < 240 / MONTH).sum() / 20
    assert by_day_ten == pytest.approx(expected_vocabulary(p, 2000)[0], rel=0.025)


@pytest.mark.parametrize(("learner", "years"), [("fast", 6), (Spy(), 2)])
def test_forgetting_reaches_the_steady_state(learner, years):
    world = wampimuk.load_world("zipf:words=3000")
    found = live(world, learner=learner, years=years, awake="00:00-24:00", trials_an_hour=50, half_life_days=2)
    heard = 50 * 24 * world.marginal(np.ones(1))
    known = found.tables["vocabulary"].query("month >= 1")["known"]
    assert known.mean() == pytest.approx((heard / (heard + math.log(2) / 2)).sum(), rel=0.015)


def test_words_lapse_at_night_too():
    found = live("uniform:words=2000", years=1, awake="00:00-00:01", trials_an_hour=10**6, half_life_days=0.5)
    assert found.tables["vocabulary"]["known"][1:].mean() == pytest.approx(2000 / 4, rel=0.035)


def test_forgetting_hides_answers_and_leaves_the_learner_as_it_was():
    def known(half_life):
        routine = {"years": 0.2, "trials_an_hour": 5} | ({"half_life_days": half_life} if half_life else {})
        settings = {"learner": "cooccurrence", "scene_size": 8, "absent": 0.2, "chatter": 1, "runs": 1}
        return wampimuk.childhood("zipf:words=300", routine=routine, **settings).tables["vocabulary"]["known"]

    assert known(1e9).tolist() == known(None).tolist()
    assert 0 < known(3).iloc[-1] < 0.7 * known(None).iloc[-1]


def test_a_python_learner_hears_each_trial_once_even_past_the_goal():
    spy = Spy()
    runs = live("zipf:words=50", learner=spy, days=3, coverage=0.5).tables["runs"]
    assert spy.heard.sum() == runs["trials"][0] == 3 * 8 * 206
    assert runs.equals(live("zipf:words=50", days=3, coverage=0.5).tables["runs"])


def test_a_day_worked_out_on_paper():
    rota = Rota()
    places = {"park": {"open": "09:00-12:00", "travel_minutes": 15}, "zoo": {"travel_minutes": 45, "open": "13-18"}}
    found = live(PLACES, rota, days=1, trials_an_hour=60, situations=places)
    # Home to 8:45, park 9-10, home 10:15-11:15, park 11:30-12, zoo 13-15:15 (too late to come back), home at 16.
    assert rota.closed == [[1, 2], [2], [2], [2], [1]]
    assert rota.trials.tolist() == [105, 90, 0]
    assert found.tables["words"]["months"].tolist() == pytest.approx((np.array([8, 9, 13]) + 1 / 60) / MONTH)
    totals = found.tables["runs"].iloc[0]
    assert (totals["trials"], totals["talk_hours"], totals["travel_hours"]) == (330, 5.5, 2.5)


def test_days_of_the_week_and_waiting():
    weekend = {"open": "10:00-11:00", "days": "Sat-Sun", "travel_minutes": 30}
    found = live(PLACES[2:], days=14, trials_an_hour=60, situations={"zoo": weekend})
    assert found.tables["runs"][["trials", "travel_hours"]].iloc[0].tolist() == [240, 4]
    assert found.tables["words"]["months"][0] == pytest.approx((5 * 24 + 10 + 1 / 60) / MONTH)


def test_a_mix_keeps_its_proportions_among_the_open_situations():
    spy, mix = Spy(), wampimuk.FixedMix([1, 3, 4])
    live(PLACES, mix, learner=spy, days=20, situations={"zoo": {"open": "12:00-24:00"}})
    expected = np.array([1 / 4 + 1 / 8, 3 / 4 + 3 / 8, 4 / 8]) / 2
    assert chisquare(spy.heard, expected * spy.heard.sum()).pvalue > 0.001
    away = {"travel_minutes": 1e-6, "visit_minutes": 5, "trials_an_hour": 12}
    live(PLACES, mix, learner=spy, days=100, situations={"home": {"travel_minutes": 0}}, **away)
    assert chisquare(spy.heard, mix.mix * spy.heard.sum()).pvalue > 0.001


@pytest.mark.parametrize("agent", list(registry.AGENTS))
def test_every_agent_keeps_to_what_is_open(agent):
    if agent == "rl":
        pytest.importorskip("wampimuk.agents.rl.shipped")
    places = {"park": {"days": "tue"}, "zoo": {"days": "wed", "travel_minutes": 10}, "home": {"days": "mon-wed"}}
    found = live(PLACES, agent, days=9, runs=2, situations=places, visit_minutes=5)
    days = found.tables["acquisitions"]["months"] * MONTH // 24
    assert days.tolist() == [0, 1, 2] * 2


@pytest.mark.parametrize("agent", ["planner", "curious"])
def test_an_active_agent_chooses_among_the_open_as_if_the_rest_were_not_there(agent):
    counts = np.eye(40, dtype=int).repeat(3, axis=0)
    shut = {name: {"open": "20:00-21:00"} for name in wampimuk.load_world(counts).situations[::2]}
    found = live(counts, agent, days=1, situations=shut, awake="08:00-10:00", visit_minutes=6, trials_an_hour=600)
    assert found.tables["runs"]["known"][0] == 60
    assert found.tables["words"]["months"].max() * MONTH > 9.9  # one situation a visit, never a mix to fall back on


def test_siblings_take_their_turns():
    def share(**routine):
        return live("uniform:words=2", days=60, awake="0-24", **routine).tables["runs"]["talk_hours"][0] / (60 * 24)

    assert share(siblings=2, play_minutes=0) == pytest.approx(1 / 3, rel=0.01)
    # While one sibling plays, the child has a geometric number of turns; then the sibling has one.
    turns = 1 / (1 - math.exp(-15 / 20))
    assert share(siblings=1, play_minutes=20) == pytest.approx(turns / (turns + 1), rel=0.02)


def test_a_run_depends_on_the_seed_and_its_number_alone():
    busy = {"siblings": 1, "travel_minutes": 5, "half_life_days": 3, "days": 5}
    few, more = (live("permuted:words=300,situations=4", runs=runs, **busy).tables["runs"] for runs in (2, 3))
    assert few.equals(more[:2])
    assert more["known"].nunique() > 1


@pytest.fixture
def norms(tmp_path):
    ages = np.arange(16, 31)
    items = ["Dog", "soda/pop", "ice cream", "mommy*", "can (object)", "can (auxiliary)", "shoe", "yak", "ball"]
    rows = [[item, "toys", *expit(0.3 * (ages - 18 - k))] for k, item in enumerate(items)]
    pd.DataFrame(rows, columns=["definition", "category", *ages]).to_csv(tmp_path / "norms.csv", index=False)
    return tmp_path / "norms.csv"


def test_wordbank_ages_are_where_half_of_the_children_say_a_word(norms):
    assert read_wordbank(norms)["children"].tolist() == pytest.approx(range(18, 27))


def test_the_command_and_the_check_against_children(cli, tmp_path, norms):
    words = ["dog", "pop", "ice+cream", "Mommy", "ball", "shoe", "can"]
    pd.DataFrame({"word": words, "count": 5.0 ** -np.array([0, 1, 2, 3, 4, 5, 0]) * 1e6}).to_csv(
        tmp_path / "w.csv", index=False
    )
    (tmp_path / "days.toml").write_text('years = 2\ntrials-an-hour = 10\nawake = "8:00 - 12:00, 13:00 - 17:00"\n')
    arguments = [
        "childhood",
        tmp_path / "w.csv",
        "--routine",
        tmp_path / "days.toml",
        "--wordbank",
        norms,
        "--runs",
        15,
    ]
    found = cli(*arguments, "--out", tmp_path / "out", "--json").json()
    assert found["months"] == list(range(25))
    own = found["agents"]["passive"]
    assert (own["trials"], own["vocabulary"][-1]) == (730 * 80, 7)
    # Six items match, and only ball and shoe are out of order.
    assert [(row["class"], row["items"]) for row in own["wordbank"]] == [("all", 6), ("nouns", 6)]
    assert own["wordbank"][0]["rho"] == pytest.approx(1 - 6 * 2 / (6 * 35))
    drawn = {path.stem for path in (tmp_path / "out" / "figures").glob("*.png")}
    assert drawn == {"vocabulary-months", "vocabulary-years", "ages", "wordbank-1"}
    assert "words at 18 months" in cli(*arguments).out


def test_frequency_predicts_childrens_nouns(real):
    words, norms = real("childes/childes_english.csv"), real("norms/wordbank_production.csv")
    found = wampimuk.childhood(words, years=1, runs=11, wordbank=norms).wordbank().set_index("class")
    assert found.loc["all", "items"] > 600
    assert found.loc["nouns", "rho_low"] > 0.3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("year = 3", "did you mean 'years'"),
        ("years = 1000", "years must be at most 120"),
        ('awake = "22:00-06:00"', "within one day"),
        ('awake = "8am-5pm"', "24-hour clock"),
        ("awake = 08:00-16:00", "not valid TOML"),
        ("siblings = 1.5", "whole number"),
        ('situations = ["park"]', "[situations.kitchen]"),
        ("[situations.park]\ntravel_minutes = 3", "unknown situation 'park'"),
        ("[situations.situation1]\nsiblings = 3", "unknown setting of the situation"),
        ('[situations.situation1]\ndays = ["someday"]', "unknown day"),
        ("travel_minutes = 240", "can reach no situation"),
    ],
)
def test_bad_routines(refusal, tmp_path, text, cause):
    (tmp_path / "days.toml").write_text(text)
    assert cause in refusal("childhood", "zipf:words=5", "--routine", tmp_path / "days.toml")


def test_a_stored_childhood_still_opens():
    assert wampimuk.load_results(STORED).summary()["trials"].tolist() == [36 * 8 * 206]


@pytest.mark.parametrize("learner", ["fast", "eliminative"])
def test_touring_and_passing_over_known_words_change_nothing(learner):
    """A recording plays every trial, and one visit at a time."""
    places = {"situation1": {"travel_minutes": 0, "open": "8-12"}, "situation2": {"travel_minutes": 0}}
    routine = {"years": 0.2, "siblings": 2, "travel_minutes": 5, "half_life_days": 0.7, "situations": places}
    given = {"routine": routine, "learner": learner, "scene_size": 2, "runs": 2, "coverage": 0.3}
    quick, slow = (
        wampimuk.childhood("permuted:words=200,situations=5", record=each, **given) for each in (False, True)
    )
    for name, table in quick.tables.items():
        pd.testing.assert_frame_equal(table, slow.tables[name])


def test_the_queue_against_simpys():
    clock, rng, talked = simpy.Environment(), np.random.default_rng(0), []
    caregiver = simpy.Resource(clock)

    def person(play):
        while True:
            yield clock.timeout(play * rng.standard_exponential())
            with caregiver.request() as turn:
                yield turn
                yield clock.timeout(10)
            talked.append(10 * (not play))

    for play in (0, 40, 40, 40):
        clock.process(person(play))
    clock.run(200 * 24 * 60)
    found = live(
        "uniform:words=2", days=200, awake="0-24", siblings=3, play_minutes=40, turn_minutes=10, trials_an_hour=1
    )
    assert found.tables["runs"]["talk_hours"][0] == pytest.approx(sum(talked) / 60, rel=0.02)
