"""A folder of Parquet tables, with a JSON manifest that holds their hashes."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from pyarrow import ArrowException, parquet

from wampimuk.base.errors import InputError
from wampimuk.base.ownership import file_hash, manifest_of
from wampimuk.base.storage import MANIFEST, atomic, check_format, write_text

VERSION = 1
NEXT = ".next"  # holds files that are finished, and on their way into the folder


def write_tables(staged: Path, kind: str, settings: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
    """Write tables and their manifest in a folder that `replacing` gave."""
    for name, table in tables.items():
        with atomic(staged / f"{name}.parquet") as partial:
            table.to_parquet(partial, index=False)
    hashes = {name: file_hash(staged / f"{name}.parquet") for name in tables}
    manifest = {"format": f"wampimuk-{kind}", "version": VERSION, "tables": hashes, "settings": settings}
    write_text(staged / MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False))


def listed_tables(folder: Path) -> dict[Path, str]:
    """The files that the manifest lists, with their hashes."""
    hashes = manifest_of(folder / MANIFEST).get("tables") or {}
    return {path: hashes[path.stem] for path in folder.glob("*.parquet") if path.stem in hashes}


def is_users_table(path: Path) -> bool:
    """Whether a file in a table's place was put there by someone else, or edited. A damaged table is Wampimuk's."""
    listed = listed_tables(path.parent)
    if path not in listed:
        return path.exists()
    return file_hash(path) != listed[path] and _is_readable(path)


def _is_readable(path: Path) -> bool:
    try:
        parquet.read_table(path)
    except (ArrowException, OSError):
        return False
    return True


def current(folder: Path, name: str) -> Path:
    return folder / NEXT / name if (folder / NEXT / name).exists() else folder / name


def has_manifest(folder: Path) -> bool:
    return current(folder, MANIFEST).is_file()


@contextmanager
def damage_in(folder: Path, name: str = MANIFEST) -> Iterator[None]:
    """Turn whatever goes wrong in reading the file `name` into one line."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{folder} is damaged: {name} is missing") from error
    except KeyError as error:
        raise InputError(f"{folder} is damaged: {name} lacks {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{folder} is damaged: {name} cannot be read ({error})") from error


def read_manifest(folder: Path, *kinds: str) -> dict[str, Any]:
    """The manifest of a folder that holds one of `kinds`."""
    if not has_manifest(folder):
        if folder.is_file():
            raise InputError(f"{folder} is a file: name the folder that holds the {kinds[0]}")
        raise InputError(
            f"{folder} holds no {kinds[0]}: it has no {MANIFEST}" if folder.exists() else f"no such folder: {folder}"
        )
    with damage_in(folder):
        manifest = json.loads(current(folder, MANIFEST).read_bytes())
        found = manifest.get("format") if isinstance(manifest, dict) else None
        kind = next((kind for kind in kinds if found == f"wampimuk-{kind}"), kinds[0])
        check_format(folder / MANIFEST, manifest, kind, VERSION)
        return manifest


def load_tables(
    folder: Path, kind: str, only: Collection[str] | None = None
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """The settings and tables that `write_tables` wrote. All tables are verified, even if `only` some are read."""
    manifest = read_manifest(folder, kind)
    with damage_in(folder):
        settings = dict(manifest["settings"])
        hashes = manifest["tables"].items()
    tables = {}
    for name, expected in hashes:
        path = current(folder, f"{name}.parquet")
        with damage_in(folder, path.name):
            if file_hash(path) != expected:
                raise InputError(f"{folder} is damaged: {path.name} has changed since it was written")
            if only is None or name in only:
                tables[name] = pd.read_parquet(path)
    return settings, tables
