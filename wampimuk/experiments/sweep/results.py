"""The result of a sweep."""

from pathlib import Path
from typing import Any

from wampimuk.analysis.printing import Block
from wampimuk.analysis.results import finished_times
from wampimuk.experiments.sweep import plots, report
from wampimuk.experiments.sweep.cells import SweptCells


class Sweep(SweptCells):
    """What `sweep` returns, and `load_results` on its folder. A cell is one agent under one value of every setting."""

    kind = "sweep"

    def __repr__(self) -> str:
        return super().__repr__() if self._finished else "Sweep(no finished cells)"

    def _repr_html_(self) -> str | None:
        return super()._repr_html_() if self._finished else None

    def plot(self, setting: str | None = None, measure: str = "median", ax: Any = None) -> Any:
        """Draw the median, speed_up or accuracy against a swept setting, and return the matplotlib axes.

        Where other settings make several panels, `ax` and the result are lists with one for each.
        """
        return plots.plot(self, setting, measure, ax)

    def write_report(self, folder: Path) -> Path:
        return report.write_sweep_report(self, folder)

    def _blocks(self) -> list[Block]:
        return [report.cells_table(self, self.summary().to_dict("records"))]

    def _values(self) -> dict[str, Any]:
        cells = self.summary().to_dict("records")
        for cell in cells:
            cell["times"] = finished_times(self._finished[cell["cell"]].runs)
        return {"cells": cells, "study": self.settings["study"], "report": self.report}
