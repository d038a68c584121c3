"""Results and sweeps on disk, and their reports."""

import json
import platform
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

import wampimuk
from wampimuk.analysis.childhoods import Childhoods
from wampimuk.analysis.designs import Designed
from wampimuk.analysis.fits import Fit
from wampimuk.analysis.lexicons import Lexicons
from wampimuk.analysis.reports.page import looking
from wampimuk.analysis.responses import ResponseFit
from wampimuk.analysis.results import Results
from wampimuk.analysis.tabled import Tabled
from wampimuk.base.errors import InputError
from wampimuk.base.inputs import check_input
from wampimuk.base.ownership import not_ours
from wampimuk.base.progress import log
from wampimuk.base.storage import atomic, check_free
from wampimuk.envs.worlds.world import World
from wampimuk.experiments.results.csv_files import write_csv
from wampimuk.experiments.results.derived import REPORT, report_files
from wampimuk.experiments.results.folders import CELLS, add_report, claim, holds, note_stale_tables, publish
from wampimuk.experiments.results.identity import describe_world as describe_world
from wampimuk.experiments.results.identity import same_world
from wampimuk.experiments.results.swapping import discard, replacing
from wampimuk.experiments.results.tables import (
    MANIFEST,
    damage_in,
    has_manifest,
    load_tables,
    read_manifest,
    write_tables,
)
from wampimuk.experiments.sweep.results import Sweep

_TABLED: dict[str, type[Tabled]] = {each.kind: each for each in (Fit, ResponseFit, Designed, Childhoods, Lexicons)}
_SETTINGS = ("world", "agents", "learner", "runs", "seed", "options", "versions")
_UNFINISHED = "unfinished"
_SUMMARISED = ("runs", "first_guesses", "forced_choice")


def package_versions() -> dict[str, str]:
    others = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "highspy", "gymnasium")}
    return {"wampimuk": wampimuk.__version__, "python": platform.python_version(), **others}


def made_in(results: Results | Tabled, world: World) -> bool:
    """Whether these results come from this world."""
    return same_world(results.settings["world"], world, [results.tables])


class Keep(Protocol):
    def __call__(self, results: Results | Tabled, finished: bool = True) -> Path | None:
        """Store results with their report, in place of the last, wholly or not at all. Return where they are."""


@contextmanager
def keeping(out: str | Path | None, overwrite: bool, exports: Sequence[str] = ()) -> Iterator[Keep]:
    """Claim `out`, and yield a function that stores results there. With None, it does nothing.

    The tables in `exports` are written as CSV too. Results that are not finished never replace an earlier command's:
    they wait in a subfolder.
    """
    folder = None if out is None else Path(out)
    has_kept = has_waiting = False

    def keep(results: Results | Tabled, finished: bool = True) -> Path | None:
        nonlocal has_kept, has_waiting
        if folder is None:
            return None
        others = has_manifest(folder) and not has_kept
        if others and not overwrite:
            raise InputError(f"other results were put in {folder} meanwhile, and are not replaced without --overwrite")
        if others and not finished:
            save_results(results, folder / _UNFINISHED, overwrite=True)
            has_waiting = True
            return folder / _UNFINISHED
        with replacing(folder) as staged:
            write_results(results, staged)
            for table in exports:
                with atomic(staged / f"{table}.csv") as path:
                    write_csv(results, table, path)
            add_report(staged, folder, partial(draw, results))
        has_kept = True
        if has_waiting:
            discard(folder / _UNFINISHED)
        if others:
            note_stale_tables(folder)
        return folder

    with claim(folder, "results", overwrite, [f"{table}.csv" for table in exports]):
        yield keep


def write_results(results: Results | Tabled, staged: Path) -> None:
    write_tables(staged, getattr(results, "kind", "results"), results.settings, results.tables)


def save_results(results: Results | Tabled, folder: str | Path, *, overwrite: bool = False) -> None:
    """Store results in a folder, for `load_results`."""
    if not isinstance(results, Results | Tabled):
        raise InputError(
            f"only what `simulate`, `fit`, `design`, `lexicon` or `childhood` returns can be saved, "
            f"not a {type(results).__name__}"
        )
    folder = Path(folder)
    with claim(folder, "results", overwrite):
        others = has_manifest(folder)
        with replacing(folder) as staged:
            write_results(results, staged)
        if others:
            note_stale_tables(folder)


