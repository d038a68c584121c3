"""The queue for the one caregiver, which is first come, first served."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import stream, uniform
from wampimuk.engine.childhood.talk import DAY, Talk, add_interval

SIBLING = np.dtype([("asks", "f8"), ("bedtime", "f8"), ("span", "i8")])
"""When it next joins the queue; the end of its waking span; and how many of those it has begun."""


class Queue(NamedTuple):
    siblings: np.ndarray  # SIBLING
    awake: np.ndarray  # (spans of a day, 2)
    free: np.ndarray  # (1,) the end of the last turn
    rng: np.ndarray
    turn: float  # minutes
    play: float  # minutes between turns, on average


def new_queue(
    count: int, awake: Sequence[tuple[int, int]], turn: float, play: float, rng: np.random.Generator
) -> Queue:
    siblings = np.zeros(count, SIBLING)
    siblings["asks"] = -1  # so that each starts by going to play
    return Queue(siblings, np.array(awake, float), np.zeros(1), stream(rng), float(turn), float(play))


@inline
def share_out(queue: Queue, talk: Talk, place: int, start: float, end: float) -> None:
    """Add a visit's intervals. The child wants the caregiver all the time, but must queue again after each turn."""
    if not len(queue.siblings):
        add_interval(talk, place, start, end)
        return
    while start < end - 1e-6:
        _serve_siblings(queue, start)
        start = max(start, queue.free[0])
        if start < end:
            queue.free[0] = min(start + queue.turn, end)
            add_interval(talk, place, start, queue.free[0])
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
        queue.free[0] = now
        time = now
        while True:
            first["asks"] = time - queue.play * math.log1p(-uniform(queue.rng))
            if first["asks"] < first["bedtime"]:
                break
            day, span = divmod(first["span"], len(queue.awake))
            time = max(day * DAY + queue.awake[span, 0], now)
            first["bedtime"] = day * DAY + queue.awake[span, 1]
            first["span"] += 1
