import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wampimuk
from wampimuk.base import limits
from wampimuk.learners.forced_choice import forced_choice
from wampimuk.learners.strengths import Strengths
from wampimuk.theories.distribution import expected_vocabulary

WORLD = "permuted:words=20,situations=3"
NOISY = {"scene_size": 4, "labels": 2, "chatter": 1, "absent": 0.1, "max_trials": 400}
STORED = Path(__file__).parents[2] / "stored" / "recording-1"


class Counter:
    """`cooccurrence`, as a user would write it."""

    def reset(self, setting, rng):
        self.counts = np.zeros((setting.words, setting.objects))

    def learn(self, trials):
        answers = np.full(trials.words.shape, -1)
        for t, (words, objects) in enumerate(zip(trials.words, trials.objects, strict=True)):
            self.counts[np.ix_(words[words >= 0], objects[objects >= 0])] += 1
            for k, row in enumerate(self.counts[words]):
                answers[t, k] = row.argmax() if (row == row.max()).sum() == 1 else -1
        return answers

    def associations(self):
        return self.counts


class Rota:
    def act(self, view):
        return view.trials // view.dwell % 3


def same(first, second, *tables):
    for table in tables:
        pd.testing.assert_frame_equal(first.tables[table], second.tables[table])


@pytest.mark.parametrize("learner", ["propose-verify", Counter()])
def test_watching_changes_no_result(learner):
    settings = {"learner": learner, "runs": 3, "coverage": 0.6, **NOISY}
    watched = wampimuk.simulate(WORLD, ["passive", Rota()], record=True, forced_choice=4, **settings)
    same(watched, wampimuk.simulate(WORLD, ["passive", Rota()], **settings), "runs", "curves")
    assert watched.tables["trials"].groupby(["agent", "run"]).size().tolist() == watched.runs["trials"].tolist()


def test_the_tables_agree_with_each_other():
    results = wampimuk.simulate(WORLD, [Rota(), "passive"], runs=2, dwell=7, scene_size=3, chatter=1, record=True)
    world = wampimuk.load_world(WORLD)
    trials, visits = (results.rows(table, "Rota").query("run == 1") for table in ("trials", "visits"))
    assert visits["first_trial"].tolist() == list(range(1, len(trials) + 1, 7))
    assert visits["situation"].tolist() == [world.situations[k % 3] for k in range(len(visits))]
    assert trials["situation"].tolist() == visits["situation"].repeat(visits["trials"]).tolist()
    assert results.rows("visits", "passive")["situation"].isna().mean() > 0.9

    first = {}
    for row in trials.itertuples():
        (name,) = {row.word_1, row.word_2} & {row.object_1, row.object_2, row.object_3}
        first.setdefault(name, row.trial)
    acquired = results.rows("acquisitions", "Rota").query("run == 1")
    assert dict(zip(acquired["word"], acquired["trial"], strict=True)) == first


def test_acquisitions_from_jumps_follow_the_geometric_law():
    plain = wampimuk.simulate("zipf:words=5", runs=8000, max_trials=12)
    results = wampimuk.simulate("zipf:words=5", runs=8000, max_trials=12, acquisitions=True)
    same(results, plain, "runs", "curves")
    assert results.settings["agents"]["passive"]["engine"] == "jump"
    trials = results.tables["acquisitions"]["trial"].to_numpy(float, na_value=np.inf).reshape(8000, 5)
    assert (trials.max(axis=1) == results.times("passive")).all()
    p = wampimuk.load_world("zipf:words=5").marginal(np.ones(1))
    for trial in (1, 4, 12):
        assert (trials <= trial).mean(axis=0) == pytest.approx(1 - (1 - p) ** trial, abs=0.018)


@pytest.mark.parametrize("alternatives", [2, 3, 6])
def test_forced_choice_against_enumeration(alternatives):
    rng = np.random.default_rng(0)
    for _ in range(10):
        table, referents = rng.integers(3, size=(8, 6)) * (rng.random((8, 1)) < 0.8), rng.permutation(6)
        expected = []
        for row, own in zip(table, referents, strict=False):
            offers = [row[[own, *foils]] for foils in itertools.combinations(set(range(6)) - {own}, alternatives - 1)]
            expected.append(np.mean([(each[0] == each.max()) / (each == each.max()).sum() for each in offers]))
        assert forced_choice(
            Strengths(*table.nonzero(), table[table > 0]), referents, alternatives, 6
        ) == pytest.approx(expected)


def test_a_guesser_and_a_cautious_learner_score_alike_where_there_is_nothing_to_learn():
    """Both objects are always there: the guesser knows half of the words and the other none."""
    settings = {"scene_size": 2, "max_trials": 1, "forced_choice": "all", "runs": 100}
    cautious = wampimuk.simulate("uniform:words=2", learner="eliminative", **settings)
    guesser = wampimuk.simulate("uniform:words=2", learner="propose-verify", **settings)
    assert (cautious.runs["known"] == 0).all()
    assert (cautious.tables["forced_choice"]["accuracy"] == 0.5).all()
    assert guesser.tables["forced_choice"]["accuracy"].tolist() == (0.25 + guesser.runs["known"] / 2).tolist()


@pytest.mark.parametrize("engine", ["auto", "kernel"])
def test_forced_choice_of_the_fast_learner_follows_theory(engine):
    table = wampimuk.simulate("uniform:words=200", forced_choice=4, engine=engine).tables["forced_choice"]
    means = table.groupby("trial")["accuracy"].mean()
    heard = expected_vocabulary(np.full(200, 1 / 200), means.index) / 200
    assert means.to_numpy() == pytest.approx(heard + (1 - heard) / 4, abs=0.006)


