"""The rules for drawing one trial: its scene and its utterance."""

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.envs.sampling import below, draw_slot, pick_slot, uniform, uniform_at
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
def draw_trial(table: Table, rules: Rules, scratch: Scratch, rng: np.ndarray, ahead: int, trial: np.ndarray) -> None:
    """Fill in all of `trial` but OBJECTS and REFERENTS, around the target in `scratch.targets[ahead]`."""
    situation = scratch.targets[ahead, 0]
    first = table.start[situation]
    cells = table.start[situation + 1] - first

    # The scene is built as cells, target first.
    scene = trial[THINGS]
    scene[0] = scratch.targets[ahead, 1]
    size = min(rules.scene_size, cells)
    if size > 1:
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
    for k in range(size):
        scene[k] = table.slots[scene[k]]["word"]
        if k > 0:
            _swap(scene, k, below(rng, k + 1))

    trial[HEAD, SITUATION], trial[HEAD, SCENE_LENGTH], trial[HEAD, UTTERANCE_LENGTH] = situation, size, length
    if len(table.media):
        for k in range(size):
            trial[IMAGES, k] = _draw_medium(table, rng, 0, scene[k])
        for k in range(length):
            trial[SENTENCES, k] = _draw_medium(table, rng, 1, trial[WORDS, k]) if trial[CELLS, k] >= 0 else -1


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
                if table.tail[free] > 0.2:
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
