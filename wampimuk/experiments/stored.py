"""Results on disk: a folder of Parquet tables, a JSON manifest and a report."""

import json
import platform
from collections.abc import Mapping
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

import wampimuk
from wampimuk.analysis.results import Results
from wampimuk.base.errors import InputError
from wampimuk.base.storage import atomic, check_format, check_free

VERSION = 1
MANIFEST = "manifest.json"


def package_versions() -> dict[str, str]:
    others = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", "highspy", "gymnasium")}
    return {"wampimuk": wampimuk.__version__, "python": platform.python_version(), **others}


def save_tables(folder: Path, kind: str, settings: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
    """Write every file in full before any takes its place, and the manifest last: with it, the folder is whole."""
    manifest = {"format": f"wampimuk-{kind}", "version": VERSION, "tables": list(tables), "settings": settings}
    with atomic(folder / MANIFEST) as partial, ExitStack() as stack:
        partial.write_text(json.dumps(manifest, indent=1, ensure_ascii=False), encoding="utf-8")
        for name, table in tables.items():
            table.to_parquet(stack.enter_context(atomic(folder / f"{name}.parquet")), index=False)
        (folder / MANIFEST).unlink(missing_ok=True)


def load_tables(folder: Path, kind: str) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """The settings and tables that `save_tables` wrote."""
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder} holds no {kind}: it has no {MANIFEST}" if folder.exists() else f"no such folder: {folder}"
        )
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        check_format(folder / MANIFEST, manifest, kind, VERSION)
        return manifest["settings"], {name: pd.read_parquet(folder / f"{name}.parquet") for name in manifest["tables"]}
    except InputError:
        raise
    except (ValueError, KeyError, OSError) as error:
        raise InputError(f"{folder} is damaged: {error}") from error


def save_results(results: Results, folder: str | Path, *, overwrite: bool = False) -> None:
    """Store results in a folder, for `load_results`."""
    check_free(Path(folder), overwrite)
    save_tables(Path(folder), "results", results.settings, results.tables)


def load_results(folder: str | Path) -> Results:
    """Open stored results. Their `tables` are DataFrames."""
    return Results(*load_tables(Path(folder), "results"))


def report(results: Results | str | Path, out: str | Path | None = None, *, overwrite: bool = False) -> Path:
    """Write `out/report.html` and its figures, from results or their folder (which is then the default `out`)."""
    from wampimuk.analysis.report import write_report

    if not isinstance(results, Results):
        out = out or results
        results = load_results(results)
    if out is None:
        raise InputError("say which folder the report goes in")
    for name in ("report.html", "figures"):
        check_free(Path(out) / name, overwrite)
    return write_report([results], Path(out))
