"""Checks that a world's parts agree. Compiled code indexes them by each other, and checks nothing."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.matrix import Photographs
from wampimuk.worlds.grounding import Grounding

_ROUNDING = 1e-6  # how far from 1 a sum of probabilities may be


def checked_names(what: str, given: Any) -> tuple[str, ...]:
    if not isinstance(given, Iterable):
        raise InputError(f"a world's {what} must be a list of names, not {given!r}")
    names = tuple(map(str, given))
    if len(set(names)) < len(names):
        raise InputError(f"two of a world's {what} are named {Counter(names).most_common(1)[0][0]!r}")
    return names


def checked_probabilities(given: Any, words: tuple[str, ...], situations: tuple[str, ...]) -> csc_array:
    """P as the engines read it: float64, by column, with sorted positive entries. That may be `given` itself."""
    matrix = _canonical(given)
    if matrix.shape != (len(words), len(situations)) or not all(matrix.shape):
        raise InputError(
            f"a world needs a name for each row and column, and at least one of each: its probabilities are "
            f"{matrix.shape[0]:,} by {matrix.shape[1]:,}, with {len(words):,} words and {len(situations):,} situations"
        )
    if not (np.isfinite(matrix.data).all() and (matrix.data > 0).all()):
        raise InputError("a world's probabilities must be finite, and none negative")
    totals = matrix.sum(axis=0)
    if len(wrong := np.flatnonzero(abs(totals - 1) > _ROUNDING)):
        raise InputError(
            f"the probabilities in the situation {situations[wrong[0]]!r} sum to {totals[wrong[0]]:.7g}, not 1: "
            "give counts to load_world"
        )
    if len(unmet := np.flatnonzero(matrix.sum(axis=1) == 0)):
        raise InputError(f"the word {words[unmet[0]]!r} has no probability in any situation")
    return matrix


def _canonical(given: Any) -> csc_array:
    try:
        is_typed = isinstance(given, csc_array) and given.dtype == np.float64
        matrix = given if is_typed else csc_array(given, dtype=np.float64, copy=True)
        matrix.check_format(full_check=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"a world's probabilities must be a table of words by situations: {error}") from error
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix


def checked_shares(given: Any, situations: int) -> np.ndarray:
    shares = np.asarray(given)
    is_row = shares.shape == (situations,) and shares.dtype.kind in "fiu"
    if not (is_row and (shares >= 0).all() and abs(shares.sum() - 1) <= _ROUNDING):
        raise InputError(f"a world's shares must be {situations:,} numbers, one for each situation, that sum to 1")
    return shares.astype(np.float64, copy=False)


def check_photographs(photographs: Photographs, probabilities: csc_array) -> None:
    """Each situation's photographs must show just the objects that have a probability there."""
    counts, places = photographs.counts, photographs.situations
    words, situations = probabilities.shape
    if counts.shape == (words, len(places)) and _within(places, situations) and np.diff(counts.indptr).all():
        belongs = csc_array((np.ones(len(places)), (np.arange(len(places)), places)), (len(places), situations))
        if not ((counts @ belongs > 0) != (probabilities > 0)).nnz:
            return
    raise InputError("a world's photographs do not show its objects in its situations")


def check_grounding(grounding: Grounding, words: int) -> None:
    """Each word must have some images and sentences of the percepts."""
    percepts = grounding.percepts
    fits = (
        len(percepts.words) == words
        and _lists_rows(grounding.image_start[: words + 1], grounding.image_rows, words, len(percepts.images))
        and _lists_rows(grounding.sentence_start[: words + 1], grounding.sentence_rows, words, len(percepts.sentences))
    )
    if not fits:
        raise InputError(f"a world's grounding does not have images and sentences for each of its {words:,} words")


def _lists_rows(starts: np.ndarray, rows: np.ndarray, words: int, count: int) -> bool:
    has_some_for_each = len(starts) == words + 1 and bool((np.diff(starts) > 0).all())
    return has_some_for_each and _within(starts, len(rows) + 1) and _within(rows, count)


def _within(indices: np.ndarray, count: int) -> bool:
    return bool(((indices >= 0) & (indices < count)).all())
