"""The learner that counts."""

from typing import NamedTuple

import numpy as np

from wampimuk.learners.cues import weight
from wampimuk.learners.interface import LearnerTraits, Setting, Trial, believe
from wampimuk.learners.memory.associations import (
    Associations,
    TableLearner,
    empty_associations,
    said_before,
    strengthen,
)


class Cooccurrences(NamedTuple):
    table: Associations


class Cooccurrence(TableLearner):
    """Adds 1 to every pair of a word heard and an object seen.

    On a trial with the words W and the objects O:

        M(w, o) += 1    for w in W and o in O
    """

    traits = LearnerTraits(eliminates=True, steady=True, deterministic=True, separable=True)

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        self.memory = Cooccurrences(empty_associations(setting.words, setting.most_pairs))

    @staticmethod
    def hear(memory: Cooccurrences, beliefs: np.ndarray, trial: Trial) -> None:
        for k, word in enumerate(trial.words):
            if not said_before(trial.words, k):
                for j, thing in enumerate(trial.objects):
                    if weight(trial, j):
                        strengthen(memory.table, word, thing, weight(trial, j))
                believe(beliefs, word, memory.table.rows[word]["best"])
