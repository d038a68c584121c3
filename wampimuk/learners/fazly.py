"""The incremental probabilistic learner of Fazly, Alishahi and Stevenson (2010)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from wampimuk.base.errors import check_number
from wampimuk.learners.cues import weight
from wampimuk.learners.interface import LearnerTraits, Setting, Trial, believe
from wampimuk.learners.memory.associations import (
    Associations,
    TableLearner,
    empty_associations,
    find_link,
    said_before,
    shares,
    strengthen_link,
)
from wampimuk.theories.word_by_word import WordByWord
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

HEARD = np.dtype([("scale", "f8"), ("p", "f8"), ("word", "i4"), ("link", "i4")])
"""A word of this trial: 1 / (sum A + beta lambda) as the trial began, and its p and link for the object in hand."""


class Alignments(NamedTuple):
    table: Associations  # A
    heard: np.ndarray  # (utterance_size,) HEARD, working space
    smoothing: float  # lambda
    beta: float


def _unlearnable(world: World, options: Options) -> np.ndarray:
    alone = options.labels + options.chatter == 1  # with no rival word, a companion gains as much as the referent
    return (identifiability.accompanied if alone else identifiability.twins)(world, options)


class Fazly(TableLearner):
    """The words of an utterance compete for each object, by how likely each already is to mean it.

    On a trial with the words W and the objects O, for w in W and o in O:

        p(o | w) = (A(w, o) + lambda) / (sum over o' of A(w, o') + beta * lambda)    as the trial begins
        a(w | o) = (p(o | w) + 0.001) / (sum over w' in W of p(o | w') + 0.01)       the alignment
        A(w, o) += a(w | o)

    Args:
        lambda_: The smoothing added to every pair's summed alignments.
        beta: The number of meanings that the learner allows for.
    """

    traits = LearnerTraits(
        word_by_word=True,
        theory=WordByWord(steady=True),  # a word heard alone gives no rival more than it gives the referent
        deterministic=True,
        separable=True,
        bounds={"lambda": (1e-6, 10.0), "beta": (1.0, 1e5)},
        unlearnable=_unlearnable,
    )

    def __init__(self, lambda_: float = 1e-5, beta: float = 8500) -> None:
        self.lambda_ = check_number("lambda", lambda_, 1e-100, 1e100)
        self.beta = check_number("beta", beta, 1, 1e100)
        self.traits = replace(self.traits, smoothing=self.lambda_, scores=Fazly._likelihoods)

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        table = empty_associations(setting.words, setting.most_pairs)
        self.memory = Alignments(table, np.zeros(setting.utterance_size, HEARD), self.lambda_, self.beta)

    def _likelihoods(self) -> coo_array:
        return shares(self.associations(), self.lambda_, self.beta)

    @staticmethod
    def hear(memory: Alignments, beliefs: np.ndarray, trial: Trial) -> None:
        table, count = memory.table, 0
        for k, word in enumerate(trial.words):
            if not said_before(trial.words, k):
                memory.heard[count]["word"] = word
                memory.heard[count]["scale"] = 1 / (table.rows[word]["total"] + memory.beta * memory.smoothing)
                count += 1
        for j, thing in enumerate(trial.objects):
            total = 0.0
            heed = weight(trial, j)
            if not heed:
                continue
            for k in range(count):
                each = memory.heard[k]
                each["link"] = find_link(table, each["word"], thing)
                each["p"] = (table.links[each["link"]]["strength"] + memory.smoothing) * each["scale"]
                total += each["p"]
            for k in range(count):
                each = memory.heard[k]
                strengthen_link(table, each["link"], heed * (each["p"] + 0.001) / (total + 0.01))
        for word in trial.words:
            believe(beliefs, word, table.rows[word]["best"])
