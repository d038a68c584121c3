"""What the replications found, as results. Each is given the folder in which its report was written, if any."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wampimuk.analysis.printing import Block
from wampimuk.analysis.result import Result
from wampimuk.experiments.replications.rows import Row, table


class Replication(Result):
    """A row for each of our figures, beside the paper's if there is a `paper`."""

    def __init__(self, rows: list[Row], folder: Path | None, paper: bool = True) -> None:
        super().__init__({}, {"summary": pd.DataFrame(rows)})
        self.folder = folder
        self._rows = rows
        self._paper = paper

    def _blocks(self) -> Iterator[Block]:
        yield table(self._rows, self._paper)
        if self.folder is None:
            yield "Add --out DIR for a report with the figures."

    def _values(self) -> dict[str, Any]:
        return {"rows": [row._asdict() for row in self._rows], "report": self.report}


class ReplicatedTables(Result):
    """A paper's tables, each a `Finding`, with our lines beneath the paper's."""

    def __init__(self, findings: Sequence[Any], folder: Path | None) -> None:
        self._findings = findings
        self._rows = [row._asdict() for finding in findings for row in finding.rows]
        super().__init__({}, {"summary": pd.DataFrame(self._rows)})
        self.folder = folder

    def _blocks(self) -> Iterator[Block]:
        for finding in self._findings:
            yield f"{finding.name}. {finding.title}"
            yield finding.header, finding.cells
            yield from finding.notes
            yield ""
        yield "A ± is half of a 95% interval over the repeats."
        if self.folder is None:
            yield "Add --out DIR for a report with the pictures."

    def _values(self) -> dict[str, Any]:
        notes = {finding.name: finding.notes for finding in self._findings}
        return {"rows": self._rows, "notes": notes, "report": self.report}


class Rankings(Result):
    """The leaderboard's `Standings` in each world."""

    def __init__(self, standings: Sequence[Any], version: int, folder: Path | None) -> None:
        self._standings = standings
        self._rows = [row for each in standings for row in each.rows()]
        super().__init__({"version": version}, {"summary": pd.DataFrame(self._rows)})
        self.folder = folder

    def _blocks(self) -> Iterator[Block]:
        version = self.settings["version"]
        yield f"Leaderboard, version {version}: median trials of the fast learner, with 95% intervals."
        for each in self._standings:
            yield ""
            yield each.title
            yield each.table()
        if self.folder is None:
            yield "Add --out DIR for a report that shows where each agent goes."

    def _values(self) -> dict[str, Any]:
        hashes = {each.name: each.world.digest for each in self._standings}
        return {"rows": self._rows, "version": self.settings["version"], "sha256": hashes, "report": self.report}
