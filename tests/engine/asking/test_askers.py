"""Askers, against closed forms and the rules that they must keep."""

import copy
import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import wampimuk

ASKERS = ("uncertain", "novel", "teacher")
ROOMS = {"world": "rooms:words=60,situations=6,photographs=120", "scenes": "whole", "learnable": True}


class Told:
    """The ideal learner, in Python."""

    traits = wampimuk.LearnerTraits(told=True, ideal=True)

    def reset(self, setting, rng):
        pass

    def learn(self, trials):
        return trials.referents


def closed_form(words, size, follows):
    """With k words to go, the scene holds one of them unless all its objects are among the others."""
    left = np.arange(1, words + 1)
    offered = 1 - np.array([math.comb(words - k, size) for k in left]) / math.comb(words, size)
    chances = follows * offered + (1 - follows) * left / words
    return (1 / chances).sum(), ((1 - chances) / chances**2).sum()


@pytest.mark.parametrize(
    ("asker", "follows", "learner", "runs"),
    [*((asker, 1, "fast", 600) for asker in ASKERS), ("uncertain", 0.4, "fast", 600), ("uncertain", 1, Told(), 60)],
)
def test_the_ideal_learner_takes_as_long_as_the_closed_form_says(asker, follows, learner, runs):
    found = wampimuk.simulate(
        "uniform:words=20", learner=learner, asker=asker, follows=follows, scene_size=4, runs=runs
    )
    mean, variance = closed_form(20, 4, follows)
    assert found.times("passive").mean() == pytest.approx(mean, abs=3.5 * math.sqrt(variance / runs))
    assert found.tables["marginals"].empty and found.settings["options"]["asker"] == asker


@pytest.mark.parametrize("asker", ASKERS)
@pytest.mark.parametrize("learner", ["eliminative", "propose-verify:alpha=1", "eliminative:mutual_exclusivity=true"])
def test_each_asker_finishes_and_helps(asker, learner):
    drawn = {"world": "zipf:words=40", "scene_size": 4}
    for given in (drawn, ROOMS):
        asked, random = (
            wampimuk.simulate(**given, learner=learner, asker=each, runs=9, max_trials=300_000).times("passive")
            for each in (asker, "random")
        )
        assert np.isfinite(asked).all()
        # In whole scenes the least named objects are mostly hidden ones, on which `novel` wastes its turns.
        assert np.median(asked) < np.median(random) or (asker, given) == ("novel", ROOMS)


def test_without_exploring_the_least_named_starves_the_others():
    given = {"learner": "eliminative", "runs": 5, "max_trials": 300_000, **ROOMS}
    assert wampimuk.simulate(asker="novel:explore=0", **given).runs["censored"].any()


def test_pointing_hides_the_same_words_unless_the_learner_is_told_of_it():
    untold, told = (
        wampimuk.simulate(**ROOMS, learner="eliminative", asker="uncertain", cue=cue, runs=5) for cue in (False, True)
    )
    assert untold.settings["world"]["learnable"] < told.settings["world"]["learnable"] == told.runs["known"].min() == 60


def test_a_second_name_comes_in_random_order_and_cues_give_each_objects_chance():
    given = {"learner": "cooccurrence", "scene_size": 4, "labels": 2, "trials": 6000, "runs": 1, "record": True}
    found = wampimuk.simulate("uniform:words=9", asker="novel", follows=0.6, cue=True, **given)
    trials = found.tables["trials"]
    words, objects = (trials.filter(like=kind).astype(str).to_numpy() for kind in ("word_", "object_"))
    weights = trials.filter(like="weight_").to_numpy()
    pointed = objects[weights == 1]
    assert (words == pointed[:, None]).mean(axis=0) == pytest.approx([0.4, 0.4], abs=0.02)
    assert weights[weights < 1] == pytest.approx(0.4 / 0.8)
    assert (
        wampimuk.simulate("uniform:words=9", learner="cooccurrence", replay=found)
        .runs["trials"]
        .equals(found.runs["trials"])
    )


