"""Which objects were seen together: summing, selecting and ordering photographs."""

import numpy as np
from scipy.sparse import coo_array, csc_array

from wampimuk.datasets.counts.matrix import Photographs


def summed(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]) -> csc_array:
    """A matrix of entries, with repeated ones added up."""
    matrix = coo_array((values, (rows, columns)), shape=shape).tocsc()
    if matrix.nnz < len(values) and (values % 1).any():
        # A sum of fractions depends on their order, and the result must not depend on the order of the rows.
        order = np.lexsort((values, rows, columns))
        matrix = coo_array((values[order], (rows[order], columns[order])), shape=shape).tocsc()
    return matrix


def collect(words: int, rows: np.ndarray, columns: np.ndarray, values: np.ndarray, images: np.ndarray) -> Photographs:
    """The photographs that `images` number from zero, each in one situation. The four arrays run over entries."""
    situations = np.zeros(images.max(initial=-1) + 1, np.int64)
    situations[images] = columns
    return Photographs(summed(rows, images, values, (words, len(situations))), situations)


def narrowed(photographs: Photographs, words: np.ndarray, situations: np.ndarray) -> Photographs:
    """What two masks keep, in an order that depends on the contents alone, so that no file's order or names matter."""
    counts = csc_array(photographs.counts[np.flatnonzero(words)])
    counts.eliminate_zeros()
    kept = np.flatnonzero(situations[photographs.situations] & (np.diff(counts.indptr) > 0))
    kept = kept[np.lexsort((fingerprints(counts)[kept], photographs.situations[kept]))]
    return Photographs(counts[:, kept].sorted_indices(), (np.cumsum(situations) - 1)[photographs.situations[kept]])


def fingerprints(counts: csc_array) -> np.ndarray:
    """A 64-bit hash of each column, the same on every machine."""
    hashes = counts.data.view(np.uint64) + (counts.indices.astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):  # SplitMix64's finaliser
        hashes = (hashes ^ hashes >> shift) * factor
    return np.diff(np.r_[np.uint64(0), np.cumsum(hashes)][counts.indptr])
