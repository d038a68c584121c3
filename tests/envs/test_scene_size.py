"""The scene size that a learner gets when none is given, in every command and environment."""

import gymnasium as gym
import numpy as np
import pytest

import wampimuk
from wampimuk import registry
from wampimuk.analysis.reports.summaries import describe

WORLD = "permuted:words=30,situations=4"
ROOMS = "rooms:words=30,situations=4,photographs=60"
SNUG = np.array([[3, 0], [1, 2], [0, 2]])  # the first and last objects are never without the second
TOLD = "fast", "accumulator"


def size_in(results):
    return results.settings["options"]["scene_size"]


@pytest.mark.parametrize("learner", [name for name in registry.LEARNERS if name != "prototype"])
def test_only_a_learner_that_is_told_gets_scenes_of_one(learner):
    env = gym.make("wampimuk/WordLearning-v0", world=WORLD, learner=learner)
    assert env.unwrapped.lifetime.setting.scene_size == (1 if learner in TOLD else 4)


def test_the_trials_show_four_objects():
    trials = wampimuk.simulate(WORLD, learner="eliminative", runs=1, record=True).tables["trials"]
    assert (trials.filter(like="object_").nunique(axis=1) == 4).all()


def test_every_command_follows_the_rule(tmp_path):
    given = {"learner": "eliminative"}
    assert size_in(wampimuk.simulate(WORLD, runs=1, scene_size=None, **given)) == 4
    assert size_in(wampimuk.simulate(lambda rng: WORLD, runs=1, **given)) == 4
    assert size_in(wampimuk.childhood(WORLD, runs=1, years=0.003, **given)) == 4
    assert gym.make_vec("wampimuk/WordLearning-v0", 2, world=WORLD, **given).options.scene_size == 4
    for predict in (wampimuk.theory, wampimuk.plan):
        unsaid, four, one = (
            vars(predict(WORLD, scene_size=size, **given)) | {"distribution": None} for size in (None, 4, 1)
        )
        assert unsaid == four != one
    swept = wampimuk.sweep(world=WORLD, labels=2, runs=1, out=tmp_path, **given)
    assert size_in(swept.results(0)) == 4


def test_a_size_that_is_given_stays():
    assert size_in(wampimuk.simulate(WORLD, learner="eliminative", scene_size=1, runs=1)) == 1


def test_a_yoked_partner_or_an_asker_has_something_to_choose_from():
    assert size_in(wampimuk.simulate(WORLD, yoked="eliminative", runs=1)) == 4
    assert size_in(wampimuk.simulate(WORLD, asker="uncertain", runs=1)) == 4
    assert gym.make("wampimuk/Asking-v0", learner="fast").action_space.n == 4


def test_a_replay_has_the_size_of_its_recording():
    recorded = wampimuk.simulate(WORLD, runs=2, record=True)
    replayed = wampimuk.simulate(WORLD, learner="eliminative", scene_size=None, replay=recorded)
    assert size_in(replayed) == 1 and "scene size 1" in describe(replayed)
    assert np.array_equal(replayed.times("passive"), recorded.times("passive"))


def test_whole_scenes_have_their_own_size():
    results = wampimuk.simulate(ROOMS, scenes="whole", learner="eliminative", learnable=True, runs=1, record=True)
    assert results.tables["trials"].filter(like="object_").nunique(axis=1).max() > 4


@pytest.mark.parametrize(("learner", "fate"), [("eliminative", "never learn"), ("pursuit", "only guess at")])
def test_situations_too_small_to_tell_words_apart_are_refused_at_once(learner, fate, caplog):
    cause = f"can {fate} 2 of the 3 words, because at scene size 4 another object is always there"
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.simulate(SNUG, learner=learner)
    gym.make("wampimuk/WordLearning-v0", world=SNUG, learner=learner)
    assert cause in caplog.text


def test_a_small_situation_shows_all_that_it_has():
    pairs = np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1]])
    results = wampimuk.simulate(pairs, learner="eliminative", runs=5, record=True)
    assert np.isfinite(results.times("passive")).all()
    assert (results.tables["trials"].filter(like="object_").nunique(axis=1) == 2).all()
