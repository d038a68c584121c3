"""A table as tidy CSV, which spreadsheets and R read as it was meant."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from wampimuk.datasets.public.conversions import spreadsheet_text


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    columns = {name: _cells(frame[name]) for name in frame}
    csv.write_csv(pa.table({name: cells for name, cells in columns.items() if cells is not None}), path)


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
