"""The days of a childhood. SimPy keeps the calendar of tests and decisions; compiled code lives the time between."""

from collections.abc import Callable, Generator, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
import simpy

from wampimuk.base.compiled import Closure, inline
from wampimuk.base.sampling import uniform
from wampimuk.envs.childhood.child import Child
from wampimuk.envs.childhood.routine import DAY, Routine
from wampimuk.envs.childhood.siblings import Queue, new_queue, share_out
from wampimuk.envs.childhood.spells import Spells
from wampimuk.envs.childhood.timetable import Timetable

STRETCH = np.dtype([("waking", "f8"), ("end", "f8"), ("offer", "i8"), ("ends_span", "?"), ("ends_day", "?")])
"""A `Stretch` of the week, with the start of its waking span, and the number of what is on offer, or -1 for nothing."""

DOING = np.dtype(
    [(name, "i8") for name in ("day", "stretch", "here")]
    + [(name, "f8") for name in ("time", "way_home", "leave", "travelled")]
)
"""`here` is the situation that the child has gone out to, or HOME, and `time` is the time of day."""

HOME, UNDECIDED = -1, 2**62
_DONE, _ASK = range(2)


class Guide(Protocol):
    fixed: bool  # it keeps one mix, so its visits can be drawn without asking it

    def choose(self, now: float, closed: np.ndarray | None) -> Any:
        """An open situation's number, or a mix of open ones at home."""

    def divide(self, closed: np.ndarray | None) -> tuple[list[Any], np.ndarray]:
        """If it is `fixed`: what it might choose, and the bounds between their chances."""


class Week(NamedTuple):
    stretches: np.ndarray  # STRETCH
    leave: np.ndarray  # (stretches, kinds of place)
    kinds: np.ndarray  # (situations,)
    travel: np.ndarray  # (situations,)
    visit: float


class Draws(NamedTuple):
    """A fixed mix's visits. It is empty for any other agent."""

    start: np.ndarray  # (offers + 1,) each offer's first entry
    places: np.ndarray  # as in a spell
    bounds: np.ndarray  # the chance of this place or an earlier one of its offer
    rng: np.ndarray


class Household:
    """`streams` are for the places and for the siblings."""

    def __init__(
        self, child: Child, guide: Guide, routine: Routine, timetable: Timetable, *streams: np.random.Generator
    ) -> None:
        self._child, self._guide, self._clock = child, guide, simpy.Environment()
        self._offers: list[np.ndarray | None] = []
        rows, leave, numbers = [], [], dict[int, int]()
        for day in timetable.week:
            for waking, stretches in day:
                for each in stretches:
                    if each.anything and id(each.closed) not in numbers:
                        numbers[id(each.closed)] = len(self._offers)
                        self._offers.append(each.closed)
                    last, offer = each is stretches[-1], numbers[id(each.closed)] if each.anything else -1
                    rows.append((waking, each.end, offer, last, last and stretches is day[-1][1]))
                    leave.append(each.leave)
        places = np.array(timetable.kinds), timetable.travel.astype(float)
        self._week = Week(np.array(rows, STRETCH), np.array(leave, float), *places, float(routine.visit_minutes))
        self._doing = np.array([(0, 0, HOME, rows[0][0], 0, 0, 0)], DOING)
        queue = new_queue(routine, streams[1])
        self._live = Closure(_live, self._week, self._doing, self._draws(streams[0]), queue, child.spells)

    def _draws(self, rng: np.random.Generator) -> Draws:
        start, places, bounds = [0], [], []
        for closed in self._offers * self._guide.fixed:
            own, between = self._guide.divide(closed)
            places += [self._child.number(each) for each in own]
            bounds += [*between, np.inf]
            start.append(len(places))
        state = np.array(rng.bit_generator.state["state"]["state"], np.uint64)
        return Draws(np.array(start), np.array(places, np.int64), np.array(bounds, float), state)

    def run(self, tests: Iterable[int], at_midnight: Callable[[int], None]) -> float:
        """Live to the end of each of these days in turn, and return the minutes travelled."""
        self._clock.run(self._clock.process(self._days(tests, at_midnight)))
        return float(self._doing["travelled"][0])

    def _days(self, tests: Iterable[int], at_midnight: Callable[[int], None]) -> Generator[simpy.Event, Any, None]:
        clock, offers = self._clock, self._week.stretches["offer"].tolist()
        for test in tests:
            place = UNDECIDED
            while self._live(test, place) == _ASK:
                day, stretch, _, time, *_ = self._doing[0].item()
                yield clock.timeout(max(day * DAY + time - clock.now, 0))
                where = self._guide.choose(day * DAY + time, self._offers[offers[stretch]])
                self._child.mixes.clear()  # choosing has played all that went before
                place = self._child.number(where)
            yield clock.timeout(max(test * DAY - clock.now, 0))
            at_midnight(test)


