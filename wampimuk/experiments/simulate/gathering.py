"""Runs the agents' jobs, on several processes if asked, and gathers their outcomes in tables."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.base.parallel import in_parallel
from wampimuk.base.progress import track
from wampimuk.engine.lifetime import curve_points
from wampimuk.engine.sources.source import Source
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.job import Job, Outcome
from wampimuk.experiments.simulate.recording import Recorder
from wampimuk.learners.cloning import copies, spare


def gather(plans: dict[str, Job], source: Source, runs: int, jobs: int) -> tuple[dict[str, Any], dict[str, str]]:
    """The tables of all the agents' lifetimes, and each one's engine."""
    outcomes: dict[str, list[Outcome]] = {}
    frames: dict[str, dict[str, pd.DataFrame]] = {}
    for name, job in plans.items():
        coming = _outcomes(job, runs, jobs)
        if job.keepers and isinstance(job.keepers[0], Recorder):
            coming = job.keepers[0].counted(coming, lambda outcome: outcome.kept[0])
        outcomes[name] = list(track(coming, name, runs))
        frames[name] = _tables(job, outcomes[name])
    tables = {}
    for table in frames[name]:
        tables[table] = stack({agent: each[table] for agent, each in frames.items()})
    for k, keeper in enumerate(job.keepers):  # all the jobs have the same
        kept = {agent: [each.kept[k] for each in done] for agent, done in outcomes.items()}
        tables |= keeper.tables(kept, source)
    return tables, {agent: done[0].engine for agent, done in outcomes.items()}


def _outcomes(job: Job, runs: int, jobs: int) -> Iterator[Outcome]:
    if jobs == 1:
        yield from run_job(job, range(runs))
        return
    size = math.ceil(runs / (8 * jobs))
    batches = (partial(_batch, job, range(first, min(first + size, runs))) for first in range(0, runs, size))
    for batch in in_parallel(batches, jobs):
        yield from batch


def _batch(job: Job, runs: range) -> list[Outcome]:
    return list(run_job(job, runs))


def _tables(job: Job, outcomes: list[Outcome]) -> dict[str, pd.DataFrame]:
    """One agent's `runs`, and a table for each observer."""
    rows = [(run, each.trials, each.censored, each.known) for run, each in enumerate(outcomes)]
    tables = {"runs": pd.DataFrame(rows, columns=["run", "trials", "censored", "known"])}
    observed = outcomes[: job.observed]
    points = curve_points(job.limit)[: complete_readings(job, observed)]
    where = {
        "run": np.repeat(np.arange(job.observed), len(points)),
        "trial": np.tile(np.array(points, int), job.observed),
    }
    for k, (table, observer) in enumerate(job.observers.items()):
        values = np.concatenate([each.readings[k][: len(points)] for each in observed])
        if values.ndim > 1 or values.dtype.kind not in "biuf" or observer.column in ("agent", *where):
            raise InputError(f"the observer {table!r} must give one number a look, in a column of its own")
        tables[table] = pd.DataFrame(where | {observer.column: values})
    return tables


def complete_readings(job: Job, outcomes: list[Outcome]) -> int:
    """Play again the lifetimes that stopped short of the longest, and return how many points all have reached.

    Where that costs nothing, they go on to `max_trials` if it was given.
    """
    end = max(job.horizon, max(each.trials for each in outcomes))
    if job.options.max_trials and all(each.stays_constant for each in outcomes):
        end = max(end, job.options.max_trials)
    points = curve_points(job.limit)
    count = int(np.searchsorted(points, end)) + 1
    for each in outcomes:
        if each.cannot_go_on:
            count = min(count, each.points)
    short = [run for run, each in enumerate(outcomes) if each.points < count]
    if short:
        longer = run_job(_again(job, points[count - 1], outcomes[0].engine == "jump"), short)
        for run, outcome in zip(short, longer, strict=True):
            outcomes[run].readings = outcome.readings
    return min(count, min(each.points for each in outcomes))


def _again(job: Job, horizon: int, jumped: bool) -> Job:
    """The same lifetimes for the observers alone, with copies, so that the user's learner stays as it ended."""
    grounding = job.world.grounding if job.world else None
    if jumped:  # even a learner that cannot be copied gets jumps
        learner = spare(job.learner)
        agent = job.agent
    else:
        learner, agent = copies(job.learner, job.agent, grounding.percepts if grounding else None)
    engine = job.engine
    if job.keepers and engine == "auto" and not jumped:  # without them it might jump, and so be another lifetime
        engine = "kernel"
    return replace(job, learner=learner, agent=agent, keepers=(), horizon=horizon, engine=engine)


def stack(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The agents' frames as one, with a first column `agent`."""
    return pd.concat(frames, names=["agent"]).reset_index(level="agent").reset_index(drop=True)
