"""Puts a learner through a corpus, and reads off what it made of it."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from wampimuk.base.errors import InputError
from wampimuk.engine.observer import Glimpse
from wampimuk.engine.sources.corpus import Corpus
from wampimuk.experiments.trials.participants import Participants
from wampimuk.learners.interface import learner_traits


class Pairs(NamedTuple):
    """Pairs of a word and an object, numbered as in the corpus, from one run or several."""

    runs: np.ndarray
    words: np.ndarray
    objects: np.ndarray
    scores: np.ndarray
    right: np.ndarray  # it is in the gold lexicon

    def where(self, which: np.ndarray) -> "Pairs":
        return Pairs(*(part[which] for part in self))


def joined(parts: list[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def hear(corpus: Corpus, participants: Participants, learner: Any, cut: float | None) -> Pairs:
    """Each participant's pairs, or those that score above a cut."""
    found = []
    for classroom, run, _ in participants.run(learner):
        driver = classroom.driver
        driver.confirm()
        words, seen, scores = candidates(driver.glimpse())
        objects = np.argsort(driver.life.numbers)[seen]
        pairs = Pairs(np.full(len(words), run), words, objects, scores, corpus.are_gold(words, objects))
        found.append(pairs if cut is None else pairs.where(scores > cut))
    return joined(found)


def candidates(glimpse: Glimpse) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words, objects and scores that a cut chooses from: every pair if it has a cut, or else its answers."""
    learner, setting = glimpse.learner, glimpse.setting
    traits = learner_traits(learner)
    if traits.scores is None:
        words, objects, scores = glimpse.strengths()
    else:
        table = coo_array(traits.scores(learner))
        fits = table.ndim == 2 and np.less_equal(table.shape, (setting.words, setting.objects)).all()
        if not (fits and np.isfinite(table.data).all()):
            raise InputError(f"the scores of {type(learner).__name__} must be finite, and words by objects")
        words = table.row
        objects = table.col
        scores = table.data
    if traits.cut:
        return words, objects, scores.astype(np.float64)
    answers = glimpse.answers
    answered = np.flatnonzero((answers >= 0) & (answers < setting.objects))
    of_answers = np.bincount(words, scores * (objects == answers[words]), setting.words)
    return answered, answers[answered], of_answers[answered]
