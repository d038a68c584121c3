"""The rules for drawing a trial from a world, in two stages: `show` a scene, then `name` something in it.

Between the two, the scene is in the trial's THINGS with the target first, and `cells` holds the same as cells of P.
"""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import advance, below, hold, pick_slot, release, restart, uniform, uniform_at
from wampimuk.engine.closure import invoke
from wampimuk.engine.sources.layout import (
    CELLS,
    HEAD,
    IMAGES,
    SCENE_LENGTH,
    SENTENCES,
    SITUATION,
    THINGS,
    UTTERANCE_LENGTH,
    WORDS,
)

MIX = -1
"""In place of a situation: draw one from the mix on every trial."""

AHEAD = 64  # targets drawn at a time
QUICK = 0.2  # while this share of a situation is free, drawing again after a repeat soon succeeds
_U = np.uint64  # an unsigned index spares the check for a negative one


class WorldArrays(NamedTuple):
    """A cell is one non-zero entry of P; each situation's cells run from the likeliest down."""

    start: np.ndarray  # (situations + 1,) each situation's first cell
    slots: np.ndarray  # (cells,) SLOT
    tail: np.ndarray  # (cells,) the probability of this cell and the situation's later ones


class Speech(NamedTuple):
    labels: int
    chatter: int
    absent: float
    names: int  # the number of the first chatter word
    chatter_slots: np.ndarray  # (chatter words,) SLOT


def show(
    world: WorldArrays,
    mix: np.ndarray,
    targets: np.ndarray,
    rng: np.ndarray,
    cells: np.ndarray,
    trial: np.ndarray,
    known: np.ndarray,
    horizon: np.ndarray,
    distractors: int,
    situation: int,
    elapsed: int,
    done: int,
    left: int,
) -> int:
    """Show the next trial whose target is not `known`, or the last of those `left`; return how many were passed over.

    The trial whose number is in `horizon` is shown too, whatever its target.

    Targets are drawn in loops of their own, so that the processor overlaps their waits for memory. A target depends
    only on its trial's number, so drawing ahead, or cutting a visit in two, changes nothing.
    """
    idle, most = 0, min(left, horizon[0] - elapsed) - 1
    while True:
        ahead = (done + idle) % AHEAD
        count = min(AHEAD, ahead + left - idle)
        if ahead == 0:
            for k in range(count):
                targets[k, 0] = situation
                if situation == MIX:
                    targets[k, 0] = pick_slot(uniform_at(rng, 2 * (elapsed + idle + k)), mix, 0, len(mix))
            for k in range(count):
                first, end = world.start[_U(targets[k, 0])], world.start[_U(targets[k, 0] + 1)]
                targets[k, 1] = pick_slot(
                    uniform_at(rng, 2 * (elapsed + idle + k) + 1), world.slots, first, end - first
                )
        if len(known):
            while ahead < count and idle < most and known[_U(world.slots[_U(targets[ahead, 1])]["word"])]["acquired"]:
                ahead, idle = ahead + 1, idle + 1
        if ahead < count:
            break
    show_target(world, cells, trial, distractors, targets[ahead, 0], targets[ahead, 1], elapsed + idle)
    return idle


@inline
def show_target(
    world: WorldArrays, cells: np.ndarray, trial: np.ndarray, distractors: int, situation: int, cell: int, elapsed: int
) -> None:
    """Show a scene around this cell of P."""
    cells[0] = cell
    trial[HEAD, SITUATION] = situation
    size = invoke(distractors, situation, elapsed) if distractors else 1
    for k in range(size):
        trial[THINGS, k] = world.slots[_U(cells[k])]["word"]
    trial[HEAD, SCENE_LENGTH] = size


def draw_distractors(
    world: WorldArrays,
    taken: np.ndarray,
    rng: np.ndarray,
    scene: np.ndarray,
    most: int,
    apart: bool,
    crowded: int,
    situation: int,
    elapsed: int,
) -> int:
    """Add cells to the target's, one by one in proportion to P among those that remain, and return the scene's size.

    `taken` is all False between trials. If `apart`, each scene has random numbers of its own, so that passing over one
    changes no other. Where repeats would be common, `crowded` draws the same way.
    """
    if apart:
        restart(rng, elapsed)
    first = world.start[situation]
    cells = world.start[situation + 1] - first
    size, kept, held = min(most, cells), 1, hold(rng)
    taken[scene[0] - first] = True
    if size < cells and world.tail[first + size] > QUICK:
        while kept < size:  # all that are missing are drawn before the repeats are dropped, which needs no branch
            for k in range(kept, size):
                chance, held = advance(held)
                scene[_U(k)] = pick_slot(chance, world.slots, first, cells)
            for k in range(kept, size):
                cell = scene[_U(k)]
                scene[_U(kept)] = cell
                kept += not taken[_U(cell - first)]
                taken[_U(cell - first)] = True
        release(rng, held)
    else:
        invoke(crowded, first, cells, size)
    for k in range(size):
        taken[_U(scene[_U(k)] - first)] = False
    return size