def load_results(folder: str | Path) -> Results | Sweep | Tabled:
    """Open stored results, or the finished cells of a sweep. Their `runs` and `tables` are DataFrames."""
    folder = Path(folder)
    check_input(folder / MANIFEST)
    kind = read_manifest(folder, "results", "sweep", *_TABLED)["format"].removeprefix("wampimuk-")
    if kind == "results":
        return load_simulation(folder)
    if kind in _TABLED:
        return _TABLED[kind](*load_tables(folder, kind))
    sweep = load_sweep(folder)
    if sweep.missing:
        total = len(sweep.settings["cells"])
        log.warning(f"{len(sweep.missing):,} of the {total:,} cells in {folder} are unfinished, and are left out")
    return sweep


def load_simulation(folder: Path, only: Collection[str] | None = None) -> Results:
    """Stored results that are not a sweep's, or `only` some of their tables."""
    settings, tables = load_tables(folder, "results", only)
    with damage_in(folder):
        return Results({key: settings[key] for key in _SETTINGS} | settings, {"runs": tables["runs"]} | tables)


def load_cell(folder: Path, cell: dict[str, Any], only: Collection[str] = _SUMMARISED) -> Results | None:
    """As much of a sweep's cell as its summary needs, or None if it is unfinished."""
    place = folder / CELLS / cell["folder"]
    return load_simulation(place, only) if has_manifest(place) else None


def load_sweep(folder: Path, manifest_in: Path | None = None) -> Sweep:
    """The cells in `folder` that its own manifest names, or the one in `manifest_in`."""
    settings, _ = load_tables(manifest_in or folder, "sweep")
    with damage_in(folder):
        cells, home = settings["cells"], folder.resolve()
        loaded = {number: load_cell(folder, cell) for number, cell in enumerate(cells)}
        return Sweep(
            {key: settings[key] for key in ("study", "worlds", "versions")} | settings,
            {number: results for number, results in loaded.items() if results},
            lambda number: load_simulation(home / CELLS / cells[number]["folder"]),
            folder,
        )


def report(
    results: Results | Sweep | Tabled | str | Path,
    out: str | Path | None = None,
    *,
    size: float | Sequence[float] | None = None,
    dpi: int | None = None,
    style: Any = None,
    overwrite: bool = False,
) -> Path:
    """Write `out/report.html` and its figures, from results, a sweep or their folder (then the default `out`).

    `size` is a figure's width in inches, or its width and height, and `dpi` the resolution of its PNG file. `style` is
    whatever `matplotlib.style.use` takes.
    """
    source = results.folder if isinstance(results, Sweep) else results if isinstance(results, str | Path) else None
    if out is None and not isinstance(results, str | Path):
        raise InputError("say which folder the report goes in")
    folder = Path(out or source or "")
    at_home = source is not None and Path(source).resolve() == folder.resolve()
    if isinstance(results, str | Path):
        read_manifest(Path(results), "results", "sweep", *_TABLED)
    elif holds(folder) == "results":
        at_home = load_tables(folder, getattr(results, "kind", "results"), ())[0] == json.loads(
            json.dumps(results.settings)
        )
    with looking(size, dpi, style), claim(folder, None if at_home else "a report", True):
        if (folder / REPORT).exists() and folder / REPORT not in report_files(folder):
            raise not_ours(folder / REPORT)
        check_free(folder / REPORT, overwrite)
        return publish(folder, partial(draw, load_results(results) if isinstance(results, str | Path) else results))


def draw(results: Results | Sweep | Tabled, folder: Path) -> Path:
    from wampimuk.analysis.reports.simulation import write_report
    from wampimuk.experiments.sweep.report import write_sweep_report

    if isinstance(results, Tabled):
        return results.write_report(folder)
    return write_sweep_report(results, folder) if isinstance(results, Sweep) else write_report([results], folder)
