"""A sweep's cells, as tidy tables."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis import statistics
from wampimuk.analysis.result import Result
from wampimuk.analysis.results import Results
from wampimuk.base.errors import InputError, check_choice

NAMED = ("world", "learner", "agent")
"""The settings that are names, in which `{key}` stands for the value of another setting."""

PLACEHOLDER = re.compile(r"\{([A-Za-z]\w*)\}")


def as_text(value: Any) -> str:
    """A setting's value as it is typed."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Put `values` in the place of their keys. Other placeholders stay."""
    return PLACEHOLDER.sub(lambda found: as_text(values.get(found[1], found[0])), template)


def cell_theory(results: Results) -> dict[str, Any] | None:
    """The median in theory for a cell's one agent, or else the ideal learner's, if it keeps a fixed mix."""
    if not (ideal := results.ideal.get(results.agents[0])):
        return None
    kind = ideal.label if results.theory_applies else "bound"
    return {"median": ideal.quantile(0.5), "kind": kind}


class SweptCells(Result):
    """The cells stay on disk, but for the few tables that their summary needs."""

    folder: Path

    def __init__(
        self, settings: dict[str, Any], finished: dict[int, Results], open_cell: Callable[[int], Results], folder: Path
    ) -> None:
        self.settings = settings
        self.folder = folder
        self._finished = finished  # without their large tables
        self._open = open_cell
        self._summaries: dict[float, pd.DataFrame] = {}  # by the level of their intervals

    @property
    def swept(self) -> list[str]:
        """The settings that take more than one value."""
        return [key for key, values in self.settings["study"].items() if len(values) > 1]

    @property
    def baseline(self) -> str:
        """The agent that speed-ups are measured against: the study's first."""
        cells = self.settings["cells"]
        names = {cells[cell["baseline"]]["values"]["agent"] for cell in cells}
        return names.pop() if len(names) == 1 else self.settings["study"]["agent"][0]

    @property
    def missing(self) -> list[int]:
        """The cells that are not finished."""
        return [cell for cell in range(len(self.settings["cells"])) if cell not in self._finished]

    @property
    def runs(self) -> pd.DataFrame:
        """One row a lifetime: its cell's number and settings, run, trials, censored, known."""
        return self.table("runs")

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:  # type: ignore[override]
        """Every table of `Results`, for all finished cells together."""
        whole = {cell: self._open(cell) for cell in self._finished}
        names = dict.fromkeys(name for results in whole.values() for name in results.tables)
        return {name: self._stack({cell: each.tables.get(name) for cell, each in whole.items()}) for name in names}

    def table(self, name: str) -> pd.DataFrame:
        """The summary, or one of `tables` without keeping the others in memory."""
        if name == "summary":
            return self.summary()
        frames = {}
        names = {"summary"}
        for cell, results in self._finished.items():
            tables = (results if name in results.tables else self._open(cell)).tables
            frames[cell] = tables.get(name)
            names.update(tables)
        if frames:
            check_choice("table", name, sorted(names))
        return self._stack(frames)

    def results(self, cell: int) -> Results:
        """One cell, as `simulate` would return it."""
        if cell not in self._finished:
            raise InputError(f"{self.folder} has no finished cell {cell}")
        return self._open(cell)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """One row a finished cell: `Results.summary` with theory. Speed-ups are over `baseline`."""
        if level not in self._summaries:
            self._summaries[level] = self._summarise(level)
        return self._summaries[level].copy()

    def _summarise(self, level: float) -> pd.DataFrame:
        frames = {}
        # Accuracies are read after the same number of trials, unless the study sets each cell's.
        tested = [each for each in self._finished.values() if "forced_choice" in each.tables]
        points = [set(each.tables["forced_choice"]["trial"]) for each in tested if "trials" not in each.settings]
        after = max(set.intersection(*points)) if points else None
        for cell, results in self._finished.items():
            limit = results.settings["options"]["max_trials"]
            theory = results.settings["theory"] or {}
            baseline = self._finished.get(self.settings["cells"][cell]["baseline"])
            frame = results.summary(level)
            if "trials" not in results.settings:
                frame = frame.assign(**results.accuracies(level, after).to_dict("list"))
            if baseline is not results:
                ratio = statistics.Estimate(np.nan, np.nan, np.nan)
                if baseline:
                    slow, quick = (each.times(each.agents[0]) for each in (baseline, results))
                    ratio = statistics.speed_up(slow, quick, limit, level)
                frame = frame.assign(speed_up=ratio.value, speed_up_low=ratio.low, speed_up_high=ratio.high)
            frames[cell] = frame.assign(
                limit=limit,
                least_median=results.least_median(results.agents[0]),
                theory=float(theory.get("median", np.nan)),
                theory_kind=theory.get("kind"),
                floor=float(results.floor.median) if results.floor else np.nan,
            )
        return self._stack(frames)

    def _stack(self, frames: Mapping[int, pd.DataFrame | None]) -> pd.DataFrame:
        if not frames:
            raise InputError(f"no cell in {self.folder} is finished yet: run the sweep again")
        rows = pd.concat(frames, names=["cell"]).drop(columns="agent", errors="ignore")
        values = pd.DataFrame([cell["values"] for cell in self.settings["cells"]], dtype=object)
        values = values.apply(lambda column: pd.array(column.to_list())).rename_axis("cell")
        # A setting such as `words` must not hide a table's column of that name.
        values = values.rename(columns={key: f"{key}_setting" for key in values if key in rows})
        settings = values.loc[rows.index.get_level_values("cell")].reset_index()
        return pd.concat([settings, rows.reset_index(drop=True)], axis=1)
