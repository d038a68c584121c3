"""A sweep's figures: one setting across, a line for each agent or learner, and a panel for each mix of the rest."""

import math
import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wampimuk.analysis.page import COLOURS
from wampimuk.analysis.sweeps import NAMED, PLACEHOLDER, Sweep, as_text, fill

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANELS = 12

_MARKERS = "osDpPhX"
_IDEALS: dict[str, dict[str, Any]] = {
    "theory": {"linestyle": (0, (4, 2)), "marker": "x", "markersize": 8},
    "ideal learner (bound)": {"linestyle": ":", "marker": "_", "markersize": 8},
}

Line = list[tuple[Any, dict[str, Any]]]  # the setting's value, and that cell's row of the summary


@dataclass(frozen=True)
class Grid:
    key: str
    values: list[Any]  # of the setting `key`, in the order of the axis
    numeric: bool
    lines: list[str]
    panels: dict[str, dict[str, Line]]  # title -> name -> line

    @property
    def shape(self) -> tuple[int, int]:
        shown = min(len(self.panels), PANELS)
        return math.ceil(shown / 2), min(shown, 2)

    @property
    def size(self) -> tuple[float, float]:
        rows, columns = self.shape
        return 7.5, rows * ((2.7 if columns > 1 else 3.7) + 0.6 * (not self.numeric)) + 0.4 + 0.1 * len(self.lines)


def plain_settings(sweep: Sweep) -> list[str]:
    """The swept settings whose values cannot be read off the names of a cell's world, learner and agent."""
    study = sweep.settings["study"]
    inside = {name for key in NAMED for template in study[key] for name in PLACEHOLDER.findall(template)}
    # A setting of the environment may also be a placeholder, and then touches the cells that do not name it too.
    alone = {
        key
        for cell in sweep.settings["cells"]
        for key in inside
        if cell["values"][key] is not None and not any(f"{{{key}}}" in each for each in cell["templates"].values())
    }
    return [key for key in sweep.swept if key not in NAMED and key not in inside - alone]


def axes_of(sweep: Sweep) -> list[str]:
    """The settings to plot against, numbers first. Agents are lines, unless nothing else is swept."""
    return sorted((key for key in sweep.swept if key != "agent"), key=NAMED.__contains__) or ["agent"]


def arrange(sweep: Sweep, rows: list[dict[str, Any]], key: str, line_key: str) -> Grid:
    """Sort rows of the summary into panels and lines."""
    plain, points = plain_settings(sweep), []
    for row in rows:
        cell = sweep.settings["cells"][row["cell"]]
        others = {name: value for name, value in cell["values"].items() if name != key}
        labels = {name: fill(template, others) for name, template in cell["templates"].items() if name != key}
        line = labels.pop(line_key, "")
        labels |= {
            x: "" if others[x] is None else f"{x.replace('_', ' ')} {as_text(others[x])}" for x in plain if x != key
        }
        points.append((labels, line, cell["values"][key], row))
    named = [name for name in points[0][0] if name == "agent" or len({each[0][name] for each in points}) > 1]
    values = list(dict.fromkeys(value for _, _, value, _ in points))
    numeric = all(type(value) in (int, float) for value in values)
    panels: dict[str, dict[str, Line]] = {}
    for labels, line, value, row in points:
        title = ", ".join(filter(None, (labels[name] for name in named)))
        panels.setdefault(title, {}).setdefault(line, []).append((value, row))
    lines = list(dict.fromkeys(line for _, line, _, _ in points))
    return Grid(key, sorted(values) if numeric else values, numeric, lines, panels)


