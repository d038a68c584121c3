"""Exact lifetimes of a learner that eliminates, on whole scenes under a fixed mix, with no trial played.

Only a word's first hearing in each photograph can teach anything. If trials arrive as a Poisson process, those come at
independent exponential times. They are drawn in order, and only until the word has one candidate left. The trials
between them are Poisson counts.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wampimuk.base.compiled import kernel
from wampimuk.base.sampling import stream, uniform
from wampimuk.theories.pairs import sightings
from wampimuk.theories.poisson_clock import MOST, count_trials
from wampimuk.worlds.world import World


class _Hearings(NamedTuple):
    start: np.ndarray  # (words + 1,) each word's first photograph
    photographs: np.ndarray
    scene_start: np.ndarray  # (photographs + 1,) each one's first object
    objects: np.ndarray  # in rising order


class EliminationJumps:
    """`hidden` are the words that have a companion."""

    def __init__(self, world: World, mix: np.ndarray, hidden: np.ndarray) -> None:
        assert world.photographs
        table, scenes = world.by_word, world.photographs.counts
        shown = csr_array((table.data * mix[table.indices], np.arange(table.nnz), table.indptr))
        rates = shown @ world.derived(sightings)  # (words, photographs)
        wasted = np.isin(np.arange(len(world.words)), hidden).repeat(np.diff(rates.indptr))
        self._idle = rates.data[wasted].sum()
        rates.data[wasted] = 0
        rates.eliminate_zeros()
        parts = rates.indptr, rates.indices, scenes.indptr, scenes.indices
        self._hearings = _Hearings(*(each.astype(np.int64) for each in parts))
        self._trees = np.zeros(2 * rates.nnz)
        _plant(self._hearings.start, rates.data, self._trees)
        self._events, self._learned = np.empty((2, rates.nnz)), np.empty(rates.nnz, np.int64)
        self._candidates = np.empty(np.diff(scenes.indptr).max(), np.int64)

    def acquisitions(self, rng: np.random.Generator) -> np.ndarray:
        """Draw a lifetime: each word's trial, or 0 for never."""
        work = self._trees.copy(), self._candidates, self._events, self._learned
        count = _hear(self._hearings, stream(rng), *work)
        order = np.argsort(self._events[0, :count])
        (times, spent), words = self._events[:, order], self._learned[order]
        with np.errstate(over="ignore", invalid="ignore"):
            expected = np.diff(times, prepend=0) * np.cumsum(np.append(self._idle, spent))[:-1]
        trials = np.zeros(len(self._hearings.start) - 1, np.int64)
        trials[words[words >= 0]] = count_trials(rng.poisson(np.fmin(expected, MOST)))[words >= 0]
        return trials


@kernel
def _plant(start: np.ndarray, rates: np.ndarray, trees: np.ndarray) -> None:
    """A word's n rates are the leaves n to 2n - 1 of a tree in which node k is the sum of nodes 2k and 2k + 1."""
    for word in range(len(start) - 1):
        tree, size = trees[2 * start[word] :], start[word + 1] - start[word]
        for node in range(2 * size - 1, 0, -1):
            tree[node] = rates[start[word] + node - size] if node >= size else tree[2 * node] + tree[2 * node + 1]


@kernel
def _hear(
    hearings: _Hearings,
    rng: np.ndarray,
    trees: np.ndarray,
    candidates: np.ndarray,
    events: np.ndarray,
    learned: np.ndarray,
) -> int:
    """List the hearings that matter, and return how many.

    Each has its time, the rate of the trials that teach nothing because of it, and the word that it settles, or -1.
    """
    count = 0
    for word in range(len(hearings.start) - 1):
        tree, size = trees[2 * hearings.start[word] :], hearings.start[word + 1] - hearings.start[word]
        time, left = 0.0, 0
        while size and left != 1 and tree[1] > 0:
            time -= np.log1p(-uniform(rng)) / tree[1]
            node, spot = 1, uniform(rng) * tree[1]
            while node < size:
                node *= 2
                if spot >= tree[node] and tree[node + 1] > 0:
                    node, spot = node + 1, spot - tree[node]
            photograph, spent = hearings.photographs[hearings.start[word] + node - size], tree[node]
            tree[node] = 0
            while node > 1:
                node //= 2
                tree[node] = tree[2 * node] + tree[2 * node + 1]
            kept = k = 0
            for place in range(hearings.scene_start[photograph], hearings.scene_start[photograph + 1]):
                thing = hearings.objects[place]
                while k < left and candidates[k] < thing:
                    k += 1
                if left == 0 or (k < left and candidates[k] == thing):
                    candidates[kept], kept = thing, kept + 1
            left = kept
            events[0, count], events[1, count] = time, spent + tree[1] * (left == 1)
            learned[count], count = word if left == 1 else -1, count + 1
    return count
