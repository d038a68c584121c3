"""Atomic writes, the cache folder, and the arrays-plus-JSON file that holds spaces, projectors and policies."""

import functools
import hashlib
import json
import os
import tempfile
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from wampimuk.base.errors import InputError
from wampimuk.base.limits import check_file

MANIFEST = "manifest.json"


def cache_folder() -> Path:
    """Where rebuildable things live: `WAMPIMUK_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("WAMPIMUK_CACHE") or platformdirs.user_cache_dir("wampimuk"))


def cache_path(*parts: str) -> Path:
    """A place in the cache; or, if it is absent and cannot be written, in a folder that lasts for this process."""
    path = cache_folder().joinpath(*parts)
    try:
        check_free(path, overwrite=True)
    except (InputError, OSError):
        return path if os.path.exists(path) else Path(_spare_folder().name, *parts)
    return path


_spare_folder = functools.cache(tempfile.TemporaryDirectory)


@functools.cache
def source_digest(*folders: str) -> str:
    """A hash of the code in these folders of the package, under which what it builds can be cached."""
    paths = (path for folder in folders for path in sorted((Path(__file__).parents[1] / folder).rglob("*.py")))
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()


def data_folder(given: str | Path | None = None) -> Path:
    """Where real data is looked for: `given`, then `WAMPIMUK_DATA`, then the cache."""
    return Path(given or os.environ.get("WAMPIMUK_DATA") or cache_folder() / "data")


def check_free(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a place that cannot be written, a file, or a folder with something in it."""
    above = next((each for each in path.absolute().parents if each.exists()), path)
    if not path.is_dir() and not (above.is_dir() and os.access(above, os.W_OK)):
        raise InputError(f"cannot write {path}: {above} is {'read-only' if above.is_dir() else 'a file'}")
    if not overwrite and (path.is_file() or any(not each.name.startswith(".partial-") for each in path.glob("*"))):
        raise InputError(f"{path} already exists: choose another place, or ask to overwrite it (--overwrite)")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def check_format(path: Path, manifest: Any, kind: str, version: int) -> None:
    """Refuse a manifest of another kind, or from a later release."""
    found = manifest.get("format") if isinstance(manifest, dict) else None
    if found != f"wampimuk-{kind}":
        raise InputError(f"{path} is not a Wampimuk {kind} file" + (f": it is a {found} file" if found else ""))
    if manifest["version"] > version:
        raise InputError(f"{path} has format version {manifest['version']}: upgrade Wampimuk to open it")


def save_arrays(
    path: Path, kind: str, version: int, arrays: Mapping[str, np.ndarray], settings: Mapping[str, Any]
) -> None:
    """Write one zip of `.npy` arrays and a JSON manifest. The same content gives the same bytes."""
    manifest = {"format": f"wampimuk-{kind}", "version": version, **settings}
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load_arrays(path: Path, kind: str, version: int) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Read what `save_arrays` wrote, at format `version` or earlier. No pickle is run."""
    check_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            check_format(path, manifest, kind, version)
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            return {name[:-4]: np.load(archive.open(name), allow_pickle=False) for name in names}, manifest
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise InputError(f"{path} is not a Wampimuk {kind} file, or it is damaged") from error
