"""Objects by photograph, from the SUN table of Hidaka, Torii and Kachergis (2017).

Each line is a photograph: `SCENE|XML PATH|1|object|count|object|count...`. There is no header.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.compression import open_members, unpack
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.tallies import gather
from wampimuk.datasets.tables.columns import listed

FILE_NAME = "sundb_fulldata.txt"

_FORMAT = "SCENE|XML PATH|1|object|count|object|count"
# A spreadsheet saves the table with another separator.
_PHOTOGRAPH = re.compile(r'[^|\t;,]+([|\t;,])[^|\t;,]+\.xml"?\s*\1[\s"]*\d', re.IGNORECASE)
_ROW = re.compile(r'^.*[|\t;,][ "]*\w.*$', re.MULTILINE)  # a line of several cells, which a title is not
_COUNT = re.compile(r"[0-9]{1,15}")
_ESCAPED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


def is_sun(path: Path, encoding: str) -> bool:
    """Whether a file is one such table: it begins with a photograph's line, or it has the published name."""
    limits.check_file(path, limits.TABLE_BYTES)
    with path.open("rb") as raw, open_members(path, raw) as members:
        starts = [stream.read(2**12) for _, stream in islice(members, 2)]
    if len(starts) != 1:
        return False
    return path.name.lower() == FILE_NAME or _separator(_decode(starts[0], encoding)) is not None


def read_sun(path: Path, encoding: str, notes: list[str]) -> Counts:
    """The table in a plain or compressed file."""
    (data,) = unpack(path).values()
    return parse_sun(data, str(path), encoding, notes)


def check_sun(data: bytes, source: str) -> None:
    """Refuse anything but a well-formed table."""
    parse_sun(data, source, "utf-8", [])


def parse_sun(data: bytes, source: str, encoding: str, notes: list[str]) -> Counts:
    """Sum the counts by scene and object, as the authors do: parts, the scene `misc` and all spellings stay."""
    text = _decode(data, encoding)
    if "\0" in text:
        raise InputError(f"{source} holds NUL characters: if it is text, give its encoding, such as --encoding utf-16")
    scenes: list[str] = []  # of each photograph
    files: list[str] = []
    words: list[str] = []  # of each entry
    values: list[int] = []
    images: list[int] = []
    for where, cells in _lines(text, source):
        for word, count in _objects(where, cells):
            words.append(word)
            values.append(count)
            images.append(len(scenes))
        scenes.append(cells[0])
        files.append(cells[1])
    if not words:
        raise InputError(f"{source} is empty: it lists no objects")
    if empty := len(scenes) - len(set(images)):
        notes.append(f"skipped photographs with no objects: {empty:,}")
    if repeated := [file for file, times in Counter(files).items() if times > 1]:
        notes.append(f"counted each line as a photograph, though some name the same file: {listed(repeated, 3)}")
    if escaped := sorted(filter(_ESCAPED_BYTE.search, {*words, *scenes})):
        name = encoding.removesuffix("-sig")
        notes.append(f"kept bytes that are not {name} text as escapes (--encoding): {listed(escaped, 3)}")
    photographs = np.array(images)
    return gather(words, scenes, np.arange(len(words)), photographs, np.array(values, float), photographs)


def _decode(data: bytes, encoding: str) -> str:
    """The labels were typed on the web. A stray byte in one may neither stop the table nor merge two objects."""
    try:
        text = data.decode(encoding, errors="backslashreplace")
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    text = re.sub(r"\r\n?", "\n", text)
    return normalize("NFC", text).removeprefix("\ufeff").rstrip("\x1a\n")  # 0x1A is DOS's end-of-file mark


def _separator(text: str) -> str | None:
    """The separator, if the first row is a photograph. Other tables may list XML files, but under a header."""
    line = _ROW.search(text)
    photograph = _PHOTOGRAPH.match(line[0]) if line else None
    return photograph[1] if photograph else None


def _lines(text: str, source: str) -> Iterator[tuple[str, list[str]]]:
    """The start of a message about each line that is not blank, and its cells without any empty ones at the end."""
    separator = _separator(text) or "|"
    # The published table quotes nothing, so a quotation mark in it is part of a label.
    quoted = separator != "|" or text.startswith('"')
    for number, line in enumerate(text.split("\n"), 1):
        where = f"{source}, line {number}"
        try:
            row = next(csv.reader([line], delimiter=separator, quotechar='"' if quoted else None))
        except csv.Error as error:
            raise InputError(f"{where}: {error}") from None
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield where, cells


def _objects(where: str, cells: list[str]) -> Iterator[tuple[str, int]]:
    """Each object on a photograph's line, with its count."""
    if len(cells) < 3 or not cells[0] or not cells[1].lower().endswith(".xml"):
        raise InputError(f"{where}: not a line of the SUN table, which is {_FORMAT}")
    if cells[2] != "1":
        raise InputError(f"{where}: the number of photographs is {cells[2][:60]!r}, and must be 1, as in {_FORMAT}")
    words, counts = cells[3::2], cells[4::2]
    for word, count in zip(words, counts, strict=False):
        if not _COUNT.fullmatch(count):
            problem = f"is {count[:60]!r}, which is not a whole number from 0 up" if count else "is missing"
            raise InputError(f"{where}: the count of {word[:60]!r} {problem}")
        yield word, int(count)
    if len(words) > len(counts):
        raise InputError(f"{where}: the count of {words[-1][:60]!r} is missing")
