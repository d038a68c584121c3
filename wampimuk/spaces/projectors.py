"""Cross-modal projectors: Lazaridou et al. (2014), section 4.4, and two later ones."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_number, check_whole
from wampimuk.base.ownership import check_replaceable
from wampimuk.base.storage import load_arrays, save_arrays
from wampimuk.spaces import mappings
from wampimuk.spaces.matrices import unit

METHODS = ("linear", "cca", "svd", "network", "ridge", "ranking")

_KIND, _VERSION = "projector", 1
_PENALTIES = {"ridge": 1.0, "cca": 0.01, "ranking": 0.1}
_CENTRED = ("ridge", "ranking")


@dataclass(eq=False, repr=False)
class Projector(BaseEstimator):
    """A map from one space to another: `fit(images, words)` for image to word, `fit(words, images)` for the reverse.

    Args:
        method: The paper's `linear`, `cca`, `svd` or `network`; or `ridge`, or `ranking`.
        penalty: On the weights, whatever the data's scale. By default 1 for `ridge`, 0.01 for `cca`, 0.1 for `ranking`
            and 0 for `network`.
        centre: Measure targets from the mean training target. Compare predictions with `prepare(candidates)`. By
            default `ridge` and `ranking` do so, and the paper's methods follow its equations.
        hidden: The network's hidden units.
        sparsity: The network's cost on active hidden units.
        iterations: Steps of L-BFGS for `network` and `ranking`. Few steps are early stopping.
        rank: The most dimensions that `svd` and `cca` keep.
        seed: For the network's first weights.
    """

    method: str = "ridge"
    _: KW_ONLY
    penalty: float | None = None
    centre: bool | None = None
    hidden: int = 20
    sparsity: float = 0.0
    iterations: int = 100
    rank: int = 300
    seed: int = 0

    def fit(self, source: np.ndarray, target: np.ndarray) -> Self:
        """Learn from paired rows: (pairs, source dimensions) and (pairs, target dimensions)."""
        check_choice("projector", self.method, METHODS)
        penalty = _PENALTIES.get(self.method, 0.0) if self.penalty is None else check_number("penalty", self.penalty)
        hidden = check_whole("hidden", self.hidden, 1, limits.DIMENSIONS)
        sparsity, seed = check_number("sparsity", self.sparsity), check_whole("seed", self.seed, 0)
        iterations, rank = check_whole("iterations", self.iterations), check_whole("rank", self.rank)
        source, target = _matrix("source", source).astype(float), _matrix("target", target).astype(float)
        if len(source) != len(target) or len(source) < 2:
            raise InputError(f"a projector needs 2 or more pairs, not {len(source)} sources and {len(target)} targets")
        centre = self.method in _CENTRED if self.centre is None else self.centre
        self.mean_ = (unit(target).mean(axis=0) * centre).astype(np.float32)
        if centre:
            target = unit(unit(target) - self.mean_)
        layers = {
            "linear": lambda: mappings.linear(source, target),
            "cca": lambda: mappings.cca(source, target, penalty, rank),
            "svd": lambda: mappings.svd(source, target, rank),
            "network": lambda: mappings.network(source, target, hidden, sparsity, penalty, iterations, seed),
            "ridge": lambda: mappings.ridge(source, target, penalty),
            "ranking": lambda: mappings.ranking(source, target, penalty, iterations),
        }[self.method]()
        self.layers_ = [(weights.astype(np.float32), bias.astype(np.float32)) for weights, bias in layers]
        return self

    @classmethod
    def blank(cls, source: int, target: int) -> Self:
        """One that has learned nothing, between spaces of these dimensions. It predicts zeros."""
        projector = cls()
        projector.mean_ = np.zeros(target, np.float32)
        projector.layers_ = [(np.zeros((source, target), np.float32), np.zeros(target, np.float32))]
        return projector

    def predict(self, source: np.ndarray) -> np.ndarray:
        """(rows, target dimensions) float32."""
        first = self.activations(source)
        if self.method != "network":
            return first
        weights, bias = self.layers_[1]
        return np.tanh(first @ weights + bias)

    def activations(self, source: np.ndarray) -> np.ndarray:
        """The first layer's output: for the network, its hidden units, (rows, hidden)."""
        weights, bias = self._fitted()[0]
        first = _matrix("source", source, len(weights)).astype(np.float32) @ weights + bias
        return np.tanh(first) if self.method == "network" else first

    def prepare(self, candidates: np.ndarray) -> np.ndarray:
        """Target-space vectors as predictions are compared with them: of length one, and centred as in `fit`."""
        self._fitted()
        vectors = unit(_matrix("candidates", candidates, len(self.mean_)).astype(np.float32))
        return unit(vectors - self.mean_ * vectors.any(axis=1, keepdims=True))

    def cosines(self, source: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """(rows, candidates): the cosine of each projected row with each candidate."""
        return unit(self.predict(source)) @ self.prepare(candidates).T

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the fitted projector as arrays and JSON."""
        check_replaceable(Path(path), _KIND, overwrite)
        arrays: dict[str, np.ndarray] = {}
        for number, (weights, bias) in enumerate(self._fitted()):
            arrays |= {f"weights{number}": weights, f"bias{number}": bias}
        save_arrays(Path(path), _KIND, _VERSION, arrays | {"mean": self.mean_}, {"settings": self.get_params()})

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open what `save` wrote."""
        arrays, saved = load_arrays(Path(path), _KIND, _VERSION)
        projector = cls(**saved["settings"])
        projector.mean_ = arrays["mean"]
        projector.layers_ = [(arrays[f"weights{i}"], arrays[f"bias{i}"]) for i in (0, 1) if f"bias{i}" in arrays]
        return projector

    def _fitted(self) -> mappings.Layers:
        if not hasattr(self, "layers_"):
            raise InputError("the projector has not been fitted")
        return self.layers_


def _matrix(what: str, rows: np.ndarray, width: int | None = None) -> np.ndarray:
    rows = np.atleast_2d(rows)
    if rows.ndim != 2 or rows.dtype.kind not in "fiub" or not np.isfinite(rows).all():
        raise InputError(f"the {what} must be a table of finite numbers, a vector in each row")
    if width not in (None, rows.shape[1]):
        raise InputError(f"the projector's {what} should have {width} dimensions, not {rows.shape[1]}")
    return rows
