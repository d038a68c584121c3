"""Puts a learner through a corpus, and reads off what it made of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from wampimuk.base.errors import InputError
from wampimuk.envs.core.driver import Driver
from wampimuk.envs.gym.environment import release_learner
from wampimuk.envs.trials.corpus import Corpus
from wampimuk.experiments.simulate.streams import LEARNER, TRIALS, stream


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


class Listener:
    """Serves every learner of one family. Run i draws the same random numbers for each, which steadies a search."""

    def __init__(self, corpus: Corpus, learner: Any, seed: int) -> None:
        self.corpus, self._seed, self._driver = corpus, seed, Driver(corpus, learner)
        if self._driver.traits.told and not corpus.pairs:
            raise InputError(f"{type(learner).__name__} is told each word's referent, so it needs a gold lexicon")
        words, objects = (
            {name: k for k, name in enumerate(names)} for names in (corpus.gold.words, corpus.gold.objects)
        )
        self._gold = [words[word] * len(objects) + objects[thing] for word, thing in corpus.possible]

    def hear(
        self, learner: Any, runs: int, cut: float | None, advance: Callable[[float], None], searching: bool = False
    ) -> Pairs:
        """Each run's pairs, or those that score above a cut. A search has runs of its own."""
        release_learner(learner)
        driver, found, count = self._driver, [], len(self.corpus.gold.objects)
        driver.learner = learner
        for run in range(runs):
            trials_rng, learner_rng = (stream(self._seed, run, part, int(searching)) for part in (TRIALS, LEARNER))
            driver.reset(trials_rng, learner_rng, run)
            driver.run(self.corpus.length)
            driver.confirm()
            words, seen, scores = self._candidates()
            parts = np.full(len(words), run), words, np.argsort(driver.life.numbers)[seen], scores
            found.append(parts if cut is None else tuple(part[scores > cut] for part in parts))
            advance(1)
        numbers, words, objects, scores = map(np.concatenate, zip(*found, strict=True))
        return Pairs(numbers, words, objects, scores, np.isin(words.astype(np.int64) * count + objects, self._gold))

    def _candidates(self) -> tuple[np.ndarray, ...]:
        """The words, objects and scores that a cut chooses from: every pair if it has a cut, or else its answers."""
        driver, sizes = self._driver, (self._driver.setting.words, self._driver.setting.objects)
        if driver.traits.scores is None:
            words, objects, scores = driver.glimpse().strengths()
        else:
            table = coo_array(driver.traits.scores(driver.learner))
            if table.ndim != 2 or np.greater(table.shape, sizes).any() or not np.isfinite(table.data).all():
                raise InputError(f"the scores of {type(driver.learner).__name__} must be finite, and words by objects")
            words, objects, scores = table.row, table.col, table.data
        if driver.traits.cut:
            return words, objects, scores.astype(np.float64)
        answers = driver.glimpse().answers
        answered = np.flatnonzero((answers >= 0) & (answers < sizes[1]))
        return answered, answers[answered], np.bincount(words, scores * (objects == answers[words]), sizes[0])[answered]
