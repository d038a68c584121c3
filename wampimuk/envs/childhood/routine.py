"""What a childhood's days are like, as a TOML file describes them. Times are minutes after midnight."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_number, check_whole
from wampimuk.engine.childhood.talk import DAY

YEAR = 365  # days
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Place:
    """When a situation is open, and how far it is from home."""

    open: Spans = ((0, DAY),)
    days: tuple[int, ...] = tuple(range(7))
    travel_minutes: float = 0.0


@dataclass(frozen=True)
class Routine:
    """docs/childhood.md describes each. The default is the childhood of Hidaka et al. (2017)."""

    years: float = 18
    trials_an_hour: float = 206
    awake: Spans = ((8 * 60, 16 * 60),)
    visit_minutes: float = 60
    travel_minutes: float = 0
    siblings: int = 0
    turn_minutes: float = 15
    play_minutes: float = 60
    half_life_days: float | None = None
    situations: Mapping[str, Place] = field(default_factory=dict)

    @property
    def days(self) -> int:
        return max(1, round(self.years * YEAR))


_RANGES = {
    "years": (0.002, limits.YEARS),
    "trials_an_hour": (0.001, limits.TRIALS_AN_HOUR),
    "visit_minutes": (1, DAY),
    "travel_minutes": (0, DAY),
    "turn_minutes": (1, DAY),
    "play_minutes": (0, 10**6),
    "half_life_days": (1e-4, 10**9),
}


def make_routine(settings: Mapping[str, Any]) -> Routine:
    """Check what a file gave."""
    given = _by_key("setting", settings, Routine)
    for name in given.keys() & _RANGES.keys():
        given[name] = check_number(name, given[name], *_RANGES[name])
    if "siblings" in given:
        given["siblings"] = check_whole("siblings", given["siblings"], 0, limits.SIBLINGS)
    if "awake" in given:
        given["awake"] = _spans("awake", given["awake"])
    places = given.get("situations", {})
    if not isinstance(places, Mapping) or not all(isinstance(each, Mapping) for each in places.values()):
        raise InputError("give each situation's settings under a heading of its own, as [situations.kitchen]")
    travel = given.get("travel_minutes", 0.0)
    given["situations"] = {name: _place(name, each, travel) for name, each in places.items()}
    return Routine(**given)


def _by_key(what: str, settings: Mapping[str, Any], kind: type) -> dict[str, Any]:
    names, found = [each.name for each in fields(kind)], {}
    for typed, value in settings.items():
        key = check_choice(what, str(typed).replace("-", "_"), names)
        if key in found:
            raise InputError(f"{key} is given twice")
        found[key] = value
    return found


def _place(name: str, settings: Mapping[str, Any], travel: float) -> Place:
    given = _by_key(f"setting of the situation {name!r}:", settings, Place)
    given["travel_minutes"] = check_number(f"travel_minutes of {name!r}", given.get("travel_minutes", travel), 0, DAY)
    if "open" in given:
        given["open"] = _spans(f"open of {name!r}", given["open"])
    if "days" in given:
        given["days"] = _days(given["days"])
    return Place(**given)


def _parts(value: Any) -> list[str]:
    """The items of a list, or of text with commas."""
    return [
        part.strip()
        for item in (value if isinstance(value, list | tuple) else [value])
        for part in str(item).split(",")
    ]


def _spans(what: str, value: Any) -> Spans:
    spans: list[tuple[int, int]] = []
    for text in _parts(value):
        found = re.fullmatch(r"(\d\d?)(?:[:.]([0-5]\d))?\s*(?:-|\u2013|to)\s*(\d\d?)(?:[:.]([0-5]\d))?", text)
        start, end = (60 * int(found[k]) + int(found[k + 1] or 0) for k in (1, 3)) if found else (0, 0)
        if not start < end <= DAY:
            raise InputError(f'{what} takes hours within one day on the 24-hour clock, as "08:00-16:30", not {text!r}')
        spans.append((start, end))
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    if not joined:
        raise InputError(f"{what} needs some hours")
    return tuple(joined)


def _days(value: Any) -> tuple[int, ...]:
    def number(text: str) -> int:
        fitting = [day for day in WEEK if len(text) >= 2 and day.startswith(text.lower())]
        return WEEK.index(fitting[0] if fitting else check_choice("day", text, WEEK))

    days: set[int] = set()
    for text in _parts(value):
        ends = [number(end) for end in re.split(r"\s*(?:-|\u2013| to )\s*", text, maxsplit=1)]
        days |= {(ends[0] + k) % 7 for k in range((ends[-1] - ends[0]) % 7 + 1)}
    return tuple(sorted(days))
