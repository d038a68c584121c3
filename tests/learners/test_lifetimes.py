"""The learners in whole lifetimes: outside figures, limits and refusals."""

import numpy as np
import pandas as pd
import pytest

import wampimuk
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options


@pytest.mark.parametrize(("scene_size", "published"), [(5, 6630), (10, 6865), (20, 7435)])
def test_eliminative_matches_kachergis_runs(scene_size, published):
    settings = {"learner": "eliminative", "scene_size": scene_size, "coverage": 0.99}
    times = wampimuk.simulate("uniform:words=1000", runs=400, **settings).times("passive")
    error = times.std(ddof=1) * np.sqrt(1 / 400 + 1 / 100)  # theirs is the mean of 100 runs
    assert abs(times.mean() - published) < 4 * error < 0.04 * published


def test_cooccurrence_and_eliminative_know_the_same_words_unless_referents_are_absent():
    def curves(learner, absent):
        settings = {"scene_size": 5, "labels": 2, "chatter": 1, "absent": absent, "max_trials": 3000}
        results = wampimuk.simulate("zipf:words=40", learner=learner, runs=20, **settings)
        return pd.concat([results.runs, results.tables["curves"]])

    assert curves("cooccurrence", 0).equals(curves("eliminative", 0))
    assert not curves("cooccurrence", 0.1).equals(curves("eliminative", 0.1))


@pytest.mark.parametrize("learner", ["eliminative", "eliminative:mutual_exclusivity=true"])
def test_skipping_the_scenes_of_known_words_changes_no_result(learner):
    settings = {"learner": learner, "runs": 5, "scene_size": 6, "acquisitions": True, "engine": "kernel"}
    skipping, recording = (wampimuk.simulate("zipf:words=80", record=record, **settings) for record in (False, True))
    assert skipping.tables["acquisitions"].equals(recording.tables["acquisitions"])


def test_exclusivity_is_never_slower_on_the_same_trials():
    def times(learner):
        return wampimuk.simulate("zipf:words=60", learner=learner, runs=50, scene_size=8).times("passive")

    plain, exclusive = times("eliminative"), times("eliminative:mutual_exclusivity=true")
    assert (exclusive <= plain).all()
    assert exclusive.mean() < 0.8 * plain.mean()


def test_a_word_can_become_unknown_again_and_coverage_waits_for_it():
    """Two words, both objects always there, and a guess that is never kept: each hearing is a coin toss."""
    results = wampimuk.simulate("uniform:words=2", learner="propose-verify:alpha=1e-12,d=0", runs=4000, scene_size=2)
    # With one right the mean wait a is 1 + a / 2 + b / 4, and with none b is 1 + a / 2 + b / 2: a = 6 and b = 8.
    times = results.times("passive")
    assert abs(times.mean() - 8) < 3.3 * times.std() / np.sqrt(4000) < 0.4


def test_pursuit_finishes_whatever_its_threshold():
    def times(learner):
        world = "permuted:words=100,situations=10"
        return wampimuk.simulate(world, learner=learner, scene_size=4, runs=10).times("passive")

    assert np.isfinite(times("pursuit")).all()
    assert np.array_equal(times("pursuit"), times("pursuit:theta=1,lambda=0.5"))


def test_companions():
    scenes = {"one": "ab", "two": "cd", "three": "dfg", "four": "abe", "five": "f", "six": "g"}
    rows = [(scene, thing, 1) for scene, things in scenes.items() for thing in things]
    world = wampimuk.load_world(pd.DataFrame(rows, columns=["scene", "object", "count"]))

    def named(find, size):
        return "".join(world.words[word] for word in find(world, Options(scene_size=size)))

    assert (named(identifiability.accompanied, 3), named(identifiability.accompanied, 2)) == ("abce", "c")
    assert (named(identifiability.twins, 3), named(identifiability.held_back_by_twins, 3)) == ("ab", "abe")
    settings = {"learner": "eliminative:mutual_exclusivity=true", "scene_size": 3, "runs": 3}
    assert not wampimuk.simulate(world, coverage=4 / 7, **settings).runs["censored"].any()
    with pytest.raises(wampimuk.InputError, match=r"never learn 3 of the 7 words.*0\.5714"):
        wampimuk.simulate(world, **settings)


def test_unlearnable_words_in_ade20k(real):
    world = wampimuk.load_world(real("ade20k/scene_object.csv"))
    assert [len(identifiability.accompanied(world, Options(scene_size=size))) for size in (5, 10)] == [6, 42]


@pytest.mark.parametrize(
    ("world", "learner", "cause"),
    [
        ("zipf:words=60000", "uncertainty", "the limit is 50,000,000"),
        ("zipf:words=10", "fazly:lamda=1", "did you mean 'lambda'"),
        ("zipf:words=10", "uncertainty:C=1.5", "C must be above 0 and at most 1"),
        ("zipf:words=10", "propose-verify:alpha=high", "alpha must be a number"),
        ("zipf:words=10", "eliminative:mutual_exclusivity=maybe", "true or false"),
        ("zipf:words=10", "cooccurrence:decay=1", "unknown option of cooccurrence"),
    ],
)
def test_refusals(refusal, world, learner, cause):
    assert cause in refusal("simulate", world, "--learner", learner)
