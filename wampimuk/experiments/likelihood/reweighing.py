"""The particle filter for a log in which no learning comes between the tests of a word."""

from typing import Any

import numpy as np

from wampimuk.experiments.likelihood.weights import Predictions, chances_of, empty_predictions, weigh_histories
from wampimuk.experiments.trials.participants import Participants
from wampimuk.experiments.trials.strengths import Batches
from wampimuk.experiments.trials.trial_table import TrialTable
from wampimuk.learners.choice import Rule


class Reweighing:
    """A response reweighs the particles for its word's later tests. With one particle, this is exact."""

    def __init__(self, table: TrialTable, learner: Any, particles: int, seed: int) -> None:
        self._table = table
        self._batches = Batches(table, Participants(table.lists, learner, particles, seed))
        self.keeps_strengths = len(self._batches) <= 1
        self._orders: dict[range, np.ndarray] = {}
        self._last_learner: Any = None
        self._last_batches: Any = ()

    def predict(self, learner: Any, rule: Rule) -> Predictions:
        found = empty_predictions(self._table.probes)
        for questions, strengths in self._strengths(learner):
            chances = chances_of(strengths, self._table.questions.sizes[questions.start : questions.stop], rule)
            weigh_histories(chances, questions.start, self._table.probes, self._order(questions), found)
        return found

    def _strengths(self, learner: Any) -> Any:
        """A search often changes the choice rule alone, so strengths that are few enough are kept."""
        if not self.keeps_strengths:
            return self._batches.strengths(learner)
        if learner is not self._last_learner:
            self._last_batches = list(self._batches.strengths(learner))
            self._last_learner = learner
        return self._last_batches

    def _order(self, questions: range) -> np.ndarray:
        if questions not in self._orders:
            probes = self._table.probes_of(questions)
            self._orders[questions] = probes[np.argsort(self._table.probes.histories[probes], kind="stable")]
        return self._orders[questions]
