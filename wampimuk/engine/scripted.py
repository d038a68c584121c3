"""Lets a Python learner into the trial loop: it answers a block of trials, and the loop then plays those answers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from wampimuk.base.errors import InputError, check_whole
from wampimuk.engine.loop import LifetimeArrays
from wampimuk.engine.sources.source import Block
from wampimuk.learners.interface import NO_ANSWER, CompiledLearner, LearnerTraits, Setting, Trial, Trials, believe


class Scripted(CompiledLearner):
    def __init__(self, setting: Setting, traits: LearnerTraits, rows: int) -> None:
        self._setting = setting
        self._traits = traits
        self.memory = np.zeros((rows, setting.utterance_size), np.int32), np.zeros(1, np.int64)

    @staticmethod
    def hear(memory: tuple[np.ndarray, np.ndarray], beliefs: np.ndarray, trial: Trial) -> None:
        answers, cursor = memory
        for k in range(len(trial.words)):
            believe(beliefs, trial.words[k], answers[cursor[0], k])
        cursor[0] += 1

    def ask(self, learner: Any, block: Block, life: LifetimeArrays, before_trial: Callable[[], None] | None) -> None:
        """Show the learner these trials: all at once, or one by one if `before_trial` must come before each."""
        setting = self._setting
        name = type(learner).__name__
        beliefs = life.beliefs
        trials = self._shown(block, life)
        answers = learner.learn(trials) if before_trial is None else _one_by_one(learner, trials, before_trial)
        if self._traits.revises:
            if not isinstance(answers, Mapping):
                raise InputError(f"{name} revises, so its learn must return a dict from words to their answers")
            for word, answer in answers.items():
                word = check_whole(f"a word that {name} revises", word, 0, setting.words - 1)
                believe(beliefs, word, check_whole(f"an answer of {name}", answer, -1, setting.objects - 1))
            answers = beliefs["answer"][block.words]
        answers = np.asarray(answers)
        if answers.shape != block.words.shape or answers.dtype.kind not in "iu":
            raise InputError(f"{name}.learn must return whole numbers shaped like trials.words")
        self.memory[0][: len(answers)] = np.maximum(answers.astype(np.int64), -1)
        self.memory[1][0] = 0

    def _shown(self, block: Block, life: LifetimeArrays) -> Trials:
        """The trials as the learner sees them: objects renumbered, and every column at its full width."""
        words_shape = len(block.words), self._setting.utterance_size
        objects_shape = len(block.words), self._setting.scene_size
        objects = _widened(np.where(block.objects < 0, -1, life.numbers[block.objects]), objects_shape)
        referents = np.empty((len(block.words), 0), np.int32)
        if self._traits.told:
            gold = life.words["referent"]
            named = (block.words >= 0) & (block.words < len(gold))
            referents = np.where(named, gold[block.words * named], -1)
        weights = (objects >= 0).astype(np.float32)
        weights[:, : block.weights.shape[1]] *= block.weights
        return Trials(
            words=_widened(block.words, words_shape),
            objects=objects,
            sentences=_widened(block.sentences, words_shape),
            images=_widened(block.images, objects_shape),
            referents=referents,
            weights=weights,
        )

    def safe_trials(self, words: np.ndarray, missing: np.ndarray, wanted: int) -> int:
        """How many of these trials the learner can take in, so that only the last can bring `wanted` more words."""
        heard = words.ravel()
        places = np.flatnonzero((heard >= 0) & (heard < len(missing)))
        places = places[missing[heard[places]]]
        if len(places) >= wanted:
            firsts = np.sort(np.unique(heard[places], return_index=True)[1])
            if len(firsts) >= wanted:
                return int(places[firsts[wanted - 1]]) // words.shape[1] + 1
        return len(words)


class ScriptedRegions(Scripted):
    """For a learner that sees regions, whose answers the judge gives. A word that is heard gets one that is no object,
    so that agents, who see which words have answers, learn nothing of the judge's marks.
    """

    def __init__(self, setting: Setting, traits: LearnerTraits, rows: int) -> None:
        super().__init__(setting, traits, rows)
        self.memory = np.full(1, setting.objects, np.int32)

    @staticmethod
    def hear(memory: Any, beliefs: np.ndarray, trial: Trial) -> None:
        for word in trial.words:
            if beliefs[word]["answer"] == NO_ANSWER:
                believe(beliefs, word, memory[0])

    def ask(self, learner: Any, block: Block, life: LifetimeArrays, before_trial: Callable[[], None] | None) -> None:
        trials = self._shown(block, life)
        if before_trial is None:
            learner.learn(trials)
        else:
            _one_by_one(learner, trials, before_trial)

    def _shown(self, block: Block, life: LifetimeArrays) -> Trials:
        trials = super()._shown(block, life)
        shown = trials.objects >= 0
        is_referent = (trials.referents[:, :, None] == trials.objects[:, None, :]) & shown[:, None, :]
        referents = np.where(is_referent.any(axis=2), is_referent.argmax(axis=2), -1)
        places = np.where(shown, np.arange(shown.shape[1], dtype=np.int32), -1)
        return trials._replace(objects=places, referents=referents.astype(np.int32))

    def safe_trials(self, words: np.ndarray, missing: np.ndarray, wanted: int) -> int:
        """It is judged between blocks, and never within one."""
        return len(words)


def _one_by_one(learner: Any, trials: Trials, before_trial: Callable[[], None]) -> Any:
    answers = []
    for row in range(len(trials.words)):
        before_trial()
        answers.append(learner.learn(Trials(*(part[row : row + 1] for part in trials))))
    try:
        return answers[0] if len(answers) == 1 else np.concatenate(answers)
    except ValueError:  # they are not rows, which the caller reports
        return None


def _widened(part: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    found = np.full(shape, -1, np.int32)
    found[:, : part.shape[1]] = part
    return found
