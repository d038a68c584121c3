"""Long tables, wide tables and frequency lists, as counts."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.tallies import POOLED, gather, select
from wampimuk.datasets.tables.cells import Cells, matches
from wampimuk.datasets.tables.columns import listed
from wampimuk.datasets.tables.headers import Hints
from wampimuk.datasets.tables.image_column import table_photographs
from wampimuk.datasets.tables.layouts import Layout, find_layout
from wampimuk.datasets.tables.numerals import parse_numbers

_TOTAL = r"(?i)(?:(?:grand|row|column|sub)[ _-]?)?(?:totals?|totale|totaal|sums?|summe|gesamt|all|overall|count|n):?"
_SURELY_TOTAL = r"(?i)(?:grand )?totals?:?"
_Entries = tuple[list[str], list[str], np.ndarray, np.ndarray, np.ndarray]  # as `gather` takes them


def table_counts(grid: Cells, hints: Hints, decimal: str | None, whole: bool, notes: list[str]) -> Counts:
    """The counts in a grid, with repeated rows summed and totals left out.

    A fault in the column of images is refused if scenes are to be `whole`, and otherwise costs only the photographs.
    """
    layout = find_layout(grid, hints, notes)
    if layout.wide:
        return _tidy(_wide(layout, decimal, notes), grid.source, notes)
    body, (words, situations, rows, columns, values) = _long(layout, decimal, notes)
    counts = _tidy(gather(words, situations, rows, columns, values), grid.source, notes)
    if layout.image is None:
        return counts
    rows = np.where(np.array(words, object) == "", -1, pd.Index(counts.words).get_indexer(words))[rows]
    columns = pd.Index(map(_folded, counts.situations)).get_indexer(list(map(_folded, situations)))[columns]
    kept = (rows >= 0) & (columns >= 0) & (values > 0)
    if not kept.any():
        return counts  # to be refused as empty
    try:
        entries = rows[kept], columns[kept], values[kept]
        return replace(counts, photographs=table_photographs(layout, body.rows(kept), counts, entries, notes))
    except InputError as error:
        if whole:
            raise
        notes.append(f"ignored the column {layout.header[layout.image]!r}, which cannot give whole scenes ({error})")
        return counts


def _tidy(counts: Counts, source: str, notes: list[str]) -> Counts:
    return _without_totals(_merge_situations(counts, notes), source, notes)


def _folded(situation: str) -> str:
    return unicodedata.normalize("NFKC", situation).casefold().rstrip(".")


def _merge_situations(counts: Counts, notes: list[str]) -> Counts:
    """Treat "Kitchen" and "kitchen" as one situation, under the spelling that has more words."""
    folded = list(map(_folded, counts.situations))
    if len(set(folded)) == len(folded):
        return counts
    sizes = np.diff(counts.matrix.indptr)
    best = {folded[at]: counts.situations[at] for at in np.argsort(sizes, kind="stable")}
    names = [best[name] for name in folded]
    merged = [name for name, kept in zip(counts.situations, names, strict=True) if name != kept]
    notes.append(f"merged situations with others that are spelt alike: {listed(merged)}")
    entries = counts.matrix.tocoo()
    return gather(counts.words, names, entries.row, entries.col, entries.data)


def _values(body: Cells, cells: np.ndarray, decimal: str | None, missing: str | None) -> np.ndarray:
    values = parse_numbers(body, cells, "count", decimal, missing)
    if (values < 0).any():
        row, column = np.argwhere((values < 0)[cells])[0]
        raise InputError(f"{body.where(row)}: the count {body.texts[cells[row, column]].as_py()} is negative")
    return values


def _names(body: Cells, at: int) -> tuple[list[str], np.ndarray]:
    """A column's distinct texts, and each row's place among them."""
    places, used = pd.factorize(body.cells[:, at])
    # An apostrophe before =, +, - or @ is how a spreadsheet is told that a name is not a formula.
    names = pc.replace_substring_regex(body.texts.take(used), r"^'('*[=+@-])", r"\1")
    return names.to_pylist(), places


def _long(layout: Layout, decimal: str | None, notes: list[str]) -> tuple[Cells, _Entries]:
    """The rows of data, and an entry for each."""
    body = layout.body
    assert layout.word is not None
    # Headings between groups of rows have neither a word nor a count.
    if layout.counts and not (filled := body.cells[:, [layout.word, *layout.counts]].any(axis=1)).all():
        notes.append(f"skipped rows with no word and no count, the first on line {body.lines[np.argmin(filled)]}")
        body = body.rows(np.flatnonzero(filled))
    situations, columns = [POOLED], np.zeros(len(body.cells), int)
    if layout.situation is not None:
        words = body.cells[:, layout.word]
        unplaced = (body.cells[:, layout.situation] == 0) & (words != 0)
        if unplaced.any() and (unplaced := unplaced & ~body.like(_TOTAL)[words]).any():
            name = layout.header[layout.situation]
            raise InputError(f"{body.where(int(np.argmax(unplaced)))}: the {name!r} cell is empty; fill it on each row")
        situations, columns = _names(body, layout.situation)
    cells = body.cells[:, layout.counts]
    values = _values(body, cells, decimal, None)[cells[:, 0]] if layout.counts else np.ones(len(cells))
    names, rows = _names(body, layout.word)
    return body, (names, situations, rows, columns, values)


def _wide(layout: Layout, decimal: str | None, notes: list[str]) -> Counts:
    body, cells = layout.body, layout.body.cells[:, layout.counts]
    if (short := body.widths <= layout.counts[-1]).any():
        row = int(np.argmax(short))
        raise InputError(f"{body.where(row)}: {body.widths[row]} cells under a header of {len(layout.header)}")
    values = _values(body, cells, decimal, "|NA")
    if body.like("NA")[cells].any():  # R's pivot_wider writes NA for a pair that never occurred
        notes.append("read NA as a count of zero")
    rows, columns = np.nonzero((values > 0)[cells])
    across = [layout.header[at] for at in layout.counts]
    if twice := [name for name, times in Counter(across).items() if times > 1]:
        notes.append(f"summed the columns that share a name: {listed(twice)}")
    down, places = _names(body, layout.word or layout.situation or 0)
    if layout.word is None:
        return gather(across, down, columns, places[rows], values[cells[rows, columns]])
    return gather(down, across, places[rows], columns, values[cells[rows, columns]])


def _like(names: tuple[str, ...], pattern: str) -> np.ndarray:
    return matches(pa.array(names, pa.large_string()), pattern)


def _sums(matrix: csr_array, suspects: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """Which suspect rows are, in the `plain` columns, the sum of two or more other rows, allowing for rounding."""
    found = np.zeros(len(suspects), bool)
    if not suspects.any() or np.count_nonzero(~suspects) < 2:
        return found
    rest = (~suspects).astype(float) @ matrix
    everything = matrix.sum(axis=0)
    for row in np.flatnonzero(suspects):
        own = matrix[[row]].toarray()[0]
        agree = (np.allclose(own[plain], other[plain], rtol=5e-3, atol=0) for other in (rest, everything - own))
        found[row] = own[plain].any() and any(agree)
    return found


def _without_totals(counts: Counts, source: str, notes: list[str]) -> Counts:
    """Drop total rows and columns. "total", "sum" and "all" are also words, so the numbers must add up too."""
    words, situations = _like(counts.words, _TOTAL), _like(counts.situations, f"{_TOTAL}|")
    situations &= counts.situations != (POOLED,)
    if not words.any() and not situations.any():
        return counts
    matrix, blank = csr_array(counts.matrix), np.array(counts.words, object) == ""
    rows = _sums(matrix, words, ~situations)
    columns = _sums(csr_array(matrix.T), situations, ~words & ~blank)
    # A grand total under a long table has a situation of its own, with no real word in it.
    real = (~words & ~blank).astype(float) @ matrix
    columns |= situations & (real == 0)
    rows |= words & (matrix @ (~columns).astype(float) == 0) & (matrix.sum(axis=1) > 0)
    if np.count_nonzero(~situations) == 1:
        only = matrix[:, np.flatnonzero(~situations)]
        for column in np.flatnonzero(_like(counts.situations, _SURELY_TOTAL)):
            columns[column] |= (matrix[:, [column]] != only).nnz == 0
    for column in np.flatnonzero(_like(counts.situations, f"{_SURELY_TOTAL}|") & ~columns):
        name = counts.situations[column]
        problem = f"{name!r} is not the sum of the other situations" if name else "a row of counts has no situation"
        raise InputError(f"{source}: {problem}; remove it, or give it another name")
    sizes = matrix.sum(axis=1)
    if not rows[top := int(np.argmax(sizes))] and re.fullmatch(_SURELY_TOTAL, counts.words[top]):
        notes.append(f"kept {counts.words[top]!r} as the commonest word, because it is not the sum of the other rows")
    totals = [*compress(counts.words, rows), *compress(counts.situations, columns)]
    if named := [name for name in dict.fromkeys(totals) if name]:
        notes.append(f"dropped the totals {listed(named)}")
    return select(counts, ~rows, ~columns)
