"""The learner for whom one hearing is not enough."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_number, check_whole
from wampimuk.base.sampling import stream, uniform
from wampimuk.datasets.people.norms import read_ease
from wampimuk.envs.learner import Accrual, CompiledLearner, LearnerTraits, Setting, Trial, believe


class Hits(NamedTuple):
    left: np.ndarray  # (words,) the effective hearings that each still needs
    chances: np.ndarray  # (words,) logs
    trials: np.ndarray  # (1,) so far; right only with growth, as otherwise a known word's trial may be passed over
    rng: np.ndarray
    growth: float
    at: float


class Accumulator(CompiledLearner):
    """Knows a word after several effective hearings. Like `fast`, it is told the referent.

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
        self.hits, self.chance = check_whole("hits", hits, 1, limits.HITS), check_number("chance", chance, 1e-100, 1)
        self.growth, self.at = check_number("growth", growth, 0, 100), check_number("at", at, 1, limits.TRIALS)
        self.ease = ease
        listed = ease if isinstance(ease, Mapping) else {} if ease is None else read_ease(Path(str(ease)).expanduser())
        self._ease = {word: check_number(f"the ease of {word!r}", each, 1e-100, 1e100) for word, each in listed.items()}
        sure = self.chance == 1 and not (self.growth or self._ease)
        self.traits = LearnerTraits(
            told=True, steady=True, restful=not self.growth, deterministic=sure, accumulates=self._accrual
        )

    def _accrual(self, words: Sequence[str]) -> Accrual:
        chances = np.full(len(words), self.chance)
        if self._ease:
            folded = {word.casefold(): ease for word, ease in self._ease.items()}
            found = np.array([self._ease.get(word) or folded.get(word.casefold(), np.nan) for word in words])
            if np.isnan(found).all():
                raise InputError(f"ease lists none of the words here: it has {next(iter(self._ease))!r} and the like")
            chances *= np.nan_to_num(found, nan=1)
        return Accrual(self.hits, chances if self.growth else np.minimum(chances, 1), self.growth, self.at)

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        chances = np.zeros(setting.words)
        chances[: len(setting.spellings)] = np.log(self._accrual(setting.spellings).chances)
        left, trials = np.full(setting.words, self.hits, np.int32), np.zeros(1, np.int64)
        self.memory = Hits(left, chances, trials, stream(rng), self.growth, self.at)

    @staticmethod
    def hear(memory: Hits, beliefs: np.ndarray, trial: Trial) -> None:
        memory.trials[0] += 1
        for k, word in enumerate(trial.words):
            if memory.left[word] and trial.referents[k] >= 0:
                chance = memory.chances[word]
                if memory.growth:
                    chance += memory.growth * math.log(memory.trials[0] / memory.at)
                memory.left[word] -= chance >= 0 or uniform(memory.rng) < math.exp(chance)
                if not memory.left[word]:
                    believe(beliefs, word, trial.referents[k])
