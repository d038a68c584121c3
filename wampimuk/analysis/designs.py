"""What learners would do in an experiment: the predictions and the checks, and their report."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wampimuk.analysis.printing import Block, captioned
from wampimuk.analysis.reports.page import COLOURS, Page, axes_for
from wampimuk.analysis.reports.people import by_condition
from wampimuk.analysis.reports.plots import folded, side_legend
from wampimuk.analysis.reports.summaries import Table, table_of
from wampimuk.analysis.result import Result
from wampimuk.base.errors import check_choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ENOUGH_POWER = 0.8


class Designed(Result):
    """What `design` returns. docs/formats.md describes its tables. Its figures are from simulated participants."""

    kind = "design"

    def summary(self) -> pd.DataFrame:
        """Each learner's expected accuracy, a row for each condition."""
        rows = self.tables["predictions"]
        accuracies = rows.pivot_table("accuracy", "condition", "learner", sort=False).rename_axis(columns=None)
        chance = rows.groupby("condition")["chance"].mean()
        return accuracies.join(chance).reset_index()

    def recovery(self) -> pd.DataFrame:
        """For each parameter, the correlation `r` of true and fitted values, and `rho` of their ranks."""
        rows = []
        for (learner, parameter), values in self.tables["recovery"].groupby(["learner", "parameter"], sort=False):
            r = rho = 0.0
            if values["fitted"].nunique() > 1:
                r = values["true"].corr(values["fitted"], "pearson")
                rho = values["true"].corr(values["fitted"], "spearman")
            rows.append((learner, parameter, r, rho))
        return pd.DataFrame(rows, columns=["learner", "parameter", "r", "rho"])

    def confusion(self) -> pd.DataFrame:
        """At the design's size, how often the learner across is chosen when the learner down made the data."""
        rows = self.tables["power"].query(f"participants == {self.settings['participants']}")
        return rows.pivot_table("share", "true", "chosen", sort=False)

    def power(self) -> pd.DataFrame:
        """How often each true learner is chosen, by the participants in each condition."""
        rows = self.tables["power"].query("true == chosen")
        return rows.pivot_table("share", "participants", "true", sort=False)

    def needed(self) -> int | None:
        """The fewest participants in each condition from which on every learner is told 80% of the time, if any do."""
        enough = (self.power() >= _ENOUGH_POWER).all(axis=1)
        enough_from_here_on = enough[::-1].cummin()
        sizes = enough_from_here_on.index[enough_from_here_on]
        return int(sizes.min()) if len(sizes) else None

    def plot(self, kind: str = "accuracy", ax: "Axes | None" = None) -> "Axes":
        """Draw the accuracy, the confusion or the power."""
        check_choice("plot of this design", kind, self._figure_captions())
        axes = axes_for(ax)
        if kind == "accuracy":
            by_condition(axes, self.summary().set_index("condition"), None, "Expected accuracy")
        elif kind == "power":
            _draw_power(axes, self.power())
        else:
            _draw_confusion(axes, self.confusion())
        return axes

    def sections(self) -> list[tuple[str, Table]]:
        """The tables that are printed, each with its caption."""
        settings = self.settings
        frames = [(f"Expected accuracy of simulated participants in {settings['data']}.", self.summary())]
        if settings.get("diversity"):
            caption = "Contextual diversity: the mean number of other objects that a word is heard with."
            frames.append((caption, pd.DataFrame(settings["diversity"].items(), columns=["condition", "diversity"])))
        if "recovery" in self.tables:
            caption = (
                f"Recovery: {self.tables['recovery']['participant'].max()} participants, with parameters from all over "
                "their bounds and a known choice rule, are fitted one by one. r and rho set fitted against true values."
            )
            frames.append((caption, self.recovery()))
        if "power" in self.tables:
            needed = self.needed() or f"more than {self.power().index.max()}"
            caption = (
                f"Confusion: at {settings['participants']} participants in each condition, how often a learner "
                f"has the best AIC. To pick every true learner {_ENOUGH_POWER:.0%} of the time takes {needed} in each."
            )
            frames.append((caption, self.confusion().reset_index()))
        return [(caption, table_of(frame.round(3))) for caption, frame in frames]

    def write_report(self, folder: Path) -> Path:
        page = Page(folder, "Before the experiment")
        for note in self.settings["notes"]:
            page.paragraph(f"Note: {note}.")
        for caption, table in self.sections():
            page.table(*table, caption)
        for kind, caption in self._figure_captions().items():
            with page.figure(kind, caption) as figure:
                self.plot(kind, figure.subplots())
        if "recovery" in self.tables:
            for number, (learner, rows) in enumerate(self.tables["recovery"].groupby("learner", sort=False), 1):
                _recovery_figure(page, f"recovery-{number}", learner, rows)
        return page.write()

    def _figure_captions(self) -> dict[str, str]:
        captions = {"accuracy": "What each learner predicts."}
        if "power" in self.tables:
            captions["confusion"] = "Each row is a learner that made the data, and sums to 1."
            captions["power"] = "Every learner is fitted to each simulated study, with its choice rule."
        return captions

    @property
    def _trial_lists(self) -> Path | None:
        if self.folder and (self.folder / "trials.csv").exists():
            return self.folder / "trials.csv"
        return None

    def _blocks(self) -> Iterator[Block]:
        yield from captioned(self.sections())
        if self._trial_lists:
            yield f"Trial lists: {self._trial_lists}"
        else:
            yield "Add --out DIR for the trial lists, and a report."

    def _values(self) -> dict[str, Any]:
        values = {
            "accuracy": self.summary().set_index("condition").to_dict(),
            "diversity": self.settings.get("diversity"),
        }
        if "recovery" in self.tables:
            values["recovery"] = self.recovery().to_dict("records")
        if "power" in self.tables:
            values["confusion"] = self.confusion().to_dict("index")
            values["power"] = self.power().to_dict()
            values["needed"] = self.needed()
        return values | {"settings": self.settings, "trials": self._trial_lists, "report": self.report}


