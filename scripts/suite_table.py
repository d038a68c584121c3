"""Print the suite's scores: `python scripts/suite_table.py FOLDER [--row NAME ...] [--task ID ...] [--seed 0]`.

Stock PPO takes a few minutes for each task, so its models are kept in FOLDER.
"""

import argparse
from pathlib import Path

import gymnasium as gym
import torch
from stable_baselines3 import PPO

import wampimuk
from wampimuk.envs.gym.tasks import LADDER

COPIES = 16
ROWS = "random", "passive", "curious", "PPO", "scout", "rl-scout", "optimal", "planner"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--row", nargs="+", default=ROWS)
parser.add_argument("--task", nargs="+", default=list(LADDER))
parser.add_argument("--seed", type=int, default=0)
given = parser.parse_args()
torch.set_num_threads(1)
torch.distributions.Distribution.set_default_validate_args(False)


def untrained(task):
    """PPO as it comes. Past the first task, to save time, copies share a rollout's 2,048 steps, and Adam is fused."""
    if task == "wampimuk/Explore-v0":
        return PPO("MlpPolicy", gym.make(task), seed=given.seed, device="cpu")
    envs, adam = wampimuk.to_sb3(gym.make_vec(task, COPIES)), {"optimizer_kwargs": {"eps": 1e-5, "fused": True}}
    return PPO("MlpPolicy", envs, n_steps=2048 // COPIES, policy_kwargs=adam, seed=given.seed, device="cpu")


def stock_ppo(task):
    path = given.folder / f"{task.split('/')[-1]}-{given.seed}.zip"
    if not path.exists():
        untrained(task).learn(100_000).save(path)
    return PPO.load(path, device="cpu")


print("| Task |", " | ".join(given.row), "|\n" + "|---" * (1 + len(given.row)) + "|")
for task in given.task:
    scores = (wampimuk.evaluate(stock_ppo(task) if name == "PPO" else name, task) for name in given.row)
    print(f"| {task.split('/')[-1]} |", " | ".join(map(str, scores)), "|", flush=True)
