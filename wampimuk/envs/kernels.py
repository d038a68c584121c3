"""The compiled trial loops. The single environment, the vector environment and batch runs all come here."""

from typing import Any

import numpy as np

from wampimuk.base.compiled import inline, kernel, prefetch
from wampimuk.envs.judging import judge, sample_curve, shift_lacks, tally
from wampimuk.envs.learner import Trial, has_room, hear
from wampimuk.envs.sampling import fill_slots, pick_slot
from wampimuk.envs.scenes import MIX, draw_targets, draw_trial, target_chance
from wampimuk.envs.state import (
    AHEAD,
    CHANGES,
    HEAD,
    IMAGES,
    KNOWN,
    OBJECTS,
    REFERENTS,
    SCENE_LENGTH,
    SENTENCES,
    THINGS,
    TRIALS,
    UTTERANCE_LENGTH,
    WORDS,
    Life,
    Rules,
    Scratch,
    Table,
)

_LEAD = 6  # copies


@inline
def is_over(rules: Rules, life: Life) -> bool:
    return life.clock[KNOWN] >= rules.goal or life.clock[TRIALS] >= rules.max_trials


@inline
def _renumber(life: Life, trial: np.ndarray) -> None:
    for k in range(trial[HEAD, SCENE_LENGTH]):
        trial[OBJECTS, k] = life.words[np.uint64(trial[THINGS, k])]["referent"]


@inline
def _play(table: Table, rules: Rules, life: Life, memory: Any, trial: np.ndarray) -> None:
    """Show a drawn trial to the learner, and judge the result."""
    size, length = trial[HEAD, SCENE_LENGTH], trial[HEAD, UTTERANCE_LENGTH]
    told = length if rules.told else 0
    for k in range(told):
        word = trial[WORDS, k]
        trial[REFERENTS, k] = life.words[word]["referent"] if word < len(life.words) else -1
    _renumber(life, trial)
    words, objects = trial[WORDS, :length], trial[OBJECTS, :size]
    life.clock[TRIALS] += 1
    shown = Trial(words, objects, trial[SENTENCES, :length], trial[IMAGES, :size], trial[REFERENTS, :told])
    hear(memory, life.beliefs, shown)
    judge(table, rules, life)
    if len(life.tallies):
        tally(rules, life, trial)


@inline
def _count_known(table: Table, life: Life, targets: np.ndarray) -> int:
    """How many of these targets come before the first whose word is unknown."""
    for k in range(len(targets)):
        if not life.words[table.slots[targets[k, 1]]["word"]]["acquired"]:
            return k
    return len(targets)


@inline
def run_trials(
    table: Table, rules: Rules, life: Life, scratch: Scratch, memory: Any, situation: int, count: int, watch: bool
) -> int:
    """Run up to `count` trials, and return how many ran.

    It stops early when the lifetime ends, when the learner needs room, or with `watch` when the known words change.
    """
    changes, done = life.clock[CHANGES], 0
    unwatched = rules.known_is_idle and not len(life.tallies) and len(scratch.trials) == 1
    while done < count:
        if is_over(rules, life) or not has_room(memory) or (watch and life.clock[CHANGES] != changes):
            break
        ahead = done % AHEAD
        if ahead == 0:
            draw_targets(table, scratch, life.rng[4:], situation, life.clock[TRIALS], count - done)
        if unwatched:
            # Only the clock need move. The last trial is always played, so that a scene is left in `scratch`.
            most = min(AHEAD - ahead, count - done - 1, rules.max_trials - life.clock[TRIALS])
            idle = _count_known(table, life, scratch.targets[ahead : ahead + most])
            if idle:
                life.clock[TRIALS] += idle
                done += idle
                continue
        trial = scratch.trials[done if len(scratch.trials) > 1 else 0]
        draw_trial(table, rules, scratch, life.rng, life.clock[TRIALS], ahead, trial)
        _play(table, rules, life, memory, trial)
        done += 1
    return done


@kernel
def visit(
    table: Table, rules: Rules, life: Life, scratch: Scratch, memory: Any, situation: int, count: int, watch: bool
) -> tuple[int, int, int]:
    """`run_trials`, for calls from Python. Returns the clock's TRIALS, KNOWN and CHANGES."""
    run_trials(table, rules, life, scratch, memory, situation, count, watch)
    return life.clock[TRIALS], life.clock[KNOWN], life.clock[CHANGES]


@inline
def _warm(table: Table, lives: Life, scratch: Scratch, situations: np.ndarray, current: int) -> None:
    """Start fetching what later copies' trials will touch, since together the copies outgrow the processor's caches.

    A far copy's target is needed to find its word, so that is fetched first, and the word's entries once it is near.
    """
    for c in (current + 2 * _LEAD, current + _LEAD):
        if c >= len(situations) or situations[c] == MIX:
            continue
        first, end = table.start[situations[c]], table.start[situations[c] + 1]
        chance = target_chance(lives.rng[c, 4:], lives.clock[c, TRIALS])
        if c > current + _LEAD:
            prefetch(table.slots, (first + int(chance * (end - first)),))
            continue
        cell = pick_slot(chance, table.slots, first, end - first)
        word = np.int64(table.slots[cell]["word"])
        prefetch(lives.words, (c, word))
        prefetch(lives.beliefs, (c, word))
        prefetch(lives.beliefs, (c, lives.beliefs.shape[1] - 1))
        prefetch(lives.met, (c, cell >> 3))
        prefetch(lives.tallies, (c, situations[c]))
        prefetch(lives.features, (c, situations[c], 0))


@kernel
def visit_all(
    table: Table,
    rules: Rules,
    lives: Life,
    scratch: Scratch,
    memory: Any,
    situations: np.ndarray,
    mixes: np.ndarray,
    count: int,
) -> None:
    """One visit in each of many lifetimes that share a world and a learner without a memory of its own."""
    for c in range(len(situations)):
        _warm(table, lives, scratch, situations, c)
        life = Life(
            lives.clock[c],
            lives.rng[c],
            lives.words[c],
            lives.beliefs[c],
            lives.tallies[c],
            lives.met[c],
            lives.counts[c],
            lives.lacks[c],
            lives.features[c],
            lives.curve[c],
        )
        if situations[c] == MIX:
            fill_slots(mixes[c], scratch.mix)
        run_trials(table, rules, life, scratch, memory, situations[c], count, False)


@kernel
def draw_block(table: Table, rules: Rules, life: Life, scratch: Scratch, situation: int, block: np.ndarray) -> None:
    """Draw trials without playing them."""
    for t in range(len(block)):
        if t % AHEAD == 0:
            draw_targets(table, scratch, life.rng[4:], situation, life.clock[TRIALS] + t, len(block) - t)
        draw_trial(table, rules, scratch, life.rng, life.clock[TRIALS] + t, t % AHEAD, block[t])


@kernel
def play_block(table: Table, rules: Rules, life: Life, memory: Any, block: np.ndarray) -> int:
    """Play trials drawn earlier, and return how many ran before the lifetime ended or the learner needed room."""
    for t in range(len(block)):
        if is_over(rules, life) or not has_room(memory):
            return t
        _play(table, rules, life, memory, block[t])
    return len(block)


@kernel
def lack_everything(table: Table, life: Life) -> None:
    for word in range(len(life.words)):
        shift_lacks(table, life, word, 1)


@kernel
def close_curve(rules: Rules, life: Life) -> None:
    sample_curve(rules, life, rules.max_trials)
