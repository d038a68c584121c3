"""The whole loop on photographs: agents choose places for a learner that sees only regions."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.base.progress import progress, show_progress
from wampimuk.experiments.replications.photographs.report import write_report
from wampimuk.experiments.replications.photographs.result import WholeLoop
from wampimuk.experiments.replications.photographs.study import (
    AGENTS,
    COVERAGE,
    EXPERIMENTS,
    OPTIMAL,
    Study,
    curves,
    predictions,
)
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.experiments.simulate.simulation import check_running, check_trials
from wampimuk.worlds.loading import load_world


def replicate(
    out: Path | None = None,
    world: Any = "miniplaces",
    trials: float = 60_000,
    runs: int = 3,
    seed: int = 0,
    overwrite: bool = False,
) -> WholeLoop:
    """What `prototype` learns with each agent in a `world` of photographs with boxes. With `out`, also a report."""
    runs, seed, _ = check_running(runs, seed, 1, None, runs)
    length = check_trials(trials, None)
    with claim(out, "a report", overwrite):
        loaded = load_world(world, scenes="whole")
        if not (loaded.photographs and loaded.grounding and loaded.grounding.regions):
            raise InputError(f"{loaded.name} has no photographs with boxes: use miniplaces or creatures")
        played = []
        with progress("Choosing places", len(AGENTS) + len(EXPERIMENTS)) as advance, show_progress(False):
            for each in Study(loaded, length, runs, seed).lifetimes():
                played.append(each)
                advance(1)
        settings = {
            "world": loaded.name,
            "generated": loaded.generated,
            "words": len(loaded.words),
            "situations": len(loaded.situations),
            "photographs": len(loaded.photographs.situations),
            "coverage": COVERAGE,
            "trials": length,
            "runs": runs,
            "seed": seed,
        }
        tables = {
            "summary": pd.DataFrame([each.row() for each in played]),
            "curves": curves(played),
            "theory": predictions(loaded, played),
        }
        found = WholeLoop(settings, tables)
        try_to_publish(out, partial(write_report, found, played[AGENTS.index(OPTIMAL)].results))
    found.folder = out
    return found
