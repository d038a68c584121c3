"""Simulated participants get a list's optional columns, whether or not they share a memory."""

import numpy as np
import pytest

import wampimuk
from wampimuk.engine.sources.trial_list import TrialList
from wampimuk.experiments.trials.participants import Participants


class Adding:
    """Adds each object's weight times its image's number, and a thousand times the word's sentence's."""

    traits = wampimuk.LearnerTraits(separable=True)

    def reset(self, setting, rng):
        self.table = np.zeros((setting.words, setting.objects))

    def learn(self, trials):
        for (word,), objects, (sentence,), images, _, weights in zip(*trials, strict=True):
            shown = objects >= 0
            self.table[word, objects[shown]] += (weights * images)[shown] + 1000 * sentence
        return np.full(trials.words.shape, -1)


@pytest.mark.parametrize("shared", [False, True])
def test_cues_images_and_sentences_stay_with_their_objects_and_words(shared):
    trials = TrialList(
        words=np.array([[0], [1]], np.int32),
        objects=np.array([[0, 1, 2], [2, 1, -1]], np.int32),
        referents=np.array([0, 1]),
        object_count=3,
        stops=[2],
        weights=np.array([[1, 0.5, 0.25], [0.5, 1, 0]], np.float32),
        images=np.array([[4, 40, 400], [8, 80, -1]], np.int32),
        sentences=np.array([[1], [2]], np.int32),
        percepts=object(),
    )
    learner, found = Adding(), []
    for classroom, _, _ in Participants([trials], learner, 4, 0, shared).run(learner):
        table = learner.table[:, classroom.driver.life.numbers]
        found += [table[2 * k : 2 * k + 2, 3 * k : 3 * k + 3].tolist() for k in range(classroom.seats.at_once)]
    assert found == [[[1004, 1020, 1100], [0, 2080, 2004]]] * 4