def _draw_power(axes: "Axes", shares: pd.DataFrame) -> None:
    lines = {}
    for learner, colour in zip(shares, cycle(COLOURS)):
        (lines[learner],) = axes.plot(shares[learner], "o-", color=colour, ms=3)
    lines[f"{_ENOUGH_POWER:.0%}"] = axes.axhline(_ENOUGH_POWER, color="grey", linestyle=":")
    axes.set(xscale="log", xlabel="Participants in each condition", ylim=(0, 1.03))
    axes.set_ylabel("Share of studies that\npick the true learner")
    side_legend(axes, lines)


def _draw_confusion(axes: "Axes", shares: pd.DataFrame) -> None:
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares.to_numpy()):
        axes.text(column, row, f"{share:.2f}", ha="center", va="center", color="white" if share > 0.6 else "black")
    names = [folded(name, 16) for name in shares.index]
    axes.set_xticks(range(len(names)), names, fontsize=8, parse_math=False)
    axes.set_yticks(range(len(names)), names, fontsize=8, parse_math=False)
    axes.set(xlabel="Learner chosen", ylabel="True learner")


def _recovery_figure(page: Page, name: str, learner: str, rows: pd.DataFrame) -> None:
    """Fitted against true values, in a panel for each parameter."""
    parameters = rows.groupby("parameter", sort=False)
    with page.figure(name, f"Recovery of {learner}. Each dot is a participant.", (7.5, 2.8)) as figure:
        (panels,) = figure.subplots(1, len(parameters), squeeze=False)
        for axes, (parameter, values) in zip(panels, parameters, strict=True):
            true = values["true"]
            both = values[["true", "fitted"]]
            ends = [both.min(axis=None), both.max(axis=None)]
            is_skewed = true.min() > 0 and true.median() < true.max() / 10
            scale = "log" if is_skewed else "linear"
            axes.plot(ends, ends, color="grey", linewidth=0.8)
            axes.plot(true, values["fitted"], "o", color=COLOURS[0], markersize=3)
            axes.set(xlabel=f"True {parameter}", ylabel="Fitted", xscale=scale, yscale=scale, box_aspect=1)
