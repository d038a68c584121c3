"""`save_policy` behind wrappers, and after stable-baselines3's own save and load."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from stable_baselines3 import A2C
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

import wampimuk
from wampimuk.agents.rl.policy import read_policy

ID, WORLD = "wampimuk/WordLearning-v0", "permuted:words=40,situations=6"


def make(**settings):
    return gym.make(ID, **{"world": WORLD, "dwell": 3} | settings)


def model_in(env):
    return A2C("MlpPolicy", env, seed=0, device="cpu")


@pytest.fixture
def saved(tmp_path):
    return lambda model, **stated: read_policy(
        wampimuk.save_policy(model, tmp_path / "p.npz", overwrite=True, **stated)
    )


class Bonus(gym.RewardWrapper):
    def reward(self, reward):
        return reward + 1


class SlyBonus(Bonus):
    def step(self, action):
        return super().step(5 - action)


class SlyMonitor(Monitor):
    def step(self, action):
        return super().step(5 - action)


class Twice(gym.Wrapper):
    def step(self, action):
        self.env.step(action)
        return self.env.step(action)


class Halved(gym.Wrapper):
    def step(self, action):
        seen, *rest = self.env.step(action)
        seen /= 2
        return seen, *rest


class VecBonus(vec_env.VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        seen, rewards, *rest = self.venv.step_wait()
        return seen, rewards + 1, *rest


class VecRooted(VecBonus):
    def step_wait(self):
        seen, *rest = self.venv.step_wait()
        return np.sqrt(seen), *rest


class VecReversed(VecBonus):
    def step_async(self, actions):
        self.venv.step_async(5 - actions)


def copies():
    return wampimuk.to_sb3(gym.make_vec(ID, 2, world=WORLD, dwell=3))


CHANGING = {
    "NormalizeObservation": lambda: wrappers.NormalizeObservation(make()),
    "TransformObservation": lambda: wrappers.TransformObservation(make(), np.sqrt, None),
    "TransformAction": lambda: wrappers.TransformAction(make(), lambda action: 5 - action, None),
    "a wrapper has changed": lambda: wrappers.RescaleAction(make(action="mix"), np.float32(0), np.float32(1)),
    "StickyAction": lambda: wrappers.StickyAction(make(), 0.25),
    "Twice": lambda: Twice(make()),
    "SlyBonus": lambda: SlyBonus(make()),
    "SlyMonitor": lambda: SlyMonitor(make()),
    "FrameStackObservation": lambda: wrappers.FlattenObservation(wrappers.FrameStackObservation(make(), 1)),
    "VecBonus": lambda: VecBonus(copies()),
    "Halved": lambda: vec_env.DummyVecEnv([make, lambda: Halved(make())]),
    "VecRooted": lambda: vec_env.VecMonitor(VecRooted(vec_env.DummyVecEnv([make]))),
    "VecReversed": lambda: VecReversed(copies()),
    "norm_obs": lambda: vec_env.VecNormalize(vec_env.VecNormalize(copies()), norm_obs=False),
}


@pytest.mark.parametrize("culprit", CHANGING)
def test_a_wrapper_that_may_change_observations_or_actions_is_refused(saved, culprit):
    with pytest.raises(wampimuk.InputError, match=culprit):
        saved(model_in(CHANGING[culprit]()))


def test_known_wrappers_pass(saved):
    env = Monitor(wrappers.FlattenObservation(make(max_episode_steps=9)))
    env = Bonus(wrappers.NormalizeReward(wrappers.RecordEpisodeStatistics(env, stats_key="ours")))
    envs = vec_env.VecNormalize(vec_env.DummyVecEnv([lambda: env]), norm_obs=False)
    assert saved(model_in(vec_env.VecCheckNan(envs)).learn(5)).dwell == 3


def test_a_refused_model_converts_once_it_is_loaded_without_the_wrapper(saved, tmp_path):
    model_in(VecBonus(copies())).learn(5).save(tmp_path / "model.zip")
    assert saved(A2C.load(tmp_path / "model.zip", make())).dwell == 3


def test_workers_with_a_lambda_reward_are_checked_and_live_on(saved):
    def envs(wrap):
        return vec_env.SubprocVecEnv([lambda: wrap(make(reward=lambda *visit: 7))], "fork")

    harmless, changing = envs(lambda env: wrappers.TransformReward(env, lambda reward: -reward)), envs(Halved)
    assert saved(model_in(harmless)).dwell == 3
    with pytest.raises(wampimuk.InputError, match="Halved"):
        saved(model_in(changing))
    for each, reward in (harmless, -7), (changing, 7):
        each.reset()
        assert each.step([0])[1] == [reward]
        each.close()


def test_a_reloaded_model_keeps_the_visits_of_its_training(saved, tmp_path):
    path = tmp_path / "model.zip"
    model_in(make(dwell_growth=0.5)).save(path)
    policy = saved(A2C.load(path, make(dwell_growth=0.5)))
    assert (policy.dwell, policy.dwell_growth) == (3, 0.5)
    elsewhere = A2C.load(path, make(dwell=1))
    with pytest.raises(wampimuk.InputError, match=r"dwell=.*has met 1 and 3"):
        saved(elsewhere)
    with pytest.raises(wampimuk.InputError, match="dwell_growth="):
        saved(elsewhere, dwell=3)
    assert saved(elsewhere, dwell=3, dwell_growth=0.5).dwell == 3


def test_a_model_that_records_no_options_converts_once_they_are_stated(saved, tmp_path):
    model = model_in(make())
    model.observation_space = gym.spaces.Box(0, 1, (18,), np.float32)
    model.save(tmp_path / "model.zip")
    model = A2C.load(tmp_path / "model.zip", make(dwell=1))
    with pytest.raises(wampimuk.InputError, match="does not record"):
        saved(model)
    assert saved(model, dwell=3, dwell_growth=0).dwell == 3


def test_a_model_reloaded_without_its_normaliser_is_refused(saved, tmp_path):
    model_in(vec_env.VecNormalize(copies())).learn(5).save(tmp_path / "model.zip")
    with pytest.raises(wampimuk.InputError, match="behind VecNormalize"):
        saved(A2C.load(tmp_path / "model.zip", make()))
