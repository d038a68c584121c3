"""Which row of a table of counts is its header, and what each column means. What is in doubt is refused."""

import re
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError, check_choice
from wampimuk.datasets.tables.boxes import LABELS, box_columns, is_box
from wampimuk.datasets.tables.cells import TOP, UNSAVED, Cells, key, matches
from wampimuk.datasets.tables.columns import check_filled, check_widths, find_column, listed, split_header
from wampimuk.datasets.tables.numerals import NUMBER

LAYOUTS = ("long", "wide", "list", "instances")

_WORDS = (
    *("word", "object", "words", "objects", "object name", "wordform", "lemma", "term", "item", "label", "noun"),
    *("spelling", "ortho"),
)
SITUATIONS = ("scene", "situation", "scenes", "situations", "scene name", "scene category", "context", "location")
IMAGES = (
    *("image", "image id", "image name", "image file", "image path", "image number", "img", "img id", "photo"),
    *("photo id", "photograph", "picture", "file name", "file"),
)
_SURELY_COUNTS = ("count", "counts", "word count", "frequency", "freq", "freqcount", "occurrences", "instances")
_COUNTS = (*_SURELY_COUNTS, "tokens", "n", "probability", "prob", "p", "value")
_SPOILT_NUMBER = r"(?i)nan?|n/a|inf|#.+|(?:\S+ )?\p{Nd}.*"
_ROW_NUMBERS = re.compile(r"(?i)|x|#|no\.?|row|index|unnamed: \d+|\.\.\.\d+|(.*[\W_])?id")
_STATISTIC = re.compile(
    r"(?i)freq|zipf|per.?(?:million|thousand|cent)|%|counts?$|subtl(?:wf|cd)"
    # A whole word, which may be one hump of a name such as MeanSeqLen.
    r"|(?-i:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?:rank|length|len|log|lg|mean|median|average|avg|sd|std|aoa|pmw|ppm|pct"
    r"|prop|proportion|share|count|ratio|rating|idf|entropy|dispersion|n?syll(?:ables)?)(?-i:(?![a-z]))"
)


@dataclass(frozen=True)
class Hints:
    """What the user said about the table."""

    word: str | None = None
    situation: str | None = None
    count: str | None = None
    layout: str | None = None
    image: str | None = None

    def names(self) -> list[tuple[str, ...]]:
        """The possible headers of the word, situation and count columns."""
        taken = {key(name) for name in (*astuple(self)[:3], self.image) if name is not None}
        return [
            tuple(name for name in usual if key(name) not in taken) if name is None else (name,)
            for name, usual in zip(astuple(self)[:3], (_WORDS, SITUATIONS, _COUNTS), strict=True)
        ]

    def keys(self) -> set[str]:
        """The keys of all those headers."""
        return {key(name) for names in self.names() for name in names}


def find_layout(grid: Cells, hints: Hints, notes: list[str]) -> "Layout":
    """Work out how a grid holds its counts."""
    if hints.layout is not None:
        check_choice("layout", hints.layout, LAYOUTS)
    if hints.count is not None and hints.layout in ("wide", "instances"):
        raise InputError(f"--count-column does not go with --layout {hints.layout}")
    if hints.image is not None and hints.layout == "wide":
        raise InputError("--image-column does not go with --layout wide")
    if hints.situation is not None and hints.layout == "list":
        raise InputError("--situation-column does not go with --layout list")
    check_filled(grid)
    numeric = grid.like(f"{NUMBER}|{re.escape(UNSAVED)}")
    start, named = _find_start(grid, numeric, hints)
    given = None if named or grid.headed else _missing_header(grid, start, numeric, hints)
    header, body = split_header(grid, start, notes, given)
    # The header of a matrix from R's write.table leaves out the corner cell.
    short = not named and not given and len(header) == grid.widths[start] and (body.widths == len(header) + 1).all()
    if short and header[0] and numeric[body.cells[:, 1 : len(header) + 1]].all():
        header.insert(0, "")
    check_widths(header, body)
    layout = Layout(header, body, numeric, Hints("word", None, "count", "list") if given else hints)
    used = {layout.word, layout.situation, *layout.counts}
    grid.rows(slice(start, None)).check_saved([at for at in used if at is not None])
    plain = {"", "word", "object", "scene", "situation", "count", "wordcount", "image"}
    plain |= {key(name) for name in astuple(hints) if name}
    roles = {"words": layout.word, "situations": layout.situation, "images": layout.image, "counts": layout.count}
    used.add(layout.image)
    if layout.boxes:
        notes.append(f"counted each row as one object, since {layout.named(layout.boxes)} say where it is")
        used.update(layout.boxes)
    if layout.aside is not None and layout.situation is None and hints.layout != "list":
        notes.append("no column is named scene, so there is one situation (--situation-column names another)")
    guesses = {role: header[at] for role, at in roles.items() if at is not None and key(header[at]) not in plain}
    if guesses:
        notes.append("read " + ", ".join(f"the column {name!r} as the {role}" for role, name in guesses.items()))
    if layout.wide and layout.word is not None and key(header[layout.word]) not in map(key, hints.names()[0]):
        across = listed([header[at] for at in layout.counts], 3)
        notes.append(f"read {across} as situations; if they are words, head the rows' names with scene")
    unused = [at for at, name in enumerate(header) if at not in used and (name or at) and body.cells[:, at].any()]
    if ignored := [header[at] or f"number {at + 1}" for at in unused]:
        notes.append(f"ignored the column{'s' * (len(ignored) > 1)} {listed(ignored)}")
    return layout


