"""Replaces the work in a folder all at once, so that a write that is cut short leaves the old work or the new.

New files are written to a hidden folder, and one rename makes that folder `.next`. From then on readers prefer what is
in `.next`, while its files move into place. If that is interrupted, the next command to claim the folder finishes it.
"""

import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from wampimuk.analysis.result import REPORT
from wampimuk.base.ownership import file_hash, not_ours
from wampimuk.base.progress import log
from wampimuk.experiments.results.record import (
    FIGURES,
    RECORD,
    is_export,
    name_in,
    read_record,
    recorded_files,
    write_record,
)
from wampimuk.experiments.results.tables import MANIFEST, NEXT, is_users_table, listed_tables, write_tables


@contextmanager
def replacing(folder: Path, keep_exports: bool = False) -> Iterator[Path]:
    """Yield an empty folder. If the block finishes, its files move into `folder`, and the earlier report goes.

    So do the earlier exports, unless they are kept, and with a new manifest the earlier tables.
    """
    settle(folder)
    staged = folder / f".partial-{uuid.uuid4().hex[:8]}"
    try:
        staged.mkdir(parents=True)
        yield staged
        for table in staged.glob("*.parquet"):
            if is_users_table(folder / table.name):
                raise not_ours(folder / table.name)
        earlier = read_record(folder)
        hashes = {name: earlier[name] for name in earlier if keep_exports and is_export(name)}
        hashes |= {name_in(staged, path): file_hash(path) for path in _to_record(staged)}
        if hashes or earlier:
            write_record(staged, hashes)
        if (staged / FIGURES).is_dir():
            (folder / FIGURES).mkdir(exist_ok=True)  # now, so that what follows needs no room on the disk
        staged.rename(folder / NEXT)
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    settle(folder)


def save_tables(folder: Path, kind: str, settings: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
    """Store `tables` in place of any earlier ones."""
    with replacing(folder) as staged:
        write_tables(staged, kind, settings, tables)


def settle(folder: Path) -> None:
    """Move what is in `.next` into place, the manifest last. It can be done again after any interruption."""
    staged = folder / NEXT
    if not staged.is_dir():
        return
    if (staged / RECORD).is_file():
        _settle_recorded(staged, folder)
    for path in sorted(staged.glob("*.npz")):
        path.replace(folder / path.name)
    if (staged / MANIFEST).is_file():
        _settle_tables(staged, folder)
    remove_if_empty(staged / FIGURES, staged)


def _to_record(staged: Path) -> list[Path]:
    return [*staged.glob("*.csv"), *staged.glob(f"{FIGURES}/*"), *staged.glob(REPORT)]


def _settle_recorded(staged: Path, folder: Path) -> None:
    earlier = recorded_files(folder)
    record = read_record(staged)
    for path in earlier:
        if name_in(folder, path) not in record:
            path.unlink()
    edited = [name for name in read_record(folder) if name not in record and (folder / name).exists()]
    theirs = []
    for path in _to_record(staged):
        target = folder / name_in(staged, path)
        if target in earlier or not target.exists():
            path.replace(target)
        else:
            theirs.append(name_in(staged, path))
            path.unlink()
    (staged / RECORD).replace(folder / RECORD)
    if not record:
        (folder / RECORD).unlink()
    remove_if_empty(folder / FIGURES)
    if edited:
        log.warning(f"edited, so left in {folder}, though they may describe the earlier work: {', '.join(edited)}")
    if theirs:
        log.warning(f"not replaced in {folder}, as they are not known to be Wampimuk's: {', '.join(theirs)}")


def _settle_tables(staged: Path, folder: Path) -> None:
    new = json.loads((staged / MANIFEST).read_bytes())["tables"]
    for path in listed_tables(folder):
        if path.stem not in new and not is_users_table(path):
            path.unlink()
    for path in [*staged.glob("*.parquet"), staged / MANIFEST]:
        path.replace(folder / path.name)


def discard(folder: Path) -> None:
    """Remove all that Wampimuk wrote in a folder of tables, and the folder if nothing else is in it."""
    settle(folder)
    tables = [path for path in listed_tables(folder) if not is_users_table(path)]
    for path in [*recorded_files(folder), *tables, folder / RECORD, folder / MANIFEST]:
        path.unlink(missing_ok=True)
    remove_if_empty(folder / FIGURES, folder)


def remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
