"""Train stable-baselines3's PPO on FastMapping-v0, and score it on held-out kinds beside the baselines.

python scripts/fast_mapping.py [STEPS] [--world creatures] [--seed 0]
"""

import argparse
from functools import partial

import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import wampimuk
from wampimuk.analysis.fast_mapping import accuracy_table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("steps", type=int, nargs="?", default=300_000)
parser.add_argument("--world", default="creatures", help="Any grounded world, such as miniplaces.")
parser.add_argument("--seed", type=int, default=0, help="Of the training.")
given = parser.parse_args()

world = wampimuk.load_world(given.world)
make = partial(gym.make, "wampimuk/FastMapping-v0", world=world)

# An action changes nothing that comes later, so gamma is 0.
envs = make_vec_env(make, 32)
model = PPO("MlpPolicy", envs, 3e-3, n_steps=60, batch_size=480, n_epochs=4, gamma=0, seed=given.seed, device="cpu")
model.learn(given.steps)

task, unreduced = make(), make(dimensions=None)
found = {
    "random": wampimuk.evaluate("random", task),
    "PPO": wampimuk.evaluate(model, task, deterministic=True),
    "projector": wampimuk.evaluate("projector", task),
    "prototype": wampimuk.evaluate("prototype", task),
}
in_full = {name: wampimuk.evaluate(name, unreduced) for name in ("projector", "prototype")}

origin = "generated" if world.generated else "real"
print(f"{found['PPO'].kinds} held-out kinds of {world.name} ({origin} data). Chance is {found['PPO'].chance:.3f}.")
print("Intervals are 95%, over kinds.\n")
print(accuracy_table(found))
print("\nThe same trials, with all the dimensions of the world's vectors:\n")
print(accuracy_table(in_full))
