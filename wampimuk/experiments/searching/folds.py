"""The one way to deal participants, conditions or words into folds for cross-validation."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from wampimuk.base.errors import InputError, check_whole

T = TypeVar("T", bound=Hashable)

_USUAL = 5


def fold_count(asked: int | None, most: int) -> int:
    """The folds to use, where there are `most` things to deal. 0 means no cross-validation."""
    if asked is None:
        return min(_USUAL, most) if most > 1 else 0
    count = check_whole("folds", asked, 0, most)
    if count == 1:
        raise InputError("folds must be at least 2, or 0 for no cross-validation")
    return count


def deal(items: Sequence[T], count: int, seed: int, stratum: Callable[[T], Any] = lambda _: 0) -> dict[T, int]:
    """Each item's fold, from 1 up, with each stratum spread evenly.

    Fold 0 is empty, so that leaving it out leaves everything. With a count of 0, all are in fold 1.
    """
    shuffled = [items[k] for k in np.random.default_rng(seed).permutation(len(items))]
    return {item: k % max(count, 1) + 1 for k, item in enumerate(sorted(shuffled, key=stratum))}
