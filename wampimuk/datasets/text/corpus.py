"""Running text, streamed from a plain or compressed file or a folder of them."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.base.progress import progress
from wampimuk.datasets.compression import open_members

_STOP = r"[.!?\u0964\u0965\u061f\u06d4\u0589\u1362]"  # with Indic, Arabic, Armenian and Ethiopic ones
_SENTENCE_END = re.compile(rf"(?<={_STOP})\s+|(?<={_STOP}[\"')\u201d])\s+|(?<=[\u3002\uff01\uff1f])\s*(?=\w)")


def read_lines(path: str | Path, strip: str | None = None) -> Iterator[str]:
    """Yield the lines that are not blank from a UTF-8 file (plain, .gz, .bz2, .xz or .zip) or a folder of them."""
    path = Path(path)
    files = sorted(filter(Path.is_file, path.rglob("[!.]*"))) if path.is_dir() else [limits.check_file(path)]
    with progress(f"Reading {path.name}", sum(file.stat().st_size for file in files), minor=True) as advance:
        for file in files:
            with file.open("rb") as raw:
                done = 0
                for number, line in enumerate(_lines(file, raw, strip)):
                    if number % 1024 == 0:
                        advance(raw.tell() - done)
                        done = raw.tell()
                    yield line


def split_sentences(line: str) -> list[str]:
    """Split after a full stop, a question mark or an exclamation mark."""
    return _SENTENCE_END.split(line)


def _lines(file: Path, raw: IO[bytes], strip: str | None) -> Iterator[str]:
    with open_members(file, raw) as members:
        for _, stream in members:
            try:
                yield from _decoded_lines(stream, strip)
            except UnicodeError as error:
                raise InputError(f"{file} is not UTF-8 text: save it as plain text in UTF-8") from error


def _decoded_lines(stream: IO[bytes], strip: str | None) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding="utf-8-sig")
    rest = ""
    while piece := text.readline(limits.LINE_CHARACTERS):
        if "\0" in piece:
            raise UnicodeError
        line = rest + piece
        rest = ""
        # Some corpora are one endless line, which is cut at a space so that memory stays flat.
        if len(piece) == limits.LINE_CHARACTERS and not piece.endswith("\n") and " " in piece:
            line, _, rest = line.rpartition(" ")
        line = line.strip(strip)
        if line:
            yield line
    if rest:
        yield rest
