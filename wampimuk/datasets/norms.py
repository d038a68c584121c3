"""People's ratings of words: similarity (MEN, SimLex) and concreteness (Brysbaert et al. 2014)."""

import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.columns import read_columns
from wampimuk.datasets.corpus import read_lines

_PART_OF_SPEECH = re.compile(r"-[nvj]$")  # MEN's lemma form: sun-n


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
    columns = read_columns(path, {"word": [], "Conc.M": ["concreteness", "rating"]})
    rated = zip(columns["word"].text, columns["Conc.M"].numbers().tolist(), strict=True)
    return {word.lower(): rating for word, rating in rated if word}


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
