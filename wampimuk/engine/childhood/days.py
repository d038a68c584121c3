"""A child's comings and goings, visit by visit, from one decision or test to the next."""

from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import uniform
from wampimuk.engine.childhood.siblings import Queue, share_out
from wampimuk.engine.childhood.talk import DAY, Talk
from wampimuk.engine.closure import Closure

STRETCH = np.dtype([("waking", "f8"), ("end", "f8"), ("offer", "i8"), ("ends_span", "?"), ("ends_day", "?")])
"""A time of the week in which the choice stays the same: the start of its waking span, its own end, and the number of
what is on offer, or NOTHING."""

DOING = np.dtype(
    [
        ("day", "i8"),
        ("stretch", "i8"),
        ("here", "i8"),  # the situation that the child has gone out to, or HOME
        ("time", "f8"),  # of day
        ("way_home", "f8"),  # minutes
        ("leave", "f8"),  # the time at which it must leave
        ("travelled", "f8"),  # minutes, in all
    ]
)

NOTHING = -1
HOME = -1
UNDECIDED = 2**62  # in place of a place


class Week(NamedTuple):
    stretches: np.ndarray  # STRETCH
    leave: np.ndarray  # (stretches, kinds of place) when a child who sets out then must start for home
    kinds: np.ndarray  # (situations,)
    travel: np.ndarray  # (situations,) minutes from home
    visit: float  # minutes


class Draws(NamedTuple):
    """A fixed mix's visits. It is empty for any other agent."""

    start: np.ndarray  # (offers + 1,) each offer's first entry
    places: np.ndarray  # as in an interval of talk
    bounds: np.ndarray  # the chance of this place or an earlier one of its offer
    rng: np.ndarray


class Days:
    """Lives through the weeks, and adds the intervals of each visit to `talk`."""

    def __init__(self, week: Week, draws: Draws, queue: Queue, talk: Talk) -> None:
        self._offers = week.stretches["offer"].tolist()
        self._doing = np.zeros(1, DOING)
        self._doing["here"] = HOME
        self._doing["time"] = week.stretches["waking"][0]
        self._live = Closure(_live, week, self._doing, draws, queue, talk)

    def live(self, until_day: int, place: int) -> bool:
        """Visit `place`, unless it is UNDECIDED, and go on. Return True on stopping early, for a decision."""
        return bool(self._live(until_day, place))

    def decision(self) -> tuple[float, int]:
        """The time of the decision that it has stopped for, and the number of what is on offer."""
        day, stretch, _, time, *_ = self._doing.item(0)
        return day * DAY + time, self._offers[stretch]

    @property
    def minutes_travelled(self) -> float:
        return float(self._doing["travelled"][0])


def _live(week: Week, state: np.ndarray, draws: Draws, queue: Queue, talk: Talk, until: int, place: int) -> bool:
    """Go on until that day or the next decision. A waking span starts and ends at home, and every journey passes it."""
    doing = state[0]
    while doing["day"] < until:
        stretch = week.stretches[doing["stretch"]]
        if doing["time"] + doing["way_home"] >= stretch["end"]:
            doing["stretch"] = (doing["stretch"] + 1) % len(week.stretches)
            doing["day"] += stretch["ends_day"]
            if stretch["ends_span"]:
                _go_home(doing, week.stretches[doing["stretch"]]["waking"])
        elif stretch["offer"] == NOTHING:
            _go_home(doing, stretch["end"])
        elif place == UNDECIDED and not len(draws.places):
            return True
        else:
            only_choice = False
            if place == UNDECIDED:
                place, only_choice = _draw(draws, stretch["offer"])
            arrival = _visit(week, doing, place, only_choice)
            if doing["time"] > arrival:
                midnight = doing["day"] * DAY
                share_out(queue, talk, place, midnight + arrival, midnight + doing["time"])
            place = UNDECIDED
    return False


@inline
def _go_home(doing: Any, time: float) -> None:
    doing["travelled"] += doing["way_home"]
    doing["here"] = HOME
    doing["way_home"] = 0.0
    doing["time"] = time


@inline
def _draw(draws: Draws, offer: int) -> tuple[int, bool]:
    """A place, and whether it is the only one."""
    low, high = draws.start[offer], draws.start[offer + 1] - 1
    if low == high:
        return draws.places[low], True
    spot = uniform(draws.rng)
    while low < high:
        middle = (low + high) // 2
        if draws.bounds[middle] <= spot:
            low = middle + 1
        else:
            high = middle
    return draws.places[low], False


@inline
def _visit(week: Week, doing: Any, place: int, only_choice: bool) -> float:
    """Go there and stay, and return the time of arrival. An only choice at home lasts as long as it can."""
    distance = week.travel[place] if place >= 0 else 0.0
    stays_out = distance > 0 and place == doing["here"] and doing["time"] < doing["leave"]
    if not stays_out:
        journey = doing["way_home"] + distance
        doing["travelled"] += journey
        doing["time"] += journey
        doing["way_home"] = distance
        if distance:
            doing["here"] = place
            doing["leave"] = week.leave[doing["stretch"], week.kinds[place]]
        else:
            doing["here"] = HOME
            doing["leave"] = week.stretches[doing["stretch"]]["end"]
    arrival = doing["time"]
    doing["time"] += week.visit
    too_late_to_come_back = doing["time"] + 2 * distance >= doing["leave"]
    if (only_choice and not distance) or too_late_to_come_back:
        doing["time"] = doing["leave"]
    return arrival
