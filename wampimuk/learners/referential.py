"""The learner that expects most words to name nothing in view."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from wampimuk.base.compiled import inline
from wampimuk.base.errors import check_fraction, check_number
from wampimuk.learners.cues import weight
from wampimuk.learners.interface import NO_ANSWER, LearnerTraits, Setting, Trial, believe
from wampimuk.learners.memory import heaps
from wampimuk.learners.memory.associations import (
    Associations,
    TableLearner,
    empty_associations,
    find_link,
    fits_a_trial,
    grown,
    pairs,
    said_before,
)
from wampimuk.worlds import identifiability

_LARGEST = 600.0  # of the logs that are raised to strengths, whose sums must stay finite


class Counts(NamedTuple):
    table: Associations  # a link's strength is the utterances with both its word and its object
    heaps: heaps.Heaps
    heard: np.ndarray  # (words,) the utterances with each
    seen: np.ndarray  # (objects,) likewise
    utterances: np.ndarray  # (1,)
    sizes: tuple[int, int]  # the most words and objects in a trial
    epsilon: float
    cut: float


@inline
def _evidence(memory: Counts, together: Any, seen: Any) -> Any:
    """How far a pair's score is above that of an object that was never there when the word was said."""
    return together * np.log1p((1 / memory.epsilon - 1) * memory.utterances[0] / seen)


def _met(memory: Counts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    links = memory.table.links[1 : memory.table.used[0] + 1]
    return links["word"], links["object"], _evidence(memory, links["strength"], memory.seen[links["object"]])


def _scores(learner: "Referential") -> coo_array:
    words, objects, evidence = _met(learner.memory)
    return pairs(words, objects, evidence + learner.memory.heard[words] * math.log(learner.epsilon))


class Referential(TableLearner):
    """Scores a pair by the log odds that the word names the object, against its being said regardless.

    With f(o) the share of all the utterances so far that had the object o in view:

        score(w, o) = sum over the utterances with w of log((1 - epsilon) * [o is in view] / f(o) + epsilon)

    A word's answer is worked out when it is heard.

    Args:
        epsilon: The chance that a name is said regardless of its object.
        cut: The score above which a pair is in the lexicon.
    """

    # The cut plays no part in a choice at test.
    traits = LearnerTraits(
        deterministic=True,
        bounds={"epsilon": (0.001, 0.999)},
        smoothing=1.0,
        unlearnable=identifiability.twins,
        scores=_scores,
        cut="cut",
    )

    def __init__(self, epsilon: float = 0.2, cut: float = 11.5) -> None:
        self.epsilon = check_number("epsilon", check_fraction("epsilon", epsilon), 1e-100)
        self.cut = check_number("cut", cut, -math.inf)

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        table = empty_associations(setting.words, setting.most_pairs)
        counts = np.zeros(setting.words), np.zeros(setting.objects), np.zeros(1)
        sizes = setting.utterance_size, min(setting.scene_size, setting.objects)
        order = heaps.empty_heaps(setting.words, len(table.links))
        self.memory = Counts(table, order, *counts, sizes, self.epsilon, self.cut)

    def grow(self) -> None:
        table, order = self.memory.table, self.memory.heaps
        if not heaps.fits(order, *self.memory.sizes):
            order = order._replace(arena=heaps.doubled(order.arena))
        if not fits_a_trial(table):
            table = grown(table)
            order = order._replace(places=heaps.doubled(order.places))
        self.memory = self.memory._replace(table=table, heaps=order)

    def associations(self) -> coo_array:
        """The odds against an object that the word was never heard with, less the 1 that `smoothing` puts back."""
        words, objects, evidence = _met(self.memory)
        top = np.full(len(self.memory.heard), _LARGEST)
        np.maximum.at(top, words, evidence)
        return pairs(words, objects, np.expm1(evidence * (_LARGEST / top[words])))

    @staticmethod
    def hear(memory: Counts, beliefs: np.ndarray, trial: Trial) -> None:
        memory.utterances[0] += 1
        for j, thing in enumerate(trial.objects):
            memory.seen[thing] += weight(trial, j)
        for k, word in enumerate(trial.words):
            if not said_before(trial.words, k):
                memory.heard[word] += 1
                for j, thing in enumerate(trial.objects):
                    if weight(trial, j):
                        _count(memory, word, thing, weight(trial, j))
                believe(beliefs, word, _answer(memory, word))

    @staticmethod
    def has_room(memory: Counts) -> bool:
        return fits_a_trial(memory.table) and heaps.fits(memory.heaps, memory.sizes[0], memory.sizes[1])


@inline
def _count(memory: Counts, word: int, thing: int, amount: float) -> None:
    latest = memory.table.used[0]
    link = find_link(memory.table, word, thing)
    if link > latest:
        heaps.append(memory.heaps, word, link)
    memory.table.links[link]["strength"] += amount
    heaps.reorder(memory.heaps, memory.table.links, link)


@inline
def _answer(memory: Counts, word: int) -> int:
    """The object with the single best score, if that is above the cut.

    A count gives the most evidence if its object was seen at no other time. Where even that is too little, so is
    everything below it in the heap, and a common word's thousands of chance companions are passed over.
    """
    heap = memory.heaps.arena[heaps.extent(memory.heaps, word)]
    best = memory.cut - memory.heard[word] * math.log(memory.epsilon)
    answer = NO_ANSWER
    k = 0
    while True:
        if k < len(heap):
            link = memory.table.links[heap[k]]
            if _evidence(memory, link["strength"], link["strength"]) >= best:
                evidence = _evidence(memory, link["strength"], memory.seen[link["object"]])
                if evidence >= best:
                    best, answer = evidence, link["object"] if evidence > best else NO_ANSWER
                k = 2 * k + 1
                continue
        while k and k % 2 == 0:  # up past the right-hand children, and on to the next
            k = (k - 1) // 2
        if k == 0:
            return answer
        k += 1
