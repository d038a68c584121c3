"""Print the suite's scores: `python scripts/suite_table.py FOLDER [--row NAME ...] [--task ID ...] [--seeds 3]`.

Stock PPO takes a minute or two for each task and seed, so its models are kept in FOLDER.
"""

import argparse
from pathlib import Path

import gymnasium as gym
import torch
from stable_baselines3 import PPO

import wampimuk
from wampimuk.envs.gym.tasks import LADDER

BLIND = "random", "passive", "memorised"
BY_EXPERIENCE = "good-ucb", "curious", "scout", "PPO"
INFORMED = "optimal", "planner", "lookahead"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--row", nargs="+", default=[*BLIND, *BY_EXPERIENCE, *INFORMED])
parser.add_argument("--task", nargs="+", default=[name.removeprefix("wampimuk/") for name in LADDER])
parser.add_argument("--seeds", type=int, default=3)
given = parser.parse_args()
given.folder.mkdir(parents=True, exist_ok=True)
torch.set_num_threads(1)
torch.distributions.Distribution.set_default_validate_args(False)


def stock_ppo(task, seed):
    """PPO as it comes, with no wrapper."""
    if task == "NewWorld-v0":  # it has the same training worlds
        task = "Explore-v0"
    path = given.folder / f"{task}-{seed}.zip"
    if not path.exists():
        PPO("MlpPolicy", gym.make(f"wampimuk/{task}"), seed=seed, device="cpu").learn(100_000).save(path)
    return PPO.load(path, device="cpu")


methods = {name: name for name in given.row}
if "PPO" in methods:
    methods["PPO"] = {task: [stock_ppo(task, seed) for seed in range(given.seeds)] for task in given.task}
scores = wampimuk.evaluate(methods, given.task)
print(scores)
if "PPO" in methods:
    print(scores.table("runs").query("policy == 'PPO'").to_string(index=False))
