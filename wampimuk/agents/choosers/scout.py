"""The agent that judges from how often it has heard each name in a situation whether any is still to come."""

from typing import Any, NamedTuple

import numpy as np

from wampimuk.agents.agent import AgentTraits, View, heard
from wampimuk.agents.choosers.ranking import keep_to_open, new_ranking, stays_on_top
from wampimuk.agents.compiled_agent import STAY, CompiledAgent
from wampimuk.base.compiled import inline
from wampimuk.base.errors import check_number
from wampimuk.engine.features import Heard

SHARED, OWN = range(2)
"""The rows of a spectrum: names heard elsewhere too, and here alone."""

MOST = 40  # hearings, past which a name adds nothing to a sum over the spectrum
_NOWHERE, _SEVERAL = -1, -2

PLACE = np.dtype([("names", "f8"), ("rarest", "f8"), ("singles", "f8"), ("due", "f8")])
"""A situation at its latest survey: n, or 0 if that is out of date; the least count of a name there; its own names
heard once; and n times its chance of an unmet word."""


class Notes(NamedTuple):
    heard: Heard
    ranking: np.ndarray
    homes: np.ndarray  # (words,) the one situation in which each was heard, or _NOWHERE or _SEVERAL
    places: np.ndarray  # (situations,) PLACE
    sizes: np.ndarray  # (situations + 1,) n over the least count, and last their sum
    spectrum: np.ndarray  # (2, MOST + 1) how many names have each count, in the situation last surveyed
    fade: float
    hope: float
    doubt: float
    stay: float  # trials for each name heard there so far


class Scout(CompiledAgent):
    """Goes to the situation of greatest promise, and stays for `stay` times the trials that it has had there.

    With n one more than the names heard in a situation, and c each name's count there, its promise is

        (sum over its own names of fade^(c - 1) + hope / (least c)^3 + unanswered + doubt * (1 + size)) / n.

    Its own names are those heard nowhere else. An unmet word is likely to be like them, so they stand for it: fully
    when heard once, as for Good and Turing, and less with each hearing. The second term is for a situation that has no
    such names yet. `unanswered` counts the open words heard more than once. The last term in the end outweighs the
    first two, and then shares the trials half equally and half by size: n over the least c, relative to the mean.
    """

    traits = AgentTraits(observe="experience", wants_counts=True, compiled=True)

    def __init__(self, fade: float = 0.4, hope: float = 0.3, doubt: float = 0.0001, stay: float = 0.1) -> None:
        self.fade = check_number("fade", fade, 0, 1)
        self.hope = check_number("hope", hope, 0, 1_000_000)
        self.doubt = check_number("doubt", doubt, 0, 1_000_000)
        self.stay = check_number("stay", stay, 0, 5)

    def new_mind(self, view: View, rng: np.random.Generator) -> Any:
        cells, situations = heard(view), len(view.observation)
        homes, sizes = np.full(cells.slots["word"].max() + 1, _NOWHERE, np.int32), np.ones(situations + 1)
        sizes[-1] = situations
        arrays = new_ranking(situations), homes, np.zeros(situations, PLACE), sizes, np.zeros((2, MOST + 1), np.int64)
        return Notes(cells, *arrays, self.fade, self.hope, self.doubt, self.stay / view.labels)

    def restrict(self, mind: Any, observation: np.ndarray, closed: np.ndarray) -> None:
        keep_to_open(mind.ranking, closed)

    @staticmethod
    def choose(mind: Any, observation: np.ndarray, visit: np.ndarray, trials: int) -> int:
        while True:
            situation = mind.ranking[0]["situation"]
            survey(mind, situation, observation)
            if settles(mind, situation, observation, visit):
                return situation


@inline
def survey(notes: Notes, situation: int, observation: np.ndarray) -> bool:
    """Bring a situation's PLACE up to date, and say whether that took a new `spectrum`."""
    place, n = notes.places[situation], 1 / np.float64(observation[situation, 0])
    if place["names"] == n:
        return False
    start, slots, counts = notes.heard
    for count in range(MOST + 1):
        notes.spectrum[SHARED, count] = notes.spectrum[OWN, count] = 0
    rarest = n
    for cell in range(start[situation], start[situation + 1]):
        if counts[cell]:
            word = slots[cell]["word"]
            home = notes.homes[word]
            own = (home == situation) | (home == _NOWHERE)
            if home >= 0 and not own:
                notes.places[home]["names"] = 0
            notes.homes[word] = situation if own else _SEVERAL
            notes.spectrum[np.int64(own), min(counts[cell], MOST)] += 1
            rarest = min(rarest, counts[cell])
    place["names"], place["rarest"], place["singles"] = n, rarest, notes.spectrum[OWN, 1]
    place["due"] = faded(notes.spectrum[OWN], notes.fade) + notes.hope / rarest**3
    notes.sizes[len(notes.places)] += n / rarest - notes.sizes[situation]
    notes.sizes[situation] = n / rarest
    return True


@inline
def faded(spectrum: np.ndarray, fade: float) -> float:
    """The sum over names of fade^(c - 1)."""
    total = 0.0
    for count in range(MOST - 1, 0, -1):
        total = total * fade + spectrum[count]
    return total


@inline
def settles(notes: Notes, situation: int, observation: np.ndarray, visit: np.ndarray) -> bool:
    """Whether the top situation, just surveyed, is still the best. If so, the visit's length is set."""
    place, situations = notes.places[situation], len(notes.places)
    n, size = place["names"], notes.sizes[situation] * situations / notes.sizes[situations]
    unanswered = max(0.0, np.rint(observation[situation, 1] * n) - place["singles"])
    visit[STAY] = max(1, int(notes.stay * n))
    return stays_on_top(notes.ranking, (place["due"] + unanswered + notes.doubt * (1 + size)) / n)
