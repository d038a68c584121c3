"""The rules for drawing one trial: its scene and its utterance."""

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.envs.sampling import advance, below, draw_slot, hold, pick_slot, release, restart, uniform, uniform_at
from wampimuk.envs.state import (
    CELLS,
    HEAD,
    IMAGES,
    SCENE_LENGTH,
    SENTENCES,
    SITUATION,
    THINGS,
    UTTERANCE_LENGTH,
    WORDS,
    Rules,
    Scratch,
    Table,
)

MIX = -1
"""In place of a situation: draw one from Scratch.mix on every trial."""

_QUICK = 0.2  # while this share of a situation is free, drawing again after a repeat soon succeeds
_U = np.uint64  # an unsigned index spares the check for a negative one


@inline
def draw_targets(table: Table, scratch: Scratch, key: np.ndarray, situation: int, elapsed: int, count: int) -> None:
    """Put the situations and target cells of the next `count` trials, or as many as fit, in `scratch.targets`.

    Drawing them in a loop of their own lets the processor overlap their waits for memory. A trial's draws depend only
    on its number, so drawing ahead, or cutting a visit in two, changes nothing.
    """
    for k in range(min(count, len(scratch.targets))):
        place = situation
        if situation == MIX:
            place = pick_slot(uniform_at(key, 2 * (elapsed + k)), scratch.mix, 0, len(scratch.mix))
        scratch.targets[k, 0] = place
    for k in range(min(count, len(scratch.targets))):
        place = scratch.targets[k, 0]
        first, end = table.start[np.uint64(place)], table.start[np.uint64(place + 1)]
        scratch.targets[k, 1] = pick_slot(target_chance(key, elapsed + k), table.slots, first, end - first)


@inline
def target_chance(key: np.ndarray, elapsed: int) -> float:
    return uniform_at(key, 2 * elapsed + 1)


@inline
def draw_trial(
    table: Table, rules: Rules, scratch: Scratch, rng: np.ndarray, elapsed: int, ahead: int, trial: np.ndarray
) -> None:
    """Fill in all of `trial` but OBJECTS and REFERENTS, around the target in `scratch.targets[ahead]`."""
    if rules.scenes_apart:
        restart(rng, rng[4:], elapsed)
    situation = scratch.targets[ahead, 0]
    first = table.start[situation]
    cells = table.start[situation + 1] - first

    # The scene is built as cells, target first.
    scene = trial[THINGS]
    scene[0] = scratch.targets[ahead, 1]
    size = min(rules.scene_size, cells)
    if 1 < size < cells and table.tail[first + size] > _QUICK:
        _redraw_distractors(table, scratch.taken, rng, first, cells, scene[:size])
    elif size > 1:
        _draw_distractors(table, scratch.taken, rng, first, cells, scene[:size])

    length = min(rules.labels, size)
    for k in range(length):
        if k > 0:
            _swap(scene, k, k + below(rng, size - k))
        trial[CELLS, k] = scene[k]
        trial[WORDS, k] = table.slots[scene[k]]["word"]
    for _ in range(rules.chatter):
        trial[CELLS, length] = -1
        trial[WORDS, length] = (
            len(table.home_start) - 1 + draw_slot(rng, rules.chatter_slots, 0, len(rules.chatter_slots))
        )
        length += 1
    for k in range(1, length):
        other = below(rng, k + 1)
        _swap(trial[WORDS], k, other)
        _swap(trial[CELLS], k, other)

    if rules.absent > 0 and uniform(rng) < rules.absent:
        size -= 1
        scene[0] = scene[size]
    _lay_out(table, rng, scene[:size])

    trial[HEAD, SITUATION], trial[HEAD, SCENE_LENGTH], trial[HEAD, UTTERANCE_LENGTH] = situation, size, length
    if len(table.media):
        for k in range(size):
            trial[IMAGES, k] = _draw_medium(table, rng, 0, scene[k])
        for k in range(length):
            trial[SENTENCES, k] = _draw_medium(table, rng, 1, trial[WORDS, k]) if trial[CELLS, k] >= 0 else -1


@inline
def _lay_out(table: Table, rng: np.ndarray, scene: np.ndarray) -> None:
    """Turn cells into pairs, in random order."""
    if len(scene):
        scene[0] = table.slots[_U(scene[0])]["word"]
    if len(scene) > 1:
        held = hold(rng)
        for k in range(1, len(scene)):
            chance, held = advance(held)
            pair, other = table.slots[_U(scene[_U(k)])]["word"], _U(int(chance * (k + 1)))
            scene[_U(k)] = scene[other]
            scene[other] = pair
        release(rng, held)


@inline
def _redraw_distractors(
    table: Table, taken: np.ndarray, rng: np.ndarray, first: int, cells: int, scene: np.ndarray
) -> None:
    """`_draw_distractors`, draw for draw, where it would never turn to the tail.

    All that are missing are drawn before the repeats are dropped, so the draws overlap and need no branch.
    """
    taken[scene[0] - first] = True
    held, kept = hold(rng), 1
    while kept < len(scene):
        for k in range(kept, len(scene)):
            chance, held = advance(held)
            scene[_U(k)] = pick_slot(chance, table.slots, first, cells)
        for k in range(kept, len(scene)):
            cell = scene[_U(k)]
            scene[_U(kept)] = cell
            kept += not taken[_U(cell - first)]
            taken[_U(cell - first)] = True
    release(rng, held)
    for k in range(len(scene)):
        taken[_U(scene[_U(k)] - first)] = False


@inline
def _draw_distractors(
    table: Table, taken: np.ndarray, rng: np.ndarray, first: int, cells: int, scene: np.ndarray
) -> None:
    """Draw cells one by one, in proportion to P among those that remain."""
    taken[scene[0] - first] = True
    free = first
    for k in range(1, len(scene)):
        while taken[free - first]:
            free += 1
        if len(scene) == cells:
            cell = free  # all will be in the scene, which is shuffled afterwards
        else:
            # Redrawing from the whole situation is quick until the likely cells are taken. Drawing from the likeliest
            # free cell on always is: no taken cell after it outweighs it.
            cell = draw_slot(rng, table.slots, first, cells)
            while taken[cell - first]:
                if table.tail[free] > _QUICK:
                    cell = draw_slot(rng, table.slots, first, cells)
                else:
                    cell = _draw_from_tail(table.tail, rng, free, first + cells)
        taken[cell - first] = True
        scene[k] = cell
    for cell in scene:
        taken[cell - first] = False


@inline
def _draw_from_tail(tail: np.ndarray, rng: np.ndarray, low: int, high: int) -> int:
    spot = uniform(rng) * tail[low]
    while high - low > 1:
        middle = (low + high) // 2
        if tail[middle] > spot:
            low = middle
        else:
            high = middle
    return low


@inline
def _draw_medium(table: Table, rng: np.ndarray, kind: int, pair: int) -> int:
    first = table.media_start[kind, pair]
    return table.media[first + below(rng, table.media_start[kind, pair + 1] - first)]


@inline
def _swap(values: np.ndarray, i: int, j: int) -> None:
    values[i], values[j] = values[j], values[i]
