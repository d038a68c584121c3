"""The learning curve of a training run."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis.reports.page import COLOURS, Page
from wampimuk.analysis.reports.plots import FLOOR, FLOOR_LABEL, side_legend
from wampimuk.analysis.reports.summaries import Table, explain_floor, show_interval, show_trials
from wampimuk.theories.floor import Floor


def write_report(
    folder: Path,
    evaluations: pd.DataFrame,
    recipe: dict[str, Any],
    fresh: dict[str, bool],
    verdicts: dict[str, str],
    floors: dict[str, Floor | None],
) -> Path:
    page = Page(folder, "Training a policy")
    for number, (world, rows) in enumerate(evaluations.groupby("world", sort=False), 1):
        page.heading(str(world))
        page.paragraph(verdicts[str(world)])
        where = "a generated world that training never met" if fresh[str(world)] else "a world that it was trained on"
        caption = (
            f"Median trials to learn {recipe['coverage']:.0%} of the words as training goes on, in new lifetimes on "
            f"{where}. Lower is better, and the band is a 95% interval. Dashed lines are the baselines. A gap means "
            "that most of the policy's lifetimes were stopped unfinished."
        )
        floor = floors[str(world)]
        if floor:
            caption += f" {explain_floor(floor.median)}"
        with page.figure(f"learning-curve-{number}", caption) as figure:
            _draw(figure.subplots(), rows.replace(np.inf, np.nan), floor)
        page.table(*evaluations_table(rows))
    page.heading("Settings")
    page.table(["setting", "value"], [(name, value) for name, value in recipe.items() if name != "world_hashes"])
    return page.write()


def evaluations_table(rows: pd.DataFrame) -> Table:
    """One world's evaluations."""
    cells = [
        [
            row["agent"],
            row["steps"] or None,
            show_trials(row["median"], row["least_median"]),
            show_interval(row["median_low"], row["median_high"], row["max_trials"]),
            row["censored"],
        ]
        for row in rows.to_dict("records")
    ]
    return ["agent", "steps", "median trials", "95% interval", "censored"], cells


def _draw(axes: Any, rows: pd.DataFrame, floor: Floor | None) -> None:
    policy, baselines = rows[rows["agent"] == "rl"], rows[rows["agent"] != "rl"]
    axes.plot(policy["steps"], policy["median"], "o-", label="policy")
    axes.fill_between(policy["steps"], policy["median_low"], policy["median_high"], alpha=0.2, linewidth=0)
    for name, median, colour in zip(baselines["agent"], baselines["median"], COLOURS[1:], strict=False):
        axes.axhline(median, color=colour, linestyle="--", label=f"{name}: unfinished" if np.isnan(median) else name)
    if floor:
        axes.axhline(floor.median, label=FLOOR_LABEL, **FLOOR)
    axes.set(xlabel="steps of training", ylabel="median trials", xlim=(0, None))
    axes.locator_params("x", nbins=5)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    if floor or rows["median"].notna().any():
        axes.set_yscale("log")
    side_legend(axes, {line.get_label(): line for line in axes.lines})
