"""The report of what a projector is worth."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from wampimuk.analysis.reports.page import COLOURS, Page, ink
from wampimuk.experiments.replications.worth.result import Worth
from wampimuk.experiments.replications.worth.savings import CEILING, DIAL, OPTIMAL, PASSIVE, TRAINED, Condition

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS = 3
_NAMES = {PASSIVE: "projector alone", OPTIMAL: "projector and choosing where"}


def write_report(worth: Worth, folder: Path) -> Path:
    settings = worth.settings
    lasting = settings["lasting"]
    page = Page(folder, f"What is a projector worth? {settings['world']}")
    page.paragraph(worth.answer())
    caption = (
        f"The share of the median time to {settings['coverage']:.0%} of the words that is saved, against the same "
        "learner going everywhere equally with a useless projector. Lines join the theory's values, and points are "
        f"{settings['runs']:,} played lifetimes with 95% intervals. A dashed line is the fast learner, which is "
        "told each referent, so that no projector could save more."
    )
    rows = math.ceil(len(worth.conditions) / _COLUMNS)
    with page.figure("worth", caption, (7.5, 1 + 2.3 * rows)) as figure:
        _draw(figure, worth, rows)
    page.heading("Is the dial like a trained projector?")
    page.paragraph(worth.verdict())
    page.heading("Method")
    page.paragraph(
        f"The words live in the situations of {settings['world']}, which is "
        f"{'generated' if settings['generated'] else 'read from data'}. Within each, their frequencies follow Zipf's "
        "law. The learner is crossmodal. Each word means a random vector, and the dial sets how well its object's "
        "look correlates with that vector, from 0 to 1. Pictures and sentences add noise, so that a word's pictures "
        f"have {lasting['pictures']:.0%} of their variance in common and its sentences {lasting['sentences']:.0%}, as "
        "that world's own do. First guesses are measured in the played lifetimes, by the projector alone. Choosing "
        "where is the agent optimal, planned afresh for each projector. The theory is from hearing curves. One draw "
        "of the vectors serves every lifetime, and the intervals leave out its luck, which matters among few words."
    )
    page.table(*worth.cells(), worth.key())
    return page.write()


def _draw(figure: "Figure", worth: Worth, rows: int) -> None:
    """A panel for each condition, in order of scene size and then of exponent."""
    first = worth.conditions[0]
    ordered = sorted(worth.conditions, key=lambda each: (each.exponent != first.exponent, each))
    panels = figure.subplots(rows, min(len(ordered), _COLUMNS), sharey=True, squeeze=False).ravel()
    for axes, condition in zip(panels, ordered, strict=False):
        _draw_panel(axes, worth, condition)
    for axes in panels[len(ordered) :]:
        axes.set_axis_off()
    checked = panels[ordered.index(first)]
    _draw_points(checked, worth.points(first, TRAINED), ink(), "D", "trained projector")
    figure.legend(*checked.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.supxlabel("First guesses that are right (%)", fontsize="medium")
    figure.supylabel("Time saved (%)", fontsize="medium")


def _draw_panel(axes: "Axes", worth: Worth, condition: Condition) -> None:
    for (agent, name), colour, marker in zip(_NAMES.items(), COLOURS, "os", strict=False):
        points = worth.points(condition, DIAL, agent)
        ceiling = worth.points(condition, CEILING, agent)["theory_saving"].item()
        axes.plot(100 * points["first_guess"], 100 * points["theory_saving"], color=colour, label=name)
        axes.axhline(100 * ceiling, color=colour, linestyle="--", linewidth=0.9, label=f"ceiling: fast, {agent}")
        _draw_points(axes, points, colour, marker)
    where = worth.points(condition, DIAL, OPTIMAL)["theory_saving"].iloc[0]
    axes.axhline(100 * where, color=COLOURS[2], linestyle=":", label="choosing where alone")
    axes.set_xlim(0, 104)
    axes.set_title(f"Scenes of {condition.scene_size}, exponent {condition.exponent:g}", fontsize="medium")


def _draw_points(axes: "Axes", points: pd.DataFrame, colour: str, marker: str, label: str | None = None) -> None:
    accuracy = 100 * points["first_guess"]
    axes.vlines(accuracy, 100 * points["saving_low"], 100 * points["saving_high"], colour, linewidth=1)
    axes.plot(accuracy, 100 * points["saving"], marker, color=colour, markersize=4, label=label)