def most_spells(routine: Routine, timetable: Timetable) -> int:
    """A visit is cut short at most twice in a stretch, and a turn once in a visit."""
    minutes, stretches = (
        sum(end - start for start, end in routine.awake),
        max(sum(len(each) for _, each in day) for day in timetable.week),
    )
    turns = minutes / routine.turn_minutes * bool(routine.siblings)
    return routine.days * int(minutes / routine.visit_minutes + turns + 2 * stretches + 2)


def _live(week: Week, state: np.ndarray, draws: Draws, queue: Queue, spells: Spells, until: int, place: int) -> int:
    """Go on until that day or the next decision. A waking span starts and ends at home, and every journey passes it."""
    doing = state[0]
    while doing["day"] < until:
        stretch = week.stretches[doing["stretch"]]
        if doing["time"] + doing["way_home"] >= stretch["end"]:
            doing["stretch"] = (doing["stretch"] + 1) % len(week.stretches)
            doing["day"] += stretch["ends_day"]
            if stretch["ends_span"]:
                _go_home(doing, week.stretches[doing["stretch"]]["waking"])
        elif stretch["offer"] < 0:
            _go_home(doing, stretch["end"])
        elif place == UNDECIDED and not len(draws.places):
            return _ASK
        else:
            stands = False
            if place == UNDECIDED:
                place, stands = _draw(draws, stretch["offer"])
            start, midnight = _visit(week, doing, place, stands), doing["day"] * DAY
            if doing["time"] > start:
                share_out(queue, spells, place, midnight + start, midnight + doing["time"])
            place = UNDECIDED
    return _DONE


@inline
def _go_home(doing: Any, time: float) -> None:
    doing["travelled"] += doing["way_home"]
    doing["here"], doing["way_home"], doing["time"] = HOME, 0.0, time


@inline
def _draw(draws: Draws, offer: int) -> tuple[int, bool]:
    """A place, and whether it is the only one."""
    low, high = draws.start[offer], draws.start[offer + 1] - 1
    if low == high:
        return draws.places[low], True
    spot = uniform(draws.rng)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if draws.bounds[middle] <= spot else (low, middle)
    return draws.places[low], False


@inline
def _visit(week: Week, doing: Any, place: int, stands: bool) -> float:
    """Go there and stay, and return the time of arrival. A choice that `stands` at home lasts as long as it can."""
    distance = week.travel[place] if place >= 0 else 0.0
    if not (distance and place == doing["here"] and doing["time"] < doing["leave"]):
        doing["travelled"] += doing["way_home"] + distance
        doing["time"] += doing["way_home"] + distance
        doing["here"], doing["way_home"] = place if distance else HOME, distance
        doing["leave"] = (
            week.leave[doing["stretch"], week.kinds[place]] if distance else week.stretches[doing["stretch"]]["end"]
        )
    start = doing["time"]
    doing["time"] += week.visit
    if (stands and not distance) or doing["time"] + 2 * distance >= doing["leave"]:  # too late to go home and come back
        doing["time"] = doing["leave"]
    return start