@pytest.mark.parametrize("agent", ["curious", "planner"])
def test_any_agent_goes_with_an_asker_in_every_engine(agent):
    given = {"learner": "eliminative", "asker": "teacher", "runs": 3, **ROOMS}
    first, *others = (wampimuk.simulate(agents=agent, engine=each, **given).runs for each in ("auto", "kernel", "env"))
    assert all(map(first.equals, others)) and not first["censored"].any()


def test_a_users_asker_cannot_tell_the_target_from_its_place_and_its_mistakes_are_named():
    class First(wampimuk.Asker):
        def __init__(self, weight):
            self.weight = weight

        def new_memory(self, setting):
            return self.weight

        @staticmethod
        def weigh(memory, sight, weights):
            weights[0] = memory

    given = {"world": "zipf:words=4,exponent=3", "scene_size": 4, "trials": 2000, "runs": 1}
    named = wampimuk.simulate(asker=First(1.0), record=True, **given).tables["trials"]["word_1"].value_counts()
    assert stats.chisquare(named).pvalue > 0.001
    with pytest.raises(wampimuk.InputError, match="First failed"):
        wampimuk.simulate(asker=First(-1.0), **given)


def test_refusals(refusal):
    assert "teacher" in refusal("simulate", "zipf:words=9", "--asker", "teachers")
    assert "no pointing" in refusal("simulate", "zipf:words=9", "--asker", "teacher", "--cue")
    with pytest.raises(wampimuk.InputError, match="takes no dwell"):
        gym.make("wampimuk/Asking-v0", dwell=3)
    with pytest.raises(wampimuk.InputError, match="fixed mix"):
        gym.make("wampimuk/Asking-v0", agent="curious")


def point(observations, rng):
    """At any unsettled object, or else at any."""
    features = observations.reshape(*observations.shape[:-1], -1, 4)
    return (features[..., 0] + features[..., 1] + rng.random(features.shape[:-1])).argmax(axis=-1)


def test_pointing_from_outside_takes_as_long_as_the_closed_form_says():
    envs = gym.make_vec("wampimuk/Asking-v0", 500, world="uniform:words=20", learner="fast")
    observations, times, rng = envs.reset(seed=0)[0], np.zeros(500), np.random.default_rng(0)
    while not times.all():
        observations, _, ended, _, info = envs.step(point(observations, rng))
        times = np.where(ended & (times == 0), info["trials"], times)
    mean, variance = closed_form(20, 4, 1)
    assert times.mean() == pytest.approx(mean, abs=3.5 * math.sqrt(variance / 500))


@pytest.mark.parametrize("given", [{}, {"learner": Told()}, {"learner": "propose-verify", "labels": 2, **ROOMS}])
def test_the_environment_its_copies_and_its_vector_agree(given):
    one, many = gym.make("wampimuk/Asking-v0", **given), gym.make_vec("wampimuk/Asking-v0", 3, **given)
    observation, rng, total = one.reset(seed=6)[0], np.random.default_rng(0), 0
    assert (many.reset(seed=5)[0][1] == observation).all()
    for step in range(100):
        if step == 50:
            one, many = copy.deepcopy(one), pickle.loads(pickle.dumps(many))
        action = point(observation, rng)
        assert one.unwrapped.action_masks()[action] and (many.action_masks()[1] == one.unwrapped.action_masks()).all()
        observation, reward, _, _, info = one.step(action)
        observations, rewards, *_ = many.step(np.full(3, action))
        assert (observations[1] == observation).all() and rewards[1] == reward
        total += reward
    assert total == info["known"] > 0


def test_the_observation_follows_the_learners_answers_and_not_the_truth():
    env = gym.make("wampimuk/Asking-v0", world="uniform:words=4", learner="propose-verify").unwrapped
    env.reset(seed=0)
    for _ in range(30):
        features = env.step(0)[0].reshape(4, 4)
        claims = np.bincount(env.lifetime.glimpse().answers + 1, minlength=5)[1:]
        assert features[:, 1:3].sum(axis=0).tolist() == [(claims == 0).sum(), (claims > 1).sum()]
        if env.lifetime.over:
            env.reset()
