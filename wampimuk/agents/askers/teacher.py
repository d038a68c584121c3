"""A partner who knows the lexicon and what the learner has heard and believes, and names what helps most."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import rule
from wampimuk.engine.asking.asker import Asker, Sight
from wampimuk.learners.eliminative import Candidates, Eliminative
from wampimuk.learners.interface import BELIEF, Setting, Trial, clear_beliefs

_eliminate = rule(Eliminative.hear)


class Notes(NamedTuple):
    """What a learner who forgot nothing would have ruled out."""

    candidates: Candidates
    beliefs: np.ndarray


class Teacher(Asker):
    """Names the unknown word that this scene would rid of most candidates, one never heard having them all.

    If the scene rules nothing out, it names any unknown word whose wrong answer is not there to be confirmed.
    """

    teaches = True

    def new_memory(self, setting: Setting) -> Notes:
        model, beliefs = Eliminative(), np.empty(setting.words + 1, BELIEF)
        model.reset(setting, np.random.default_rng(0))
        clear_beliefs(beliefs)
        return Notes(model.memory, beliefs)

    @staticmethod
    def hear(memory: Notes, trial: Trial) -> None:
        _eliminate(memory.candidates, memory.beliefs, trial)

    @staticmethod
    def weigh(memory: Notes, sight: Sight, weights: np.ndarray) -> None:
        candidates, present, most = memory.candidates, memory.candidates.present, 0.0
        for thing in sight.objects:
            present[thing] = True
        for k, word in enumerate(sight.lacking):
            if word >= 0:
                answer = sight.answers[word]["answer"]
                weights[k] = 0 if 0 <= answer < len(present) and present[answer] else 0.5
                if not candidates.counts[word]:
                    weights[k] += len(present)
                for thing in candidates.objects[word, : candidates.counts[word]]:
                    weights[k] += not present[thing]
                most = max(most, weights[k])
        for k, thing in enumerate(sight.objects):
            present[thing], weights[k] = False, weights[k] == most > 0
