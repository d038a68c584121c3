"""What learners would do in an experiment: the predictions and the checks, and their report."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from wampimuk.analysis.reports.page import COLOURS, Page, axes_for
from wampimuk.analysis.reports.people import by_condition
from wampimuk.analysis.reports.plots import folded, side_legend
from wampimuk.analysis.reports.summaries import Table
from wampimuk.analysis.tabled import Tabled
from wampimuk.base.errors import check_choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ENOUGH = 0.8


class Designed(Tabled):
    """What `design` returns. docs/formats.md describes its tables. Its figures are from simulated participants."""

    kind = "design"

    def summary(self) -> pd.DataFrame:
        """Each learner's expected accuracy, a row for each condition."""
        rows = self.tables["predictions"]
        found = rows.pivot_table("accuracy", "condition", "learner", sort=False).rename_axis(columns=None)
        return found.join(rows.groupby("condition")["chance"].mean()).reset_index()

    def recovery(self) -> pd.DataFrame:
        """For each parameter, the correlation `r` of true and fitted values, and `rho` of their ranks."""
        rows = []
        for key, own in self.tables["recovery"].groupby(["learner", "parameter"], sort=False):
            varies = own["fitted"].nunique() > 1
            rows.append(
                (*key, *(own["true"].corr(own["fitted"], each) if varies else 0.0 for each in ("pearson", "spearman")))
            )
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
        enough = (self.power() >= _ENOUGH).all(axis=1)[::-1].cummin()
        return int(enough.index[enough].min()) if enough.any() else None

    def plot(self, kind: str = "accuracy", ax: "Axes | None" = None) -> "Axes":
        """Draw the accuracy, the confusion or the power."""
        kinds = ["accuracy", *["confusion", "power"] * ("power" in self.tables)]
        kind, axes = check_choice("plot of this design", kind, kinds), axes_for(ax)
        if kind == "accuracy":
            return by_condition(axes, self.summary().set_index("condition"), None, "Expected accuracy")
        if kind == "power":
            shares = self.power()
            keys = {
                name: axes.plot(shares[name], "o-", color=COLOURS[k % len(COLOURS)], ms=3)[0]
                for k, name in enumerate(shares)
            }
            keys[f"{_ENOUGH:.0%}"] = axes.axhline(_ENOUGH, color="grey", linestyle=":")
            axes.set(xscale="log", xlabel="Participants in each condition", ylim=(0, 1.03))
            axes.set_ylabel("Share of studies that\npick the true learner")
            side_legend(axes, keys)
            return axes
        shares = self.confusion()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares.to_numpy()):
            axes.text(column, row, f"{share:.2f}", ha="center", va="center", color="white" if share > 0.6 else "black")
        names = [folded(name, 16) for name in shares.index]
        axes.set_xticks(range(len(names)), names, fontsize=8, parse_math=False)
        axes.set_yticks(range(len(names)), names, fontsize=8, parse_math=False)
        axes.set(xlabel="Learner chosen", ylabel="True learner")
        return axes

    def sections(self) -> list[tuple[str, Table]]:
        """The tables that are printed, each with its caption."""
        found = [(f"Expected accuracy of simulated participants in {self.settings['data']}.", self.summary())]
        if diversity := self.settings.get("diversity"):
            caption = "Contextual diversity: the mean number of other objects that a word is heard with."
            found.append((caption, pd.DataFrame(diversity.items(), columns=["condition", "diversity"])))
        if "recovery" in self.tables:
            caption = (
                f"Recovery: {self.tables['recovery']['participant'].max()} participants, with parameters from all over "
                "their bounds and a known choice rule, are fitted one by one. r and rho set fitted against true values."
            )
            found.append((caption, self.recovery()))
        if "power" in self.tables:
            needed, most = self.needed(), self.power().index.max()
            caption = (
                f"Confusion: at {self.settings['participants']} participants in each condition, how often a learner "
                f"has the best AIC. To pick every true learner {_ENOUGH:.0%} of the time takes "
                f"{needed or f'more than {most}'} in each."
            )
            found.append((caption, self.confusion().reset_index()))
        return [(caption, (list(frame), frame.round(3).to_numpy().tolist())) for caption, frame in found]

    def write_report(self, folder: Path) -> Path:
        page = Page(folder, "Before the experiment")
        for note in self.settings["notes"]:
            page.paragraph(f"Note: {note}.")
        for caption, table in self.sections():
            page.table(*table, caption)
        captions = {"accuracy": "What each learner predicts."}
        if "power" in self.tables:
            captions["confusion"] = "Each row is a learner that made the data, and sums to 1."
            captions["power"] = "Every learner is fitted to each simulated study, with its choice rule."
        for kind, caption in captions.items():
            with page.figure(kind, caption) as figure:
                self.plot(kind, figure.subplots())
        for number, (learner, rows) in enumerate(
            self.tables["recovery"].groupby("learner", sort=False) if "recovery" in self.tables else (), 1
        ):
            parameters = list(rows.groupby("parameter", sort=False))
            with page.figure(
                f"recovery-{number}", f"Recovery of {learner}. Each dot is a participant.", (7.5, 2.8)
            ) as figure:
                for axes, (name, own) in zip(
                    figure.subplots(1, len(parameters), squeeze=False)[0], parameters, strict=True
                ):
                    ends = [own[["true", "fitted"]].min().min(), own[["true", "fitted"]].max().max()]
                    scale = (
                        "log" if own["true"].min() > 0 and own["true"].median() < own["true"].max() / 10 else "linear"
                    )
                    axes.plot(ends, ends, color="grey", linewidth=0.8)
                    axes.plot(own["true"], own["fitted"], "o", color=COLOURS[0], markersize=3)
                    axes.set(xlabel=f"True {name}", ylabel="Fitted", xscale=scale, yscale=scale, box_aspect=1)
        return page.write()
