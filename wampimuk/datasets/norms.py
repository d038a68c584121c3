"""People's ratings of words: similarity (MEN, SimLex) and concreteness (Brysbaert et al. 2014)."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.corpus import read_lines

_PART_OF_SPEECH = re.compile(r"-[nvj]$")  # MEN's lemma form: sun-n
_CONCRETENESS = ("conc.m", "conc_m", "conc m", "concreteness", "rating")


def read_similarities(path: str | Path) -> list[tuple[str, str, float]]:
    """Rows of two words and a rating, which is the first number after them. A heading is optional."""
    pairs: list[tuple[str, str, float]] = []
    for line, cells in _rows(path):
        rating = next((number for number in map(_number, cells[2:]) if number is not None), None)
        if rating is not None and all(cells[:2]) and _number(cells[0]) is None:
            first, second = (_PART_OF_SPEECH.sub("", word.lower()) for word in cells[:2])
            pairs.append((first, second, rating))
        elif pairs:
            raise InputError(f"{path}: {line[:60]!r} should be two words and a rating")
    if not pairs:
        raise InputError(f"{path} has no ratings: each line should be two words and a rating")
    return pairs


def read_concreteness(path: str | Path) -> dict[str, float]:
    """Each word's rating, from a table with the columns `Word` and `Conc.M` (or `concreteness`)."""
    ratings: dict[str, float] = {}
    columns = None
    for line, cells in _rows(path):
        if columns is None:
            names = [cell.lower() for cell in cells]
            if "word" in names and (found := [name for name in _CONCRETENESS if name in names]):
                columns = names.index("word"), names.index(found[0])
        elif len(cells) > max(columns) and (rating := _number(cells[columns[1]])) is not None:
            ratings[cells[columns[0]].lower()] = rating
        else:
            raise InputError(f"{path}: {line[:60]!r} should have a word and its concreteness")
    if not ratings:
        raise InputError(f"{path} has no ratings under the columns Word and Conc.M")
    return ratings


def _rows(path: str | Path) -> Iterator[tuple[str, list[str]]]:
    for line in read_lines(limits.check_file(Path(path), limits.TABLE_BYTES)):
        separator = next((mark for mark in "\t;|" if mark in line), None)
        # A comma between digits, in a line of spaced columns, is a decimal comma.
        separator = separator or ("," if re.search(r"\D,|,\D", line) else " ")
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
        if any(cells) and not line.startswith("#"):
            yield line, cells


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
