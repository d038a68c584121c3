"""Remake the policy that `rl` runs on experience alone: python scripts/train_shipped_policy.py policy.npz

It learns by imitation with dataset aggregation (DAgger; Ross, Gordon and Bagnell 2011). The policy lives lifetimes in
generated worlds, and its network is fitted to what an informed agent would have seen on the way: each situation's
chance of an unknown word. Then the new policy lives the next round.
"""

import math
import sys
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csc_array

from wampimuk.agents.agent import View
from wampimuk.agents.rl.forecaster import Forecaster, review
from wampimuk.agents.rl.policy import COUNT_INPUTS, Policy, write_policy
from wampimuk.base.compiled import kernel
from wampimuk.engine.lifetime import Lifetime
from wampimuk.learners.fast import Fast
from wampimuk.worlds import generators
from wampimuk.worlds.fresh import HELD_OUT
from wampimuk.worlds.options import Options
from wampimuk.worlds.rooms import rooms

SEED = 0
WORLDS = 40, 120  # in each round
LIFETIMES = 3  # in each world
HIDDEN = 24
STEPS = 3000  # of Adam, in each round
BATCH = 2048
MOST_ROWS = 100  # of a snapshot's situations that hold no unknown word


def between(rng, low, high):
    """A whole number whose logarithm is uniform."""
    return round(math.exp(rng.uniform(math.log(low), math.log(high))))


def sunlike(rng, seed):
    situations = between(rng, 10, 1200)
    words = 60 + between(rng, 2 * situations, 6 * situations)
    return generators.sunlike(words, situations, seed, largest=between(rng, 500, 60_000))


def permuted(rng, seed):
    return generators.permuted(between(rng, 100, 2000), between(rng, 10, 200), seed)


def furnished(rng, seed):
    situations = between(rng, 10, 200)
    words = between(rng, 5 * situations, 20 * situations)
    return rooms(words, situations, between(rng, 5 * situations, 50 * situations), rng.uniform(), seed)


def corpus(rng, seed):
    """Counts sampled as annotators' are: situations of very unequal sizes, each with its own twist on Zipf's law."""
    situations = between(rng, 10, 600)
    words = between(rng, 500, 5000)
    popularity = generators.zipf_law(words, rng.uniform(1.2, 2.2))
    laws = popularity * rng.lognormal(0, rng.uniform(1, 3), (situations, words))
    totals = np.clip(rng.lognormal(rng.uniform(4, 6), rng.uniform(1, 2), situations), 2, 50_000).astype(int)
    counts = rng.multinomial(totals, laws / laws.sum(axis=1, keepdims=True)).T
    return generators.numbered(csc_array(counts[counts.any(axis=1)], dtype=float))


FAMILIES = {sunlike: 0.3, corpus: 0.3, permuted: 0.3, furnished: 0.1}
review_all = kernel(review)


def snapshots(policy, world, rng):
    """Each time that a lifetime has grown by a fifth: rows of the inputs, the target and a weight."""
    lifetime = Lifetime(world, Fast(), Options(max_trials=20_000_000), "informed", counts=True)
    for _ in range(LIFETIMES):
        lifetime.reset(rng, rng)
        view = View(lifetime, "informed")
        agent = Forecaster(policy)
        agent.reset(rng)
        loop = agent.steer(lifetime, view)
        onlooker = agent.new_mind(view, rng)
        while not lifetime.over:
            for _ in range(2):  # a later situation can show that a name is not an earlier one's own
                review_all(onlooker, view.observation)
            target = view.feature("unknown") / view.feature("untried")  # n times the chance of an unknown word
            # Most situations soon hold no unknown word, and a sample stands for those.
            chance = np.where(target > 0, 1, min(1, MOST_ROWS / len(target)))
            kept = rng.random(len(target)) < chance
            weight = 1 / (chance * math.sqrt(len(target)))  # so that the largest worlds do not drown the rest
            yield np.c_[np.log(onlooker.surveys), target, weight][kept].astype(np.float32)
            lifetime.run(math.ceil((lifetime.trials + len(target)) * rng.uniform(0.1, 0.3)), loop=loop)


def fit(rows):
    """The network's arrays. Its output is the logarithm of the target's mean, by Tweedie's deviance of power 1.5.

    That loss counts errors at small means too, and those decide the wait for the last words.
    """
    rows = torch.tensor(rows)
    inputs, target, weight = rows[:, :-2], rows[:, -2], rows[:, -1]
    centre, spread = inputs.mean(0), inputs.std(0)
    hidden = torch.nn.Linear(len(centre), HIDDEN)
    out = torch.nn.Linear(HIDDEN, 1)
    direct = torch.zeros(len(centre), requires_grad=True)
    optimiser = torch.optim.AdamW([*hidden.parameters(), *out.parameters(), direct], 0.02)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        batch = torch.randint(len(rows), (BATCH,))
        standard = (inputs[batch] - centre) / spread
        score = out(hidden(standard).tanh())[:, 0] + standard @ direct
        deviance = target[batch] * torch.exp(-score / 2) + torch.exp(score / 2)
        optimiser.zero_grad()
        (weight[batch] * deviance).mean().backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():  # the stored network reads inputs that are not standardised
        weights = (hidden.weight / spread).numpy(), out.weight.numpy()
        biases = (
            (hidden.bias - hidden.weight @ (centre / spread)).numpy(),
            (out.bias - direct @ (centre / spread)).numpy(),
        )
        return weights, biases, (direct / spread).numpy()


def as_policy(weights, biases, direct):
    training = {"algorithm": "DAgger", "seed": SEED, "worlds": [family.__name__ for family in FAMILIES]}
    return Policy(weights, biases, direct, None, "tanh", "experience", 1, 0.0, training, reads_counts=True)


def first_policy():
    """Good and Turing's estimate, with names heard twice or more counting for less and less."""
    direct = np.array([name == "own rare" for name in COUNT_INPUTS], float)
    return as_policy((np.zeros((1, len(direct))), np.zeros((1, 1))), (np.zeros(1), np.zeros(1)), direct)


def main(path):
    rng = np.random.default_rng(SEED)
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    policy = first_policy()
    rows = []
    for worlds in WORLDS:
        for family in rng.choice(list(FAMILIES), worlds, p=list(FAMILIES.values())):
            world = family(rng, int(rng.integers(HELD_OUT, 2**62)))
            rows.extend(snapshots(policy, world, rng))
        policy = as_policy(*fit(np.concatenate(rows)))
        print(f"fitted to {sum(map(len, rows)):,} situations", flush=True)
    write_policy(policy, path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
