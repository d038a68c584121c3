"""An output folder, claimed by one command at a time, in which Wampimuk replaces only what it wrote."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from wampimuk.analysis.result import REPORT
from wampimuk.base.errors import InputError
from wampimuk.base.inputs import about_to_replace
from wampimuk.base.ownership import format_of, not_ours
from wampimuk.base.progress import log
from wampimuk.experiments.results.record import FIGURES, recorded_files, report_files
from wampimuk.experiments.results.swapping import remove_if_empty, replacing, settle
from wampimuk.experiments.results.tables import MANIFEST, current, is_users_table, listed_tables

CELLS = "cells"
CHECKPOINT = "checkpoint.npz"
REPLACEMENT = ".replacement"  # a sweep or a training that is to replace the folder's, until it is finished
_LOCK = ".wampimuk.lock"
TABLES = (  # that some command writes, so that a user's file in their way is found before the work is done
    *("runs", "curves", "mixes", "marginals", "forced_choice", "acquisitions", "trials", "visits", "first_guesses"),
    *("examples", "predictions", "vocabulary", "words", "wordbank", "spells", "pair_bounds", "pairs", "cues"),
    *("word_guesses", "named_examples", "yoked", "responses", "parameters", "choices", "simulated", "recovery"),
    *("power", "gazes"),
)
_WRITES = {"results": [MANIFEST], "a sweep": [MANIFEST, CELLS], "training": [CHECKPOINT, "policy.npz"], "a report": []}

Draw = Callable[[Path], object]
"""Writes a report into whatever folder it is given."""


@contextmanager
def claim(folder: Path | None, kind: str | None, overwrite: bool, exports: Sequence[str] = ()) -> Iterator[None]:
    """Hold `folder`, if there is one, until the block or the process ends. The block may not read what it replaces.

    `kind` is what will be written there, or None to add to what it holds. Without `overwrite`, it must be empty.
    `exports` are the names of the CSV files that will be written too.
    """
    if folder is None:
        yield
        return
    if folder.is_file():
        raise InputError(f"--out should be a folder, and {folder} is a file")
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        lock = filelock.FileLock(folder / _LOCK, timeout=0).acquire()
    except filelock.Timeout as error:
        raise InputError(f"{folder} is in use by another command: wait for it, or choose another place") from error
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        with lock:
            try:
                for left in folder.glob(".partial-" + "[0-9a-f]" * 8):  # by a save that was killed
                    shutil.rmtree(left, ignore_errors=True)
                settle(folder)
                if kind is not None:
                    _check(folder, kind, overwrite, exports)
                with about_to_replace(_replaced(folder, kind)):
                    yield
            finally:
                with suppress(OSError):  # while it is held, or else two commands could lock two files
                    (folder / _LOCK).unlink()
    finally:
        remove_if_empty(*made)


def holds(folder: Path) -> str | None:
    """Which kind of Wampimuk's work a folder holds, by its manifest or its checkpoint."""
    stored = format_of(current(folder, MANIFEST))
    if stored:
        return "a sweep" if stored == "sweep" else "results"
    return "training" if format_of(current(folder, CHECKPOINT)) else None


def _check(folder: Path, kind: str, overwrite: bool, exports: Sequence[str]) -> None:
    held = holds(folder)
    if held not in (None, kind):
        raise InputError(f"{folder} holds {held}, which this command does not replace: choose another place (--out)")
    for path in _in_the_way(folder, kind, exports):
        raise not_ours(path)
    if not overwrite and (held or any(folder.glob("[!.]*"))):
        what = held or "other files"
        raise InputError(f"{folder} already exists, and holds {what}: choose another place, or give --overwrite")


def _in_the_way(folder: Path, kind: str, exports: Sequence[str]) -> Iterator[Path]:
    """The user's files that lie where this kind of work is written."""
    for path in (folder / name for name in _WRITES[kind]):
        is_ours = holds(folder) and (path.name == CELLS or format_of(path) is not None)
        if path.exists() and not is_ours:
            yield path
    if kind == "results":
        yield from filter(is_users_table, [*(folder / f"{name}.parquet" for name in TABLES), *listed_tables(folder)])
    ours = recorded_files(folder)
    for path in (folder / name for name in (REPORT, *exports)):
        if path.exists() and path not in ours:
            yield path
    if (folder / FIGURES).is_file():
        yield folder / FIGURES


def _replaced(folder: Path, kind: str | None) -> list[Path]:
    """The files that this kind of work replaces or removes, and that could be given as an input."""
    if kind in ("results", "a sweep"):
        return [folder / MANIFEST, *listed_tables(folder), *recorded_files(folder)]
    return report_files(folder) if kind else []


def add_report(staged: Path, folder: Path, draw: Draw) -> None:
    """Draw a report beside the work that is staged for `folder`, which goes without one if it cannot be drawn.

    But earlier work is not given up for that when the disk is to blame.
    """
    try:
        draw(staged)
    except Exception as error:
        cause = _disk_error(error)
        if cause and (holds(folder) or report_files(folder)):
            raise cause from None
        shutil.rmtree(staged / FIGURES, ignore_errors=True)
        log.warning(_no_report(folder, error))


def _disk_error(error: BaseException | None) -> OSError | None:
    """The `OSError` behind an error, if any. Matplotlib hides one behind another as it closes a PDF file."""
    if error is None or isinstance(error, OSError):
        return error
    return _disk_error(error.__context__)


def publish(folder: Path, draw: Draw) -> Path:
    """Put a report in place of the last, which stays if this one fails. Return its page."""
    try:
        with replacing(folder, keep_exports=True) as staged:
            draw(staged)
    except Exception as error:
        raise _no_report(folder, error) from error
    return folder / REPORT


def try_to_publish(folder: Path | None, draw: Draw) -> Path | None:
    """`publish`, for a command whose results matter more than their report."""
    if folder is None:
        return None
    try:
        return publish(folder, draw)
    except InputError as error:
        if report_files(folder):  # the earlier one is still there, and must not pass for this one
            raise
        log.warning(error)
        return None


def _no_report(folder: Path, cause: Exception) -> InputError:
    return InputError(f"no report could be written in {folder}: {' '.join(str(_disk_error(cause) or cause).split())}")
