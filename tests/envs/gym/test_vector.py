"""The vector environment is Gymnasium's own loop over single ones, for every compiled learner."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import wampimuk
from scripts.own_learner import Counter
from wampimuk import registry

# `shuffled` has the rule of `crossmodal`, and trains a projector for each lifetime, which is slow.
LEARNERS = [*sorted(registry.LEARNERS.keys() - {"shuffled"}), "eliminative:mutual_exclusivity=true", Counter]
SETTINGS = [
    {"dwell": 3, "coverage": 0.5},
    {"action": "mix", "observe": "informed", "dwell": 2, "dwell_growth": 0.5, "labels": 2, "chatter": 4},
]


def steps(envs, seed):
    envs.action_space.seed(seed)
    return [envs.step(envs.action_space.sample()) for _ in range(25)]


def check_alike(**settings):
    settings |= {"scene_size": 3, "chatter_words": 60, "max_trials": 90}
    native, loop = (gym.make_vec("wampimuk/WordLearning-v0", 6, mode, **settings) for mode in (None, "sync"))
    assert data_equivalence(native.reset(seed=3), loop.reset(seed=3), exact=True)
    ended = 0
    for seed, twin in enumerate([lambda envs: envs, copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))]):
        original, native, expected = native, twin(native), steps(loop, seed)
        for envs in dict.fromkeys([native, original]):  # neither disturbs the other
            assert data_equivalence(steps(envs, seed), expected, exact=True)
        ended += sum((step[2] | step[3]).sum() for step in expected)
    assert ended >= 6


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("learner", LEARNERS)
def test_it_matches_single_environments_also_once_copied_or_pickled(learner, settings):
    grounded = "creatures:words=6,situations=2,seed_words=8,images=4"
    needs_images = learner in ("crossmodal", "prototype")
    world = wampimuk.load_world(grounded if needs_images else "permuted:words=30,situations=4")
    check_alike(world=world, learner=learner, **settings)


def new_world(rng):
    return f"permuted:words={rng.integers(20, 40)},situations=4"


@pytest.mark.parametrize("settings", SETTINGS)
def test_so_it_does_with_a_new_world_for_each_lifetime(settings):
    check_alike(world=new_world, learner="cooccurrence", **settings)


def test_an_array_of_seeds_is_a_list_of_seeds():
    def run(seed):
        envs = gym.make_vec("wampimuk/WordLearning-v0", 3, world="permuted:words=30,situations=4")
        return envs.reset(seed=seed), envs.np_random_seed, steps(envs, 0)

    assert data_equivalence(run(np.array([7, 3, 5])), run([7, 3, 5]), exact=True)
    assert data_equivalence(run(np.uint8(255)), run([255, 256, 257]), exact=True)
