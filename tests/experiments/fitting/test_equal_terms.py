"""A learner is fitted alike wherever it is written and however it is named, and no fit's work is lost."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import wampimuk
from tests.experiments.fitting.test_accuracies import Stubborn
from tests.experiments.fitting.test_search import simulated_log
from wampimuk.learners import integrated
from wampimuk.learners.propose_verify import ProposeVerify


@pytest.fixture
def log(tmp_path):
    design = {"words": 6, "objects": 3, "repetitions": 2, "blocks": 2, "participants": 4}
    return simulated_log(tmp_path, "propose-verify:alpha=0.7,lapse=0.1", **design)


def fitted(log, learner, **more):
    found = wampimuk.fit(log, learner, folds=0, **more)
    (own,) = found.settings["learners"].values()
    return own["parameters"], found.summary()["log_likelihood"].iloc[-1]


def test_a_copy_of_a_built_in_gets_the_same_fit(log, tmp_path, monkeypatch):
    (tmp_path / "my_copy.py").write_text(Path(integrated.__file__).read_text())
    monkeypatch.syspath_prepend(tmp_path)
    given = ":lambda=0.2,choice=1,lapse=0.1"
    assert fitted(log, "my_copy:Integrated" + given, participants=100) == fitted(
        log, "integrated" + given, participants=100
    )


def test_a_name_a_class_and_an_object_get_the_same_fit(log):
    assert fitted(log, "propose-verify") == fitted(log, ProposeVerify) == fitted(log, ProposeVerify())
    assert fitted(log, "propose-verify:d=0.1") == fitted(log, ProposeVerify(d=0.1))
    narrow = {"bounds": {"lapse": (0.5, 0.6)}}
    assert fitted(log, "propose-verify", **narrow) == fitted(log, ProposeVerify(), **narrow)


def test_an_objects_fit_can_be_given_back(log):
    found = wampimuk.fit(log, ProposeVerify(d=0.1), folds=0).summary().iloc[-1]
    assert fitted(log, found["fitted"], search=False)[1] == pytest.approx(found["log_likelihood"], abs=1e-6)


def test_an_object_that_hides_its_arguments_is_refused_and_not_skipped(log):
    class Hiding(Stubborn):
        def __init__(self, weight=1.0, start=0):
            self.weight = weight + start

    with pytest.raises(wampimuk.InputError, match="does not keep its argument start"):
        wampimuk.fit(log, Hiding())


def test_an_object_that_a_clone_would_change_is_refused(log):
    class Doubling(Stubborn):
        def __init__(self, weight=1.0):
            self.weight = 2 * weight

    with pytest.raises(wampimuk.InputError, match=r"its weight would be 4\.0"):
        wampimuk.fit(log, Doubling())


def test_an_object_whose_constructor_fills_in_a_default_is_searched(log):
    class Filling(Stubborn):
        def __init__(self, weight=None):
            self.weight = 1.0 if weight is None else weight

    assert fitted(log, Filling(), choice=1) == fitted(log, Stubborn, choice=1)


def test_a_subclass_with_its_own_rule_keeps_its_bounds_and_its_own_lapse(tmp_path):
    log = simulated_log(tmp_path, "cooccurrence", words=4, objects=2, repetitions=2, participants=1)

    class Lapsing(Stubborn):
        def __init__(self, weight=1.0, lapse=0.5):
            self.weight, self.lapse = weight, lapse

        def learn(self, trials):
            return super().learn(trials)

    assert set(fitted(log, Lapsing)[0]) == {"weight", "choice"}


def test_a_rule_that_was_edited_is_not_fitted_by_the_old_rules_likelihood(log):
    class Edited(ProposeVerify):
        def reset(self, setting, rng):
            super().reset(setting, rng)
            self.memory = self.memory._replace(d=0.0)

    for command in wampimuk.fit, wampimuk.design:
        with pytest.raises(wampimuk.InputError, match="remove that trait"):
            command(log, Edited)


def test_bounds_go_to_the_learners_that_have_the_parameter_and_objects_are_told_apart(log):
    learners = [ProposeVerify(d=0.1), ProposeVerify(d=0.9), "eliminative"]
    found = wampimuk.fit(log, learners, bounds={"alpha": (0.1, 0.2)}, folds=0).settings["learners"]
    assert list(found) == ["ProposeVerify:alpha=0.26,d=0.1", "ProposeVerify:alpha=0.26,d=0.9", "eliminative"]
    assert [each["bounds"].get("alpha") for each in found.values()] == [(0.1, 0.2), (0.1, 0.2), None]


class Wasteful:
    """Guesses anew on every hearing, and then draws `waste` numbers that it does not use."""

    def __init__(self, waste=0):
        self.waste = waste

    def reset(self, setting, rng):
        self.rng = rng

    def learn(self, trials):
        answers = np.empty(trials.words.shape, int)
        for t, scene in enumerate(trials.objects):
            answers[t] = self.rng.choice(scene, len(answers[t]))
            self.rng.random(self.waste)
        return answers


@pytest.mark.parametrize("module", ["wampimuk.learners.plain", "theirs"])
def test_a_plain_learner_has_steady_random_numbers(tmp_path, monkeypatch, module):
    log = simulated_log(tmp_path, "propose-verify", words=6, objects=3, repetitions=2, participants=2)
    monkeypatch.setattr(Wasteful, "__module__", module)
    assert len({fitted(log, Wasteful(waste), search=False, participants=20)[1] for waste in (0, 3)}) == 1


def test_a_large_study_is_worked_through_in_batches(tmp_path):
    """All at once, its simulated participants' trials and chances would take 300 MB."""
    log = simulated_log(tmp_path, "pursuit", words=18, objects=4, repetitions=6, alternatives=4, participants=200)
    fitted(log, "pursuit", search=False, participants=1)  # which compiles
    tracemalloc.start()
    try:
        fitted(log, "pursuit", search=False, participants=700)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("trouble", "earlier"), [(KeyboardInterrupt, False), (MemoryError, True)])
