"""A table of results as tidy CSV, which spreadsheets and R read as it was meant."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from wampimuk.analysis.results import Results
from wampimuk.analysis.tabled import Tabled
from wampimuk.base.errors import check_choice
from wampimuk.datasets.public.conversions import spreadsheet_text
from wampimuk.experiments.sweep.results import Sweep


def write_csv(results: Results | Sweep | Tabled, table: str, path: Path) -> None:
    frame = _frame(results, table)
    columns = {name: _cells(frame[name]) for name in frame}
    csv.write_csv(pa.table({name: cells for name, cells in columns.items() if cells is not None}), path)


def _frame(results: Results | Sweep | Tabled, table: str) -> pd.DataFrame:
    if isinstance(results, Sweep):
        return results.table(table)
    check_choice("table", table, ["summary", *results.tables])
    frame, settings = results.summary() if table == "summary" else results.tables[table], results.settings
    if isinstance(results, Tabled):
        return frame
    named = {"world": settings["world"]["name"], "learner": settings["learner"], "seed": settings["seed"]}
    return frame.assign(**named)[[*named, *frame]]


def _cells(column: pd.Series) -> Any:
    """Numbers as they are, text that a spreadsheet will not run, and None for pictures."""
    if pd.api.types.is_bool_dtype(column):
        column = column.map({True: "TRUE", False: "FALSE"})  # R takes lower case for text
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column, from_pandas=True)
    codes, distinct = pd.factorize(column)
    if any(isinstance(value, bytes) for value in distinct):
        return None
    texts = pa.array([spreadsheet_text(x) if isinstance(x, str) else str(x) for x in distinct], pa.string())
    return texts.take(pa.array(codes, mask=codes < 0))
