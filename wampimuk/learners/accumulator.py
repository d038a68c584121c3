"""The learner for whom one hearing is not enough."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import check_number, check_whole
from wampimuk.base.sampling import stream, uniform
from wampimuk.datasets.people.norms import read_ease
from wampimuk.learners.interface import CompiledLearner, LearnerTraits, Setting, Trial, believe
from wampimuk.theories.accrual import Accrual


class Hits(NamedTuple):
    left: np.ndarray  # (words,) the effective hearings that each still needs
    log_chances: np.ndarray  # (words,) that a hearing on trial `at` is effective
    trials: np.ndarray  # (1,) so far; right only with growth, as otherwise a known word's trial may be passed over
    rng: np.ndarray
    growth: float
    at: float


class Accumulator(CompiledLearner):
    """Knows a word after several effective hearings. Like `fast`, it is told the referent.

    A hearing of word i on trial t is effective with chance

        min(1, chance * ease_i * (t / at) ^ growth)

    and the word is known for good from its `hits`-th effective hearing.

    Args:
        hits: The effective hearings that a word needs.
        chance: That a hearing is effective.
        growth: On trial t, that chance is multiplied by (t / `at`) to this power, up to 1.
        at: The trial on which the chance is `chance`.
        ease: A table with the columns `word` and `ease`, or a dict. It multiplies those words' chances.
    """

    def __init__(
        self,
        hits: int = 10,
        chance: float = 1.0,
        growth: float = 0.0,
        at: float = 1e6,
        ease: str | Path | Mapping[str, float] | None = None,
    ) -> None:
        self.hits = check_whole("hits", hits, 1, limits.HITS)
        self.chance = check_number("chance", chance, 1e-100, 1)
        self.growth = check_number("growth", growth, 0, 100)
        self.at = check_number("at", at, 1, limits.TRIALS)
        self.ease = ease
        self._theory = Accrual(self.hits, self.chance, self.growth, self.at, _ease_by_word(ease))
        self.traits = LearnerTraits(
            told=True,
            steady=True,
            restful=not self.growth,
            deterministic=self.chance == 1 and not (self.growth or self._theory.ease),
            reads_spellings=True,
            theory=self._theory,
        )

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        log_chances = np.zeros(setting.words)
        log_chances[: len(setting.spellings)] = np.log(self._theory.chances(setting.spellings))
        left = np.full(setting.words, self.hits, np.int32)
        self.memory = Hits(left, log_chances, np.zeros(1, np.int64), stream(rng), self.growth, self.at)

    @staticmethod
    def hear(memory: Hits, beliefs: np.ndarray, trial: Trial) -> None:
        memory.trials[0] += 1
        for k, word in enumerate(trial.words):
            if memory.left[word] and trial.referents[k] >= 0:
                log_chance = memory.log_chances[word]
                if memory.growth:
                    log_chance += memory.growth * math.log(memory.trials[0] / memory.at)
                effective = log_chance >= 0 or uniform(memory.rng) < math.exp(log_chance)
                memory.left[word] -= effective
                if not memory.left[word]:
                    believe(beliefs, word, trial.referents[k])


def _ease_by_word(ease: str | Path | Mapping[str, float] | None) -> dict[str, float]:
    if ease is None:
        return {}
    listed = ease if isinstance(ease, Mapping) else read_ease(Path(str(ease)).expanduser())
    return {word: check_number(f"the ease of {word!r}", each, 1e-100, 1e100) for word, each in listed.items()}
