"""The intervals in which a child is talked to. Trials are evenly spaced in them. Times are minutes since birth."""

from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.engine.closure import invoke
from wampimuk.engine.loop import TRIALS
from wampimuk.engine.sources.scenes import MIX

DAY = 24 * 60

INTERVAL = np.dtype([("start", "f8"), ("end", "f8"), ("before", "f8"), ("due", "i8"), ("place", "i8")])
"""Its times, the minutes of talk before it, the trials by its end, and its situation, or -1 - k for the kth mix."""


class Talk(NamedTuple):
    intervals: np.ndarray  # INTERVAL, with room for more
    used: np.ndarray  # (1,) the intervals so far
    minutes: np.ndarray  # (1,) their total length
    pace: float  # trials a minute


def new_talk(most_intervals: int, pace: float) -> Talk:
    return Talk(np.empty(most_intervals, INTERVAL), np.zeros(1, np.int64), np.zeros(1), pace)


@inline
def add_interval(talk: Talk, place: int, start: float, end: float) -> None:
    interval = talk.intervals[talk.used[0]]
    interval["start"], interval["end"] = start, end
    interval["place"] = place
    interval["before"] = talk.minutes[0]
    talk.minutes[0] = talk.minutes[0] + end - start
    # Rounding must not put off a trial that ends an interval.
    interval["due"] = int(talk.minutes[0] * talk.pace * (1 + 1e-12))
    talk.used[0] += 1


@inline
def time_of(interval: Any, pace: float, trial: Any) -> Any:
    """Of a trial in this interval, counted from 1 at birth."""
    return interval["start"] + trial / pace - interval["before"]


def playable_end(talk: Talk, first: int, moving: bool) -> int:
    """The end of the intervals from `first` that one call can play: in one place, or if `moving` with one mix."""
    kept = talk.intervals[first]["place"]
    for k in range(first, talk.used[0]):
        place = talk.intervals[k]["place"]
        two_mixes = max(place, kept) < 0
        if place != kept and (two_mixes or not moving):
            return k
        kept = min(kept, place)
    return talk.used[0]


def tour(talk: Talk, cursor: np.ndarray, clock: np.ndarray, loop: int, _situation: int, count: int) -> int:
    """Stands in for the trial loop, and calls it for each place in turn. `cursor` keeps the interval under way."""
    intervals = talk.intervals
    end = clock[TRIALS] + count
    while clock[TRIALS] < end:
        while intervals[cursor[0]]["due"] <= clock[TRIALS]:
            cursor[0] += 1
        last = cursor[0]
        while intervals[last]["due"] < end and intervals[last + 1]["place"] == intervals[last]["place"]:
            last += 1
        due = min(intervals[last]["due"], end)
        invoke(loop, max(intervals[last]["place"], MIX), due - clock[TRIALS], 0)
        if clock[TRIALS] < due:
            break
    return 0
