"""The eliminative learner of Blythe, Smith and Smith (2010)."""

from typing import NamedTuple

import numpy as np

from wampimuk.base import limits
from wampimuk.base.compiled import inline
from wampimuk.envs.learner import NO_ANSWER, CompiledLearner, Setting, Trial, believe, learning_rule
from wampimuk.envs.options import Options
from wampimuk.envs.world import World


class Candidates(NamedTuple):
    objects: np.ndarray  # (words, scene_size): the first `counts[word]` of a row are that word's candidates
    counts: np.ndarray  # (words,)
    present: np.ndarray  # (objects,) bool, all False between trials


class Eliminative(CompiledLearner):
    """A word's candidates are the objects in every scene it was heard in. If none is left, it starts again."""

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        width = min(setting.scene_size, setting.objects)
        limits.check_limit("candidates (words times scene size)", setting.words * width, limits.CELLS)
        self.memory = Candidates(
            np.zeros((setting.words, width), np.int32),
            np.zeros(setting.words, np.int32),
            np.zeros(setting.objects, np.bool_),
        )

    def unlearnable(self, world: World, options: Options) -> np.ndarray:
        return inseparable_words(world, options)


@inline
def _hear(memory: Candidates, beliefs: np.ndarray, trial: Trial) -> None:
    for thing in trial.objects:
        memory.present[thing] = True
    for word in trial.words:
        row, kept = memory.objects[word], 0
        for k in range(memory.counts[word]):
            row[kept] = row[k]
            kept += memory.present[row[k]]
        if kept == 0:
            kept = len(trial.objects)
            for k in range(kept):
                row[k] = trial.objects[k]
        memory.counts[word] = kept
        believe(beliefs, word, row[0] if kept == 1 else NO_ANSWER)
    for thing in trial.objects:
        memory.present[thing] = False


learning_rule(Candidates, _hear)


def inseparable_words(world: World, options: Options) -> np.ndarray:
    """The words that are never heard without some other object, always the same one, in the scene."""
    if options.labels > 1 and options.absent > 0:
        return np.empty(0, np.int64)  # the other object can be the absent target
    holds = (world.by_word > 0).astype(np.int64)
    roomy = np.diff(world.probabilities.indptr) > options.scene_size  # here any other object can be left out
    confined = np.flatnonzero(holds @ roomy == 0)
    together = (holds[confined] @ holds.T).tocoo()
    always = together.data == np.diff(holds.indptr)[confined[together.row]]
    return confined[np.bincount(together.row[always], minlength=len(confined)) > 1]
