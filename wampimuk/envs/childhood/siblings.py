"""The queue for the one caregiver, which is first come, first served."""

import math
from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import stream, uniform
from wampimuk.envs.childhood.routine import DAY, Routine
from wampimuk.envs.childhood.spells import Spells, add_spell

SIBLING = np.dtype([("asks", "f8"), ("bedtime", "f8"), ("span", "i8")])
"""When it next joins the queue; the end of its waking span; and how many of those it has begun."""


class Queue(NamedTuple):
    siblings: np.ndarray  # SIBLING
    awake: np.ndarray  # (spans of a day, 2)
    free: np.ndarray  # (1,) the end of the last turn
    rng: np.ndarray
    turn: float
    play: float


def new_queue(routine: Routine, rng: np.random.Generator) -> Queue:
    siblings, awake = np.zeros(routine.siblings, SIBLING), np.array(routine.awake, float)
    siblings["asks"] = -1  # so that each starts by going to play
    return Queue(siblings, awake, np.zeros(1), stream(rng), float(routine.turn_minutes), float(routine.play_minutes))


@inline
def share_out(queue: Queue, spells: Spells, place: int, start: float, end: float) -> None:
    """Add a visit's spells. The child wants the caregiver all the time, but must queue again after each turn."""
    if not len(queue.siblings):
        add_spell(spells, place, start, end)
        return
    while start < end - 1e-6:
        _serve_siblings(queue, start)
        start = max(start, queue.free[0])
        if start < end:
            queue.free[0] = min(start + queue.turn, end)
            add_spell(spells, place, start, queue.free[0])
            start = queue.free[0]


@inline
def _serve_siblings(queue: Queue, before: float) -> None:
    """Each plays for a random time, then queues for a turn. They keep the child's hours, and come along on trips."""
    while True:
        first = queue.siblings[0]
        for k in range(1, len(queue.siblings)):
            if queue.siblings[k]["asks"] < first["asks"]:
                first = queue.siblings[k]
        if first["asks"] >= before:
            return
        begun = max(first["asks"], queue.free[0])
        now = max(begun, min(begun + queue.turn, first["bedtime"]))
        queue.free[0], time = now, now
        while True:
            first["asks"] = time - queue.play * math.log1p(-uniform(queue.rng))
            if first["asks"] < first["bedtime"]:
                break
            day, span = divmod(first["span"], len(queue.awake))
            time, first["bedtime"] = max(day * DAY + queue.awake[span, 0], now), day * DAY + queue.awake[span, 1]
            first["span"] += 1
