"""The single and the vector environment."""

import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import wampimuk

ENV, SMALL = "wampimuk/WordLearning-v0", "sunlike:words=12,situations=3"
SETTINGS = [
    {},
    {"world": SMALL, "action": "mix", "observe": "informed", "dwell": 3, "reward": "words"},
    {"world": SMALL, "learner": "eliminative", "scene_size": 2, "chatter": 1, "max_trials": 40},
]
APART = np.array([[1, 0], [3, 0], [0, 1]])  # two words in the first situation, and one in the second


def rollout(env, seed=None, steps=150):
    env.action_space.seed(0)
    seen = [] if seed is None else [env.reset(seed=seed)]
    for _ in range(steps):
        seen.append(env.step(env.action_space.sample()))
        if not isinstance(env, gym.vector.VectorEnv) and any(seen[-1][2:4]):
            seen.append(env.reset())
    return seen


@pytest.mark.parametrize("settings", SETTINGS)
def test_both_checkers_pass_without_a_warning(settings):
    from stable_baselines3.common import env_checker

    with warnings.catch_warnings(action="error"):
        check_env(gym.make(ENV, **settings).unwrapped)
        env_checker.check_env(gym.make(ENV, **settings))


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("make", [gym.make, lambda name, **settings: gym.make_vec(name, 3, **settings)])
def test_twins_and_pickled_copies_give_twin_rollouts(make, settings):
    env, twin = make(ENV, **settings), make(ENV, **settings)
    assert not data_equivalence(rollout(env, 1), rollout(twin, 2))
    assert data_equivalence(rollout(env, 3), rollout(twin, 3), exact=True)
    assert data_equivalence(rollout(pickle.loads(pickle.dumps(env))), rollout(env), exact=True)


def test_plain_ppo_trains():
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", gym.make(ENV), n_steps=64, n_epochs=1, seed=0)
    before = model.policy.parameters_to_vector()
    after = model.learn(128).policy.parameters_to_vector()
    assert np.isfinite(after).all() and (after != before).any()


def test_a_lifetime_ends_in_mid_visit_and_its_rewards_sum_to_its_time():
    env = gym.make(ENV, world=APART, dwell=500)
    env.reset(seed=0)
    assert env.step(0)[1:] == (-500 / 3, False, False, {"trials": 500, "known": 2})
    assert env.step(1)[1:] == (-1 / 3, True, False, {"trials": 501, "known": 3})


def test_with_no_arguments_each_lifetime_has_a_new_world_and_rewards_that_sum_to_its_time():
    env = gym.make(ENV)
    worlds = set()
    for seed in range(3):
        steps = rollout(env, seed, 400)[1:]
        last = next(number for number, step in enumerate(steps) if step[2])
        rewards = [step[1] for step in steps[: last + 1]]
        assert sum(rewards) == pytest.approx(np.log(201) - steps[last][4]["trials"] / 20_000)
        assert np.mean(np.array(rewards) > 0) > 0.15
        worlds.add(env.unwrapped.world.digest)
    assert len(worlds) == 3


def test_a_name_is_one_world_unless_its_seed_is_fresh(refusal):
    named = gym.make(ENV, world=SMALL)
    named.reset(seed=1)
    assert named.unwrapped.world.digest == wampimuk.load_world(SMALL).digest
    assert "family of worlds" in refusal("simulate", f"{SMALL},seed=fresh")


def test_scaled_observations_are_logarithms_of_the_plain_ones():
    plain, scaled = (rollout(gym.make(ENV, scaled=each), 0, 20)[-1][0] for each in (False, None))
    assert scaled == pytest.approx(np.log(1 + 10_000 * plain) / np.log(10_001), abs=1e-6)
    with pytest.raises(wampimuk.InputError, match="true or false"):
        gym.make(ENV, scaled="no")


def test_truncation_coverage_and_a_users_reward():
    env = gym.make(
        ENV, world=APART, dwell=4, max_trials=6, reward=lambda trials, gained, words: trials + gained / words
    )
    env.reset(seed=0)
    assert [env.step(1)[1:4] for _ in range(2)] == [(4 + 1 / 3, False, False), (2, False, True)]
    env = gym.make(ENV, world="uniform:words=100", coverage=0.07, dwell=1000)
    env.reset(seed=0)
    assert env.step(0)[4]["known"] == 7


def test_features_worked_out_on_paper():
    env = gym.make(ENV, world=np.array([[1, 0, 1], [0, 1, 3]]), observe="informed")
    assert env.unwrapped.feature_names == ("untried", "novelty", "variety", "unknown", "advantage")
    assert env.reset(seed=0)[0] == pytest.approx([1, 0, 0, 1, 1 / 2] * 3)
    assert env.step(0)[0] == pytest.approx([*[1 / 2] * 3, 0, 0, 1, 0, 0, 1, 1 / 2, 1, 0, 0, 3 / 4, 3 / 8])
    assert env.step(0)[0][:3] == pytest.approx([1 / 3, 0, 1 / 3])


@pytest.mark.parametrize(("mix", "known"), [([-1, 0.2], 1), ([1, 0], 2), ([0, 0], 3), ([-1, -1], 3)])
def test_a_mix_ignores_negatives_and_all_zeros_is_uniform(mix, known):
    env = gym.make(ENV, world=APART, action="mix", dwell=500)
    env.reset(seed=0)
    assert env.step(np.array(mix, np.float32))[4]["known"] == known


@pytest.mark.parametrize("action", [-1, 2, 0.5, [1, 2, 3], [np.nan, 1], "kitchen"])
def test_bad_actions_are_refused(action):
    env, envs = gym.make(ENV, world=APART), gym.make_vec(ENV, 2, world=APART)
    env.reset()
    envs.reset()
    with pytest.raises(wampimuk.InputError, match="from 0 to 1"):
        env.step(action)
    with pytest.raises(wampimuk.InputError, match="from 0 to 1"):
        envs.step(np.array([action, action]))


def test_rendering_shows_the_scene_and_the_progress():
    text, picture = (gym.make(ENV, world=APART, render_mode=mode, scene_size=2) for mode in ("ansi", "rgb_array"))
    text.reset(seed=0)
    picture.reset(seed=0)
    empty = picture.render()
    text.step(0)
    picture.step(0)
    scene, progress = text.render().splitlines()[1::2]
    assert set(scene.removeprefix("Scene: ").split(" | ")) == set(text.unwrapped.world.words[:2])
    assert "1 of 3 words known" in progress
    assert picture.render().shape == empty.shape and (picture.render() != empty).any()


@pytest.mark.parametrize("settings", [*SETTINGS, {"world": SMALL, "max_trials": 30}])
def test_the_native_vector_environment_is_gymnasiums_own_loop_over_single_ones(settings):
    native, loop = (gym.make_vec(ENV, 20, vectorization_mode=mode, **settings) for mode in (None, "sync"))
    assert not isinstance(native, gym.vector.SyncVectorEnv)
    assert native.metadata["autoreset_mode"] == gym.vector.AutoresetMode.NEXT_STEP
    assert data_equivalence(rollout(native, 7), rollout(loop, 7), exact=True)


def test_a_reset_step_is_not_a_trial():
    envs, stay = gym.make_vec(ENV, 2, world="uniform:words=1"), np.zeros(2, int)
    envs.reset(seed=0)
    steps = [envs.step(stay) for _ in range(3)]
    seen = [(reward[0], ended[0], info["trials"][0]) for _, reward, ended, _, info in steps]
    assert seen == [(-1, True, 1), (0, False, 0), (-1, True, 1)]