def _find_start(grid: Cells, numeric: np.ndarray, hints: Hints) -> tuple[int, bool]:
    """The first row of the table proper, and whether it is known by its names to be a header."""
    roles = [set(map(key, names)) for names in hints.names()]
    filled = np.count_nonzero(grid.cells[: 4 * TOP], axis=1)
    usual = np.median(filled[filled > 1]) if (filled > 1).any() else 1
    full = [row for row in range(1 if grid.headed else min(TOP, len(filled))) if filled[row] >= usual - 1]
    scores = {row: sum(not role.isdisjoint(map(key, grid.row(row))) for role in roles) for row in full}
    numbers = numeric[grid.cells[: TOP + 1]].any(axis=1)
    for row in (row for row in full if scores[row] > 1 and not numbers[row]):  # "count,3,noun" is data
        return row, True
    # "word" and "count" are also words, so a lone name makes a header only above the first row of data.
    for row in (row for row in full if filled[row] >= usual):
        if scores[row] and (not numbers[row] or filled[row] > 2):
            return row, True
        if numbers[row]:
            break
    # The header of a wide table may lack its corner cell.
    for row in (row for row in full if filled[row] >= min(usual, 2)):
        if filled[row] >= usual or numbers[row : row + 2].any() or not grid.cells[row, 0]:
            return row, False
    return 0, False


def _missing_header(grid: Cells, start: int, numeric: np.ndarray, hints: Hints) -> list[str] | None:
    """The header for a list of words and counts whose first row is data, or None if that row is a header."""
    first, cells = grid.cells[start], grid.cells[start:]
    places = np.flatnonzero(first)
    spoilt = len(places) == 2 and matches(grid.texts.take(first[places[1:]]), _SPOILT_NUMBER).any()
    if not (spoilt or numeric[first].any()) or hints.layout == "wide" or hints != Hints(layout=hints.layout):
        return None
    if not first[0] and cells[np.count_nonzero(cells, axis=1) > 1, 0].any():
        return None  # numbered situations, beside an empty corner
    if len(places) != 2:
        raise InputError(
            f"{grid.where(start)} holds numbers, so the table seems to have no header: add one, such as "
            "scene,object,count, or give --layout wide if the numbers name situations"
        )
    count, word = sorted(places.tolist(), key=lambda at: (-numeric[cells[:, at]].sum(), -at))
    return [{word: "word", count: "count"}.get(at, "") for at in range(places[-1] + 1)]


