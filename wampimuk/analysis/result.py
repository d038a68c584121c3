"""`Result`: what every command makes, with its tables, text, JSON and figures."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from wampimuk.analysis.printing import Block, as_json, as_text
from wampimuk.base.errors import InputError, check_choice

if TYPE_CHECKING:  # `theory` and `plan` print their results without loading pandas
    import pandas as pd
    from rich.console import Console

REPORT = "report.html"


class Result(ABC):
    """Tidy tables and the settings that made them. `save_results`, `report` and `export` take one."""

    kind: ClassVar[str | None] = None  # the name of its stored format, if it has one
    settings: dict[str, Any]
    tables: dict[str, "pd.DataFrame"]
    folder: Path | None = None  # where its command stored it, or where it was loaded from

    def __init__(self, settings: dict[str, Any], tables: dict[str, "pd.DataFrame"]) -> None:
        self.settings = settings
        self.tables = tables

    def __repr__(self) -> str:
        return self._shown().to_string(index=False)

    def _repr_html_(self) -> str | None:
        return self._shown().to_html(index=False)

    @property
    def report(self) -> Path | None:
        """The page in `folder`, if one was written."""
        if self.folder and (self.folder / REPORT).exists():
            return self.folder / REPORT
        return None

    def summary(self) -> "pd.DataFrame":
        """The main figures, as a tidy table."""
        return self.tables["summary"]

    def table(self, name: str) -> "pd.DataFrame":
        """The summary or one of `tables`, as `export` writes it."""
        check_choice("table", name, dict.fromkeys(["summary", *self.tables]))
        return self.summary() if name == "summary" else self.tables[name]

    def text(self, console: "Console | None" = None) -> str:
        """What the command prints. Given a Rich console, the tables take its width and style."""
        blocks = list(self._blocks())
        if self.report:
            blocks.append(f"Report: {self.report}")
        return as_text(blocks, console)

    def json(self) -> dict[str, Any]:
        """What the command prints with `--json`, as plain dicts and lists. A number that is not finite is None."""
        return as_json(self._values())

    def write_report(self, folder: Path) -> Path:
        """Draw the page and its figures. `wampimuk.report` calls this, and guards what is already in the folder."""
        raise InputError(f"a {type(self).__name__} has no report to draw")

    def _shown(self) -> "pd.DataFrame":
        """The summary as a notebook or `print` shows it."""
        return self.summary()

    @abstractmethod
    def _blocks(self) -> Iterable[Block]:
        """The paragraphs and tables of `text`."""

    @abstractmethod
    def _values(self) -> dict[str, Any]:
        """The contents of `json`, which may still hold arrays, paths and NaN."""
