"""The eliminative learner's rule under mutual exclusivity."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.learners.cues import weight
from wampimuk.learners.interface import NO_ANSWER, Trial, believe

NONE = -1


class Claims(NamedTuple):
    """A cell is one place in `objects`, counted along the rows. The cells that hold an object are chained together."""

    objects: np.ndarray  # (words, scene_size) each word's candidates, with NONE in the gaps
    counts: np.ndarray  # (words,)
    chains: np.ndarray  # (cells, 2) the cells before and after
    first: np.ndarray  # (objects,) the cell that starts each object's chain
    claimed: np.ndarray  # (objects,) bool: it is some word's last candidate
    present: np.ndarray  # (objects,) bool, all False between trials
    waiting: np.ndarray  # (words + 1,) a stack of the words that are down to one candidate


def empty_claims(words: int, objects: int, width: int) -> Claims:
    return Claims(
        np.full((words, width), NONE, np.int32),
        np.zeros(words, np.int32),
        np.zeros((words * width, 2), np.int32),
        np.full(objects, NONE, np.int32),
        np.zeros(objects, np.bool_),
        np.zeros(objects, np.bool_),
        np.zeros(words + 1, np.int32),
    )


def hear(memory: Claims, beliefs: np.ndarray, trial: Trial) -> None:
    for j, thing in enumerate(trial.objects):
        memory.present[thing] = weight(trial, j) > 0
    for word in trial.words:
        for k, thing in enumerate(memory.objects[word]):
            if thing != NONE and not memory.present[thing]:
                _remove(memory, word, k)
                memory.claimed[thing] = False  # if it was claimed, it was by this word
                believe(beliefs, word, NO_ANSWER)
    for word in trial.words:
        if memory.counts[word] == 0:
            for k, thing in enumerate(trial.objects):
                if memory.present[thing] and not memory.claimed[thing]:
                    _add(memory, word, k, thing)
    for word in trial.words:
        if beliefs[word]["answer"] == NO_ANSWER:
            _cascade(memory, beliefs, word)
    for thing in trial.objects:
        memory.present[thing] = False


@inline
def _cascade(memory: Claims, beliefs: np.ndarray, start: int) -> None:
    """A word with one candidate claims it, which may leave other words with one."""
    width = memory.objects.shape[1]
    memory.waiting[0] = start
    waiting = 1
    while waiting:
        waiting -= 1
        word = memory.waiting[waiting]
        if memory.counts[word] != 1:
            continue
        thing = NONE
        for candidate in memory.objects[word]:
            thing = max(thing, candidate)
        memory.claimed[thing] = True
        believe(beliefs, word, thing)
        cell = memory.first[thing]
        while cell != NONE:
            other = cell // width
            if other != word:
                _remove(memory, other, cell % width)
                if memory.counts[other] == 1:
                    memory.waiting[waiting] = other
                    waiting += 1
            cell = memory.chains[cell, 1]


@inline
def _add(memory: Claims, word: int, k: int, thing: int) -> None:
    cell = word * memory.objects.shape[1] + k
    after = memory.first[thing]
    memory.chains[cell, 0] = NONE
    memory.chains[cell, 1] = after
    if after != NONE:
        memory.chains[after, 0] = cell
    memory.first[thing] = cell
    memory.objects[word, k] = thing
    memory.counts[word] += 1


@inline
def _remove(memory: Claims, word: int, k: int) -> None:
    cell = word * memory.objects.shape[1] + k
    before = memory.chains[cell, 0]
    after = memory.chains[cell, 1]
    if before == NONE:
        memory.first[memory.objects[word, k]] = after
    else:
        memory.chains[before, 1] = after
    if after != NONE:
        memory.chains[after, 0] = before
    memory.objects[word, k] = NONE
    memory.counts[word] -= 1