def draw(figure: "Figure", grid: Grid, measure: str) -> None:
    """Plot `measure`, which is "median" or "speed_up"."""
    from matplotlib.lines import Line2D

    panels, ideals = list(figure.subplots(*grid.shape, squeeze=False, sharey=True).flat), set()
    # The baseline has no line of speed-ups; skipping its colour lets an agent keep its own in both figures.
    first = measure == "speed_up" and all(row["agent"] == x or "{" in x for x, row in _first_rows(grid))
    styles = {
        name: {"color": COLOURS[k % len(COLOURS)], "marker": _MARKERS[k % len(_MARKERS)], "markersize": 4}
        for k, name in enumerate(grid.lines, first)
    }
    for axes, (title, lines) in zip(panels, grid.panels.items(), strict=False):
        for name, line in lines.items():
            x, rows = _places(grid, line, grid.lines.index(name))
            _estimates(axes, x, rows, measure, styles[name], grid.numeric)
            if measure == "median":
                ideals |= _theory(axes, x, rows, styles[name]["color"], grid.numeric)
        if measure == "speed_up":
            axes.axhline(1, color="grey", linewidth=0.8)
        axes.set_title(textwrap.fill(title, 88 // grid.shape[1]), fontsize=10)
        axes.set_yscale("log")
        _across(axes, grid)
    for axes in panels[len(grid.panels) :]:
        axes.remove()
    for axes in panels[:: grid.shape[1]]:
        axes.set_ylabel("Median learning time (trials)" if measure == "median" else "Speed-up")
    entries = {name: Line2D([], [], **style) for name, style in styles.items() if name}
    entries |= {name: Line2D([], [], color="black", **style) for name, style in _IDEALS.items() if name in ideals}
    if entries:
        columns = max(1, min(4, 80 // (8 + max(map(len, entries)))))
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)


def _first_rows(grid: Grid) -> list[tuple[str, dict[str, Any]]]:
    return [(name, line[0][1]) for lines in grid.panels.values() for name, line in lines.items()]


def _places(grid: Grid, line: Line, number: int) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """Where a line's points stand on the axis. At a name, the lines stand side by side."""
    line = sorted(line, key=lambda point: grid.values.index(point[0]))
    shift = 0.5 * (number + 0.5) / len(grid.lines) - 0.25
    x = [value if grid.numeric else grid.values.index(value) + shift for value, _ in line]
    return np.array(x, float), [row for _, row in line]


def _estimates(
    axes: "Axes", x: np.ndarray, rows: list[dict[str, Any]], measure: str, style: dict[str, Any], joined: bool
) -> None:
    keys = (measure, f"{measure}_low", f"{measure}_high", "limit")
    value, low, high, limit = (np.array([row[key] for row in rows], float) for key in keys)
    known = np.isfinite(value)
    axes.plot(x, np.where(known, value, np.nan), linestyle="-" if joined else "", linewidth=1.2, **style)
    hollow: dict[str, Any] = {"color": style["color"], "fillstyle": "none", "linestyle": ""}
    if measure == "median":
        axes.plot(x[~known], limit[~known], marker="^", **hollow)
        high = np.minimum(high, limit)
    else:
        at_least, at_most = ~known & (low > 0), ~known & np.isfinite(high)
        axes.plot(x[at_least], low[at_least], marker="^", **hollow)
        axes.plot(x[at_most], high[at_most], marker="v", **hollow)
        low, high = np.where(low > 0, low, value), np.where(np.isfinite(high), high, value)
    axes.vlines(x[known], low[known], high[known], color=style["color"], linewidth=1)


def _theory(axes: "Axes", x: np.ndarray, rows: list[dict[str, Any]], colour: str, joined: bool) -> set[str]:
    """Draw what theory there is, and return its entries in the legend."""
    medians, drawn = np.array([row["theory"] for row in rows], float), set()
    bound = np.array([row["theory_kind"] == "bound" for row in rows])
    for (name, style), chosen in zip(_IDEALS.items(), (~bound, bound), strict=True):
        if np.isfinite(medians[chosen]).any():
            line = style if joined else style | {"linestyle": ""}
            axes.plot(x, np.where(chosen, medians, np.nan), color=colour, linewidth=1, **line)
            drawn.add(name)
    return drawn


def _across(axes: "Axes", grid: Grid) -> None:
    values = grid.values
    axes.set_xlabel(grid.key.replace("_", " "))
    if not grid.numeric:
        names = ["\n".join(textwrap.wrap(as_text(value), 26)) for value in values]
        axes.set_xticks(range(len(values)), names, rotation=30, ha="right", rotation_mode="anchor", fontsize=9)
        axes.set_xlim(-0.5, len(values) - 0.5)
        return
    steps = np.diff(values)
    if values[0] > 0 and values[-1] >= 8 * values[0] and (len(steps) == 1 or steps.max() > 2 * steps.min()):
        axes.set_xscale("log")
    axes.update_datalim([(values[0], 1), (values[-1], 1)], updatey=False)
    if len(values) <= 7:
        axes.set_xticks(values, [f"{value:,}" for value in values])
        axes.set_xticks([], minor=True)
