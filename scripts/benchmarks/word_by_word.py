"""Jumps and theory for a learner that takes words one at a time, against playing its trials."""

import time
from functools import partial

from benchmarks._timing import race

import wampimuk
from wampimuk.base.storage import data_folder
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.job import Job
from wampimuk.experiments.simulate.observers import Curve
from wampimuk.worlds.options import Options

RUNS = 20


def lifetimes(world, engine, runs, **observing):
    """The mean trials of some passive `propose-verify` lifetimes to 90%, in scenes of 4."""
    options = Options(scene_size=4, coverage=0.9)
    job = Job(world, wampimuk.FixedMix(world.uniform_mix), wampimuk.ProposeVerify(), options, 0, engine, **observing)
    return sum(each.trials for each in run_job(job, range(runs))) / runs


def on_ade20k():
    path = data_folder() / "ade20k" / "scene_object.csv"
    if not path.exists():
        return
    world = wampimuk.load_world(path)
    jumps, theory = race(
        partial(lifetimes, world, "auto", RUNS, observers={"curves": Curve()}),
        partial(wampimuk.theory, world, learner="propose-verify", coverage=0.9),
        rounds=1,
    )
    jumps /= RUNS
    lifetimes(wampimuk.load_world("sunlike:words=100,situations=10"), "kernel", 1)  # to compile
    start = time.process_time()
    trials = lifetimes(world, "kernel", 1)
    played = time.process_time() - start
    detail = f"{played:.0f} s for {trials:,.0f} trials, and {1000 * jumps:.0f} ms"
    yield "A `propose-verify` lifetime on ADE20K, played against jumps", played / jumps, "at least 200", detail
    yield "Its theory, against one played lifetime", theory / played, "under 1", f"{theory:.1f} s"


def growth():
    specs = "zipf:words=3000,exponent=0", "zipf:words=3000,exponent=2", "zipf:words=30000,exponent=0"
    worlds = [wampimuk.load_world(spec) for spec in specs]
    base, longer, larger = race(*(partial(lifetimes, world, "auto", 3) for world in worlds), rounds=2)
    more = lifetimes(worlds[1], "auto", 3) / lifetimes(worlds[0], "auto", 3)
    yield f"Its jumps over {more:,.0f} times the trials, with the same words", longer / base, "none", ""
    yield "Its jumps with ten times the words", larger / base, "none", ""


def rows():
    yield from on_ade20k()
    yield from growth()
