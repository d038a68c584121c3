"""The learner that counts."""

from typing import NamedTuple

import numpy as np

from wampimuk.agents.learners import companions
from wampimuk.agents.learners.associations import (
    Associations,
    TableLearner,
    empty_associations,
    fits_a_trial,
    said_before,
    strengthen,
)
from wampimuk.base.compiled import inline
from wampimuk.envs.learner import Setting, Trial, believe, learning_rule
from wampimuk.envs.options import Options
from wampimuk.envs.world import World


class Counts(NamedTuple):
    table: Associations


class Cooccurrence(TableLearner):
    """Adds 1 to every pair of a word heard and an object seen."""

    deterministic = separable = True

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        self.memory = Counts(empty_associations(setting.words, setting.most_pairs))

    def unlearnable(self, world: World, options: Options) -> np.ndarray:
        return companions.accompanied(world, options)


@inline
def _hear(memory: Counts, beliefs: np.ndarray, trial: Trial) -> None:
    for k, word in enumerate(trial.words):
        if not said_before(trial.words, k):
            for thing in trial.objects:
                strengthen(memory.table, word, thing, 1.0)
            believe(beliefs, word, memory.table.rows[word]["best"])


@inline
def _has_room(memory: Counts) -> bool:
    return fits_a_trial(memory.table)


learning_rule(Counts, _hear, _has_room)
