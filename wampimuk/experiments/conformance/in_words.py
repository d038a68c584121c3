"""The traits that let a word's hearings be played apart from the other words', or passed over."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from wampimuk.engine.driver import Driver
from wampimuk.engine.sources.trial_list import ListSource
from wampimuk.experiments.conformance.candidate import Broken, Candidate, only

_SEEDS = 60
_TRIALS = 40
_TOLERANCE = 5  # standard errors


class _Steps(NamedTuple):
    """Before the first trial and after each: (trials + 1, words)."""

    answers: np.ndarray
    firm: np.ndarray
    driver: Driver


def it_is_word_by_word(candidate: Candidate) -> None:
    """Each word must fare alike whether the words' hearings are mixed together, or its own come first or last."""
    if not candidate.traits.word_by_word:
        return
    words = candidate.plain_trials.words[:_TRIALS, 0]
    orders = np.arange(_TRIALS), np.argsort(words, kind="stable"), np.argsort(-words, kind="stable")
    for one, other in combinations([_times_known(candidate, order) for order in orders], 2):
        error = np.sqrt((one.var(axis=0) + other.var(axis=0)) / _SEEDS)
        if (abs(one.mean(axis=0) - other.mean(axis=0)) > _TOLERANCE * error).any():
            raise Broken("claims to be word_by_word, but how it learns a word depends on when the others are heard")


def it_is_firm(candidate: Candidate) -> None:
    if not candidate.traits.firm:
        return
    trials = candidate.plain_trials
    words = trials.words[:, 0]
    rows = np.arange(len(words))
    for seed in range(_SEEDS // 10):
        steps = _step_through(candidate, rows, seed)
        before = steps.answers[rows, words]
        shown = np.where(trials.objects < 0, -2, steps.driver.life.numbers[trials.objects])
        bound_to_stand = steps.firm[rows, words] & (shown == before[:, None]).any(axis=1)
        stands = (steps.answers[rows + 1, words] == before) & steps.firm[rows + 1, words]
        if (bound_to_stand & ~stands).any():
            raise Broken("gives up an answer that it calls firm, though its object is in the scene")


def _times_known(candidate: Candidate, order: np.ndarray) -> np.ndarray:
    """(seeds, words): after how many of its own hearings each word was known."""
    words = candidate.plain_trials.words[order, 0]
    counts = []
    for seed in range(1 if candidate.traits.deterministic else _SEEDS):
        steps = _step_through(candidate, order, seed)
        heard = words[:, None] == np.arange(steps.answers.shape[1])
        if np.diff(steps.answers, axis=0)[~heard].any():
            raise Broken("claims to be word_by_word, but changes its answer for a word that it did not hear")
        known = steps.answers[1:] == steps.driver.life.words["referent"]
        counts.append((known & heard).sum(axis=0))
    return np.array(counts)


def _step_through(candidate: Candidate, order: np.ndarray, seed: int) -> _Steps:
    trials = only(candidate.plain_trials, order)
    driver = Driver(ListSource(trials, trials.gold()), candidate.learner)
    trials_rng, learner_rng = np.random.default_rng(seed).spawn(2)
    driver.reset(trials_rng, learner_rng)
    answers = np.full((len(order) + 1, driver.setting.words), -1)
    firm = np.zeros(answers.shape, bool)
    for done in range(1, len(answers)):
        driver.run(1)
        answers[done] = driver.glimpse().answers
        if candidate.traits.firm:
            firm[done] = candidate.traits.firm(candidate.learner)
    return _Steps(answers, firm, driver)


CHECKS = it_is_word_by_word, it_is_firm
