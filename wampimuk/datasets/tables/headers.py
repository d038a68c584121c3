"""The names that head a table of counts, and the row that holds them."""

import re
from dataclasses import dataclass

import numpy as np

from wampimuk.base.errors import InputError, check_choice
from wampimuk.datasets.tables.cells import TOP, UNSAVED, Cells, key
from wampimuk.datasets.tables.columns import check_filled, check_widths, split_header
from wampimuk.datasets.tables.numerals import NUMBER

LAYOUTS = ("long", "wide", "list", "instances")

# The usual names of each kind of column, best first.
WORDS = (
    *("word", "object", "words", "objects", "object name", "wordform", "lemma", "term", "item", "label", "noun"),
    *("spelling", "ortho"),
)
SITUATIONS = ("scene", "situation", "scenes", "situations", "scene name", "scene category", "context", "location")
IMAGES = (
    *("image", "image id", "image name", "image file", "image path", "image number", "img", "img id", "photo"),
    *("photo id", "photograph", "picture", "file name", "file"),
)
SURELY_COUNTS = ("count", "counts", "word count", "frequency", "freq", "freqcount", "occurrences", "instances")
COUNTS = (*SURELY_COUNTS, "tokens", "n", "probability", "prob", "p", "value")


@dataclass(frozen=True)
class Hints:
    """What the user said about the table."""

    word: str | None = None
    situation: str | None = None
    count: str | None = None
    layout: str | None = None
    image: str | None = None

    def check(self) -> None:
        """Refuse options that contradict each other."""
        if self.layout is not None:
            check_choice("layout", self.layout, LAYOUTS)
        if self.count is not None and self.layout in ("wide", "instances"):
            raise InputError(f"--count-column does not go with --layout {self.layout}")
        if self.image is not None and self.layout == "wide":
            raise InputError("--image-column does not go with --layout wide")
        if self.situation is not None and self.layout == "list":
            raise InputError("--situation-column does not go with --layout list")

    def columns(self) -> list[str]:
        """The columns that the user named."""
        return [name for name in (self.word, self.situation, self.count, self.image) if name is not None]

    def names(self) -> list[tuple[str, ...]]:
        """The possible headers of the word, situation and count columns."""
        return [
            self._possible(self.word, WORDS),
            self._possible(self.situation, SITUATIONS),
            self._possible(self.count, COUNTS),
        ]

    def image_names(self) -> tuple[str, ...]:
        return self._possible(self.image, IMAGES)

    def keys(self) -> set[str]:
        """The keys of all the headers in `names`."""
        return {key(name) for names in self.names() for name in names}

    def _possible(self, given: str | None, usual: tuple[str, ...]) -> tuple[str, ...]:
        if given is not None:
            return (given,)
        taken = set(map(key, self.columns()))
        return tuple(name for name in usual if key(name) not in taken)


def numeric_texts(grid: Cells) -> np.ndarray:
    """Which of a grid's texts are numbers, or formulas that would give one."""
    return grid.like(f"{NUMBER}|{re.escape(UNSAVED)}")


def find_header(grid: Cells, hints: Hints, notes: list[str]) -> tuple[list[str], Cells]:
    """A table's header and the rows under it. A list that has no header is given one."""
    check_filled(grid)
    numeric = numeric_texts(grid)
    start, named = _find_start(grid, numeric, hints)
    supplied = None if named or grid.headed else _list_header(grid, start, numeric, hints)
    header, body = split_header(grid, start, notes, supplied)
    if not named and not supplied and header[:1] != [""] and len(header) == grid.widths[start]:
        # The header of a matrix from R's write.table leaves out the corner cell.
        one_short = (body.widths == len(header) + 1).all()
        if one_short and numeric[body.cells[:, 1 : len(header) + 1]].all():
            header.insert(0, "")
    check_widths(header, body)
    return header, body


def _find_start(grid: Cells, numeric: np.ndarray, hints: Hints) -> tuple[int, bool]:
    """The first row below any titles, and whether it is known by its names to be a header."""
    roles = [set(map(key, names)) for names in hints.names()]
    filled = np.count_nonzero(grid.cells[: 4 * TOP], axis=1)
    usual = np.median(filled[filled > 1]) if (filled > 1).any() else 1
    searched = 1 if grid.headed else min(TOP, len(filled))
    full = [row for row in range(searched) if filled[row] >= usual - 1]
    roles_named = {row: sum(not role.isdisjoint(map(key, grid.row(row))) for role in roles) for row in full}
    has_number = numeric[grid.cells[: TOP + 1]].any(axis=1)
    for row in full:
        if roles_named[row] > 1 and not has_number[row]:  # "count,3,noun" is data
            return row, True
    # "word" and "count" are also words, so a lone name makes a header only above the first row of data.
    for row in full:
        if filled[row] < usual:
            continue
        if roles_named[row] and (not has_number[row] or filled[row] > 2):
            return row, True
        if has_number[row]:
            break
    # The header of a wide table may lack its corner cell.
    for row in full:
        if filled[row] < min(usual, 2):
            continue
        if filled[row] >= usual or has_number[row : row + 2].any() or not grid.cells[row, 0]:
            return row, False
    return 0, False


def _list_header(grid: Cells, start: int, numeric: np.ndarray, hints: Hints) -> list[str] | None:
    """The header for a list of words and counts whose first row is data, or None if that row is a header."""
    first = grid.cells[start]
    if not numeric[first].any() or hints.layout == "wide" or hints.columns():
        return None
    rows = grid.cells[start:]
    if not first[0] and rows[np.count_nonzero(rows, axis=1) > 1, 0].any():
        return None  # numbered situations, beside an empty corner
    places = np.flatnonzero(first).tolist()
    if len(places) != 2:
        raise InputError(
            f"{grid.where(start)} holds numbers, so the table seems to have no header: add one, such as "
            "scene,object,count, or give --layout wide if the numbers name situations"
        )
    word, count = places
    if not numeric[first[count]]:  # as `uniq -c` writes it
        word, count = count, word
    header = [""] * (places[-1] + 1)
    header[word] = "word"
    header[count] = "count"
    return header
