"""A learner's table of strengths, as all that reads it sees it."""

import copy
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from wampimuk.base.errors import InputError
from wampimuk.learners.interface import Setting


class Strengths(NamedTuple):
    """The entries of a word-by-object table, each once. The rest are 0."""

    words: np.ndarray
    objects: np.ndarray
    values: np.ndarray


def read_associations(learner: Any, setting: Setting) -> Strengths:
    table: Any = learner.associations()
    with suppress(TypeError, ValueError):  # it is no table
        (rows, columns), entries = _entries(table)
        fits = rows <= setting.words and columns <= setting.objects
        if fits and np.isfinite(entries.values).all():
            return entries
    name = type(learner).__name__
    raise InputError(f"{name}.associations must return a table of words by objects, of finite numbers")


def _entries(table: Any) -> tuple[tuple[int, ...], Strengths]:
    """With the table's shape. They are read-only, since they may be the learner's own memory."""
    if issparse(table):
        table = copy.copy(table.tocoo())
        table.sum_duplicates()
        parts = *table.coords, table.data
    else:
        table = np.asarray(table, np.float64)
        parts = *(cells := table.nonzero()), table[cells]
    entries = Strengths(*(part.view() for part in parts))
    for part in entries:
        part.flags.writeable = False
    return table.shape, entries


def has_associations(learner: Any) -> bool:
    return callable(getattr(learner, "associations", None))
