import numba
import numpy as np
import pytest
from scipy.sparse import coo_array

from wampimuk.envs.learner import BELIEF, Setting, Trial, clear_beliefs, has_room, hear
from wampimuk.registry import make_learner


@numba.njit
def compiled_hear(memory, beliefs, trial):
    hear(memory, beliefs, trial)


class Pupil:
    """A compiled learner that is shown trials one at a time, with no world around it."""

    def __init__(self, spec, words=4, objects=4, seed=0):
        self.learner, self.shape = make_learner(spec), (words, objects)
        self.learner.reset(Setting(words, objects, objects, words), np.random.default_rng(seed))
        self.beliefs = np.zeros(words + 1, BELIEF)
        clear_beliefs(self.beliefs)

    def hear(self, words, objects):
        while not has_room(self.learner.memory):
            self.learner.grow()
        none = np.empty(0, np.int32)
        compiled_hear(
            self.learner.memory,
            self.beliefs,
            Trial(np.array(words, np.int32), np.array(objects, np.int32), *[none] * 3),
        )
        return self

    @property
    def answers(self):
        return self.beliefs["answer"][:-1].tolist()

    @property
    def table(self):
        table = coo_array(self.learner.associations())
        return coo_array((table.data, table.coords), shape=self.shape).toarray()


@pytest.fixture
def pupil():
    return Pupil
