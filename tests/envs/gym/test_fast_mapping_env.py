"""FastMapping-v0: what it shows, what it holds out, and what it must not give away."""

import pickle
import warnings
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

import wampimuk

ID = "wampimuk/FastMapping-v0"


@pytest.fixture(scope="module")
def world():
    return wampimuk.load_world("creatures")


def make(world, **settings):
    return gym.make(ID, world=world, **settings).unwrapped


def play(env, seed, action=0):
    """An episode's observations, rewards and infos."""
    observation, info = env.reset(seed=seed)
    steps = [env.step(action) for _ in range(env.trials)]
    assert [step[2] for step in steps] == [False] * (env.trials - 1) + [True]
    observations = [observation] + [step[0] for step in steps[:-1]]
    return observations, [step[1] for step in steps], [info] + [step[4] for step in steps]


def changed(world, **percepts):
    grounding = world.grounding
    return replace(world, grounding=replace(grounding, percepts=replace(grounding.percepts, **percepts)))


def owner(rows, start):
    """For each row of the percepts, its kind, by the world's own records."""
    return np.repeat(np.arange(len(start) - 1), np.diff(start))[np.argsort(rows)]


def test_both_checkers_pass_on_pixels(world):
    from stable_baselines3.common import env_checker

    env = make(world, observe="pixels", render_mode="rgb_array")
    with warnings.catch_warnings(action="error"):
        check_env(env)
        env_checker.check_env(env)


def test_the_reward_is_for_the_picture_of_the_kind_that_the_sentence_names(world):
    grounding, env = world.grounding, make(world, observe="pixels")
    kinds = owner(grounding.image_rows, grounding.image_start)
    name_of = {each.tobytes(): world.words[kind] for each, kind in zip(grounding.percepts.pictures, kinds, strict=True)}
    for place in range(3):
        observations, rewards, _ = play(env, 0, place)
        meanings = set()
        for observation, reward, row in zip(observations, rewards, env.episode.sentences, strict=True):
            names = [name_of[each.tobytes()] for each in np.hsplit(observation["regions"], 3)]
            (named,) = set(names) & set(grounding.percepts.texts[row].split())
            assert reward == (1 if names[place] == named else -0.5)
            meanings.add((observation["word"].argmax(), named))
        assert len(meanings) == len(dict(meanings)) == 6


def test_training_shows_no_held_out_kind_and_testing_no_other(world):
    grounding, seen = world.grounding, {}
    images = owner(grounding.image_rows, grounding.image_start)
    sentences = owner(grounding.sentence_rows, grounding.sentence_start)
    for part in ("training", "held-out"):
        env, seen[part] = make(world, kinds=part), set()
        for seed in range(300):
            env.reset(seed=seed)
            seen[part] |= {*images[env.episode.views].flat, *sentences[env.episode.sentences]}
    assert (len(seen["training"]), len(seen["held-out"])) == (150, 50)
    assert not seen["training"] & seen["held-out"]


def test_nothing_in_training_depends_on_a_held_out_kind(world):
    env, percepts = make(world), world.grounding.percepts
    images, sentences = percepts.images.copy(), percepts.sentences.copy()
    images[np.concatenate(env.split.held_out.views)] = 1
    sentences[np.concatenate(env.split.held_out.mentions)] = 1
    other = make(changed(world, images=images, sentences=sentences))
    assert np.array_equal(play(env, 0)[0], play(other, 0)[0])


def test_regions_to_test_on_come_from_other_photographs():
    world = wampimuk.load_world("creatures:words=12,situations=2,seed_words=8,images=4,projector=ridge", scenes="whole")
    training, held_out = make(world, words=3).split
    assert not set(training.pictures.photographs.names) & set(held_out.pictures.photographs.names)
    for name, views in zip(held_out.names, held_out.views, strict=True):
        assert np.array_equal(held_out.pictures[views], world.grounding.unseen_images(name))


def test_neither_place_nor_familiarity_tells_the_answer(world):
    env, places, familiar = make(world), [], []
    kind_of = owner(world.grounding.image_rows, world.grounding.image_start)
    for seed in range(400):
        env.reset(seed=seed)
        met = np.zeros(len(world.words))
        for scene, answer in zip(kind_of[env.episode.views], env.episode.answers, strict=True):
            places.append(answer)
            familiar.append(np.argsort(met[scene]).tolist().index(answer))
            met[scene] += 1
    for ranks in (places, familiar):
        assert stats.chisquare(np.bincount(ranks)).pvalue > 0.01


def test_no_observation_or_info_tells_whether_an_action_was_right(world):
    env = make(world)
    (left, _, infos), (right, _, _) = play(env, 3, 0), play(env, 3, 2)
    assert np.array_equal(left, right)
    assert not any(infos)


def test_a_pickled_environment_goes_on_alike(world):
    env = make(world)
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    assert np.array_equal(play(env, None)[0], play(twin, None)[0])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"world": "zipf:words=50"}, "needs images and sentences"),
        ({"words": 51}, "has 50 held-out kinds"),
        ({"scene_size": 7}, "words must be at least 7"),
        ({"observe": "pixel"}, "did you mean 'pixels'"),
        ({"kinds": "test"}, "choose from training, held-out"),
        ({"dwell": 5}, "unknown option 'dwell'"),
    ],
)
def test_a_bad_argument_is_named(world, settings, cause):
    with pytest.raises(wampimuk.InputError, match=cause):
        gym.make(ID, **{"world": world} | settings)


def test_a_world_with_no_text_is_refused(world):
    with pytest.raises(wampimuk.InputError, match="has them for 0 words"):
        make(changed(world, sentences=0 * world.grounding.percepts.sentences))


@pytest.mark.parametrize("action", [-1, 3, 0.5, [0, 1]])
def test_an_action_is_one_region(world, action):
    env = make(world)
    env.reset(seed=0)
    with pytest.raises(wampimuk.InputError, match="from 0 to 2"):
        env.step(action)
