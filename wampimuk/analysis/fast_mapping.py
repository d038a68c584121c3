"""How often a policy points at what a new word names, with intervals that take kinds as the independent units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from wampimuk.analysis import statistics
from wampimuk.analysis.printing import as_text, with_interval
from wampimuk.analysis.statistics import Estimate


@dataclass(frozen=True)
class Accuracy:
    """The share of trials on which a policy pointed rightly, within a 95% interval."""

    policy: str
    world: str
    score: float
    low: float
    high: float
    chance: float
    first: Estimate  # on each word's first hearing in its episode
    later: Estimate  # on its other hearings
    over_projector: Estimate  # the score less the projector's on the same trials
    kinds: int  # that were named
    right: np.ndarray = field(repr=False, compare=False)  # (episodes, trials) bool

    @classmethod
    def of(
        cls, policy: str, world: str, chance: float, named: np.ndarray, right: np.ndarray, projector: np.ndarray
    ) -> Self:
        """The arrays are (episodes, trials): the kind that was named, and who was right about it."""
        first = _first_hearings(named)
        # A ratio's interval stops at zero, so the differences are shifted above it and back.
        shifted = statistics.ratio(*_by_kind(named, 1.0 + right - projector))
        return cls(
            policy,
            world,
            *statistics.share(*_by_kind(named, right)),
            chance=chance,
            first=statistics.share(*_by_kind(named[first], right[first])),
            later=statistics.share(*_by_kind(named[~first], right[~first])),
            over_projector=Estimate(*(value - 1 for value in shifted)),
            kinds=len(np.unique(named)),
            right=right,
        )

    def __str__(self) -> str:
        return (
            f"{with_interval(self.score, self.low, self.high)} on {self.kinds} held-out kinds; chance is "
            f"{self.chance:.3f}, and the difference from the projector is {with_interval(*self.over_projector)}"
        )


def accuracy_table(found: Mapping[str, Accuracy]) -> str:
    """A row for each name."""
    header = "policy", "accuracy", "first hearing", "later hearings", "less the projector's"
    rows = []
    for name, each in found.items():
        estimates = (each.score, each.low, each.high), each.first, each.later, each.over_projector
        rows.append([name, *(with_interval(*estimate) for estimate in estimates)])
    return as_text([(header, rows)])


def _first_hearings(named: np.ndarray) -> np.ndarray:
    first = np.zeros(named.shape, bool)
    for episode, kinds in enumerate(named):
        first[episode, np.unique(kinds, return_index=True)[1]] = True
    return first


def _by_kind(named: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each kind that was named: the sum of its values, and their number."""
    kinds = np.unique(named.ravel(), return_inverse=True)[1]
    return np.bincount(kinds, values.ravel()), np.bincount(kinds)
