"""Word vectors in the text formats of GloVe, word2vec and fastText."""

from pathlib import Path

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.corpus import read_lines


def read_vectors(path: str | Path, words: int | None = None) -> tuple[list[str], np.ndarray]:
    """The first `words` (default all) words of the file, and their (words, dimensions) float32 vectors."""
    names: list[str] = []
    rows: list[np.ndarray] = []
    declared = dimensions = 0
    for line in read_lines(path):
        if not dimensions:
            fields = line.split()
            if len(fields) == 2 and all(map(str.isdecimal, fields)):  # word2vec's heading
                declared, dimensions = map(int, fields)
                continue
            dimensions = max(len(fields) - 1, 1)
        if len(names) == words:
            break
        limits.check_limit(f"words in {path}", len(names) + 1, limits.WORDS)
        name, *numbers = line.rsplit(None, dimensions)  # from the right: some of GloVe's words hold spaces
        if len(numbers) == dimensions - 1 and _is_number(name) and len(names) + 1 < declared:
            name, numbers = " ", [name, *numbers]  # fastText has a vector for the no-break space
        try:
            row = np.array(numbers, np.float32)
        except ValueError:
            row = np.array([])
        if len(row) != dimensions or not np.isfinite(row).all() or _is_number(name.partition(" ")[2]):
            raise InputError(f"{path}: {line[:40]!r} should be a word and {dimensions} numbers, with spaces between")
        names.append(name)
        rows.append(row)
    else:
        if len(names) < declared:
            raise InputError(
                f"{path} is cut short: its first line promises {declared:,} words, and it has {len(names):,}"
            )
    if not names:
        raise InputError(f"{path} has no word vectors")
    return names, np.array(rows)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
