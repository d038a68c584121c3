"""Tells a file that Wampimuk wrote from one of the user's, which is never replaced.

A manifest or an array file names its format. A CSV file cannot, so its hash is kept in a hidden file beside it.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wampimuk.base.errors import InputError
from wampimuk.base.inputs import about_to_replace
from wampimuk.base.storage import atomic, check_free, write_text

_OPENING = b'{"format":"wampimuk-'  # of every manifest, alone or at the head of an array file


def not_ours(path: Path) -> InputError:
    return InputError(f"{path} is not known to be Wampimuk's, or has been edited: move it, or choose another place")


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def format_of(path: Path) -> str | None:
    """The format that a file of Wampimuk's names: "" if it is cut off before that, and None for any other file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = re.sub(rb"[\s\0]", b"", file.read(200))
    if found := re.search(re.escape(_OPENING) + rb'([a-z-]+)"', head):
        return found[1].decode()
    return "" if _OPENING.startswith(head[: len(_OPENING)]) else None


def check_replaceable(path: Path, kind: str, overwrite: bool) -> None:
    """Refuse to write an array file of this `kind` over anything but another, and over that without `overwrite`."""
    check_free(path, overwrite)
    if path.exists() and format_of(path) not in (kind, ""):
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
