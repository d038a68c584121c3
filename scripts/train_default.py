"""Stock PPO on `WordLearning-v0` with no arguments, against random actions: python scripts/train_default.py [SEED]"""

import sys

import gymnasium as gym
import numpy as np
from stable_baselines3 import PPO

import wampimuk  # noqa: F401

ENV = "wampimuk/WordLearning-v0"
EPISODES = 400


def learning_times(act):
    """The trials of each copy's first episode, in worlds that training has not drawn."""
    envs = gym.make_vec(ENV, EPISODES)
    observations, _ = envs.reset(seed=10**6)
    times = np.zeros(EPISODES)
    while not times.all():
        observations, _, terminated, truncated, info = envs.step(act(observations))
        ended = (terminated | truncated) & (times == 0)
        times[ended] = info["trials"][ended]
    return times


seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
model = PPO("MlpPolicy", gym.make(ENV), seed=seed, device="cpu").learn(100_000)
rng = np.random.default_rng(seed)
trained = learning_times(lambda observations: model.predict(observations)[0])
random = learning_times(lambda observations: rng.integers(model.action_space.n, size=len(observations)))
for name, average in (("median", np.median), ("mean", np.mean)):
    ratio = average(trained) / average(random)
    print(f"{name} trials: PPO {average(trained):,.0f}, random {average(random):,.0f}, ratio {ratio:.2f}")
