"""`evaluate` shows a model what its wrappers would. The oracle is a plain loop over a newly wrapped environment."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

import wampimuk
from wampimuk.envs.gym.tasks import LADDER

EXPLORE, FIRST_SEED = "wampimuk/Explore-v0", 2**64


def flipped(env):
    return gym.wrappers.TransformObservation(env, lambda observation: 1 - observation, env.observation_space)


def stacked(env):
    return gym.wrappers.FlattenObservation(gym.wrappers.FrameStackObservation(flipped(env), 2))


def reversed_actions(env):
    return gym.wrappers.TransformAction(env, lambda action: 9 - action, env.action_space)


class Impatient(gym.wrappers.TimeLimit):
    def __init__(self, env):
        super().__init__(env, 3)


def hopeful(env, flip=False, reverse=False):
    """A model that goes where the latest observation's first two features are highest."""
    model = PPO("MlpPolicy", env, policy_kwargs={"net_arch": []}, device="cpu")
    weights = torch.kron(torch.eye(10), torch.tensor([[1.0, 1, 0]])) * (-1 if flip else 1)
    with torch.no_grad():
        model.policy.action_net.weight.zero_()
        model.policy.action_net.weight[:, -30:] = weights.flip(0) if reverse else weights
    return model


def played(model, env, seed):
    observation, over = env.reset(seed=seed)[0], False
    while not over:
        observation, _, finished, cut, info = env.step(model.predict(observation, deterministic=True)[0])
        over = finished or cut
    return info["trials"] if finished else np.inf


def times(model):
    return wampimuk.evaluate(model, EXPLORE, episodes=3, deterministic=True).times.tolist()


@pytest.mark.parametrize(
    ("wrap", "how"), [(flipped, {"flip": True}), (stacked, {"flip": True}), (reversed_actions, {"reverse": True})]
)
def test_gymnasiums_wrappers(wrap, how):
    model = hopeful(wrap(Monitor(gym.make(EXPLORE))), **how)
    held_out = LADDER[EXPLORE]._replace(worlds=LADDER[EXPLORE].held_out)
    expected = [played(model, wrap(gym.make(EXPLORE, task=held_out)), FIRST_SEED + episode) for episode in range(3)]
    assert times(model) == expected and np.isfinite(expected).all()


def test_vector_wrappers_and_time_limits_that_change_no_choice():
    plain = times(hopeful(gym.make(EXPLORE)))
    assert times(hopeful(vec_env.VecFrameStack(wampimuk.to_sb3(gym.make_vec(EXPLORE, 2)), 3))) == plain
    assert times(hopeful(Impatient(gym.make(EXPLORE)))) == plain


def test_running_statistics_are_used_as_they_stand():
    inside = gym.wrappers.NormalizeObservation(gym.make(EXPLORE))
    outside = vec_env.VecNormalize(vec_env.DummyVecEnv([lambda: gym.make(EXPLORE)]))
    both = vec_env.VecNormalize(vec_env.DummyVecEnv([lambda: Impatient(gym.make(EXPLORE))]))
    for env in inside, outside, both:
        env.obs_rms.mean[:] = np.linspace(0, 0.25, 30)
    assert times(hopeful(inside)) == times(hopeful(outside)) == times(hopeful(both)) != times(hopeful(inside.env))
    assert inside.update_running_mean and both.training


def test_wrappers_that_are_out_of_reach_are_refused(tmp_path):
    apart = vec_env.SubprocVecEnv([lambda: flipped(gym.make(EXPLORE))], "fork")
    with pytest.raises(wampimuk.InputError, match="in another process"):
        times(hopeful(apart))
    apart.close()
    hopeful(gym.wrappers.RescaleObservation(gym.make(EXPLORE), np.float32(-1), np.float32(1))).save(tmp_path / "model")
    with pytest.raises(wampimuk.InputError, match="load it with its environment"):
        times(PPO.load(tmp_path / "model"))


def test_a_wrapper_that_cannot_be_copied_is_refused(tmp_path):
    env = flipped(gym.make(EXPLORE))
    with open(tmp_path / "log", "w") as env.log, pytest.raises(wampimuk.InputError, match="its attribute log"):
        times(hopeful(env))


@pytest.mark.parametrize("settings", [{}, {"action": "mix"}])
def test_a_loaded_policy_of_any_size_ignores_the_padding(settings, tmp_path):
    world = "permuted:words=20,situations=3"
    path = wampimuk.train(world, tmp_path, steps=1, evaluations=0, **settings).policy
    plain, padded = (gym.make("wampimuk/WordLearning-v0", world=world, pad=pad, **settings) for pad in (None, 9))
    seen, twins = [env.reset(seed=0)[0] for env in (plain, padded)], [wampimuk.load_policy(path) for _ in range(2)]
    for _ in range(20):
        one, other = (policy(observation) for policy, observation in zip(twins, seen, strict=True))
        assert np.array_equal(other, np.r_[one, [-1] * 6] if settings else one)
        seen = plain.step(one)[0], padded.step(other)[0]


def test_a_loaded_policy_that_was_trained_with_padding_names_real_situations(tmp_path):
    env = gym.make(EXPLORE, pad=16)
    model = PPO("MlpPolicy", env, device="cpu")
    with torch.no_grad():
        model.policy.action_net.bias[13] = 99  # which the environment takes for situation 3
    assert wampimuk.load_policy(wampimuk.save_policy(model, tmp_path / "policy.npz"))(env.reset(seed=0)[0]) == 3
