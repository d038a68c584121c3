"""Tells a file that Wampimuk wrote from one of the user's, which is never replaced.

A manifest or an array file names its format. A CSV file cannot, so its hash is kept in a hidden file beside it.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wampimuk.base.errors import InputError
from wampimuk.base.inputs import about_to_replace
from wampimuk.base.storage import MANIFEST, atomic, check_free, write_text


def not_ours(path: Path) -> InputError:
    return InputError(f"{path} is not known to be Wampimuk's, or has been edited: move it, or choose another place")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def manifest_of(path: Path) -> dict[str, Any]:
    """A manifest of Wampimuk's, or the one in an array file. It is empty for any other file, or one that is damaged."""
    try:
        if path.name == MANIFEST:
            manifest = json.loads(path.read_bytes())
        else:
            with zipfile.ZipFile(path) as archive:
                manifest = json.loads(archive.read(MANIFEST))
        return manifest if manifest["format"].startswith("wampimuk-") else {}
    except (OSError, zipfile.BadZipFile, ValueError, KeyError, TypeError, AttributeError):
        return {}


def format_of(path: Path) -> str | None:
    """The format that a manifest or an array file names, such as "results" or "policy"."""
    manifest = manifest_of(path)
    return manifest["format"].removeprefix("wampimuk-") if manifest else None


def check_replaceable(path: Path, kind: str, overwrite: bool) -> None:
    """Refuse to write an array file of this `kind` over anything but another, and over that without `overwrite`."""
    check_free(path, overwrite)
    if path.exists() and format_of(path) != kind:
        raise InputError(f"{path} is not a Wampimuk {kind} file, so it is not replaced: choose another place")


@contextmanager
def writing(path: Path, overwrite: bool) -> Iterator[Path]:
    """`atomic`, for a file with no manifest. It replaces only what it wrote itself, and the block may not read that."""
    check_free(path, overwrite)
    with about_to_replace([path]), atomic(path) as partial:
        yield partial
        check_free(path, overwrite)  # another command may have written it meanwhile
        check_unedited(path, partial)
        write_text(_hash_file(path), file_hash(partial))


def check_unedited(path: Path, replacement: Path) -> None:
    """Refuse to replace a file unless it is as `writing` left it, or the same as its `replacement`."""
    noted = _hash_file(path).read_text(errors="replace") if _hash_file(path).is_file() else None
    if path.exists() and file_hash(path) not in (noted, file_hash(replacement)):
        raise not_ours(path)


def _hash_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.wampimuk")
