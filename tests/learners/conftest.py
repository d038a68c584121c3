import numpy as np
import pytest
from scipy.sparse import coo_array

from wampimuk.engine.driver import Driver
from wampimuk.engine.sources.source import Gold, Source
from wampimuk.registry import make_learner


class Pupil(Source):
    """A compiled learner that is shown trials one at a time, with no world around it."""

    def __init__(self, spec, words=4, objects=4, seed=0, cued=False):
        self.learner, self.shape = make_learner(spec), (words, objects)
        self.gold = Gold([""] * words, [""] * objects, np.zeros(words, int))
        self.scene_size, self.utterance_size = objects, words
        self.cued = cued
        self.driver = Driver(self, self.learner)
        self.driver.reset(None, np.random.default_rng(seed))

    def fill(self, block, start):
        for part, numbers in zip((block.words, block.objects), self.trial, strict=True):
            part[0] = [*numbers, *[-1] * (part.shape[1] - len(numbers))]
        if self.cued:
            block.weights[0, : len(self.weights)] = self.weights
            self.check(block.rows(0, 1))
        return 1

    def hear(self, words, objects, weights=()):
        self.trial, self.weights = (words, objects), weights
        self.driver.run(1)
        return self

    @property
    def answers(self):
        return self.driver.glimpse().answers.tolist()

    @property
    def table(self):
        table = coo_array(self.learner.associations())
        return coo_array((table.data, table.coords), shape=self.shape).toarray()


@pytest.fixture
def pupil():
    return Pupil
