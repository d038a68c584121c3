"""The report of the whole loop on photographs."""

from pathlib import Path
from typing import TYPE_CHECKING

from wampimuk.analysis.lifetimes import Lifetimes
from wampimuk.analysis.reports.gazes import gaze_section
from wampimuk.analysis.reports.page import COLOURS, Page, ink
from wampimuk.experiments.replications.photographs.result import WholeLoop
from wampimuk.experiments.replications.photographs.study import (
    AGENTS,
    AS_IT_IS,
    DEALT,
    EVEN_TEST,
    NATURAL,
    PASSIVE,
    TOLD,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLOURS = dict(zip(AGENTS, COLOURS, strict=False))
_LABELS = {AS_IT_IS: "as it is", DEALT: "dealt", EVEN_TEST: "even\ntest", TOLD: "told"}


def write_report(found: WholeLoop, example: Lifetimes, folder: Path) -> Path:
    """`example` has the lifetime whose looks are shown."""
    page = Page(folder, f"Where to go, to learn words from photographs: {found.settings['world']}")
    page.paragraph(found.describe())
    caption = (
        "Left: the mean vocabulary with each agent. Right: where passive and natural end in each of the experiments "
        "below, with 95% intervals over the lifetimes. Dealing the photographs does not change natural."
    )
    with page.figure("photographs", caption, (7.5, 3.6)) as figure:
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(5, 3))
        _draw_curves(left, found)
        _draw_experiments(right, found)
    page.table(*found.agents_table(), found.key())
    page.heading("Why the places matter")
    page.findings(found.why())
    page.table(
        *found.experiments_table(),
        "Each lifetime has a deal of its own. For the even test, each sets aside its own quarter of the shown "
        "photographs and is judged on those, so it has fewer to learn from.",
    )
    page.heading("What an agent should do")
    page.paragraph(found.advice())
    page.paragraph(found.verdict())
    page.heading("What the learner saw")
    gaze_section(page, example)
    return page.write()


def _draw_curves(axes: "Axes", found: WholeLoop) -> None:
    curves = found.tables["curves"]
    for agent, colour in _COLOURS.items():
        curve = curves[(curves["experiment"] == AS_IT_IS) & (curves["agent"] == agent)]
        curve = curve[curve["trial"] >= found.settings["trials"] / 1000]
        axes.plot(curve["trial"], 100 * curve["known"], color=colour, label=agent)
    axes.axhline(100 * found.settings["coverage"], color=ink(), linestyle=":", linewidth=0.8)
    axes.set(xscale="log", xlabel="Trials", ylabel="Words known (%)", ylim=(0, 100))
    axes.legend(loc="upper left")


def _draw_experiments(axes: "Axes", found: WholeLoop) -> None:
    for place, experiment in enumerate(_LABELS):
        rows = {
            PASSIVE: found.row(experiment, PASSIVE),
            NATURAL: found.row(AS_IT_IS if experiment == DEALT else experiment, NATURAL),
        }
        for offset, (agent, row) in zip((-0.12, 0.12), rows.items(), strict=True):
            axes.vlines(place + offset, 100 * row["known_low"], 100 * row["known_high"], _COLOURS[agent])
            axes.plot(place + offset, 100 * row["known"], "o", color=_COLOURS[agent])
    axes.set_xticks(range(len(_LABELS)), list(_LABELS.values()))
    axes.set_xlim(-0.5, len(_LABELS) - 0.5)
