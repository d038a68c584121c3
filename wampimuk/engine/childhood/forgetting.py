"""Forgetting, laid over any learner: an answer lapses at an exponential rate, and hearing the word restores it."""

import math
from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import below, stream, uniform
from wampimuk.engine.childhood.talk import Talk, time_of
from wampimuk.engine.closure import invoke
from wampimuk.engine.loop import TRIALS
from wampimuk.engine.sources.layout import HEAD, UTTERANCE_LENGTH, WORDS
from wampimuk.learners.interface import BELIEF, END, NO_ANSWER, UNCHANGED, believe, clear_beliefs

STATE = np.dtype([("now", "f8"), ("until", "f8"), ("hazard", "f8"), ("fresh", "i8"), ("interval", "i8")])
"""The time, the time to move on to, the hazard left before a lapse, the fresh words, and the interval under way."""


class Retention(NamedTuple):
    beliefs: np.ndarray  # the learner's own, which never lapse
    fresh: np.ndarray  # (words,) starts with the words that have not lapsed since they were heard
    is_fresh: np.ndarray  # (words,) bool
    horizon: np.ndarray  # (1,) the source's: no word lapses before this trial, so known words can be passed over
    state: np.ndarray  # (1,) STATE
    rng: np.ndarray
    rate: float


def new_retention(words: int, half_life: float, horizon: np.ndarray, rng: np.random.Generator) -> Retention:
    beliefs = np.empty(words + 1, BELIEF)
    clear_beliefs(beliefs)
    state = np.zeros(1, STATE)
    state["hazard"] = rng.standard_exponential()
    fresh = np.zeros(words, np.int32)
    is_fresh = np.zeros(words, np.bool_)
    return Retention(beliefs, fresh, is_fresh, horizon, state, stream(rng), math.log(2) / half_life)


@inline
def _elapse(retention: Retention, beliefs: np.ndarray, until: float) -> None:
    """Of n fresh words the next lapses at n times the rate, and is any of them alike."""
    state = retention.state[0]
    exposure = retention.rate * max(until - state["now"], 0.0)
    state["now"] = until
    while state["hazard"] < exposure * state["fresh"]:
        exposure -= state["hazard"] / state["fresh"]
        place = below(retention.rng, state["fresh"])
        word = retention.fresh[place]
        state["fresh"] -= 1
        retention.fresh[place] = retention.fresh[state["fresh"]]
        retention.is_fresh[word] = False
        believe(beliefs, word, NO_ANSWER)
        state["hazard"] = -math.log1p(-uniform(retention.rng))
    state["hazard"] -= exposure * state["fresh"]


def fade(
    retention: Retention,
    talk: Talk,
    clock: np.ndarray,
    beliefs: np.ndarray,
    trial: np.ndarray,
    learner: int,
    hearing: bool,
) -> int:
    """Stands in for the learner's turn. Without `hearing`, words lapse up to the time `until`."""
    state = retention.state[0]
    while hearing and talk.intervals[state["interval"]]["due"] < clock[TRIALS]:
        state["interval"] += 1
    interval = talk.intervals[state["interval"]]
    now = time_of(interval, talk.pace, clock[TRIALS]) if hearing else max(state["until"], state["now"])
    _elapse(retention, beliefs, now)
    outcome = invoke(learner, hearing)
    safe_trials = 0.0  # before the next lapse
    if hearing:
        _refresh(retention, beliefs, trial[WORDS, : trial[HEAD, UTTERANCE_LENGTH]])
        safe_trials = state["hazard"] / (retention.rate * max(state["fresh"], 1)) * talk.pace
    _pass_on_changes(retention, beliefs)
    left_in_interval = max(interval["due"] - clock[TRIALS], 0)
    retention.horizon[0] = clock[TRIALS] + 1 + int(min(safe_trials, left_in_interval))
    return outcome


@inline
def _refresh(retention: Retention, beliefs: np.ndarray, heard: np.ndarray) -> None:
    """Restore the answers of the words just heard."""
    state = retention.state[0]
    for word in heard:
        if not retention.is_fresh[word]:
            retention.is_fresh[word] = True
            retention.fresh[state["fresh"]] = word
            state["fresh"] += 1
            believe(beliefs, word, retention.beliefs[word]["answer"])


@inline
def _pass_on_changes(retention: Retention, beliefs: np.ndarray) -> None:
    """Give the judge those of the learner's changed answers that have not lapsed."""
    own = retention.beliefs
    head = own[len(own) - 1]
    while head["next"] != END:
        word = head["next"]
        head["next"] = own[word]["next"]
        own[word]["next"] = UNCHANGED
        if retention.is_fresh[word]:
            believe(beliefs, word, own[word]["answer"])
