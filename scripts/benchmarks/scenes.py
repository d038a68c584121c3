"""Whole scenes: the jumps of elimination, its programme and the trial loop."""

from dataclasses import replace

import numpy as np
from benchmarks._timing import race
from benchmarks.learners import kernel_alone

import wampimuk
from wampimuk.base.storage import data_folder
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.job import Job
from wampimuk.registry import make_learner
from wampimuk.worlds.options import Options


def rows():
    if not (index := data_folder() / "ade20k" / "index_ade20k.mat").exists():
        return
    world, runs, rng = wampimuk.load_world(index, scenes="whole"), 200, np.random.default_rng(0)
    scenes = world.photographs.counts
    job = Job(world, wampimuk.FixedMix(world.uniform_mix), make_learner("eliminative"), Options(learnable=True), 0)
    ours, draws = race(
        lambda: list(run_job(job, range(runs))),
        lambda: [rng.standard_exponential(scenes.nnz).size for _ in range(runs)],
    )
    work = f"One passive `eliminative` lifetime on ADE20K's whole scenes: cost over {scenes.nnz:,} exponentials"
    yield work, ours / draws, "at most 5", f"{ours / runs * 1e3:.2f} ms, {draws / runs * 1e3:.2f} ms"

    [ours] = race(lambda: wampimuk.plan(replace(world), learner="eliminative"), rounds=3)  # a copy has nothing cached
    yield "`plan` for pairs on ADE20K's whole scenes, verified: time over 5 s", ours / 5, "under 1", f"{ours:.2f} s"

    trials, size = 2_000_000, round(scenes.nnz / scenes.shape[1])
    for every_scene, work in enumerate(
        (f"The trial loop there: cost over drawn scenes of {size}", "The same, showing every scene")
    ):
        whole, drawn = race(
            kernel_alone(world, "eliminative", trials, 1, every_scene),
            kernel_alone(world.with_scenes("drawn"), "eliminative", trials, 1, every_scene, scene_size=size),
            rounds=3,
        )
        detail = f"{trials / whole / 1e6:.1f} and {trials / drawn / 1e6:.1f} million trials a second"
        yield work, whole / drawn, "at most 2", detail
