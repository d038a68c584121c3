"""`export`: stored tables as tidy CSV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wampimuk.analysis.results import Results
from wampimuk.analysis.tabled import Tabled
from wampimuk.base.errors import InputError
from wampimuk.base.ownership import check_unedited, writing
from wampimuk.base.storage import atomic, check_free
from wampimuk.experiments.results.csv_files import write_csv
from wampimuk.experiments.results.derived import exported_files
from wampimuk.experiments.results.folders import claim, holds, record
from wampimuk.experiments.results.stored import load_results
from wampimuk.experiments.sweep.results import Sweep


def export(
    results: Results | Sweep | Tabled | str | Path,
    out: str | Path | None = None,
    *,
    table: str = "runs",
    overwrite: bool = False,
) -> Path:
    """Write one table of results, a sweep or their folder as CSV, and return its path.

    Args:
        results: What `simulate`, `sweep` or `load_results` returned, or its folder.
        out: The file. Default: the table's name, in that folder.
        table: "runs" (a row for each lifetime), "summary", or any other of the stored tables.
        overwrite: Replace an earlier export, unless it has been edited.
    """
    if isinstance(results, str | Path):
        out = out or Path(results) / f"{table}.csv"
    if out is None or Path(out).suffix.lower() != ".csv" or Path(out).is_dir():
        raise InputError(f"--out must name a .csv file, not {out}")
    out, source = Path(out), results if isinstance(results, str | Path) else getattr(results, "folder", None)
    # Beside the results that it describes, an export goes when they do.
    beside = source is not None and holds(Path(source)) and Path(source).resolve() == out.parent.resolve()
    with claim(out.parent if beside else None, None, overwrite):
        results = load_results(results) if isinstance(results, str | Path) else results
        in_record = beside or out in exported_files(out.parent)
        with (_writing_in_record if in_record else writing)(out, overwrite) as partial:
            write_csv(results, table, partial)
    return out


@contextmanager
def _writing_in_record(path: Path, overwrite: bool) -> Iterator[Path]:
    """`writing`, for a file whose hash is in its folder's record."""
    check_free(path, overwrite)
    with atomic(path) as partial:
        yield partial
        check_free(path, overwrite)  # another command may have written it meanwhile
        if path not in exported_files(path.parent):
            check_unedited(path, partial)
        record(path.parent, {path.name: partial})
