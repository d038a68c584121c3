"""How a learner does when it must point to one of several objects."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from wampimuk.base.errors import InputError
from wampimuk.envs.learner import Setting


class Strengths(NamedTuple):
    """The entries of a word-by-object table. The rest are 0."""

    words: np.ndarray
    objects: np.ndarray
    values: np.ndarray


def strengths(learner: Any, beliefs: np.ndarray, setting: Setting) -> Strengths:
    """The learner's `associations()`. One without that method has 1 for each of its answers."""
    if not hasattr(learner, "associations"):
        answers = beliefs["answer"][:-1]
        words = np.flatnonzero((answers >= 0) & (answers < setting.objects))
        return Strengths(words, answers[words], np.ones(len(words)))
    table: Any = learner.associations()
    table = table.tocoo() if issparse(table) else np.asarray(table, np.float64)
    if table.ndim == 2 and table.shape[0] <= setting.words and table.shape[1] <= setting.objects:
        cells = table.coords if issparse(table) else table.nonzero()
        values = table.data if issparse(table) else table[cells]
        if 0 <= values.min(initial=0) <= values.max(initial=0) < np.inf:
            return Strengths(cells[0], cells[1], values)
    raise InputError(
        f"{type(learner).__name__}.associations must return a table of words by objects, finite and not negative"
    )


def forced_choice(table: Strengths, referents: np.ndarray, alternatives: int) -> np.ndarray:
    """Each word's chance that its referent is the strongest of itself and `alternatives` - 1 random other objects.

    Ties are split. `referents` holds each object once; words past its length are chatter.
    """
    count = len(referents)
    named = (table.words < count) & (table.values > 0)
    words, values = table.words[named], table.values[named]
    right = table.objects[named] == referents[words]
    own = np.zeros(count)
    own[words[right]] = values[right]
    above = np.bincount(words[values > own[words]], minlength=count)
    level = np.where(own > 0, np.bincount(words[values == own[words]], minlength=count), count - above)

    # within[m] is the chance that all the alternatives lie among m given objects. The strongest alternative is in the
    # referent's tied group if all lie in or under that group, but not all under it; each member has the same chance.
    sizes = np.arange(count, 0, -1)
    within = np.cumprod(np.append(1, np.maximum(sizes - alternatives, 0) / sizes))[::-1]
    return (within[count - above] - within[count - above - level]) / level * count / alternatives
