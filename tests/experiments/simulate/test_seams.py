"""A user's source and observer, the two stages of a trial, and a childhood's replay."""

from contextlib import suppress

import numpy as np
import pytest
from scipy.stats import chisquare

import wampimuk
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.engine.sources.layout import HEAD, SCENE_LENGTH, THINGS, UTTERANCE_LENGTH, WORDS, new_trial
from wampimuk.worlds.options import Options

WORLD = "permuted:words=20,situations=3"
DOG, HOUND, CAT, THE = range(4)
BALL, PUP, KITTEN = range(3)


class Story(wampimuk.Source):
    """Two names for one object, an object with none, and a word that names nothing."""

    gold = wampimuk.Gold(["dog", "hound", "cat", "the"], ["ball", "pup", "kitten"], [PUP, PUP, KITTEN, -1])
    scene_size = utterance_size = 2
    trials = (
        ([THE, DOG], [PUP, KITTEN]),
        ([], [BALL]),
        ([DOG, THE], [BALL, PUP]),
        ([HOUND, HOUND], [PUP, BALL]),
        ([THE], []),
        ([CAT], [KITTEN]),
        ([HOUND], [KITTEN, PUP]),
        ([THE], [BALL]),
    )

    def fill(self, block, start):
        coming = self.trials[start : start + len(block.words)]
        for row, (words, objects) in enumerate(coming):
            block.words[row, : len(words)], block.objects[row, : len(objects)] = words, objects
        return len(coming)


def story(**changes):
    return type("Tale", (Story,), changes)()


@pytest.mark.parametrize(
    ("learner", "acquired"), [("fast", [1, 4, 6]), ("eliminative", [3, 7, 6]), ("cooccurrence", [3, 7, 6])]
)
def test_a_source_with_synonyms_and_empty_words_worked_out_on_paper(learner, acquired):
    results = wampimuk.simulate(Story(), learner=learner, runs=2, record=True)
    assert results.runs[["trials", "known", "censored"]].values.tolist() == [[max(acquired), 3, False]] * 2
    assert results.tables["acquisitions"]["trial"].fillna(0).tolist() == [*acquired, 0] * 2
    assert results.tables["trials"].iloc[0, -4:].tolist() == ["the", "dog", "pup", "kitten"]
    assert wampimuk.simulate(Story(), learner=learner, runs=1, coverage=2 / 3).runs["trials"][0] == sorted(acquired)[1]


def test_a_source_that_runs_out_censors_and_its_results_are_stored(tmp_path):
    results = wampimuk.simulate(story(trials=Story.trials[:4]), learner="eliminative", runs=2, forced_choice="all")
    assert results.runs[["trials", "known", "censored"]].values.tolist() == [[4, 1, True]] * 2
    assert results.tables["forced_choice"]["accuracy"].iloc[-1] == pytest.approx((1 + 1 / 2 + 1 / 3) / 3)
    wampimuk.save_results(results, tmp_path / "kept")
    assert wampimuk.load_results(tmp_path / "kept").summary().equals(results.summary())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"trials": [([4], [0])]}, "words must be numbered from 0 to 3"),
        ({"trials": [([0], [-2])]}, "objects must be numbered"),
        ({"trials": [([-1, 0], [0])]}, "padding"),
        ({"trials": [([0], [1, 1])]}, "one object twice"),
        ({"trials": []}, "Tale has no trials"),
        ({"fill": lambda self, block, start: None}, "must return the number"),
        ({"scene_size": 0}, "scene_size must be at least 1"),
        ({"utterance_size": 10**9}, "utterance_size must be at most"),
        ({"gold": {"dog": "pup"}}, "must be a wampimuk.Gold"),
        ({"gold": wampimuk.Gold(["a", "a"], ["b"], [0, 0])}, "none twice"),
        ({"gold": wampimuk.Gold([1], ["b"], [0])}, "must be strings"),
        ({"gold": wampimuk.Gold(["a"], ["b"], [0], chatter=-1)}, "chatter must be at least 0"),
    ],
)
def test_a_faulty_source_is_refused(changes, cause):
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.simulate(story(**changes), runs=1)


class Scribbler(wampimuk.Observer):
    """Draws random numbers, and writes on whatever lets it."""

    wants_trials = True

    def reset(self, run, rng):
        self.rng = rng

    def look(self, glimpse):
        self.see([glimpse.answers, glimpse.referents, glimpse.acquired, *glimpse.strengths()])
        return self.rng.random()

    def see(self, block):
        for array in block:
            with suppress(ValueError):
                array.fill(0)


@pytest.mark.parametrize("agent", ["passive", "curious"])
@pytest.mark.parametrize("learner", ["cooccurrence", "propose-verify"])
def test_an_observer_cannot_change_a_run(learner, agent):
    settings = {"learner": learner, "scene_size": 3, "coverage": 0.5, "runs": 4, "forced_choice": 3}
    plain, watched = (wampimuk.simulate(WORLD, agent, observers=own, **settings) for own in ({}, {"own": Scribbler()}))
    assert all(watched.tables[name].equals(table) for name, table in plain.tables.items())


