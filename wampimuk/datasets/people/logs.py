"""A trial log: one row for each participant and trial."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.datasets.tables.cells import key
from wampimuk.datasets.tables.columns import Column, listed, read_columns
from wampimuk.datasets.tables.lists import unwrapped, without_decimals

COLUMNS = "participant", "condition", "trial", "kind", "words", "objects", "target", "response"
STUDY, TEST, CHOOSE = "study", "test", "choose"

_SYNONYMS = {
    "participant": ["participant_id", "subject", "subject_id", "id"],
    "trial": ["trial_index", "trial_number"],
    "kind": ["phase", "trial_kind"],
    "words": ["word", "word1"],
    "objects": ["object", "object1"],
}
_KINDS = {
    STUDY: ("study", "train", "training", "learn", "learning", "exposure"),
    TEST: ("test", "testing"),
    CHOOSE: ("choose", "choice", "select", "selection"),
}
_MARKS = r"[,;|\n]"
_NOTHING = "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "undefined", "-"


class Row(NamedTuple):
    condition: str
    trial: float
    kind: str
    words: tuple[str, ...]
    objects: tuple[str, ...]
    targets: tuple[str, ...] = ()  # a test's right object, or those of a choice that count as ambiguous
    response: str = ""
    others: Mapping[str, str] = {}  # the log's further columns


@dataclass(frozen=True)
class Session:
    """Trials that one memory goes through, in their order."""

    participant: str
    rows: tuple[Row, ...]


def read_log(path: Path, encoding: str, note: Callable[[str], None]) -> list[Session]:
    """Names are read without regard to letter case. docs/people.md has the rules."""
    wanted = {name: _SYNONYMS.get(name, []) for name in COLUMNS}
    columns = read_columns(path, wanted, optional=("condition", "target", "response"), encoding=encoding)
    where, numbers = columns["trial"].where, columns["trial"].numbers().tolist()
    blank = [""] * len(numbers)
    participants, conditions, kinds = (
        _one_spelling(columns[n].text) if n in columns else blank for n in (*COLUMNS[:2], "kind")
    )
    word_cells, word_columns = _listed_cells(columns, "words")
    object_cells, object_columns = _listed_cells(columns, "objects")
    picked = [columns[name].text if name in columns else blank for name in ("target", "response")]
    words, objects, targets, responses = _names(word_cells, object_cells, picked)
    others = {name: _one_spelling(column.text) for name, column in columns.items() if name not in COLUMNS}
    if unused := [name for name in others if name not in word_columns + object_columns]:
        names = ", ".join(map(repr, unused))
        note(f"learners are not shown the column{'s' * (len(unused) > 1)} {names}, which `fit --by` can group by")
    people: dict[str, list[tuple[int, Row]]] = defaultdict(list)
    for k, number in enumerate(numbers):
        if not participants[k] or ("condition" in columns and any(conditions) and not conditions[k]):
            raise InputError(f"{where(k)}: the {'condition' if participants[k] else 'participant'} is missing")
        who, condition = participants[k], conditions[k] or "all"
        given = (
            words[k],
            objects[k],
            targets[k],
            " ".join(responses[k]),
            {name: each[k] for name, each in others.items()},
        )
        people[who].append((k, _checked(Row(condition, number, _kind(kinds[k], where(k)), *given), where(k))))
    rows = [(k, row) for each in people.values() for k, row in each]
    silent = [k for k, row in rows if row.kind != STUDY and not row.response]
    if silent and any(row.response for _, row in rows if row.kind != STUDY):
        note(f"{len(silent):,} tests or choices have no response and are not scored, the first at {where(min(silent))}")
    if extra := [k for k, row in rows if row.kind == STUDY and row.response]:
        note(f"{len(extra):,} study trials have a response, which is not scored, the first at {where(min(extra))}")
    sessions = [Session(who, each) for who, own in people.items() for each in _sittings(who, own, where)]
    _check_taught(sessions, {id(row): k for k, row in rows}, where, note)
    if len(sessions) > len(people):
        note("where a participant's trial numbers start again in another condition, it starts with an empty memory")
    return sessions


def _check_taught(
    sessions: list[Session], lines: Mapping[int, int], where: Callable[[int], str], note: Callable[[str], None]
) -> None:
    """A name that is spelled otherwise at the test would leave every learner at chance."""
    tests, strange = 0, []
    for session in sessions:
        taught = [row for row in session.rows if row.kind != TEST]
        heard, seen = ({name for row in taught for name in getattr(row, part)} for part in ("words", "objects"))
        for row in (row for row in session.rows if row.kind == TEST):
            tests += 1
            if row.words[0] not in heard or seen.isdisjoint(row.objects):
                strange.append((lines[id(row)], row.objects[0] if row.words[0] in heard else row.words[0]))
    if strange:
        first = f"such as {min(strange)[1]!r} at {where(min(strange)[0])}"
        if len(strange) == tests:
            raise InputError(f"every test has a word or objects that were never studied, {first}: spell them alike")
        note(f"{len(strange):,} of the {tests:,} tests have a word or objects that were never studied, {first}")


def _one_spelling(cells: list[str]) -> list[str]:
    """Each as it is first spelled."""
    first: dict[str, str] = {}
    spelled = {cell: first.setdefault(_plain(cell), cell) for cell in dict.fromkeys(cells)}
    return [spelled[cell] for cell in cells]


def _plain(name: str) -> str:
    """Without its case, full-width letters, extra spaces or a final full stop."""
    return without_decimals(" ".join(normalize("NFKC", name).casefold().split()).removesuffix("."))


def _listed_cells(columns: Mapping[str, Column], part: str) -> tuple[list[str], list[str]]:
    """Each row's "words" or "objects" as one cell, and the headers that they came from.

    They may be spread over numbered columns, such as word1 and word2, or word and word2.
    """
    main = columns[part]
    pattern = re.compile(rf"{part.removesuffix('s')}s?(\d+)")
    numbers = {each: int(found[1]) for each in columns.values() if (found := pattern.fullmatch(key(each.name)))}
    if not numbers:
        return main.text, [main.name]
    spread = sorted({main, *numbers}, key=lambda each: (numbers.get(each, -1), each.at))
    if key(main.name) == part and min(numbers.values()) <= 1:
        # Beside a column of whole lists, the numbered ones matter only on the rows that it leaves empty.
        cells = [whole if _is_name(whole) else row for whole, row in zip(main.text, _joined(spread), strict=True)]
        if cells == main.text:
            return cells, [main.name]
    else:
        cells = _joined(spread)
    return cells, [each.name for each in spread]


def _joined(columns: list[Column]) -> list[str]:
    return [";".join(filter(_is_name, cells)) for cells in zip(*(each.text for each in columns), strict=True)]


def _is_name(cell: str) -> bool:
    """A trial with fewer words or objects leaves a cell blank or NA. "na" is a syllable."""
    return cell in ("na", "Na") or cell.casefold() not in _NOTHING


def _names(words: list[str], objects: list[str], picked: list[list[str]]) -> list[list[tuple[str, ...]]]:
    """The words, objects, targets and responses of each row."""
    found = [_split(words, words), _split(objects, objects)]
    # An object may well be called "na", so such a name stands for nothing only where it is not offered.
    for cells in picked:
        pairs = zip(_split(cells, objects), found[1], strict=True)
        found.append([tuple(name for name in each if name in own or name not in _NOTHING) for each, own in pairs])
    return found


def _split(cells: list[str], column: list[str]) -> list[tuple[str, ...]]:
    """Spaces separate names too, unless that `column` has a list, with other marks, in which a name has a space."""

    def names(cell: str, marks: str) -> tuple[str, ...]:
        parts = re.split(marks, unwrapped(cell))
        return tuple(filter(None, (_plain(part.strip("'\" ")) for part in parts)))

    marked = {name for cell in set(column) if re.search(_MARKS + r"|^\[", cell) for name in names(cell, _MARKS)}
    spaced = any(" " in name for name in marked)
    found = {cell: names(cell, _MARKS if spaced else _MARKS + r"|\s") for cell in set(cells)}
    return [found[cell] for cell in cells]


def _kind(text: str, where: str) -> str:
    for kind, names in _KINDS.items():
        if _plain(text) in names:
            return kind
    raise InputError(f"{where}: the kind of a trial is study, test or choose, not {text!r}; leave other rows out")


def _checked(row: Row, where: str) -> Row:
    if row.kind != TEST and " ".join(row.words) in _NOTHING and row.words != ("na",) * (row.kind == STUDY):
        row = row._replace(words=())
    if not row.objects or (row.kind != CHOOSE and not row.words):
        raise InputError(f"{where}: a {row.kind} trial needs {'words' if row.objects else 'objects'}")
    if row.kind == STUDY:
        return row._replace(words=tuple(dict.fromkeys(row.words)), objects=tuple(dict.fromkeys(row.objects)))
    if len(set(row.objects)) < len(row.objects) or len(row.objects) < 2:
        hint = "; this column has names with spaces, so part them with semicolons" * (" " in row.objects[0])
        raise InputError(f"{where}: at least two objects must be offered, and none twice: {listed(row.objects)}{hint}")
    if row.kind == TEST and max(len(row.words), len(row.targets)) > 1:
        raise InputError(
            f"{where}: a test has one word and one target, not {listed(max(row.words, row.targets, key=len))}"
        )
    for what, name in (*(("target", each) for each in row.targets), ("response", row.response)):
        if name and name not in row.objects:
            hint = "; give the object's name, and not its place" * name.isdecimal()
            raise InputError(
                f"{where}: the {what} {name!r} is not among the objects offered: {listed(row.objects)}{hint}"
            )
    return row


def _sittings(who: str, rows: list[tuple[int, Row]], where: Callable[[int], str]) -> list[tuple[Row, ...]]:
    """One participant's rows in order: as one sitting if they have one order, and else as one for each condition."""
    if whole := _ordered(rows):
        return [whole]
    parts = defaultdict(list)
    for each in rows:
        parts[each[1].condition].append(each)
    found = [_ordered(own) for own in parts.values()]
    if all(any(row.kind != TEST for row in each) for each in found) and len({each[0].trial for each in found}) == 1:
        return found
    doubtful = next((own for own, each in zip(parts.values(), found, strict=True) if not each), rows)
    k, row = _repeated(doubtful) or rows[0]
    raise InputError(
        f"{where(k)}: trial {row.trial:g} of participant {who!r} comes twice, so the order is in doubt; "
        "number the trials through"
    )


def _ordered(rows: list[tuple[int, Row]]) -> tuple[Row, ...]:
    """Or nothing, if that is in doubt. Numbers may start again with each kind, if the file shows which came first."""
    plain = [row for _, row in rows]
    if _repeated(rows) is None:
        return tuple(sorted(plain, key=lambda row: row.trial))
    kinds = list(dict.fromkeys(row.kind for row in plain))
    changes = np.count_nonzero(np.diff([kinds.index(row.kind) for row in plain]))
    apart = all(_repeated([each for each in rows if each[1].kind == kind]) is None for kind in kinds)
    starts = {min(row.trial for row in plain if row.kind == kind) for kind in kinds}
    if apart and changes < len(kinds) and len(starts) == 1 and kinds[0] != TEST:
        return tuple(sorted(plain, key=lambda row: (kinds.index(row.kind), row.trial)))
    return ()


def _repeated(rows: list[tuple[int, Row]]) -> tuple[int, Row] | None:
    seen = set()
    for k, row in rows:
        if row.trial in seen:
            return k, row
        seen.add(row.trial)
    return None
