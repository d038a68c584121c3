"""The outcome of a simulation, as a user holds it."""

from typing import TYPE_CHECKING

import pandas as pd

from wampimuk.analysis.lifetimes import Lifetimes
from wampimuk.analysis.reports import accuracy, plots
from wampimuk.analysis.reports.page import axes_for
from wampimuk.base.errors import check_choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Results(Lifetimes):
    """What `simulate` and `load_results` return. docs/formats.md describes each table."""

    def __repr__(self) -> str:
        return self._shown().to_string(index=False)

    def _repr_html_(self) -> str:
        return self._shown().to_html(index=False)

    def _shown(self) -> pd.DataFrame:
        """The summary, with the theory's median beside the simulated one."""
        summary = self.summary()
        if self.theory_medians:
            place = list(summary.columns).index("median") + 1
            summary.insert(place, "theory_median", [self.theory_medians.get(agent, "-") for agent in self.agents])
        return summary

    def plot(self, kind: str = "cumulative", ax: "Axes | None" = None) -> "Axes":
        """Draw one of the report's figures: cumulative, distributions, vocabulary, marginals, bounds or accuracy."""
        kinds = {name: getattr(plots, name) for name in ("cumulative", "distributions", "vocabulary")}
        kinds |= {"marginals": plots.marginals} if len(self.tables["marginals"]) else {}
        kinds |= {"bounds": plots.pair_bounds} if self.pair_bounds else {}
        kinds |= {"accuracy": accuracy.draw} if "forced_choice" in self.tables else {}
        kinds[check_choice("plot of these results", kind, kinds)](ax := axes_for(ax), self)
        return ax
