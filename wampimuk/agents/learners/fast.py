"""The papers' ideal learner."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.envs.learner import CompiledLearner, Setting, Trial, believe, learning_rule


class Nothing(NamedTuple):
    """Its beliefs are all that it keeps."""

    unused: int = 0


class Fast(CompiledLearner):
    """Knows a word from its first hearing, because it is told the referent, even one that is absent."""

    told = ignores_known = deterministic = True
    memory = Nothing()

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        pass


@inline
def _hear(memory: Nothing, beliefs: np.ndarray, trial: Trial) -> None:
    for k in range(len(trial.words)):
        believe(beliefs, trial.words[k], trial.referents[k])


learning_rule(Nothing, _hear)
