"""What a projector is worth: the time that first guesses save, beside the time that choosing where saves."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_number, check_whole
from wampimuk.base.progress import progress, show_progress
from wampimuk.experiments.replications.worth.report import write_report
from wampimuk.experiments.replications.worth.result import Worth
from wampimuk.experiments.replications.worth.savings import COVERAGE, Condition, Point, Study
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.experiments.simulate.simulation import check_running
from wampimuk.worlds.loading import load_world

_SCENE_SIZES = (4, 2)
_EXPONENTS = (1.0, 0.0)
_STEEPEST = 2  # past this exponent, a lifetime has too many trials to play


def replicate(
    out: Path | None = None,
    world: Any = "creatures",
    scene_sizes: Sequence[int] = (),
    exponents: Sequence[float] = (),
    runs: int = 20,
    seed: int = 0,
    overwrite: bool = False,
) -> Worth:
    """The savings among the words and situations of a grounded `world`. With `out`, also a report.

    Each scene size is run with the first exponent, and each exponent with the first scene size. The world's own
    projector is run with the first of both.
    """
    runs, seed, _ = check_running(runs, seed, 1, None, runs)
    conditions = _conditions(scene_sizes or _SCENE_SIZES, exponents or _EXPONENTS)
    with claim(out, "a report", overwrite):
        loaded = load_world(world)
        if not loaded.grounding:
            raise InputError(f"{loaded.name} has no projector to check the dial against: use creatures or flickr8k")
        study = Study(loaded, runs, seed)
        points: list[Point] = []
        with progress("Turning the dial", len(conditions) + 1) as advance, show_progress(False):
            for condition in conditions:
                points += study.dial(condition)
                advance(1)
            points += study.own_projector(conditions[0])
        settings = {
            "world": loaded.name,
            "generated": loaded.generated,
            "coverage": COVERAGE,
            "lasting": study.lasting._asdict(),
            "runs": runs,
            "seed": seed,
        }
        worth = Worth(settings, {"summary": pd.DataFrame(points)})
        try_to_publish(out, partial(write_report, worth))
    worth.folder = out
    return worth


def _conditions(scene_sizes: Sequence[int], exponents: Sequence[float]) -> list[Condition]:
    sizes = [check_whole("scene_size", each, 2, limits.SCENE_SIZE) for each in scene_sizes]
    spreads = [check_number("exponent", each, 0, _STEEPEST) for each in exponents]
    by_size = [Condition(size, spreads[0]) for size in sizes]
    by_spread = [Condition(sizes[0], spread) for spread in spreads]
    return list(dict.fromkeys(by_size + by_spread))
