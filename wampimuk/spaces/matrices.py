"""What the text and visual spaces share: weighting counts, and reducing them by SVD."""

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array

from wampimuk.base.compiled import compiled

# A product works on this many dense columns and sparse columns at a time, so that they stay in the processor's cache.
_TILE, _BAND = 64, 3072


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length one. A row of zeros stays as it is."""
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(length > 0, length, 1)


def weigh(counts: csr_array, shares: np.ndarray, weighting: str) -> csr_array:
    """Weight (rows, contexts) counts, given each context's share of all the counts in the training data.

    `ppmi` is the positive part of log(P(context | row) / P(context)), and `lmi` (Evert 2005) is that times the count.
    `root` is the square root of P(context | row), under which a dot product is the Hellinger kernel.
    """
    data = _weigh(counts.indptr, counts.indices, counts.data, shares, ("lmi", "ppmi", "root").index(weighting))
    weighted = csr_array((data, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
    weighted.eliminate_zeros()
    return weighted


@compiled
def _weigh(starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, shares: np.ndarray, kind: int) -> np.ndarray:
    weights = np.zeros(len(counts), np.float32)
    for row in range(len(starts) - 1):
        total = 0.0
        for k in range(starts[row], starts[row + 1]):
            total += counts[k]
        for k in range(starts[row], starts[row + 1]):
            if kind == 2:
                weights[k] = np.sqrt(counts[k] / total)
            elif 0 < total * shares[columns[k]] < counts[k]:
                weights[k] = np.log(counts[k] / (total * shares[columns[k]])) * (counts[k] if kind == 0 else 1.0)
    return weights


def multiply(matrix: csr_array | np.ndarray, dense: np.ndarray) -> np.ndarray:
    """`matrix @ dense` in float32; kept for being twice as fast as SciPy's, in scripts/benchmarks/spaces.py."""
    if isinstance(matrix, np.ndarray):
        return matrix @ dense
    result = np.empty((matrix.shape[0], dense.shape[1]), np.float32)
    tile, product = _tile(len(dense)), _tile(len(result))
    for start in range(0, dense.shape[1], _TILE):
        width = min(_TILE, dense.shape[1] - start)
        tile[:, :width], product[:] = dense[:, start : start + width], 0
        _multiply(matrix.indptr, matrix.indices, matrix.data.astype(np.float32, copy=False), tile, product)
        result[:, start : start + width] = product[:, :width]
    return result


def _tile(rows: int) -> np.ndarray:
    """(rows, _TILE) zeros, starting on a cache line so that no load straddles two."""
    room = np.zeros(rows * _TILE + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: rows * _TILE].reshape(rows, _TILE)


@compiled
def _multiply(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    places = starts[:-1].copy()
    for stop in range(_BAND, len(dense) + _BAND, _BAND):
        for row in range(len(places)):
            k, end, target = places[row], starts[row + 1], np.uint64(row)
            while k + 3 < end and columns[k + 3] < stop:  # four cells for each load and store of the sums
                a, b, c, d = values[k], values[k + 1], values[k + 2], values[k + 3]
                first, second = np.uint64(columns[k]), np.uint64(columns[k + 1])
                third, fourth = np.uint64(columns[k + 2]), np.uint64(columns[k + 3])
                for j in range(_TILE):
                    pair = a * dense[first, j] + b * dense[second, j]
                    out[target, j] += pair + (c * dense[third, j] + d * dense[fourth, j])
                k += 4
            while stop >= len(dense) and k < end:
                value, column = values[k], np.uint64(columns[k])
                for j in range(_TILE):
                    out[target, j] += value * dense[column, j]
                k += 1
            places[row] = k


def svd_basis(matrix: csr_array | np.ndarray, dimensions: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The leading right singular vectors, (columns, dimensions), and their values (Halko et al. 2011).

    A matrix of lower rank gives fewer dimensions. scikit-learn's `randomized_svd` is nearly as fast if a matrix's
    subclass gives it `multiply`, but it starts from other random numbers, which would change every seeded space.
    """
    width = min(-(-(dimensions + 10) // _TILE) * _TILE, *matrix.shape)
    turned = matrix.T if isinstance(matrix, np.ndarray) else matrix.T.tocsr()
    left = multiply(matrix, np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32))
    for _ in range(3):
        right = multiply(turned, linalg.lu(left, permute_l=True, check_finite=False)[0])
        left = multiply(matrix, linalg.lu(right, permute_l=True, check_finite=False)[0])
    basis, values = _tall_svd(multiply(turned, _tall_svd(left)[0]))
    return np.ascontiguousarray(basis[:, :dimensions]), values[:dimensions]


def _tall_svd(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The left singular vectors and their values, by way of the Gram matrix, which float64 holds well enough."""
    tall = tall.astype(np.float64)
    squares, turns = np.linalg.eigh(tall.T @ tall)
    kept = np.flatnonzero(squares > 1e-12 * squares.max(initial=0))[::-1]
    values = np.sqrt(squares[kept])
    return (tall @ (turns[:, kept] / values)).astype(np.float32), values.astype(np.float32)