def draw_crowded(
    world: WorldArrays, taken: np.ndarray, rng: np.ndarray, scene: np.ndarray, first: int, cells: int, size: int
) -> int:
    """Redrawing from the whole situation is quick until the likely cells are taken. Drawing from the likeliest free
    cell on always is: no taken cell after it outweighs it. If all will be in the scene, nothing need be drawn.
    """
    free = first
    for k in range(1, size):
        while taken[free - first]:
            free += 1
        cell, again = free if size == cells else scene[0], False
        while taken[cell - first]:
            if again and world.tail[free] <= QUICK:
                cell = _search_tail(world.tail, uniform(rng) * world.tail[free], free, first + cells)
            else:
                cell, again = pick_slot(uniform(rng), world.slots, first, cells), True
        taken[cell - first], scene[k] = True, cell
    return 0


@inline
def _search_tail(tail: np.ndarray, spot: float, low: int, high: int) -> int:
    while high - low > 1:
        middle = (low + high) // 2
        if tail[middle] > spot:
            low = middle
        else:
            high = middle
    return low


def name(rng: np.ndarray, cells: np.ndarray, trial: np.ndarray, more: int, media: int, place: int) -> int:
    """Name the object at this place in the scene, let `more` say the rest, and shuffle the scene."""
    cells[0], cells[place] = cells[place], cells[0]
    trial[THINGS, 0], trial[THINGS, place] = trial[THINGS, place], trial[THINGS, 0]
    trial[CELLS, 0], trial[WORDS, 0], trial[HEAD, UTTERANCE_LENGTH] = cells[0], trial[THINGS, 0], 1
    if more:
        invoke(more)
    if trial[HEAD, SCENE_LENGTH] > 1:
        held = hold(rng)
        for k in range(1, trial[HEAD, SCENE_LENGTH]):
            chance, held = advance(held)
            other = _U(int(chance * (k + 1)))
            trial[THINGS, _U(k)], trial[THINGS, other] = trial[THINGS, other], trial[THINGS, _U(k)]
        release(rng, held)
    return invoke(media) if media else 0


def say_more(speech: Speech, rng: np.ndarray, cells: np.ndarray, trial: np.ndarray) -> int:
    """Add further names and the chatter, in random order, and perhaps take the first one named out of the scene."""
    size = trial[HEAD, SCENE_LENGTH]
    labels = min(speech.labels, size)
    length = trial[HEAD, UTTERANCE_LENGTH] = labels + speech.chatter
    for k in range(1, labels):
        other = k + below(rng, size - k)
        cells[k], cells[other] = cells[other], cells[k]
        trial[THINGS, k], trial[THINGS, other] = trial[THINGS, other], trial[THINGS, k]
        trial[CELLS, k], trial[WORDS, k] = cells[k], trial[THINGS, k]
    for k in range(labels, length):
        rank = pick_slot(uniform(rng), speech.chatter_slots, 0, len(speech.chatter_slots))
        trial[CELLS, k], trial[WORDS, k] = -1, speech.names + rank
    for k in range(1, length):
        other = below(rng, k + 1)
        trial[WORDS, k], trial[WORDS, other] = trial[WORDS, other], trial[WORDS, k]
        trial[CELLS, k], trial[CELLS, other] = trial[CELLS, other], trial[CELLS, k]
    if speech.absent > 0 and uniform(rng) < speech.absent:
        trial[THINGS, 0], trial[HEAD, SCENE_LENGTH] = trial[THINGS, size - 1], size - 1
    return 0


def add_images(start: np.ndarray, rows: np.ndarray, rng: np.ndarray, trial: np.ndarray) -> int:
    """Give each object any one of its images."""
    for k in range(trial[HEAD, SCENE_LENGTH]):
        first, end = start[trial[THINGS, k]], start[trial[THINGS, k] + 1]
        trial[IMAGES, k] = rows[first + below(rng, end - first)]
    return 0


def add_media(images: int, start: np.ndarray, rows: np.ndarray, rng: np.ndarray, trial: np.ndarray) -> int:
    """Let `images` give each object its image, and give each name any one of its sentences."""
    invoke(images)
    for k in range(trial[HEAD, UTTERANCE_LENGTH]):
        trial[SENTENCES, k] = -1
        if trial[CELLS, k] >= 0:
            first, end = start[trial[WORDS, k]], start[trial[WORDS, k] + 1]
            trial[SENTENCES, k] = rows[first + below(rng, end - first)]
    return 0
