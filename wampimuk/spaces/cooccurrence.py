"""Counting which words occur near which. The corpus is read once and kept on disk, so memory follows the vocabulary."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import numpy as np
from scipy.sparse import csr_array, vstack

from wampimuk.base.compiled import compiled
from wampimuk.spaces.tokens import Tokeniser

_BREAK = -2  # the end of a line, which no window crosses; -1 is a token outside the vocabulary
_CHUNK = 1_000_000  # tokens in memory at a time
_CELLS = 2**25  # counters in memory at a time


class Spool:
    """A corpus as numbered tokens in a temporary file."""

    def __init__(self, lines: Iterable[str], tokeniser: Tokeniser, file: IO[bytes]) -> None:
        self._file = file
        self._sizes: list[int] = []
        numbers: dict[str, int] = defaultdict(itertools.count(1).__next__, {"": 0})
        self._tally = np.zeros(1, np.int64)
        chunk: list[int] = []
        for line in lines:
            chunk.extend(map(numbers.__getitem__, tokeniser.split(line)))
            chunk.append(0)
            if len(chunk) >= _CHUNK:
                self._write(chunk)
        self._write(chunk)
        self._lemmas = [tokeniser.lemma(token) for token in list(numbers)[1:]]
        self.frequencies: Counter[str] = Counter()
        for lemma, count in zip(self._lemmas, self._tally[1:].tolist(), strict=True):
            self.frequencies[lemma] += count
        del self.frequencies[""]

    def count(self, words: Sequence[str], window: int) -> csr_array:
        """(words, words): how often each stands within `window` tokens of each other, on one line."""
        index = {word: i for i, word in enumerate(words)}
        table = np.array([_BREAK, *(index.get(lemma, -1) for lemma in self._lemmas)], np.int32)
        height = min(len(words), max(1, _CELLS // len(words)))
        counters = np.zeros((height, len(words)), np.int64)
        blocks = []
        for first in range(0, len(words), height):
            block = counters[: len(words) - first]
            for chunk in self._chunks():
                _count(chunk, table, window, first, block)
            blocks.append(csr_array(_drain(block), shape=block.shape))
        return vstack(blocks, format="csr")

    def _write(self, chunk: list[int]) -> None:
        tokens = np.array(chunk, np.int32)
        self._file.write(tokens.tobytes())
        self._sizes.append(tokens.nbytes)
        tally = np.bincount(tokens, minlength=len(self._tally))
        tally[: len(self._tally)] += self._tally
        self._tally = tally
        chunk.clear()

    def _chunks(self) -> Iterator[np.ndarray]:
        self._file.seek(0)
        return (np.frombuffer(self._file.read(size), np.int32) for size in self._sizes)


@compiled
def _count(tokens: np.ndarray, table: np.ndarray, window: int, first: int, block: np.ndarray) -> None:
    """Add the contexts of the words from `first` on to `block`. A word is not its own context."""
    for i in range(len(tokens)):
        word = table[tokens[i]]
        if np.uint32(word - first) < len(block):
            for step in (-1, 1):
                for j in range(i + step, min(max(i + step * (window + 1), -1), len(tokens)), step):
                    other = table[tokens[j]]
                    if other == _BREAK:
                        break
                    if other >= 0 and other != word:
                        block[word - first, other] += 1


@compiled
def _drain(block: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Empty `block` into the three arrays of a sparse matrix."""
    size = np.count_nonzero(block)
    counts, columns, starts = np.empty(size, np.float32), np.empty(size, np.int32), np.zeros(len(block) + 1, np.int32)
    k = 0
    for row in range(len(block)):
        for column in range(block.shape[1]):
            if block[row, column]:
                counts[k], columns[k] = block[row, column], column
                block[row, column] = 0
                k += 1
        starts[row + 1] = k
    return counts, columns, starts
