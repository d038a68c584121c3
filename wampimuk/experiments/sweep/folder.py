"""A sweep's folder: a manifest that names the cells, and a folder of results for each one that is finished.

A sweep that replaces another keeps its manifest aside until its last cell is done. Till then the earlier one is whole.
"""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wampimuk.analysis.results import Results
from wampimuk.base.errors import InputError
from wampimuk.base.ownership import not_ours
from wampimuk.base.progress import log
from wampimuk.experiments.results.folders import CELLS, REPLACEMENT, add_report, holds
from wampimuk.experiments.results.record import report_files
from wampimuk.experiments.results.stored import load_cell, load_sweep
from wampimuk.experiments.results.swapping import discard, remove_if_empty, replacing, save_tables
from wampimuk.experiments.results.tables import (
    damage_in,
    has_manifest,
    is_users_table,
    listed_tables,
    load_tables,
    write_tables,
)
from wampimuk.experiments.sweep.results import Sweep
from wampimuk.experiments.sweep.study import first_change


class SweepFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._aside = folder / REPLACEMENT
        self.replaces = False  # the sweep under way has yet to take the place of an earlier one

    def reopen(self, study: Mapping[str, list[Any]]) -> dict[str, Any] | None:
        """The settings of the sweep to resume: an unfinished replacement with this study, or else the folder's own."""
        if has_manifest(self._aside):
            settings = _settings(self._aside)
            if not first_change(settings["study"], study):
                self.replaces = True
                return settings
        return _settings(self.folder) if has_manifest(self.folder) else None

    def has(self, cell: dict[str, Any]) -> bool:
        """Whether a cell is finished, and undamaged."""
        try:
            return load_cell(self.folder, cell) is not None
        except InputError as error:
            place = self.folder / CELLS / cell["folder"]
            if not holds(place):  # without its manifest, nothing says which of the files there are Wampimuk's
                raise InputError(f"{error}. Remove that folder, and its cell is run again") from error
            for path in listed_tables(place):
                if is_users_table(path):
                    raise not_ours(path) from error
            log.warning(f"{error}; that cell counts as unfinished")
            return False

    def start(self, settings: dict[str, Any], cells: Sequence[dict[str, Any]]) -> None:
        """Cells' folders carry a hash of the whole study and of the cells already there, so no two sweeps mix."""
        self.replaces = has_manifest(self.folder)
        self._discard_cells(_cell_folders(self._aside) - _cell_folders(self.folder))  # of an abandoned replacement
        shutil.rmtree(self._aside, ignore_errors=True)
        present = sorted(path.name for path in self.folder.glob(f"{CELLS}/*"))
        stamp = hashlib.sha256(json.dumps([settings, present]).encode()).hexdigest()[:8]
        for number, cell in enumerate(cells):
            cell["folder"] = f"{number:0{len(str(len(cells) - 1))}}-{stamp}"
        save_tables(self._aside if self.replaces else self.folder, "sweep", settings | {"cells": cells}, {})

    def carry_on(self) -> None:
        """Remove the sweep's report, which lacks the cells to come."""
        if not self.replaces:
            for path in report_files(self.folder):
                path.unlink()

    def keep(self, cell: dict[str, Any], results: Results) -> None:
        save_tables(self.folder / CELLS / cell["folder"], "results", results.settings, results.tables)

    def load(self) -> Sweep:
        """The finished cells of the sweep under way."""
        return load_sweep(self.folder, self._aside if self.replaces else None)

    def take_over(self, sweep: Sweep) -> None:
        """Put a finished replacement, with its report, in the earlier sweep's place."""
        earlier = _cell_folders(self.folder) - _cell_folders(self._aside)
        with replacing(self.folder) as staged:
            write_tables(staged, "sweep", sweep.settings, {})
            add_report(staged, self.folder, sweep.write_report)
        shutil.rmtree(self._aside)
        self._discard_cells(earlier)

    def _discard_cells(self, names: set[str]) -> None:
        for path in self.folder.glob(f"{CELLS}/*"):
            if path.name in names:
                if holds(path) == "results":
                    discard(path)
                remove_if_empty(path)


def _cell_folders(folder: Path) -> set[str]:
    """Those that the manifest in `folder` lists: none, if it is absent or damaged."""
    try:
        return {cell["folder"] for cell in _settings(folder)["cells"]}
    except InputError:
        return set()


def _settings(folder: Path) -> dict[str, Any]:
    try:
        settings, _ = load_tables(folder, "sweep")
        with damage_in(folder):
            return {key: settings[key] for key in ("study", "worlds", "files", "versions", "cells")} | settings
    except InputError as error:
        raise InputError(f"{error}. Choose another place (--out), or replace that sweep (--overwrite)") from error
