"""People's ratings of words: similarity (MEN, SimLex) and concreteness (Brysbaert et al. 2014)."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.datasets.tables.cells import read_grid
from wampimuk.datasets.tables.columns import find_column, read_columns

_RATINGS = ("score", "rating", "similarity", "SimLex999", "Human (mean)")
_PART_OF_SPEECH = re.compile(r"-[nvj]$")  # MEN's lemma form: sun-n


def read_similarities(path: str | Path) -> list[tuple[str, str, float]]:
    """Rows of two words and a rating. With more than those three columns, the header must name the rating's."""
    grid = read_grid(Path(path), ("word1", "word2"), "utf-8-sig", None)
    numbers = pd.to_numeric(grid.texts.to_pandas().str.replace(",", "."), errors="coerce").to_numpy(float)[grid.cells]
    rating = None  # the column that a header names
    pairs: list[tuple[str, str, float]] = []
    for row, finite in enumerate(np.isfinite(numbers)):
        cells = grid.row(row)
        if cells[0].startswith("#"):
            continue
        if not pairs and not (finite[2:].any() and all(cells[:2]) and not finite[0]):  # a title or the header
            rating = find_column(grid.source, cells, _RATINGS)
            continue
        if rating is None and any(cells[3:]):
            raise InputError(f"{grid.where(row)}: cannot tell which column holds the ratings: head it 'score'")
        at = 2 if rating is None else rating
        if not finite[at] or not all(cells[:2]):
            raise InputError(f"{grid.where(row)}: {' '.join(cells).strip()[:60]!r} should be two words and a rating")
        first, second = (_PART_OF_SPEECH.sub("", word.lower()) for word in cells[:2])
        pairs.append((first, second, float(numbers[row, at])))
    if not pairs:
        raise InputError(f"{path} has no ratings: each line should be two words and a rating")
    return pairs


def read_concreteness(path: str | Path) -> dict[str, float]:
    """Each word's rating, from a table with the columns `Word` and `Conc.M` (or `concreteness`)."""
    columns = read_columns(path, {"word": [], "Conc.M": ["concreteness", "rating"]})
    rated = zip(columns["word"].text, columns["Conc.M"].numbers().tolist(), strict=True)
    return {word.lower(): rating for word, rating in rated if word}


def read_ease(path: Path) -> dict[str, float]:
    """From a table with the columns `word` and `ease`."""
    columns, found = read_columns(path, {"word": [], "ease": []}), {}
    for row, (word, ease) in enumerate(zip(columns["word"].text, columns["ease"].numbers().tolist(), strict=True)):
        if word in found:
            raise InputError(f"{columns['word'].where(row)}: the word {word!r} comes twice")
        found[word] = ease
    return found


def read_usage(path: Path) -> pd.DataFrame:
    """From the counts of CHILDES: a word's uses, their sentences' summed length, and those final and alone."""
    columns = read_columns(
        path, {name: [] for name in ("word", "word_count", "mean_sent_length", "final_count", "solo_count")}
    )
    usage = pd.DataFrame({name: columns[name].numbers() for name in list(columns)[1:5]}, columns["word"].text)
    return usage.assign(mean_sent_length=usage["mean_sent_length"] * usage["word_count"]).groupby(level=0).sum()
