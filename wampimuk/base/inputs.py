"""Keeps a command from replacing its own input: what it will replace, it may not read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from wampimuk.base.errors import InputError

_outputs: ContextVar[tuple[Path, ...]] = ContextVar("outputs", default=())


@contextmanager
def about_to_replace(paths: Iterable[Path]) -> Iterator[None]:
    """Inside this block, `check_input` refuses those of these files that exist now."""
    token = _outputs.set((*_outputs.get(), *filter(Path.is_file, paths)))
    try:
        yield
    finally:
        _outputs.reset(token)


def check_input(path: Path) -> None:
    """Refuse to read a file that the command under way would replace or remove."""
    for output in _outputs.get():
        if output.is_file() and path.is_file() and path.samefile(output):
            raise InputError(f"{path} is read by this command, which would replace it: choose another place (--out)")
