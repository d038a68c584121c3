"""`export`: stored tables as tidy CSV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from wampimuk.analysis.result import Result
from wampimuk.base.errors import InputError
from wampimuk.base.keywords import Overwrite, spelled_out
from wampimuk.base.ownership import check_unedited, file_hash, writing
from wampimuk.base.storage import atomic, check_free
from wampimuk.experiments.results.csv_files import write_csv
from wampimuk.experiments.results.folders import claim
from wampimuk.experiments.results.record import read_record, recorded_files, write_record
from wampimuk.experiments.results.stored import is_stored_in, opened


@spelled_out()
def export(
    results: Result | str | Path,
    out: Annotated[str | Path | None, "The CSV file. Default: the table's name, in that folder."] = None,
    *,
    table: Annotated[str, "runs, summary, curves, mixes, marginals or another stored."] = "runs",
    overwrite: Overwrite = False,
) -> Path:
    """Write one table of a result, or of the folder that holds one, as CSV. Return its path."""
    if isinstance(results, str | Path):
        out = out or Path(results) / f"{table}.csv"
    if out is None or Path(out).suffix.lower() != ".csv" or Path(out).is_dir():
        raise InputError(f"--out must name a .csv file, not {out}")
    out = Path(out)
    # Beside the results that it describes, an export is in their record, and goes when they do.
    beside = is_stored_in(results, out.parent)
    with claim(out.parent if beside else None, None, overwrite):
        result = opened(results)
        write = _writing_in_record if beside or out in recorded_files(out.parent) else writing
        with write(out, overwrite) as partial:
            write_csv(result.table(table), partial)
    return out


@contextmanager
def _writing_in_record(path: Path, overwrite: bool) -> Iterator[Path]:
    """`writing`, for a file whose hash is in its folder's record."""
    check_free(path, overwrite)
    with atomic(path) as partial:
        yield partial
        check_free(path, overwrite)  # another command may have written it meanwhile
        if path not in recorded_files(path.parent):
            check_unedited(path, partial)
        write_record(path.parent, read_record(path.parent) | {path.name: file_hash(partial)})
