"""The calendar of a childhood. SimPy keeps its tests and decisions, and compiled code lives the time between."""

from collections.abc import Callable, Generator, Iterable
from typing import Any, Protocol

import numpy as np
import simpy

from wampimuk.engine.childhood.child import Child
from wampimuk.engine.childhood.days import NOTHING, STRETCH, UNDECIDED, Days, Draws, Week
from wampimuk.engine.childhood.siblings import new_queue
from wampimuk.engine.childhood.talk import DAY
from wampimuk.envs.childhood.routine import Routine
from wampimuk.envs.childhood.timetable import Timetable


class Guide(Protocol):
    fixed: bool  # it keeps one mix, so its visits can be drawn without asking it

    def choose(self, now: float, closed: np.ndarray | None) -> Any:
        """An open situation's number, or a mix of open ones at home."""

    def divide(self, closed: np.ndarray | None) -> tuple[list[Any], np.ndarray]:
        """If it is `fixed`: what it might choose, and the bounds between their chances."""


class Household:
    def __init__(
        self,
        child: Child,
        guide: Guide,
        routine: Routine,
        timetable: Timetable,
        places_rng: np.random.Generator,
        siblings_rng: np.random.Generator,
    ) -> None:
        self._child = child
        self._guide = guide
        self._clock = simpy.Environment()
        week, self._offers = _week(routine, timetable)
        queue = new_queue(routine.siblings, routine.awake, routine.turn_minutes, routine.play_minutes, siblings_rng)
        self._days = Days(week, self._draws(places_rng), queue, child.talk)

    def _draws(self, rng: np.random.Generator) -> Draws:
        start = [0]
        places: list[int] = []
        bounds: list[float] = []
        if self._guide.fixed:
            for closed in self._offers:
                choices, between = self._guide.divide(closed)
                places += [self._child.number(each) for each in choices]
                bounds += [*between, np.inf]
                start.append(len(places))
        state = np.array(rng.bit_generator.state["state"]["state"], np.uint64)
        return Draws(np.array(start), np.array(places, np.int64), np.array(bounds, float), state)

    def run(self, tests: Iterable[int], at_midnight: Callable[[int], None]) -> float:
        """Live to the end of each of these days in turn, and return the minutes travelled."""
        self._clock.run(self._clock.process(self._events(tests, at_midnight)))
        return self._days.minutes_travelled

    def _events(self, tests: Iterable[int], at_midnight: Callable[[int], None]) -> Generator[simpy.Event, Any, None]:
        clock = self._clock
        for test in tests:
            place = UNDECIDED
            while self._days.live(test, place):
                now, offer = self._days.decision()
                yield clock.timeout(max(now - clock.now, 0))
                where = self._guide.choose(now, self._offers[offer])
                self._child.mixes.clear()  # choosing has played all that went before
                place = self._child.number(where)
            yield clock.timeout(max(test * DAY - clock.now, 0))
            at_midnight(test)


def _week(routine: Routine, timetable: Timetable) -> tuple[Week, list[np.ndarray | None]]:
    """The timetable as arrays, and the situations that are closed in each of its offers."""
    offers: list[np.ndarray | None] = []
    numbers: dict[int, int] = {}  # of the offers, by the id of `closed`
    rows = []
    leave = []
    for day in timetable.week:
        for span, (waking, stretches) in enumerate(day):
            for stretch in stretches:
                if stretch.anything and id(stretch.closed) not in numbers:
                    numbers[id(stretch.closed)] = len(offers)
                    offers.append(stretch.closed)
                offer = numbers[id(stretch.closed)] if stretch.anything else NOTHING
                ends_span = stretch is stretches[-1]
                ends_day = ends_span and span == len(day) - 1
                rows.append((waking, stretch.end, offer, ends_span, ends_day))
                leave.append(stretch.leave)
    week = Week(
        stretches=np.array(rows, STRETCH),
        leave=np.array(leave, float),
        kinds=np.array(timetable.kinds),
        travel=timetable.travel.astype(float),
        visit=float(routine.visit_minutes),
    )
    return week, offers


def most_intervals(routine: Routine, timetable: Timetable) -> int:
    """The most intervals of talk in a childhood. A visit is cut short at most twice a stretch, a turn once a visit."""
    minutes = sum(end - start for start, end in routine.awake)
    stretches = max(sum(len(each) for _, each in day) for day in timetable.week)
    turns = minutes / routine.turn_minutes if routine.siblings else 0
    return routine.days * int(minutes / routine.visit_minutes + turns + 2 * stretches + 2)
