"""The rules for what follows a trial: which words are known, and what agents get to observe."""

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.envs.learner import END, NO_ANSWER, UNCHANGED
from wampimuk.envs.state import (
    CELLS,
    CHANGES,
    HEAD,
    KNOWN,
    POINT,
    SETTLED,
    SITUATION,
    TRIALS,
    UNHEARD,
    UTTERANCE_LENGTH,
    WORDS,
    Life,
    Rules,
    Table,
)


@inline
def judge(table: Table, rules: Rules, life: Life) -> None:
    """Mark the answers that the learner has changed: a word is known while its answer is right."""
    head = life.beliefs[len(life.beliefs) - 1]
    while head["next"] != END:
        word = head["next"]
        belief = life.beliefs[word]
        head["next"] = belief["next"]
        belief["next"] = UNCHANGED
        if word < len(life.words):
            entry = life.words[word]
            known = belief["answer"] == entry["referent"]
            if known != (entry["acquired"] > 0):
                sample_curve(rules, life, life.clock[TRIALS] - 1)
                entry["acquired"] = life.clock[TRIALS] if known else 0
                life.clock[KNOWN] += 1 if known else -1
                life.clock[CHANGES] += 1
                if len(life.lacks):
                    shift_lacks(table, life, word, -1 if known else 1)


@inline
def sample_curve(rules: Rules, life: Life, until: int) -> None:
    """The number of known words has stood unchanged up to trial `until`."""
    while life.clock[POINT] < len(life.curve) and rules.points[life.clock[POINT]] <= until:
        life.curve[life.clock[POINT]] = life.clock[KNOWN]
        life.clock[POINT] += 1


@inline
def shift_lacks(table: Table, life: Life, word: int, sign: int) -> None:
    """Add a word to the unknown ones, or with `sign` -1 take it away, and refresh the informed features."""
    for k in range(table.home_start[word], table.home_start[word + 1]):
        home = table.homes[k]
        situation = home["situation"]
        lack = life.lacks[situation]
        lack["words"] += sign
        if lack["words"] == 0:
            lack["probability"] = lack["advantage"] = 0.0
        else:
            # Rounding must not make a situation that still has unknown words look exhausted.
            lack["probability"] = max(lack["probability"] + sign * home["probability"], 1e-30)
            lack["advantage"] = max(lack["advantage"] + sign * home["advantage"], 1e-30)
        life.features[situation, 3] = min(lack["probability"], 1.0)
        life.features[situation, 4] = min(lack["advantage"] / len(life.words), 1.0)


@inline
def tally(rules: Rules, life: Life, trial: np.ndarray) -> None:
    """Count the names heard, and refresh the experience features. Only the learner's own beliefs are consulted."""
    situation = trial[HEAD, SITUATION]
    here = life.tallies[situation]
    here["trials"] += 1
    for k in range(trial[HEAD, UTTERANCE_LENGTH]):
        cell, word = trial[CELLS, k], trial[WORDS, k]
        if cell < 0:
            continue
        if len(life.counts):
            life.counts[cell] += 1
        byte = life.met[cell >> 3]
        here["types"] += 1 - (byte >> (cell & 7) & 1)
        life.met[cell >> 3] = byte | 1 << (cell & 7)

        entry = life.words[word]
        before = entry["open_in"]
        if before >= 0:
            life.tallies[before]["open"] -= 1
            _refresh(rules, life, before)
        if before == UNHEARD or life.beliefs[word]["answer"] == NO_ANSWER:
            entry["open_in"] = situation
            here["open"] += 1
        else:
            entry["open_in"] = SETTLED
    _refresh(rules, life, situation)


@inline
def _refresh(rules: Rules, life: Life, situation: int) -> None:
    here = life.tallies[situation]
    share = 1 / (1 + here["trials"] * rules.labels)
    life.features[situation, 0] = share
    life.features[situation, 1] = here["open"] * share
    life.features[situation, 2] = here["types"] * share
