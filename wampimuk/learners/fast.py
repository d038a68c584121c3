"""The papers' ideal learner."""

import numpy as np

from wampimuk.learners.interface import CompiledLearner, LearnerTraits, Setting, Trial, believe


class Fast(CompiledLearner):
    """Knows a word from its first hearing, because it is told the referent, even one that is absent.

    This is the learner of Hidaka, Torii and Kachergis (2017). For each word w that is heard:

        answer(w) = referent(w)
    """

    traits = LearnerTraits(told=True, ideal=True, steady=True, deterministic=True)
    memory = ()  # its beliefs are all that it keeps

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        pass

    @staticmethod
    def hear(memory: tuple[()], beliefs: np.ndarray, trial: Trial) -> None:
        for k in range(len(trial.words)):
            believe(beliefs, trial.words[k], trial.referents[k])
