"""Keeps a theory's prediction with results, as plain data, so that they can be drawn without the learner or world."""

import importlib
import pkgutil
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from wampimuk import theories as package
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.interface import Description, Theory, TimeFromMarginals
from wampimuk.worlds.world import World

_NODES = 200
_TAIL = 1e-9  # the chance that is left off each end of a table


def description(theory: Theory | None, world: World | None) -> Description | None:
    """That of a built-in theory. A user's, even a subclass of one of ours, may be gone when the results are opened."""
    if theory and world and _is_built_in(type(theory)):
        return theory.describe(world)
    return None


def restored(settings: Mapping[str, Any]) -> TimeFromMarginals | None:
    """The way to the times of the built-in theory whose description these settings hold, if any."""
    for kind in _built_in_theories():
        time_from = kind.restore(settings)
        if time_from:
            return time_from
    return None


def _is_built_in(kind: type) -> bool:
    return kind.__module__.startswith(f"{package.__name__}.")


@cache
def _built_in_theories() -> list[type[Theory]]:
    """They are found by their files, so that a new one need not be listed anywhere."""
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return [kind for kind in Theory.__subclasses__() if _is_built_in(kind)]


def tabulate(time: LearningTime, points: Sequence[int]) -> dict[str, Any]:
    """Any time as plain numbers, with its vocabulary after each of these numbers of trials."""
    clock = np.geomspace(time.clock_quantile(_TAIL), time.clock_quantile(1 - _TAIL), _NODES)
    return {
        "least": int(time.least),
        "mean": time.mean,
        "sd": time.sd,
        "exact_moments": bool(time.exact_moments),
        "label": "approximate" if time.exact else time.label,  # a table is never exact
        "method": time.method,
        "error": float(time.error),
        "clock": clock.tolist(),
        "finished": [float(time.clock_cdf(each)) for each in clock],
        "trials": list(points),
        "known": time.expected_known(np.array(points)).tolist(),
        "known_sd": time.sd_known(np.array(points)).tolist(),
    }


class TabulatedTime(LearningTime):
    """The time that `tabulate` was given. Between nodes, its normal score is taken as linear in log time."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self._table = table
        self._log_clock = np.log(table["clock"])
        self._scores = ndtri(np.clip(table["finished"], _TAIL / 2, 1 - _TAIL / 2))
        self.exact = False
        self.exact_moments = table["exact_moments"]
        self.least = table["least"]
        self.method = table.get("method", "From the learner's own theory.")
        self.error = table.get("error", 0.0)

    @property
    def label(self) -> str:
        return self._table.get("label", "approximate")

    def clock_cdf(self, time: float) -> float:
        return float(ndtr(np.interp(np.log(time), self._log_clock, self._scores, -np.inf, np.inf)))

    @property
    def longest(self) -> float:
        return 2 * self._table["clock"][-1]

    def expected_known(self, trials: np.ndarray) -> np.ndarray:
        return self._between_points(trials, self._table["known"])

    def sd_known(self, trials: np.ndarray) -> np.ndarray:
        return self._between_points(trials, self._table.get("known_sd", [np.nan] * len(self._table["trials"])))

    def _between_points(self, trials: np.ndarray, values: Sequence[float]) -> np.ndarray:
        return np.interp(np.atleast_1d(trials), [0, *self._table["trials"]], [0, *values])

    @cached_property
    def _moments(self) -> tuple[float, float]:
        mean = self._table["mean"]
        return mean, self._table["sd"] ** 2 + mean