class Layout:
    """A table's rows of data, and the places of the columns that matter.

    Where `word` or `situation` is None, those run across the header of a wide table. Without `counts`, each row is one.
    `aside` is `image`, once that column can have no other role. `boxes` are the columns of an object's coordinates.
    """

    def __init__(self, header: list[str], body: Cells, numeric: np.ndarray, hints: Hints) -> None:
        self.header, self.body, self.hints, self.wide = header, body, hints, False
        self.word, self.situation, self.count = (find_column(body.source, header, names) for names in hints.names())
        self.aside = find_column(body.source, header, [hints.image] if hints.image is not None else [])
        found = self.word, self.situation, self.count, self.aside
        for name, at in zip((*astuple(hints)[:3], hints.image), found, strict=True):
            if name is not None and at is None:
                raise InputError(f"{body.source} has no column named {name!r}; its columns are {listed(header, 12)}")
        cells = body.cells[:, : len(header)]
        self.numbers = numeric[cells].sum(axis=0)  # (columns,), how many cells hold a number
        self.filled = (~body.like("|NA"))[cells].sum(axis=0)
        keys = list(map(key, header))
        usual = (keys.index(name) for name in map(key, IMAGES) if name in keys)
        self.image = next(usual, None) if self.aside is None else self.aside
        self.boxes = self.find_boxes()
        if self.boxes:
            self.word = self.box_label()
            self.aside = self.image
            self.hints = replace(hints, layout="instances")
        try:
            self.counts = self.settle()
        except InputError:
            # "picture" may name a situation, or the words. It is set aside only if the table has no other reading.
            if self.image in (None, *found) or hints.layout == "wide":
                raise
            self.word, self.situation, self.count, self.aside = *found[:3], self.image
            self.counts = self.settle()
        if self.wide or self.image in (self.word, *self.counts):
            if hints.image is not None:
                raise self.refuse(f"{hints.image!r} cannot hold the images and also the words or counts")
            self.image = None

    def refuse(self, problem: str) -> InputError:
        return InputError(f"{self.body.source}: {problem}")

    def named(self, places: list[int]) -> str:
        return listed([self.header[at] for at in places])

    def box_label(self) -> int | None:
        return find_column(self.body.source, self.header, LABELS) if self.word is None else self.word

    def find_boxes(self) -> list[int]:
        """The columns of coordinates, if each row is an object at some place in a photograph."""
        counted = self.count is not None and key(self.header[self.count]) in map(key, (*_SURELY_COUNTS, "n"))
        if counted or self.hints.count is not None or self.hints.layout not in (None, "instances"):
            return []
        label = self.box_label()
        places = [at for at in box_columns(self.header) if at not in (label, self.situation, self.image)]
        names = [self.header[at] for at in places]
        pictured = self.image not in (None, label)
        if pictured and label is not None and len(places) > 1:  # perhaps only a point
            return places
        # A wide table of many situations may have a few that are called top, left and so on.
        if not is_box(names) or 4 * max(len(places), 4) < np.count_nonzero(self.numbers):
            return []
        repeated = label is not None and len(np.unique(self.body.cells[:, label])) < len(self.body.cells)
        if pictured or repeated or self.hints.layout == "instances":
            return places
        raise self.refuse(
            f"{listed(names)} could be a box's coordinates or situations: give --layout instances to count each row "
            "as one object, or --layout wide"
        )

    def spare(self, *, numeric: bool) -> list[int]:
        """The columns without a role that hold mostly numbers, or mostly text. Row numbers are left out."""
        return [
            at
            for at, name in enumerate(self.header)
            if at not in (self.word, self.situation, self.count, self.aside)
            and self.filled[at]
            and (2 * self.numbers[at] >= self.filled[at]) == numeric
            and not (numeric and self.numbers_rows(at, name))
        ]

    def numbers_rows(self, at: int, name: str) -> bool:
        if not _ROW_NUMBERS.fullmatch(name):
            return False
        return name.lower().endswith("id") or (at == 0 and len(np.unique(self.body.cells[:, 0])) == self.filled[0])

    def settle(self) -> list[int]:
        layout = self.hints.layout
        if layout in ("wide", "instances"):
            self.count = None
        if self.hints.situation is None and (layout == "list" or (layout == "wide" and self.situation != 0)):
            self.situation = None
        texts, numbers = self.spare(numeric=False), self.spare(numeric=True)
        if self.word is None and self.situation is not None and self.count is None and numbers and not texts:
            return self.across()
        if self.word is None:
            self.word = self.guess_word(texts, numbers)
        if self.situation is None and layout == "long":
            raise self.refuse(f"name the situations' column with --situation-column; found {listed(self.header)}")
        numbers = self.spare(numeric=True)
        if layout == "wide" or (layout is None and self.situation is self.count is None and len(numbers) > 1):
            return self.across()
        if self.count is None and layout != "instances":
            self.count = self.guess_count(numbers)
        elif self.count is not None and self.hints.count is None:
            self.check_rivals(self.count, numbers)
        if self.situation is None and layout is None:
            self.check_list()
        return [] if self.count is None else [self.count]

    def guess_word(self, texts: list[int], numbers: list[int]) -> int:
        if len(texts) == 1 or (texts and self.count is None and len(numbers) > 1):
            return texts[0]
        # A list has each word once, and beside it what words have in common, such as a part of speech.
        once = [len(np.unique(self.body.cells[:, at])) == len(self.body.cells) for at in texts]
        if self.situation is None and self.count is not None and once[:1] == [True] and not any(once[1:]):
            return texts[0]
        numbered = len(self.header) > 1 and 0 not in (self.situation, self.count)
        if not texts and numbered and (len(self.header) == 2 or _ROW_NUMBERS.fullmatch(self.header[0])):
            return 0
        raise self.refuse(
            "cannot tell which column holds the words: use the header scene,object,count or word,count, or give "
            f"--word-column and --situation-column; found {listed(self.header)}"
        )

    def guess_count(self, numbers: list[int]) -> int | None:
        if (self.situation is not None or self.aside is not None) and not numbers:
            return None
        texts = self.spare(numeric=False)
        if len(numbers) == 1 and texts and texts[-1] > numbers[0]:
            raise self.refuse(
                f"{self.named(texts[-1:])} holds text, not counts: if the counts are in {self.named(numbers)}, say so "
                "with --count-column, or give --layout instances to count rows"
            )
        ranked = re.search(r"(?i)rank|zipf|\b(log|lg)", self.named(numbers))
        if self.situation is self.aside is None and len(numbers) == 1 and not ranked:
            return numbers[0]
        if not numbers and len(self.header) == 2 and texts and self.numbers[texts[0]]:
            return texts[0]  # so that the refusal names the line that is not a number
        if not numbers:
            raise self.refuse(
                f"no column holds counts; found {listed(self.header)}. If each row is one instance, name the "
                "situations with --situation-column, or give --layout instances"
            )
        raise self.refuse(
            f"cannot tell whether {self.named(numbers)} holds counts: name the column with --count-column, "
            "or give --layout instances to count rows, or --layout wide"
        )

    def check_rivals(self, count: int, numbers: list[int]) -> None:
        """Refuse a second column that is named like counts, unless it holds shares, or the counts on another scale."""
        for at in (at for at in numbers if key(self.header[at]) in map(key, _SURELY_COUNTS)):
            texts = self.body.texts.take(self.body.cells[:, [count, at]].ravel()).to_pandas().str.replace(",", ".")
            pair = np.nan_to_num(pd.to_numeric(texts, errors="coerce").to_numpy(float)).reshape(-1, 2)
            if pair[:, 1].max() > 1 and np.abs(np.diff(pair / np.maximum(pair.sum(axis=0), 1e-300))).sum() > 0.005:
                raise self.refuse(f"any of {self.named([count, at])} could be the counts: choose with --count-column")

    def check_repeats(self, places: list[int], otherwise: str) -> None:
        """Refuse to sum over a column that tells repeated words apart, as a column of situations would."""
        words = self.body.cells[:, self.word].astype(np.int64)
        distinct = len(np.unique(words))
        for at in places if distinct < len(words) else ():
            column = self.body.cells[:, at]
            pairs = len(np.unique(words << 32 | column))
            if column.all() and 20 * (pairs - distinct) >= len(words) > len(np.unique(column)):
                raise self.refuse(
                    f"words repeat with different values of {self.header[at]!r}: if those are the situations, give "
                    f"--situation-column {self.header[at]!r}; to sum over them, give --layout {otherwise}"
                )

    def check_list(self) -> None:
        taken = self.word, self.count, self.aside
        self.check_repeats([at for at in range(len(self.header)) if at not in taken], "list")
        others = self.spare(numeric=True)
        if self.hints.count is not None or self.count is None:
            return
        name = self.header[self.count or 0]
        if len(name) == 1 and not all(_STATISTIC.search(self.header[at]) for at in others):
            raise self.refuse(f"{name!r} could be the counts or a situation: give --layout list or --layout wide")
        if len(others) > 1:
            texts = self.body.texts.take(self.body.cells[:TOP, [self.count or 0, *others]].ravel()).to_pylist()
            whole = np.array([float(text) if text.isdecimal() else 0 for text in texts]).reshape(-1, len(others) + 1)
            if whole.any() and (whole[:, 0] == whole[:, 1:].sum(axis=1)).all():
                raise self.refuse(
                    f"{name!r} is the sum of {self.named(others)}: give --layout wide if "
                    "those are situations, or --layout list to use only the sum"
                )

    def across(self) -> list[int]:
        if self.aside is not None:
            raise self.refuse(
                f"cannot tell the words and counts beside the images in {self.named([self.aside])}: give --word-column "
                "and --count-column, or --layout instances to count rows, or --layout wide if there are no images"
            )
        texts = self.spare(numeric=False)
        # A column with any number in it is a column of counts with a mistake, not a column of remarks.
        counts = [*self.spare(numeric=True), *(at for at in texts if self.numbers[at])]
        if not counts:
            raise self.refuse(f"no column holds counts; found {listed(self.header)}")
        inside = [at for at in texts if min(counts) < at < max(counts)]
        blank = [at for at, name in enumerate(self.header) if name and not self.filled[at] and at > min(counts)]
        counts = sorted({*counts, *inside, *blank} - {self.word, self.situation})
        if self.hints.layout is None:
            statistics = [at for at in counts if _STATISTIC.search(self.header[at])]
            # Among many situations, one may well be a log cabin.
            if 8 * len(statistics) >= len(counts) or any(_STATISTIC.fullmatch(self.header[at]) for at in statistics):
                raise self.refuse(
                    f"{self.named(statistics)} may not be a situation: delete it, or name the column of counts with "
                    "--count-column, or give --layout wide if every column of numbers is a situation"
                )
            if self.word is not None:
                self.check_repeats([at for at in texts if at not in counts], "wide")
        if nameless := [at for at in counts if not self.header[at]]:
            raise self.refuse(f"column {nameless[0] + 1} holds numbers but has no name")
        self.wide, self.situation = True, self.situation if self.word is None else None
        return counts
