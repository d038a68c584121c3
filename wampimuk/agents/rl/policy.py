"""A trained policy as plain arrays: its file, and its forward pass without torch."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk.agents.rl.scoring import Network, score_all
from wampimuk.base.errors import InputError
from wampimuk.base.storage import load_arrays, save_arrays
from wampimuk.engine.features import FEATURES, scale
from wampimuk.worlds.options import Options

VERSION = 3  # a policy of version 1 is never `scaled`, and none before version 3 `reads_counts`
FILE_NAME = "policy.npz"

ACTIVATIONS: dict[str, Any] = {"tanh": np.tanh, "relu": lambda values: np.maximum(values, 0)}

COUNT_INPUTS = (
    "names",  # heard in the situation
    "distinct",
    "rarest",  # the least count of a name there
    "own",  # names heard nowhere else
    "singles",  # names heard once there
    "own singles",
    "own rare",  # these four are sums over names, in which each further hearing counts a name for less
    "shared rare",
    "own scarce",
    "shared scarce",
    "share of own",  # among the distinct names of all situations
    "share of own singles",  # among the singles of all situations
)
"""What a policy that `reads_counts` reads of each situation, as logarithms."""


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
    scaled: bool = False  # its environment showed the features on a logarithmic scale
    reads_counts: bool = False  # it is a `Forecaster`'s network, which reads `COUNT_INPUTS` and not the observation

    @property
    def inputs(self) -> tuple[str, ...]:
        """What it reads of each situation."""
        return COUNT_INPUTS if self.reads_counts else FEATURES[self.observe]

    @property
    def situations(self) -> int | None:
        """The number of situations it needs, or None for any."""
        return None if self.direct is not None else len(self.biases[-1])

    def shared_network(self) -> Network:
        parts = self.weights[0], self.biases[0], self.weights[1][0], self.direct
        hidden, hidden_bias, out, direct = (np.ascontiguousarray(part, np.float64) for part in parts)
        return Network(hidden, hidden_bias, out, float(self.biases[1][0]), direct, np.empty_like(direct))

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(situations, features) -> (situations,)."""
        if self.direct is not None:
            scores = np.empty(len(features))
            score_all(self.shared_network(), features, scores)
            return scores
        values = (scale(features) if self.scaled else features).ravel()
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = ACTIVATIONS[self.activation](weight @ values + bias)
        return self.weights[-1] @ values + self.biases[-1]


def write_policy(policy: Policy, path: Path) -> None:
    arrays = {}
    if policy.direct is not None:
        arrays["direct"] = policy.direct
    if policy.spread is not None:
        arrays["spread"] = policy.spread
    for layer, (weight, bias) in enumerate(zip(policy.weights, policy.biases, strict=True)):
        arrays[f"weight{layer}"] = weight
        arrays[f"bias{layer}"] = bias
    settings = {name: getattr(policy, name) for name in _SETTINGS}
    settings["scaled"] = policy.scaled
    settings["reads_counts"] = policy.reads_counts
    settings["features"] = policy.inputs
    save_arrays(path, "policy", VERSION, arrays, settings)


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
            scaled=bool(manifest.get("scaled")),
            reads_counts=bool(manifest.get("reads_counts")),
        )
        Options(observe=policy.observe, dwell=policy.dwell, dwell_growth=policy.dwell_growth)
        sound = _shapes_fit(policy) and all(np.isfinite(array).all() for array in arrays.values())
    except (KeyError, IndexError, TypeError, ValueError):
        sound = False
    if not sound:
        raise InputError(f"{path} is damaged: its weights do not make a policy")
    return policy


def _shapes_fit(policy: Policy) -> bool:
    """Compiled code checks no bounds, so a file's arrays are checked here."""
    features, outputs = len(policy.inputs), policy.situations or 1
    sizes = [features * outputs, *map(len, policy.biases)]
    layers = zip(policy.weights, policy.biases, sizes[:-1], sizes[1:], strict=True)
    return (
        all((weight.shape, bias.shape) == ((after, before), (after,)) for weight, bias, before, after in layers)
        and policy.activation in ACTIVATIONS
        and (policy.direct is None or (policy.direct.shape == (features,) and sizes[2:] == [1]))
        and not (policy.reads_counts and policy.direct is None)
        and (policy.spread is None or (policy.spread.shape == (outputs,) and policy.spread.min() >= 0))
    )


_SETTINGS = ("activation", "observe", "dwell", "dwell_growth", "training")
