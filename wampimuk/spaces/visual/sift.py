"""Dense SIFT (Lowe 2004) and its vocabulary of visual words.

On a fixed, upright grid, SIFT's Gaussian window and its interpolation between cells are separable. So all of an
image's descriptors are two matrix products on its eight orientation planes, where OpenCV visits each patch in turn.
"""

import functools
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from wampimuk.base.compiled import compiled

_CLIP = 0.2  # Lowe's cap on any one entry
_FLAT = 0.02  # a patch of less contrast than this is not stretched to full length, which would only magnify noise
_COLOUR = 2.0  # the weight of a patch's mean colours beside its gradients
_STEPS = 10  # of k-means
_OPPONENT = np.array([[0.299, 0.587, 0.114], [0.5, -0.5, 0], [0.25, 0.25, -0.5]], np.float32) / 255


@functools.cache
def grid(size: int) -> tuple[tuple[float, np.ndarray], ...]:
    """For each of two scales, the width of a cell in pixels and the patches' centres along one side."""
    step = max(2, round(size / 16))
    scales = []
    for cell in np.sqrt(size / 32) * np.array([3, 5]):
        count = int((size - 4 * cell) // step) + 1
        scales.append((float(cell), size // 2 + step * np.arange(count) - step * (count - 1) // 2))
    return tuple(scales)


def regions_of(size: int, regions: int) -> np.ndarray:
    """(patches,): which of a square number of equal regions each patch falls in."""
    side = round(regions**0.5)
    bands = [np.arange(len(centres)) * side // len(centres) for _, centres in grid(size)]
    return np.concatenate([(band[:, None] * side + band).ravel() for band in bands])


def resize(image: np.ndarray, size: int) -> np.ndarray:
    """Squeeze or stretch an image to `size` square."""
    import cv2

    return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA if len(image) > size else cv2.INTER_CUBIC)


def describe(images: Sequence[np.ndarray], size: int, colour: bool = False, root: bool = False) -> np.ndarray:
    """(images, patches, 128) descriptors of RGB images: 4 x 4 cells, row by row, of 8 orientations.

    With `colour` there are 432 numbers: opponent SIFT (van de Sande et al. 2010) and each cell's mean colour.
    With `root` the gradients are RootSIFT (Arandjelovic and Zisserman 2012).
    """
    pixels = np.stack([resize(image, size) for image in images]).astype(np.float32)
    planes = np.moveaxis(pixels @ _OPPONENT[: 3 if colour else 1].T, 3, 1)  # (images, channels, y, x)
    scales = []
    for scale in range(len(grid(size))):
        blur, pool = _filters(size, scale)
        patches = _pool(_orientations(blur @ planes @ blur.T), pool)
        _normalise(patches.reshape(-1, patches.shape[2]), root)
        if colour:
            means = _pool(planes[..., None], pool / pool.sum(axis=1, keepdims=True))
            means[..., :16] = (means[..., :16] - 0.5) / 4  # brightness varies more than hue, and says less
            patches = np.concatenate([patches, _COLOUR * means], axis=2)
        scales.append(patches)
    return np.concatenate(scales, axis=1)


@functools.cache
def _filters(size: int, scale: int) -> tuple[np.ndarray, np.ndarray]:
    """Along one side: the smoothing, (size, size), and each pixel's weight in each cell, (patches * 4, size)."""
    cell, centres = grid(size)[scale]
    pixels = np.arange(size)
    blur = np.exp(-0.5 * ((pixels[:, None] - pixels) / (cell / 6)) ** 2)
    blur[blur < 1e-6] = 0  # subnormal numbers are slow to multiply
    offsets = (pixels - centres[:, None, None]) / cell
    pool = np.maximum(1 - abs(offsets - (np.arange(4) - 1.5)[:, None]), 0) * np.exp(-(offsets**2) / 8) / cell
    return (blur / blur.sum(axis=1, keepdims=True)).astype(np.float32), pool.reshape(-1, size).astype(np.float32)


def _orientations(planes: np.ndarray) -> np.ndarray:
    """(images, channels, y, x, 8): each gradient's strength, shared between the two nearest orientations."""
    across, up = np.zeros_like(planes), np.zeros_like(planes)
    across[..., 1:-1, 1:-1] = planes[..., 1:-1, 2:] - planes[..., 1:-1, :-2]
    up[..., 1:-1, 1:-1] = planes[..., :-2, 1:-1] - planes[..., 2:, 1:-1]
    return _share(np.sqrt(across**2 + up**2).ravel(), np.arctan2(up, across).ravel()).reshape(*planes.shape, 8)


@compiled
def _share(strengths: np.ndarray, angles: np.ndarray) -> np.ndarray:
    shares = np.zeros((len(angles), 8), np.float32)
    for i in range(len(angles)):
        place = angles[i] * (4 / np.pi) + 8
        lower = int(place)
        shares[i, lower & 7] = strengths[i] * (lower + 1 - place)
        shares[i, (lower + 1) & 7] = strengths[i] * (place - lower)
    return shares


def _pool(maps: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """From (images, channels, y, x, depth) to (images, patches, channels * 16 * depth)."""
    images, channels, size, _, depth = maps.shape
    side = len(pool) // 4
    rows = (pool @ maps.reshape(images, channels, size, -1)).reshape(-1, size, depth)
    cells = (pool @ rows).reshape(images, channels, side, 4, side, 4 * depth)
    return np.ascontiguousarray(cells.transpose(0, 2, 4, 1, 3, 5)).reshape(images, side * side, -1)


@compiled
def _normalise(descriptors: np.ndarray, root: bool) -> None:
    for i in range(len(descriptors)):
        row = descriptors[i]
        length = np.sqrt(np.dot(row, row))
        if length == 0:
            continue
        cap = np.float32(_CLIP * length)
        for j in range(len(row)):
            row[j] = np.sqrt(min(row[j], cap)) if root else min(row[j], cap)
        row *= np.float32(min(length / _FLAT, 1) / np.sqrt(np.dot(row, row)))


def learn_vocabulary(descriptors: np.ndarray, words: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The descriptors' 64 principal axes, (features, 64), and `words` k-means centres along them, (words, 64).

    These are the steps of scikit-learn's `KMeans(init="random")`, whose search among thousands of centres is slower:
    see its row in scripts/benchmarks/spaces.py.
    """
    centred = descriptors - descriptors.mean(axis=0)
    axes = np.ascontiguousarray(np.linalg.eigh(centred.T @ centred)[1][:, :-65:-1])
    points, count = descriptors @ axes, len(descriptors)
    centres = points[np.random.RandomState(seed).choice(count, words, replace=False, p=np.full(count, 1 / count))]
    for _ in range(_STEPS):
        nearest = _nearest(points, centres)
        if len(empty := np.setdiff1d(np.arange(words), nearest)):  # these start again, from the worst-served points
            nearest[np.argsort(-np.linalg.norm(points - centres[nearest], axis=1))[: len(empty)]] = empty
        members = csr_array((np.ones(count, np.float32), (nearest, np.arange(count))), (words, count))
        sizes = members.sum(axis=1)[:, None]
        np.divide(members @ points, sizes, out=centres, where=sizes > 0)
    return axes, centres


def quantise(descriptors: np.ndarray, axes: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(images, patches): each descriptor's nearest visual word."""
    return _nearest(descriptors.reshape(-1, len(axes)) @ axes, centres).reshape(descriptors.shape[:2])


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The nearest centre is the one with the greatest x.c - |c|^2 / 2."""
    return _search(points, np.ascontiguousarray(centres), -0.5 * (centres**2).sum(axis=1))


@compiled
def _search(points: np.ndarray, centres: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """It works in tiles, whose products never leave the processor's first cache."""
    nearest = np.zeros(len(points), np.int32)
    for first in range(0, len(points), 64):
        some, found = np.ascontiguousarray(points[first : first + 64].T), nearest[first : first + 64]
        best = np.full(len(found), -np.inf, np.float32)
        for start in range(0, len(centres), 128):
            products = centres[start : start + 128] @ some
            for k in range(len(products)):
                offset, centre = offsets[start + k], np.int32(start + k)
                for i in range(len(best)):
                    score = products[k, i] + offset
                    found[i] = centre if score > best[i] else found[i]
                    best[i] = max(best[i], score)
    return nearest
