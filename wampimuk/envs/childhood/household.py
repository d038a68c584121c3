"""The days of a childhood, as SimPy processes: a child who goes places, and siblings who want the same caregiver."""

from collections.abc import Callable, Generator
from typing import Any, Protocol

import numpy as np
import simpy

from wampimuk.envs.childhood.child import Child
from wampimuk.envs.childhood.routine import DAY, Routine
from wampimuk.envs.childhood.timetable import Stretch, Timetable

Process = Generator[simpy.Event, Any, None]


class Guide(Protocol):
    def choose(self, now: float, closed: np.ndarray | None) -> tuple[Any, bool]:
        """An open situation's number, or a mix of open ones at home; and whether it stands while they stay open."""


class Household:
    """`at_midnight` is called with the number of days lived."""

    def __init__(
        self,
        child: Child,
        guide: Guide,
        routine: Routine,
        timetable: Timetable,
        rng: np.random.Generator,
        at_midnight: Callable[[int], None],
    ) -> None:
        self._child, self._guide, self._routine, self._timetable = child, guide, routine, timetable
        self._rng, self._at_midnight = rng, at_midnight
        self._clock = simpy.Environment()
        self._caregiver = simpy.Resource(self._clock)
        self._distances: list[float] = timetable.travel.tolist()
        self.travelled = 0.0  # minutes

    def run(self) -> None:
        for _ in range(self._routine.siblings):
            self._clock.process(self._sibling())
        self._clock.run(self._clock.process(self._days()))

    def _until(self, time: float) -> simpy.Event:
        return self._clock.timeout(max(time - self._clock.now, 0))

    def _days(self) -> Process:
        for day in range(self._routine.days):
            for waking, stretches in self._timetable.week[day % 7]:
                yield from self._waking_span(day * DAY, waking, stretches)
            self._at_midnight(day + 1)  # nothing more happens to the child today

    def _waking_span(self, midnight: float, time: float, stretches: list[Stretch]) -> Process:
        """It starts and ends at home, and every journey passes through home. `time` is the time of day."""
        here, way_home, leave, visit = None, 0.0, 0.0, self._routine.visit_minutes
        for stretch in stretches:
            while time + way_home < stretch.end:
                if not stretch.anything:
                    self.travelled += way_home
                    here, way_home, time = None, 0.0, stretch.end
                    break
                where, standing = self._guide.choose(midnight + time, stretch.closed)
                distance = self._distances[where] if isinstance(where, int) else 0.0
                if not (distance and where == here and time < leave):
                    self.travelled += way_home + distance
                    time += way_home + distance
                    here, way_home = (where if distance else None), distance
                    leave = stretch.leave[self._timetable.kinds[where]] if distance else stretch.end
                end = leave if standing and not distance else time + visit
                if end + 2 * distance >= leave:  # too late to go home and come back, so the child stays on
                    end = leave
                if end > time:
                    yield from self._talk(where, midnight + time, midnight + end)
                time = end
        self.travelled += way_home

    def _talk(self, where: Any, start: float, end: float) -> Process:
        """The child wants the caregiver all the time, but must queue again after each turn."""
        clock = self._clock
        if not self._routine.siblings:
            yield self._until(end)
            self._child.listen(where, start, end)
            return
        if clock.now < start:
            yield self._until(start)
        while clock.now < end - 1e-6:
            with self._caregiver.request() as turn:
                if not turn.triggered:
                    yield turn | self._until(end)
                if turn.triggered and (begun := clock.now) < end:
                    yield clock.timeout(min(self._routine.turn_minutes, end - begun))
                    self._child.listen(where, begun, clock.now)

    def _sibling(self) -> Process:
        """Plays for a random time, then queues for a turn. Siblings keep the child's hours, and come along on trips."""
        clock, routine = self._clock, self._routine
        for day in range(routine.days):
            for waking, sleep in routine.awake:
                time, bedtime = max(day * DAY + waking, clock.now), day * DAY + sleep
                while (time := time + routine.play_minutes * self._rng.standard_exponential()) < bedtime:
                    yield self._until(time)
                    with self._caregiver.request() as turn:
                        yield turn
                        yield self._until(min(clock.now + routine.turn_minutes, bedtime))
                    time = clock.now
