"""The judge of a learner that sees only regions: it asks the learner to pick among views that no trial shows."""

import math
from typing import Any

import numpy as np

from wampimuk.base.compiled import compiled
from wampimuk.base.errors import InputError
from wampimuk.learners.interface import NO_ANSWER, believe
from wampimuk.worlds.grounding import HeldOut

ALTERNATIVES = 4
"""A word is judged by how often it picks its own kind among this many."""


class HeldOutJudge:
    """A word is known while its expected accuracy is at least `pass_mark`."""

    def __init__(self, held_out: HeldOut, pass_mark: float) -> None:
        self._features = held_out.features
        self._pass_mark = pass_mark
        self.words = np.flatnonzero(np.diff(held_out.start))  # those that have views
        self._start = np.append(held_out.start[self.words], held_out.start[-1]).astype(np.int64)
        if len(self.words) < 2:
            raise InputError("a learner that sees regions is tested on held-out images, which too few words have here")

    def accuracies(self, learner: Any, alternatives: int = ALTERNATIVES) -> np.ndarray:
        """For each of `words`, exactly: its chance of picking one of its own views among views of other words.

        The other words are drawn alike, with none twice, and then a view of each. Ties are shared.
        """
        scores = np.asarray(learner.score(self.words, self._features), np.float32)
        if scores.shape != (len(self.words), len(self._features)) or not np.isfinite(scores).all():
            raise InputError(f"{type(learner).__name__}.score must return finite numbers, words by regions")
        rivals = min(alternatives, len(self.words)) - 1
        nodes, weights = np.polynomial.legendre.leggauss(math.ceil((rivals + 1) / 2))
        return _accuracies(np.ascontiguousarray(scores), self._start, rivals, (nodes + 1) / 2, weights / 2)

    def mark(self, accuracies: np.ndarray, beliefs: np.ndarray, referents: np.ndarray, wrong: int) -> None:
        """Give each word that passes its referent as its answer, and each that has ceased to the answer `wrong`."""
        answers = beliefs["answer"][self.words]
        referents = referents[self.words]
        passes = (accuracies >= self._pass_mark) & (referents >= 0)
        changed = passes != ((answers == referents) & (answers != NO_ANSWER))
        for word, answer in zip(self.words[changed], np.where(passes, referents, wrong)[changed], strict=True):
            believe(beliefs, word, answer)


@compiled
def _accuracies(
    scores: np.ndarray, start: np.ndarray, rivals: int, nodes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """A tie is broken by a uniform number. The chance of winning is a polynomial in it, which the nodes integrate."""
    kinds = len(start) - 1
    accuracies = np.zeros(kinds)
    for word in range(kinds):
        row = scores[word]
        if row.min() == row.max():
            accuracies[word] = 1 / (rivals + 1)
            continue
        below, level = _ranks(row, start, word)
        if not level.any():
            accuracies[word] = _beats_all(below, rivals)
            continue
        for k in range(len(nodes)):
            accuracies[word] += weights[k] * _beats_all(below + np.float32(nodes[k]) * level, rivals)
    return accuracies


@compiled
def _ranks(row: np.ndarray, start: np.ndarray, word: int) -> tuple[np.ndarray, np.ndarray]:
    """(other kinds, the word's own views): the shares of each kind's views that score below and level with each."""
    own = row[start[word] : start[word + 1]]
    below = np.zeros((len(start) - 2, len(own)), np.float32)
    level = np.zeros((len(start) - 2, len(own)), np.float32)
    for other in range(len(start) - 2):
        kind = other + (other >= word)
        share = np.float32(1 / (start[kind + 1] - start[kind]))
        for score in row[start[kind] : start[kind + 1]]:
            for view in range(len(own)):
                below[other, view] += share if score < own[view] else np.float32(0)
                level[other, view] += share if score == own[view] else np.float32(0)
    return below, level


@compiled
def _beats_all(chances: np.ndarray, rivals: int) -> float:
    """The mean, over the views and over all sets of so many kinds, of the product of the chances of beating each."""
    kinds, views = chances.shape
    means = np.zeros((rivals + 1, views))  # over the sets of each size among the kinds so far
    means[0] = 1
    for kind in range(kinds):
        for size in range(min(rivals, kind + 1), 0, -1):
            with_it = size / (kind + 1)
            for view in range(views):
                means[size, view] += with_it * (chances[kind, view] * means[size - 1, view] - means[size, view])
    return means[rivals].mean()
