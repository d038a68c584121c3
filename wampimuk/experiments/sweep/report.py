"""The report of a sweep: learning time and speed-up against each swept setting."""

import math
from pathlib import Path
from typing import Any

from wampimuk.analysis.printing import with_interval
from wampimuk.analysis.reports.page import Page
from wampimuk.analysis.reports.summaries import Table, show_interval, show_ratio, show_trials
from wampimuk.experiments.sweep import plots
from wampimuk.experiments.sweep.cells import NAMED, SweptCells, as_text

_INTRODUCTION = (
    "A trial is one scene with one utterance, and a lifetime is one learner's run of trials from an empty lexicon. "
    "A cell is one agent's lifetimes under one value of every setting."
)
_TIME = "Median learning time against {setting}, with 95% intervals. Lower is quicker."
_SPEED_UP = (
    "Speed-up over {baseline} against {setting}: the median of {baseline} over the agent's, under the same settings, "
    "with 95% bootstrap intervals. Above 1, the agent is quicker."
)
_SHOWN_CELLS = 2000


def cells_table(sweep: SweptCells, rows: list[dict[str, Any]]) -> Table:
    """The rows of `Sweep.summary`, for people. Names show their placeholders' values, so those get no column."""
    cells = sweep.settings["cells"]
    varied = [key for key in NAMED if len({cell["values"][key] for cell in cells}) > 1 and key != "agent"]
    keys = [*varied, *plots.plain_settings(sweep), "agent"]
    compared = any(cell["baseline"] != number for number, cell in enumerate(cells))
    header = [*(key.replace("_", " ") for key in keys), "median", "95% interval", "theory"]
    tested = any("accuracy" in row for row in rows)
    if compared:
        header.append(f"speed-up over {sweep.baseline}")
    if tested:
        header += ["accuracy (95% interval)", "after trials"]
    table = []
    for row in rows:
        cell = cells[row["cell"]]
        line = ["-" if cell["values"][key] is None else as_text(cell["values"][key]) for key in keys]
        line.append(show_trials(row["median"], row["least_median"]))
        line.append(show_interval(row["median_low"], row["median_high"], row["limit"]))
        line.append(f"{row['theory']:,.0f} ({row['theory_kind']})" if isinstance(row["theory_kind"], str) else "-")
        if compared:
            is_baseline = cell["baseline"] == row["cell"]
            line.append("1" if is_baseline else show_ratio(row["speed_up"], row["speed_up_low"], row["speed_up_high"]))
        if tested:
            line += _accuracy(row)
        table.append([*line, row["censored"]])
    return [*header, "censored"], table


def _accuracy(row: dict[str, Any]) -> tuple[str, str]:
    if math.isnan(row["accuracy"]):
        return "-", "-"
    return with_interval(row["accuracy"], row["accuracy_low"], row["accuracy_high"]), f"{row['accuracy_after']:,.0f}"


def write_sweep_report(sweep: SweptCells, folder: Path) -> Path:
    rows = sweep.summary().to_dict("records")
    settings = sweep.settings
    page = Page(folder, "How learning time changes with the settings")
    page.paragraph(_INTRODUCTION)
    if sweep.missing:
        page.paragraph(f"Unfinished: {len(sweep.missing):,} of the {len(settings['cells']):,} cells are not shown.")
    page.table(
        ["setting", "values"],
        [[key, "; ".join(map(as_text, values))] for key, values in settings["study"].items()],
        "The study. Other settings have their defaults.",
    )
    for key in plots.axes_of(sweep):
        _section(page, sweep, rows, key)

    page.heading("Every cell")
    header, table = cells_table(sweep, rows[:_SHOWN_CELLS])
    caption = (
        "Half of a cell's lifetimes finish within its median. Theory exists for a fixed mix of situations with one "
        "name a trial. Where the learner has none, a bound on that cell alone is given: the median of an ideal "
        "learner, for whom one hearing is enough, under the same mix. A censored lifetime was stopped, and counts as "
        "longer."
    )
    if len(rows) > _SHOWN_CELLS:
        caption += f" These are the first {_SHOWN_CELLS:,} cells."
    page.table(header, table, caption)
    page.table(
        ["world", "source", "words", "situations"],
        [
            [name, "generated" if world["generated"] else "read from data", world["words"], world["situations"]]
            for name, world in settings["worlds"].items()
        ],
        "The worlds.",
    )
    for versions in (settings["versions"], *settings.get("resumed_with", ())):
        page.paragraph("Simulated with " + ", ".join(f"{name} {x}" for name, x in versions.items()) + ".")
    return page.write()


def _section(page: Page, sweep: SweptCells, rows: list[dict[str, Any]], key: str) -> None:
    cells = sweep.settings["cells"]
    rows = [row for row in rows if cells[row["cell"]]["values"][key] is not None]
    if not rows:
        return
    setting = key.replace("_", " ")
    kinds = {row["theory_kind"] for row in rows if math.isfinite(row["theory"])}
    censored = any(row["censored"] for row in rows)
    page.heading(f"By {setting}")
    caption = _TIME.format(setting=setting)
    if kinds - {"bound"}:
        caption += " Dashed lines and crosses are the theory for the agent of their colour."
    if "bound" in kinds:
        caption += (
            " Dotted lines and dashes are the ideal learner under the fixed mix of their colour, which limits only "
            "that agent."
        )
    if any(math.isfinite(row["floor"]) for row in rows):
        caption += " The grey line is a floor under the median of any agent, however it adapts."
    if censored:
        caption += " A hollow triangle marks a median beyond the limit of trials."
    _figure(page, f"time-by-{key}", caption, plots.grid_of(sweep, rows, key, "median"), "median")
    if grid := plots.grid_of(sweep, rows, key, "accuracy"):
        caption = f"Forced-choice accuracy against {setting}, with 95% intervals. The table says after how many trials."
        _figure(page, f"accuracy-by-{key}", caption, grid, "accuracy")

    if grid := plots.grid_of(sweep, rows, key, "speed_up"):
        caption = _SPEED_UP.format(setting=setting, baseline=sweep.baseline)
        if censored:
            caption += " Where a median is censored, a hollow triangle marks the bound that is known, if there is one."
        _figure(page, f"speed-up-by-{key}", caption, grid, "speed_up")


def _figure(page: Page, name: str, caption: str, grid: Any, measure: str) -> None:
    if len(grid.panels) > plots.PANELS:
        caption += f" These are the first {plots.PANELS} of {len(grid.panels):,} panels."
    with page.figure(name, caption, grid.size) as figure:
        plots.draw(plots.panels_in(figure, grid), grid, measure)
