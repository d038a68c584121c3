"""A trained policy as plain arrays: its file, and its forward pass in NumPy."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.storage import load_arrays, save_arrays
from wampimuk.envs.state import FEATURES

VERSION = 1
FILE_NAME = "policy.npz"

ACTIVATIONS = {"tanh": np.tanh, "relu": lambda values: np.maximum(values, 0)}

LEAST = 1e-12
"""Added to an informed feature before its logarithm is taken."""


def inputs(features: np.ndarray) -> np.ndarray:
    """What a shared network sees of each situation. The last axis holds the features.

    They are logarithms: of one more than the names heard there, its open words and its distinct names, and of the
    informed features. A power law in any of them is then a straight line, which carries over to larger worlds.
    """
    untried = features[..., :1]
    return np.log(np.concatenate([1 / untried, 1 + features[..., 1:3] / untried, features[..., 3:] + LEAST], axis=-1))


@dataclass(frozen=True, eq=False)
class Policy:
    """A network that gives every situation a score: its log odds, or with `action="mix"` its mean weight."""

    weights: tuple[np.ndarray, ...]  # (outputs, inputs) for each layer
    biases: tuple[np.ndarray, ...]
    # (features,) added straight to the score, in a network that scores each situation alone with shared weights.
    # A network without it reads the whole flat observation, and so fits one number of situations.
    direct: np.ndarray | None
    spread: np.ndarray | None  # the standard deviation of a mix's weights; None if it chooses one situation
    activation: str
    observe: str
    dwell: int
    dwell_growth: float
    training: dict[str, Any] = field(default_factory=dict)  # how it was made, for the reader

    @property
    def situations(self) -> int | None:
        """The number of situations it needs, or None for any."""
        return None if self.direct is not None else len(self.biases[-1])

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(situations, features) -> (situations,)."""
        values = first = features.ravel() if self.direct is None else inputs(features)
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = ACTIVATIONS[self.activation](values @ weight.T + bias)
        values = values @ self.weights[-1].T + self.biases[-1]
        return values if self.direct is None else values[:, 0] + first @ self.direct


def write_policy(policy: Policy, path: Path) -> None:
    arrays = {name: array for name in ("direct", "spread") if (array := getattr(policy, name)) is not None}
    for layer, (weight, bias) in enumerate(zip(policy.weights, policy.biases, strict=True)):
        arrays |= {f"weight{layer}": weight, f"bias{layer}": bias}
    settings = {name: getattr(policy, name) for name in _SETTINGS}
    save_arrays(path, "policy", VERSION, arrays, {**settings, "features": FEATURES[policy.observe]})


def read_policy(path: Path) -> Policy:
    """Open a policy's file, or the folder that `train` wrote it in."""
    path = path / FILE_NAME if path.is_dir() else path
    if zipfile.is_zipfile(path) and zipfile.Path(path, "policy.pth").exists():
        raise InputError(
            f"{path} is stable-baselines3's own file, which holds pickles: "
            "load it yourself if you trust it, and convert it with wampimuk.save_policy(model, path)"
        )
    arrays, manifest = load_arrays(path, "policy", VERSION)
    try:
        layers = range(sum(name.startswith("weight") for name in arrays))
        policy = Policy(
            tuple(arrays[f"weight{layer}"] for layer in layers),
            tuple(arrays[f"bias{layer}"] for layer in layers),
            arrays.get("direct"),
            arrays.get("spread"),
            **{name: manifest[name] for name in _SETTINGS},
        )
        sound = np.isfinite(policy.scores(np.ones((policy.situations or 1, len(FEATURES[policy.observe]))))).all()
    except (KeyError, IndexError, ValueError):
        sound = False
    if not sound:
        raise InputError(f"{path} is damaged: its weights do not make a policy")
    return policy


_SETTINGS = ("activation", "observe", "dwell", "dwell_growth", "training")
