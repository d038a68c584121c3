"""What a particle filter does with a test: it predicts the response, and then reweighs its particles by it."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import compiled, inline
from wampimuk.engine.sources.trial_list import NONE
from wampimuk.experiments.trials.trial_table import Probes, TrialTable
from wampimuk.learners.choice import Rule, fill_chances

LEAST_CHANCE = 1e-9  # of a response, where the lapse is held at 0


class Predictions(NamedTuple):
    """For each probe, given the earlier responses to its word. Each is (probes,)."""

    accuracy: np.ndarray  # the chance of picking the target, or NaN if there is none
    logs: np.ndarray  # the log of the response's chance, or 0 if there is none
    variances: np.ndarray  # what it adds to the variance of the summed logs, which is 0 if they are exact


def empty_predictions(probes: Probes) -> Predictions:
    count = len(probes.questions)
    return Predictions(np.full(count, np.nan), np.zeros(count), np.zeros(count))


@compiled
def chances_of(strengths: np.ndarray, sizes: np.ndarray, rule: Rule) -> np.ndarray:
    """From strengths, as (questions, particles, width), to each pick's chance, as (questions, width, particles)."""
    questions, particles, width = strengths.shape
    chances = np.zeros((questions, width, particles))
    for question, size in enumerate(sizes):
        for particle in range(particles):
            fill_chances(strengths[question, particle, :size], rule, chances[question, :size, particle])
    return chances


@compiled
def weigh_histories(
    chances: np.ndarray, first_question: int, probes: Probes, order: np.ndarray, found: Predictions
) -> None:
    """Filter whole histories, with no resampling. `order` has their probes, one history after another."""
    weights = np.empty(chances.shape[2])
    history = NONE
    for probe in order:
        if probes.histories[probe] != history:
            history = probes.histories[probe]
            weights.fill(1 / len(weights))
        _weigh(chances[probes.questions[probe] - first_question], probes, probe, weights, found)


class Filters:
    """The filters of all the histories in some lists, which have one session each, to be taken stop by stop."""

    def __init__(self, table: TrialTable, questions: range, particles: int, found: Predictions) -> None:
        self._table = table
        self._found = found
        self._probes = table.probes_of(questions)
        asked = table.probes.questions[self._probes]
        self._stops = table.questions.stops[asked]
        _, firsts, self._histories = np.unique(table.probes.histories[self._probes], True, True)
        self.weights = np.full((len(firsts), particles), 1 / particles)  # a row for each history
        self.questions = asked[firsts]  # each history's first
        self.last_stops = np.zeros(len(firsts), np.int64)
        np.maximum.at(self.last_stops, self._histories, self._stops)

    def empty_strengths(self, asked: np.ndarray) -> np.ndarray:
        return np.zeros((len(asked), self.weights.shape[1], self._table.questions.offered.shape[1]))

    def weigh(self, stop: int, asked: np.ndarray, strengths: np.ndarray, rule: Rule) -> np.ndarray:
        """Take in the responses at a stop, and return the histories that they belong to."""
        here = self._stops == stop
        probes = self._probes[here]
        histories = self._histories[here]
        chances = chances_of(strengths, self._table.questions.sizes[asked], rule)
        rows = np.searchsorted(asked, self._table.probes.questions[probes])
        _weigh_each(chances, rows, self._table.probes, probes, self.weights, histories, self._found)
        return np.unique(histories)


@compiled
def _weigh_each(
    chances: np.ndarray,
    rows: np.ndarray,
    probes: Probes,
    chosen: np.ndarray,
    weights: np.ndarray,
    histories: np.ndarray,
    found: Predictions,
) -> None:
    for k, probe in enumerate(chosen):
        _weigh(chances[rows[k]], probes, probe, weights[histories[k]], found)


@inline
def _weigh(chances: np.ndarray, probes: Probes, probe: int, weights: np.ndarray, found: Predictions) -> None:
    target = probes.targets[probe]
    response = probes.responses[probe]
    if target != NONE:
        accuracy = 0.0
        for particle in range(len(weights)):
            accuracy += weights[particle] * chances[target, particle]
        found.accuracy[probe] = accuracy
    if response == NONE:
        return
    total = squares_before = squares_after = 0.0
    for particle in range(len(weights)):
        squares_before += weights[particle] ** 2
        weights[particle] *= max(chances[response, particle], LEAST_CHANCE)
        squares_after += weights[particle] ** 2
        total += weights[particle]
    for particle in range(len(weights)):
        weights[particle] *= 1 / total
    # The log of a sample's mean falls short by half its variance, which would count against a stochastic learner.
    variance = squares_after / total**2 - squares_before
    found.variances[probe] = variance
    found.logs[probe] = np.log(total) + variance / 2


@compiled
def count_copies(expected: np.ndarray, offset: float, copies: np.ndarray) -> None:
    """Round each expected number up or down, so that its mean is kept and the running sum is off by less than 1."""
    total = offset
    for particle in range(len(expected)):
        before = int(total)
        total += expected[particle]
        copies[particle] = int(total) - before