def test_a_python_learner_is_recorded_and_tested_as_its_compiled_twin_is():
    settings = {"runs": 3, "coverage": 0.7, "record": True, "forced_choice": 3, **NOISY}
    ours = wampimuk.simulate(WORLD, learner="cooccurrence", **settings)
    assert not ours.runs["censored"].all()
    same(ours, wampimuk.simulate(WORLD, learner=Counter(), **settings), *ours.tables)


def test_replay_gives_another_learner_the_same_trials(tmp_path):
    agents, keeping = ["passive", Rota()], {"runs": 3, "record": True, "forced_choice": 4, **NOISY}
    wampimuk.save_results(wampimuk.simulate(WORLD, agents, learner="eliminative", **keeping), tmp_path)
    direct = wampimuk.simulate(WORLD, agents, learner="propose-verify", **keeping)
    replayed = wampimuk.simulate(WORLD, learner="propose-verify", replay=tmp_path, record=True, forced_choice=4)
    same(direct, replayed, "runs", "curves", "trials", "acquisitions", "forced_choice")
    assert replayed.settings["replay"] == {"learner": "eliminative", "seed": 0}
    counted = wampimuk.simulate(WORLD, "Rota", learner=Counter(), replay=tmp_path, runs=2, seed=9)
    same(counted, wampimuk.simulate(WORLD, Rota(), learner="cooccurrence", runs=2, **NOISY), "runs", "curves")


def test_replay_keeps_images_and_sentences():
    world, settings = "creatures:words=6,situations=2,seed_words=8,images=4", {"scene_size": 3, "chatter": 1}
    recorded = wampimuk.simulate(world, learner="crossmodal", runs=2, max_trials=30, record=True, **settings)
    replayed = wampimuk.simulate(world, learner="crossmodal", replay=recorded)
    for each in recorded, replayed:  # a replay shuffles the control's pairs anew
        each.tables["first_guesses"].drop(columns="control", inplace=True)
    same(recorded, replayed, "runs", "first_guesses")
    recorded.tables["trials"].loc[0, "image_1"] = 10**6
    with pytest.raises(wampimuk.InputError, match="do not fit this world"):
        wampimuk.simulate(world, learner="crossmodal", replay=recorded)


def test_a_recording_that_runs_out_is_not_taken_for_a_time():
    recorded = wampimuk.simulate(WORLD, runs=41, scene_size=3, coverage=0.9, record=True)
    for coverage in (0.65, 0.7, 0.75, 0.9):
        replayed = wampimuk.simulate(WORLD, learner="eliminative", replay=recorded, coverage=coverage)
        true = wampimuk.simulate(
            WORLD, learner="eliminative", runs=41, scene_size=3, coverage=coverage, engine="kernel"
        )
        assert (replayed.runs["censored"] == (true.runs["trials"] > recorded.runs["trials"])).all()
        ours, theirs = replayed.summary().iloc[0], true.summary().iloc[0]
        assert ours["median"] in (theirs["median"], np.inf)
        assert replayed.least_median("passive") <= theirs["median"]
        assert ours["median_low"] <= theirs["median_low"] <= theirs["median_high"] <= ours["median_high"]


def test_the_commands(cli, refusal, tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    assert cli("simulate", WORLD, "--runs", 3, "--scene-size", 3, "--record", "--out", first).status == 0
    replay = ["simulate", WORLD, "--replay", first, "--learner", "eliminative"]
    found = cli(*replay, "--forced-choice", "all", "--out", second, "--json").json()["agents"]["passive"]
    assert (found["engine"], len(found["times"])) == ("replay", 3)
    assert found["forced_choice"]["accuracy"][0] == pytest.approx((19 / 20 + 1 / 3) / 20)
    assert (second / "figures" / "forced-choice.png").exists()

    assert "recorded with scene_size 3" in refusal(*replay, "--scene-size", 2)
    assert "only 3 were recorded" in refusal(*replay, "--runs", 4)
    assert "unknown recorded agent 'optimal'" in refusal(*replay, "--agent", "optimal")
    assert "another world" in refusal("simulate", "zipf:words=20", "--replay", first)
    assert "no trials to replay" in refusal("simulate", WORLD, "--replay", second)
    assert "--out" in refusal("simulate", WORLD, "--record")
    assert "at most 20" in refusal("simulate", WORLD, "--forced-choice", 21)
    assert "or all" in refusal("simulate", WORLD, "--forced-choice", "four")
    monkeypatch.setattr(limits, "RECORDED", 5000)
    assert "too many trials to record" in refusal("simulate", WORLD, "--record", "--out", tmp_path / "third")


@pytest.mark.parametrize("value", ["unheard of", None, "twice"])
def test_a_changed_recording_is_refused(value):
    stored = wampimuk.load_results(STORED)
    trials = stored.tables["trials"] = stored.tables["trials"].astype({"object_1": object})
    trials.loc[0, "object_1"] = trials.loc[0, "object_2"] if value == "twice" else value
    with pytest.raises(wampimuk.InputError, match="do not fit"):
        wampimuk.simulate("uniform:words=4", replay=stored)


def test_a_stored_recording_still_replays():
    stored = wampimuk.load_results(STORED)
    replayed = wampimuk.simulate("uniform:words=4", learner="eliminative", replay=STORED, acquisitions=True)
    assert replayed.runs["trials"].tolist() == stored.runs["trials"].tolist()
    assert replayed.tables["acquisitions"]["trial"].tolist() == stored.tables["acquisitions"]["trial"].tolist()
