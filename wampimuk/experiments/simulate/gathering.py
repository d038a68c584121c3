"""Runs the agents' jobs, on several processes if asked, and gathers their outcomes in tables."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.base.parallel import in_parallel
from wampimuk.base.progress import track
from wampimuk.envs.core.lifetime import curve_points
from wampimuk.envs.trials.source import Source
from wampimuk.experiments.simulate.engines import Job, Outcome
from wampimuk.experiments.simulate.recording import Recorder


def gather(plans: dict[str, Job], source: Source, runs: int, jobs: int) -> tuple[dict[str, Any], dict[str, str]]:
    """The tables of all the agents' lifetimes, and each one's engine."""
    outcomes: dict[str, list[Outcome]] = {}
    frames: dict[str, dict[str, pd.DataFrame]] = {}
    for name, job in plans.items():
        coming = _outcomes(job, runs, jobs)
        if job.keepers and isinstance(job.keepers[0], Recorder):
            coming = job.keepers[0].counted(coming, lambda outcome: outcome.kept[0])
        done = outcomes[name] = list(track(coming, name, runs))
        rows = [(run, each.trials, each.censored, each.known) for run, each in enumerate(done)]
        frames[name] = {"runs": pd.DataFrame(rows, columns=["run", "trials", "censored", "known"])}
        points = curve_points(job.limit)[: job.measure(done)]
        where = {
            "run": np.repeat(np.arange(job.observed), len(points)),
            "trial": np.tile(np.array(points, int), job.observed),
        }
        for k, (table, observer) in enumerate(job.observers.items()):
            values = np.concatenate([each.readings[k][: len(points)] for each in done[: job.observed]])
            if values.ndim > 1 or values.dtype.kind not in "biuf" or observer.column in ("agent", *where):
                raise InputError(f"the observer {table!r} must give one number a look, in a column of its own")
            frames[name][table] = pd.DataFrame(where | {observer.column: values})
    tables = {table: stack({agent: each[table] for agent, each in frames.items()}) for table in frames[name]}
    for k, keeper in enumerate(job.keepers):
        tables |= keeper.tables({agent: [each.kept[k] for each in done] for agent, done in outcomes.items()}, source)
    return tables, {agent: done[0].engine for agent, done in outcomes.items()}


def _outcomes(job: Job, runs: int, jobs: int) -> Iterator[Outcome]:
    if jobs == 1:
        yield from job.outcomes(range(runs))
        return
    size = -(-runs // (8 * jobs))
    batches = (partial(_batch, job, range(first, min(first + size, runs))) for first in range(0, runs, size))
    for batch in in_parallel(batches, jobs):
        yield from batch


def _batch(job: Job, runs: range) -> list[Outcome]:
    return list(job.outcomes(runs))


def stack(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, names=["agent"]).reset_index(level="agent").reset_index(drop=True)
