"""Remakes the weights of `rl-scout`, on generated worlds: python scripts/train_rl_scout.py scout.npz [SEED]

This is fitted Q-iteration with a discount of 0. The agent lives, always going where it expects the most new words a
trial; its network is fitted to the words that its visits so far have brought; and it lives again. It starts as `scout`.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import wampimuk
from wampimuk.agents.choosers.fixed import natural
from wampimuk.agents.choosers.scout import survey
from wampimuk.agents.learners.fast import Fast
from wampimuk.agents.rl.scout import INPUTS, KIND, VERSION, RlScout, best, describe
from wampimuk.base.storage import save_arrays
from wampimuk.envs.core.loop import KNOWN
from wampimuk.envs.options import Options
from wampimuk.envs.worlds.time_bounds import independent_root
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.job import Job

ROUNDS, WORLDS, LIFETIMES = 3, 100, 5  # worlds in a round, and lifetimes in a world
UNITS, DECAY, ITERATIONS = 24, 2e-5, 150
PATIENCE = 4  # a lifetime is cut off at this many medians of `natural`
KEPT = 8  # visits kept, for each unit of weighted reward that they bring or should


def draw_world(rng):
    """Its seed is above 2^40, so it is none that a person types."""

    def between(low, high):
        return int(np.exp(rng.uniform(np.log(low), np.log(high))))

    kind, seed = rng.choice(["sunlike", "rooms", "permuted"], p=[0.55, 0.35, 0.1]), rng.integers(2**40, 2**62)
    situations = between(10, 100) if kind == "permuted" else max(between(10, 1200), between(10, 1200))
    words = situations * between(2, 15)
    photographs = f",photographs={words * between(2, 30)}" * (kind == "rooms")
    return wampimuk.load_world(f"{kind}:words={words},situations={situations}{photographs},seed={seed}")


class Diarist(RlScout):
    """Notes, as each visit begins, the network's inputs, its estimate, the trials so far and the words known."""

    traits = RlScout.traits
    diary = np.zeros((400_000, INPUTS + 3))

    def new_mind(self, view, rng):
        self.visits = np.zeros(1, np.int64)
        return super().new_mind(view, rng), self.diary, self.visits, view._lifetime.life.clock

    @staticmethod
    def choose(mind, observation, visit, trials):
        trained, diary, visits, clock = mind
        situation = best(trained, observation, visit)
        place, row = trained.notes.places[situation], diary[min(visits[0], len(diary) - 1)]
        due, place["names"] = place["due"], 0
        survey(trained.notes, situation, observation)
        describe(trained.notes, situation, row)
        place["due"], row[INPUTS], row[INPUTS + 1], row[INPUTS + 2] = due, due, trials, clock[KNOWN]
        visits[0] += 1
        return situation


def live(world, layers, rng):
    """Yields a sample of each lifetime's visits: their inputs, trials, rewards and weights."""
    agent, limit = Diarist(**layers), int(PATIENCE * independent_root(world.marginal(natural(world).mix), 0.5))
    for outcome in run_job(Job(world, agent, Fast(), Options(max_trials=limit), rng.integers(2**32)), range(LIFETIMES)):
        diary = agent.diary[: agent.visits[0]]
        inputs, (due, start, known) = diary[:, :INPUTS], diary[:, INPUTS:].T
        trials, rewards = np.diff(start, append=outcome.trials), np.diff(known, append=outcome.known)
        weights = 1 / (2 + len(world.words) - known)  # the last words are those that decide a lifetime's length
        chances = np.minimum(1, KEPT * weights * (rewards + 2 * due * trials / np.exp(inputs[:, 1]) + 0.002))
        kept = rng.random(len(diary)) < chances
        yield np.column_stack([inputs[kept], trials[kept], rewards[kept], weights[kept] / chances[kept]])


def unpack(values):
    return values[: -2 * UNITS].reshape(UNITS, INPUTS), values[-2 * UNITS : -UNITS], values[-UNITS:]


def fit(values, visits):
    """Poisson regression of the rewards. Returns the values, and the same as layers for inputs that are not scaled."""
    inputs, (trials, rewards, weights) = visits[:, :INPUTS], visits[:, INPUTS:].T
    by_scout, weights = np.exp(inputs[:, 0] - inputs[:, 1]) * trials, weights / (weights @ rewards)
    mean, spread = inputs.mean(0), inputs.std(0)
    scaled = ((inputs - mean) / spread).astype(np.float32)

    def cost(values):
        hidden, bias, out = unpack(values.astype(np.float32))
        units = np.tanh(scaled @ hidden.T + bias)
        scores = units @ out
        expected = by_scout * np.exp(scores, dtype=np.float64)
        errors = (weights * (expected - rewards)).astype(np.float32)
        back = errors[:, None] * (1 - units * units)
        slopes = np.r_[(out[:, None] * (back.T @ scaled)).ravel(), out * back.sum(0), errors @ units]
        return weights @ (expected - rewards * scores) + DECAY * values @ values, slopes + 2 * DECAY * values

    values = minimize(cost, values, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}).x
    hidden, bias, out = unpack(values)
    return values, {"hidden": hidden / spread, "hidden_bias": bias - hidden @ (mean / spread), "out": out}


def train(seed=0, rounds=ROUNDS, worlds=WORLDS):
    rng, visits = np.random.default_rng(seed), []
    values = np.r_[rng.normal(0, 0.3, UNITS * (INPUTS + 1)), np.zeros(UNITS)]
    layers = dict(zip(("hidden", "hidden_bias", "out"), unpack(values), strict=True))
    for number in range(1, rounds + 1):
        for _ in range(worlds):
            visits += live(draw_world(rng), layers, rng)
        values, layers = fit(values, np.vstack(visits))
        print(f"round {number}: fitted to {sum(map(len, visits)):,} visits", file=sys.stderr)
    return layers


if __name__ == "__main__":
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    save_arrays(Path(sys.argv[1]), KIND, VERSION, train(seed), {"recipe": "scripts/train_rl_scout.py", "seed": seed})
