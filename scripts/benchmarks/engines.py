"""The jump engine, the trial kernel, the environments and the linear programme."""

import gymnasium as gym
import numba
import numpy as np
from benchmarks._timing import race
from scipy import sparse
from scipy.optimize import linprog

import wampimuk
from wampimuk.base.sampling import SLOT, fill_slots
from wampimuk.base.storage import data_folder
from wampimuk.engine.lifetime import Lifetime
from wampimuk.envs.gym.tasks import LADDER
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.job import Job
from wampimuk.learners.fast import Fast
from wampimuk.theories.mixes.maximin_mix import plan_world
from wampimuk.worlds.options import Options

ENV = "wampimuk/WordLearning-v0"
PERMUTED = {"world": "permuted"}  # with one trial a step


@numba.njit
def bare_loop(rng, cut, alias, most):
    """The least that a trial-by-trial simulator can do: one draw, one alias look-up, one mark."""
    heard, missing, trials = np.zeros(len(cut), np.bool_), len(cut), 0
    while missing and trials < most:
        spot = rng.random() * len(cut)
        word = int(spot)
        if spot - word >= cut[word]:
            word = alias[word]
        if not heard[word]:
            heard[word] = True
            missing -= 1
        trials += 1
    return trials


def bare_lifetime(world, most):
    """A function that runs the bare loop under the passive mix, always from the same seed."""
    slots = np.zeros(len(world.words), SLOT)
    fill_slots(world.marginal(world.uniform_mix), slots)
    cut, alias = slots["cut"].copy(), slots["alias"].copy()
    return lambda: bare_loop(np.random.default_rng(0), cut, alias, most)


def jumps():
    world, runs = wampimuk.load_world("zipf:words=60000"), 200
    job, rng = Job(world, wampimuk.FixedMix([1]), Fast(), Options(), 0), np.random.default_rng(0)
    bare = bare_lifetime(world, 10**9)
    ours, loop, draws = race(
        lambda: list(run_job(job, range(100, 100 + runs))),
        bare,
        lambda: [rng.standard_exponential(60_000).size for _ in range(runs)],
    )
    ours, draws, loop = ours / runs, draws / runs, loop / bare() * wampimuk.theory(world).mean
    work = "One lifetime on `zipf:words=60000`"
    yield (
        f"{work}: speed over a bare alias loop",
        loop / ours,
        "at least 100",
        f"{ours * 1e3:.2f} ms, {loop * 1e3:.0f} ms",
    )
    yield (
        f"{work}: cost over 60,000 exponentials",
        ours / draws,
        "at most 2",
        f"{ours * 1e3:.2f} ms, {draws * 1e3:.2f} ms",
    )


def trial_kernel(world):
    trials, rng = 5_000_000, np.random.default_rng(0)
    lifetime = Lifetime(world, Fast(), Options())

    def live():
        lifetime.reset(rng, rng)
        lifetime.visit(world.uniform_mix, trials)

    ours, on_zipf, on_same = race(
        live, bare_lifetime(wampimuk.load_world("zipf"), trials), bare_lifetime(world, trials)
    )
    for name, loop in (("`zipf`", on_zipf), ("the same table", on_same)):
        detail = f"{trials / ours / 1e6:.0f} and {trials / loop / 1e6:.0f} million trials a second"
        yield f"Trial kernel on ADE20K: speed over the bare loop on {name}", loop / ours, "at least 0.5", detail


def stepper(env, steps):
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(steps)]

    def run_single():
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()

    def run_vector():
        for action in actions:
            env.step(action)

    return run_vector if isinstance(env, gym.vector.VectorEnv) else run_single


def environments():
    steps = 20_000
    ours, cart = race(stepper(gym.make(ENV, **PERMUTED), steps), stepper(gym.make("CartPole-v1"), steps))
    detail = f"{steps / ours:,.0f} and {steps / cart:,.0f} steps a second"
    yield "Single environment on `permuted`: speed over CartPole", cart / ours, "at least 1", detail

    # Long enough for whole lifetimes and their resets.
    steps, copies = 3000, 1024
    cart = stepper(gym.make_vec("CartPole-v1", copies, vectorization_mode="vector_entry_point"), steps)
    for work, name, settings, target in [
        ("Vector environment, 1,024 copies", ENV, PERMUTED, "at least 0.5"),
        ("The same, `eliminative` with scenes of 4", ENV, PERMUTED | {"learner": "eliminative"}, "at least 0.2"),
        ("The same, `Asking-v0`", "wampimuk/Asking-v0", {}, "none"),
    ]:
        ours, theirs = race(stepper(gym.make_vec(name, copies, **settings), steps), cart)
        detail = f"{steps * copies / ours / 1e6:.1f} and {steps * copies / theirs / 1e6:.1f} million steps a second"
        yield f"{work}: speed over CartPole's", theirs / ours, target, detail


def suite(names=LADDER, rounds=3):
    """A task's step is a whole visit, so its trials are counted too. The steps span episodes, and so new worlds."""
    copies = 1024
    cart_steps = 1000
    cart = stepper(gym.make_vec("CartPole-v1", copies, vectorization_mode="vector_entry_point"), cart_steps)
    for name in names:
        steps = 2000 if "Thousand" in name else 100
        envs = gym.make_vec(name, copies)
        ours, theirs = race(stepper(envs, steps), cart, rounds=rounds)
        ratio = (steps / ours) / (cart_steps / theirs)
        rate = steps * copies / ours
        dwell = envs.options.dwell
        work = f"`{name.removeprefix('wampimuk/')}`, 1,024 copies"
        yield f"{work}: steps over CartPole's", ratio, "at least 0.2", f"{rate:,.0f} steps a second"
        yield f"{work}: trials over CartPole's steps", ratio * dwell, "none", f"{rate * dwell:,.0f} trials a second"


def planning(world):
    words, situations = world.probabilities.shape
    rows = sparse.hstack([-world.probabilities, np.ones((words, 1))], format="csr")
    cost, total = np.append(np.zeros(situations), -1), np.append(np.ones(situations), 0)[None]
    ours, bare = race(lambda: plan_world(world), lambda: linprog(cost, rows, np.zeros(words), total, [1]))
    detail = f"{ours * 1e3:.0f} ms, {bare * 1e3:.0f} ms"
    yield "`plan` on ADE20K, verified: cost over one `linprog` call", ours / bare, "at most 1.5", detail


def rows():
    yield from jumps()
    yield from environments()
    yield from suite()
    if (table := data_folder() / "ade20k" / "scene_object.csv").exists():
        world = wampimuk.load_world(table)
        yield from trial_kernel(world)
        yield from planning(world)
