"""Forgetting, laid over any learner: an answer lapses at an exponential rate, and hearing the word restores it."""

import math
from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.compiled import inline, kernel
from wampimuk.envs.judging import judge
from wampimuk.envs.learner import (
    BELIEF,
    END,
    NO_ANSWER,
    UNCHANGED,
    Trial,
    believe,
    clear_beliefs,
    has_room,
    hear,
    learning_rule,
)
from wampimuk.envs.sampling import below, stream, uniform
from wampimuk.envs.state import Life, Rules, Table

STATE = np.dtype([("now", "f8"), ("hazard", "f8"), ("fresh", "i8"), ("trial", "i8")])
"""The time, the hazard left before the next lapse, the number of fresh words, and the next place in `times`."""

TIMES = 2**16


class Retention(NamedTuple):
    beliefs: np.ndarray  # the learner's own, which never lapse
    fresh: np.ndarray  # (words,) starts with the words that have not lapsed since they were heard
    is_fresh: np.ndarray  # (words,) bool
    times: np.ndarray  # (TIMES,) of the coming trials
    state: np.ndarray  # (1,) STATE
    rng: np.ndarray
    rate: float


class Fading(NamedTuple):
    memory: Any  # the learner's
    retention: Retention


def new_retention(words: int, half_life: float, rng: np.random.Generator) -> Retention:
    beliefs, state = np.empty(words + 1, BELIEF), np.zeros(1, STATE)
    clear_beliefs(beliefs)
    state["hazard"] = rng.standard_exponential()
    lists = np.zeros(words, np.int32), np.zeros(words, np.bool_), np.zeros(TIMES)
    return Retention(beliefs, *lists, state, stream(rng), math.log(2) / half_life)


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
        retention.fresh[place], retention.is_fresh[word] = retention.fresh[state["fresh"]], False
        believe(beliefs, word, NO_ANSWER)
        state["hazard"] = -math.log1p(-uniform(retention.rng))
    state["hazard"] -= exposure * state["fresh"]


@inline
def _hear(fading: Fading, beliefs: np.ndarray, trial: Trial) -> None:
    retention = fading.retention
    state, own = retention.state[0], retention.beliefs
    _elapse(retention, beliefs, retention.times[state["trial"]])
    state["trial"] += 1
    hear(fading.memory, own, trial)
    for word in trial.words:
        if not retention.is_fresh[word]:
            retention.fresh[state["fresh"]], retention.is_fresh[word] = word, True
            state["fresh"] += 1
            believe(beliefs, word, own[word]["answer"])
    head = own[len(own) - 1]
    while head["next"] != END:
        word = head["next"]
        head["next"], own[word]["next"] = own[word]["next"], UNCHANGED
        if retention.is_fresh[word]:
            believe(beliefs, word, own[word]["answer"])


@inline
def _has_room(fading: Fading) -> bool:
    return has_room(fading.memory)


learning_rule(Fading, _hear, _has_room)


@kernel
def pass_time(table: Table, rules: Rules, life: Life, retention: Retention, until: float) -> None:
    """Let words lapse with no trial."""
    _elapse(retention, life.beliefs, until)
    judge(table, rules, life)
