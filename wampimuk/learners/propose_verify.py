"""The propose-but-verify learner of Trueswell, Medina, Hafri and Gleitman (2013)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from wampimuk.base.errors import check_fraction, check_number
from wampimuk.base.sampling import stream, uniform
from wampimuk.learners.cues import is_heeded, pick
from wampimuk.learners.interface import NO_ANSWER, CompiledLearner, LearnerTraits, Setting, Trial, believe
from wampimuk.learners.memory.associations import pairs, said_before


class Proposals(NamedTuple):
    objects: np.ndarray  # (words,) each word's guess, or NO_ANSWER
    strengths: np.ndarray  # (words,)
    rng: np.ndarray
    alpha: float
    d: float


def _recall(learner: "ProposeVerify", confirmations: np.ndarray) -> np.ndarray:
    return np.minimum(learner.alpha + learner.d * confirmations, 1)


def _is_firm(learner: "ProposeVerify") -> np.ndarray:
    return learner.memory.strengths >= 1


class ProposeVerify(CompiledLearner):
    """Keeps one guess for each word, for as long as it is recalled and borne out.

    A word has a guess h and a chance s of recalling it. When it is heard with the objects O:

        s += d                         with chance min(s, 1), if h is in O
        h = any of O, and s = alpha    otherwise

    Args:
        alpha: The chance of recalling a new guess.
        d: What each confirmation adds to that chance.
    """

    traits = LearnerTraits(
        word_by_word=True,
        firm=_is_firm,
        separable=True,
        bounds={"alpha": (0.01, 1.0), "d": (0.0, 1.0)},
        choice="strongest",
        verifies=_recall,
    )

    def __init__(self, alpha: float = 0.26, d: float = 0.45) -> None:
        self.alpha = check_fraction("alpha", alpha, allow_one=True)
        self.d = check_number("d", d, 0, 1)
        self.traits = replace(self.traits, steady=self.alpha == 1)  # then it is Blythe et al.'s guess-and-test

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        objects = np.full(setting.words, NO_ANSWER, np.int32)
        self.memory = Proposals(objects, np.zeros(setting.words), stream(rng), self.alpha, self.d)

    def associations(self) -> coo_array:
        words = np.flatnonzero(self.memory.objects != NO_ANSWER)
        return pairs(words, self.memory.objects[words], self.memory.strengths[words])

    @staticmethod
    def hear(memory: Proposals, beliefs: np.ndarray, trial: Trial) -> None:
        for k, word in enumerate(trial.words):
            if said_before(trial.words, k):
                continue
            if is_heeded(trial, memory.objects[word]) and uniform(memory.rng) < memory.strengths[word]:
                memory.strengths[word] += memory.d
            else:
                guess = pick(trial, memory.rng)
                memory.objects[word] = guess
                memory.strengths[word] = memory.alpha
                believe(beliefs, word, guess)