def test_a_finished_fit_is_kept_when_a_later_one_fails(log, tmp_path, caplog, trouble, earlier):
    class Failing(Stubborn):
        lifetimes = 0

        def reset(self, setting, rng):
            Failing.lifetimes += 1
            if Failing.lifetimes > 10:
                raise trouble
            super().reset(setting, rng)

    out = tmp_path / "out"
    if earlier:
        wampimuk.save_results(wampimuk.fit(log, "eliminative", folds=0), out)
    with pytest.raises(trouble):
        wampimuk.fit(log, ["propose-verify", Failing], folds=0, out=out, overwrite=earlier)
    if earlier:
        assert list(wampimuk.load_results(out).settings["learners"]) == ["eliminative"]
    kept = wampimuk.load_results(out / "unfinished" if earlier else out)
    assert kept.summary()["log_likelihood"].iloc[-1] == pytest.approx(fitted(log, "propose-verify")[1])
    assert kept.settings["notes"] == ["this run stopped before it had fitted Failing"]
    assert kept.summary()["fitted"].iloc[-1] in caplog.text


class TwoScenes(wampimuk.Source):
    """dax is heard with a and b, and then with a and c."""

    gold = wampimuk.Gold(["dax"], ["a", "b", "c"], [0])
    scene_size, utterance_size = 2, 1

    def fill(self, block, start):
        scenes = [[0, 1], [0, 2]][start : start + len(block.words)]
        for t, scene in enumerate(scenes):
            block.words[t], block.objects[t] = 0, scene
        return len(scenes)


@pytest.mark.parametrize(("learner", "accuracy"), [("cooccurrence", 2 / 4), ("eliminative", 1), (Stubborn, 2 / 4)])
def test_a_learner_picks_by_one_rule_in_every_command(tmp_path, learner, accuracy):
    rows = "1,1,study,dax,a b,,", "1,2,study,dax,a c,,", "1,3,test,dax,a b c,a,a"
    log = tmp_path / "log.csv"
    log.write_text("\n".join(["participant,trial,kind,words,objects,target,response", *rows]))
    lived = wampimuk.simulate(TwoScenes(), learner=learner, trials=2, runs=1, forced_choice="all")
    assert lived.tables["forced_choice"]["accuracy"].iloc[-1] == pytest.approx(accuracy)
    assert wampimuk.design(log, learner, checks=False).summary().iloc[0, 1] == pytest.approx(accuracy)
    assert np.exp(fitted(log, learner, search=False)[1]) == pytest.approx(accuracy)
