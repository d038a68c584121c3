"""The trial loop, of which there is no other, and the judge. Every part is a closure, so this is compiled once."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.engine.closure import invoke
from wampimuk.engine.sources.layout import (
    HEAD,
    OBJECTS,
    REFERENTS,
    SCENE_LENGTH,
    TARGET,
    THINGS,
    UTTERANCE_LENGTH,
    WORDS,
)
from wampimuk.learners.interface import END, READY, UNCHANGED

TRIALS, KNOWN, CHANGES, GOAL, LIMIT, LOOP, TURN, STATE, CLOCK = range(9)
"""The clock: trials so far, words known, and how often that has changed; the words and trials that stop the loop; the
addresses of the loop and of the learner's turn, and that turn's state."""


class LifetimeArrays(NamedTuple):
    clock: np.ndarray  # (CLOCK,) int64
    words: np.ndarray  # (gold words,) WORD
    numbers: np.ndarray  # (objects,) each object's number as the learner sees it
    beliefs: np.ndarray  # (all words + 1,) BELIEF
    trial: np.ndarray  # the one in hand


def run_trials(
    life: LifetimeArrays,
    told: bool,
    show: int,
    name: int,
    after_trial: int,
    on_change: int,
    write: int,
    situation: int,
    count: int,
    watch: bool,
) -> int:
    """Run up to `count` trials, leaving out any part that is 0.

    It stops early at the goal or the limit, when the learner needs room, or with `watch` when the known words change.
    """
    clock = life.clock
    trial = life.trial
    start = clock[TRIALS]
    changes = clock[CHANGES]
    end = start + min(count, clock[LIMIT] - start)
    while clock[STATE] == READY and clock[TRIALS] < end and clock[KNOWN] < clock[GOAL]:
        elapsed = clock[TRIALS]
        passed_over = invoke(show, situation, elapsed, elapsed - start, end - elapsed)
        clock[TRIALS] = elapsed + passed_over + 1
        if name:
            invoke(name, TARGET)
        for k in range(trial[HEAD, SCENE_LENGTH]):
            trial[OBJECTS, k] = life.numbers[np.uint64(trial[THINGS, k])]
        if told:
            for k in range(trial[HEAD, UTTERANCE_LENGTH]):
                word = trial[WORDS, k]
                trial[REFERENTS, k] = life.words[word]["referent"] if word < len(life.words) else -1
        clock[STATE] = invoke(clock[TURN], 1)
        judge(life, on_change)
        if after_trial:
            invoke(after_trial)
        if write:
            invoke(write, clock[TRIALS] - start - 1)
        if watch and clock[CHANGES] != changes:
            break
    return 0


@inline
def judge(life: LifetimeArrays, on_change: int) -> int:
    """Mark the answers that have changed: a word is known while its answer is right.

    `on_change` is told of each, with the change in the number of unknown words.
    """
    head = life.beliefs[len(life.beliefs) - 1]
    while head["next"] != END:
        word = head["next"]
        belief = life.beliefs[word]
        head["next"] = belief["next"]
        belief["next"] = UNCHANGED
        sign = 0
        if word < len(life.words):
            entry = life.words[word]
            known = belief["answer"] >= 0 and belief["answer"] == entry["referent"]
            if known != (entry["acquired"] > 0):
                entry["acquired"] = life.clock[TRIALS] if known else 0
                life.clock[KNOWN] += 1 if known else -1
                life.clock[CHANGES] += 1
                sign = -1 if known else 1
        if on_change:
            invoke(on_change, word, sign)
    return 0