def test_an_observers_draws_do_not_depend_on_what_else_is_kept():
    first, *others = (
        wampimuk.simulate(WORLD, runs=6, coverage=0.5, observers={"own": Scribbler()}, **kept).tables["own"]
        for kept in ({}, {"record": True}, {"forced_choice": 2})
    )
    assert first["value"].is_unique and all(map(first.equals, others))


class Types(wampimuk.Observer):
    column, wants_trials = "known", True

    def reset(self, run, rng):
        self.heard = set()

    def see(self, block):
        self.heard |= set(block.words[:, 0].tolist())

    def look(self, glimpse):
        return len(self.heard)


@pytest.mark.parametrize("agent", ["passive", "curious"])
def test_an_observer_has_seen_every_trial_by_the_time_that_it_looks(agent):
    tables = wampimuk.simulate(WORLD, agent, runs=6, coverage=0.5, observers={"types": Types()}).tables
    assert tables["types"].equals(tables["curves"]) and tables["curves"]["known"].max() > 10


def test_a_recorded_runs_curve_is_of_the_lifetime_that_was_recorded():
    settings = {"world": "zipf:words=30", "coverage": 0.5, "runs": 20}
    recorded, played = wampimuk.simulate(record=True, **settings), wampimuk.simulate(engine="kernel", **settings)
    assert recorded.tables["curves"].equals(played.tables["curves"])


@pytest.mark.parametrize(
    ("observers", "cause"),
    [
        ([Types()], "must be a dict"),
        ({"curves": Types()}, "no built-in table"),
        ({"own": type("Silent", (Types,), {"look": lambda self, glimpse: None})()}, "one number a look"),
        ({"own": type("Wide", (Types,), {"look": lambda self, glimpse: glimpse.acquired})()}, "one number a look"),
        ({"own": type("Clashing", (Types,), {"column": "trial"})()}, "a column of its own"),
    ],
)
def test_a_faulty_observer_is_refused(observers, cause):
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.simulate(WORLD, runs=1, observers=observers)


def test_any_object_of_a_scene_can_be_named_once_it_is_shown():
    source, trial = Drawn(wampimuk.load_world("zipf:words=20"), Options(scene_size=3)), new_trial(3, 1)
    source.reset(0, np.random.default_rng(0))
    (show, name), places = source.stages(trial, None), np.zeros((3, 3), int)
    for t in range(3000):
        show(0, t, 0, 1)
        scene = trial[THINGS, : trial[HEAD, SCENE_LENGTH]].tolist()
        name(t % 3)
        after = trial[THINGS, : trial[HEAD, SCENE_LENGTH]].tolist()
        assert trial[WORDS, : trial[HEAD, UTTERANCE_LENGTH]].tolist() == [scene[t % 3]]
        assert len(set(scene)) == 3 and sorted(after) == sorted(scene)
        places[t % 3, after.index(scene[t % 3])] += 1
    assert chisquare(places.ravel()).pvalue > 0.01  # the order does not tell which was named


BUSY = {"years": 0.01, "trials_an_hour": 10, "travel_minutes": 5, "siblings": 1}


@pytest.mark.parametrize("routine", [BUSY, BUSY | {"half_life_days": 1}])
def test_a_childhood_replayed_to_another_learner_is_the_one_that_it_would_have_had(routine, tmp_path):
    settings = {"routine": routine, "runs": 2, "scene_size": 3}
    first = wampimuk.childhood(WORLD, learner="fast", record=True, **settings)
    wampimuk.save_results(first, tmp_path / "first")
    replayed = wampimuk.childhood(WORLD, learner="eliminative", replay=tmp_path / "first", record=True)
    own = wampimuk.childhood(WORLD, learner="eliminative", **settings)
    assert all(replayed.tables[name].equals(table) for name, table in own.tables.items())
    assert all(replayed.tables[name].equals(first.tables[name]) for name in ("trials", "spells"))
    assert not replayed.tables["acquisitions"].equals(first.tables["acquisitions"])


def test_an_active_childs_talk_replays_to_a_childhood_and_to_a_lifetime():
    active = wampimuk.childhood(
        WORLD, "curious", learner="eliminative", routine=BUSY, runs=2, scene_size=3, record=True
    )
    yoked = wampimuk.childhood(WORLD, replay=active)
    heard = active.tables["trials"].groupby(["run", "word_1"], observed=False)["trial"].min()
    assert yoked.tables["runs"]["known"].tolist() == heard.groupby("run").count().tolist()
    acquired = wampimuk.simulate(WORLD, replay=active, acquisitions=True).tables["acquisitions"]["trial"]
    assert acquired.fillna(0).tolist() == heard.fillna(0).tolist()
    with pytest.raises(wampimuk.InputError, match="gives its routine and years"):
        wampimuk.childhood(WORLD, replay=active, years=1)
