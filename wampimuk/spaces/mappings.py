"""How each projector is fitted. A fit returns layers: one (weights, bias) for a linear map, two for the network."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import linalg, optimize

from wampimuk.spaces.matrices import unit

Layers = list[tuple[np.ndarray, np.ndarray]]


def _without_bias(weights: np.ndarray) -> Layers:
    return [(weights, np.zeros(weights.shape[1]))]


def linear(source: np.ndarray, target: np.ndarray) -> Layers:
    """Lazaridou et al. (2014), Eq. 1. Its inverse seldom exists, so this is the least-squares map of least norm."""
    return _without_bias(np.linalg.lstsq(source, target, rcond=1e-6)[0])


def _covariance(centred: np.ndarray, penalty: float) -> np.ndarray:
    """The covariance, plus `penalty` times the mean variance on its diagonal."""
    covariance = centred.T @ centred / len(centred)
    return covariance + (max(penalty, 1e-9) * np.trace(covariance) / len(covariance) + 1e-30) * np.eye(len(covariance))


def ridge(source: np.ndarray, target: np.ndarray, penalty: float) -> Layers:
    """Penalised least squares, with an intercept."""
    centred = source - source.mean(axis=0)
    weights = np.linalg.solve(_covariance(centred, penalty), centred.T @ target / len(source))
    return [(weights, target.mean(axis=0) - source.mean(axis=0) @ weights)]


def cca(source: np.ndarray, target: np.ndarray, penalty: float, rank: int) -> Layers:
    """Lazaridou et al. (2014), Eq. 2: into the canonical space by C_V, and out of it by the pseudo-inverse of C_W."""
    v, w = source - source.mean(axis=0), target - target.mean(axis=0)
    whiten_v, whiten_w = (linalg.inv(linalg.cholesky(_covariance(side, penalty))) for side in (v, w))
    left, correlations, right = np.linalg.svd(whiten_v.T @ (v.T @ w / len(v)) @ whiten_w, full_matrices=False)
    kept = min(rank, int((correlations > 1e-4 * correlations[0]).sum()))
    weights = whiten_v @ left[:, :kept] @ np.linalg.pinv(whiten_w @ right[:kept].T)
    return [(weights, target.mean(axis=0) - source.mean(axis=0) @ weights)]


def svd(source: np.ndarray, target: np.ndarray, rank: int) -> Layers:
    """Lazaridou et al. (2014), Eq. 3: the block of Z_k Z_k^T that takes [source, 0] to its target half."""
    joined = np.hstack([source, target])
    gram, split = joined.T @ joined, source.shape[1]
    # With every direction kept, Z Z^T would be the identity and the block zero. So at most a side's worth are.
    sides = (
        np.linalg.matrix_rank(side, hermitian=True, rtol=1e-10) for side in (gram[:split, :split], gram[split:, split:])
    )
    basis = np.linalg.eigh(gram)[1][:, ::-1][:, : min(rank, max(sides))]
    return _without_bias(basis[:split] @ basis[split:].T)


def network_loss(
    parts: Sequence[np.ndarray], source: np.ndarray, target: np.ndarray, sparsity: float, penalty: float
) -> tuple[float, list[np.ndarray]]:
    """Lazaridou et al. (2014), Eqs. 5 and 6, for targets of length one; and its gradient.

    Sparsity (their footnote 8 gives no formula) costs the mean height of a hidden unit above its resting level, -1.
    """
    first, first_bias, second, second_bias = parts
    hidden = np.tanh(source @ first + first_bias)
    output = np.tanh(hidden @ second + second_bias)
    length = np.sqrt(np.einsum("ij,ij->i", output, output))[:, None] + 1e-12
    cosine = np.einsum("ij,ij->i", output, target)[:, None] / length
    loss = 0.5 * (1 - cosine.mean(dtype=float)) + sparsity * (hidden.mean(dtype=float) + 1) / 2
    loss += penalty * float((first**2).sum() + (second**2).sum()) / 2
    outer = (output * (cosine / length) - target) * (0.5 / len(source) / length)
    outer *= 1 - output**2
    inner = (outer @ second.T + sparsity / 2 / hidden.size) * (1 - hidden**2)
    gradient = [source.T @ inner + penalty * first, inner.sum(0), hidden.T @ outer + penalty * second, outer.sum(0)]
    return float(loss), gradient


def network(
    source: np.ndarray, target: np.ndarray, hidden: int, sparsity: float, penalty: float, iterations: int, seed: int
) -> Layers:
    """Lazaridou et al. (2014), Eq. 4: two tanh layers, fitted by L-BFGS."""
    rng = np.random.default_rng(seed)
    mean, scale, inputs = _standardise(source)
    shapes = (source.shape[1], hidden), (hidden, target.shape[1])
    start = [part for shape in shapes for part in (rng.normal(0, 0.5 / shape[0] ** 0.5, shape), np.zeros(shape[1]))]
    goal = unit(target).astype(np.float32)
    first, first_bias, second, second_bias = _minimise(
        lambda parts: network_loss(parts, inputs, goal, sparsity, penalty), start, iterations
    )
    return [(first / scale, first_bias - mean @ first / scale), (second, second_bias)]


def ranking_loss(
    parts: Sequence[np.ndarray], source: np.ndarray, labels: np.ndarray, right: np.ndarray, penalty: float
) -> tuple[float, list[np.ndarray]]:
    """The softmax loss for ranking row `right` of `labels` above the others; and its gradient."""
    (weights,) = parts
    scores = np.linalg.multi_dot([source, weights, labels.T])
    scores -= scores.max(axis=1, keepdims=True)
    chances = np.exp(np.maximum(scores, -50))
    totals = chances.sum(axis=1)
    rows = np.arange(len(source))
    loss = (np.log(totals) - scores[rows, right]).mean(dtype=float) + penalty * float((weights**2).sum()) / 2
    chances /= totals[:, None]
    chances[rows, right] -= 1
    return float(loss), [np.linalg.multi_dot([source.T, chances, labels]) / len(source) + penalty * weights]


def ranking(source: np.ndarray, target: np.ndarray, penalty: float, iterations: int) -> Layers:
    """A linear map that ranks each row's own target above the other distinct targets."""
    mean, scale, inputs = _standardise(source)
    labels, right = np.unique(unit(target).astype(np.float32), axis=0, return_inverse=True)
    start = [np.zeros((source.shape[1], target.shape[1]))]
    (weights,) = _minimise(lambda parts: ranking_loss(parts, inputs, labels, right, penalty), start, iterations)
    return [(weights / scale, -mean @ weights / scale)]


def _standardise(source: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """One scale for all the columns, so that the SVD's minor dimensions stay minor."""
    mean = source.mean(axis=0)
    scale = float((source - mean).std()) or 1.0
    return mean, scale, ((source - mean) / scale).astype(np.float32)


def _minimise(
    loss: Callable[[list[np.ndarray]], tuple[float, list[np.ndarray]]], start: list[np.ndarray], iterations: int
) -> list[np.ndarray]:
    cuts = np.cumsum([part.size for part in start])[:-1]

    def unpack(flat: np.ndarray) -> list[np.ndarray]:
        pieces = np.split(flat.astype(np.float32), cuts)
        return [piece.reshape(part.shape) for piece, part in zip(pieces, start, strict=True)]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(unpack(flat))
        return value, np.concatenate([part.ravel() for part in gradient], dtype=float)

    flat = np.concatenate([part.ravel() for part in start])
    options = {"maxiter": iterations, "gtol": 1e-8}
    return unpack(optimize.minimize(objective, flat, jac=True, method="L-BFGS-B", options=options).x)
