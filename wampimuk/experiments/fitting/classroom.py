"""One learner's memory, and the simulated participants who go through their trials in it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wampimuk.agents.learners.choice import chain
from wampimuk.base.compiled import compiled
from wampimuk.envs.core.driver import Driver
from wampimuk.envs.core.observer import Strengths
from wampimuk.envs.core.reseeding import reseed_each_trial, restart_generator, restartable_generator
from wampimuk.envs.trials.source import Gold, Listed
from wampimuk.experiments.fitting.trial_table import NONE, Questions, TrialList, TrialTable, padded


class Seats(NamedTuple):
    """Where each list's participants have their words and objects in the memory: one after another."""

    first_list: int
    at_once: int  # participants in the memory, for each list
    first_words: np.ndarray  # (lists + 1,)
    first_objects: np.ndarray  # (lists + 1,)
    words: np.ndarray  # (lists,) of one participant
    objects: np.ndarray  # (lists,) likewise


class Classroom:
    """Puts `particles` simulated participants through each of some trial lists, by the one trial loop.

    If they go `together`, they share the memory, each with words and objects of her own: that suits a `separable`
    learner. Otherwise there is one list, and they take turns. Each has every trial shuffled in her own way, and objects
    are renumbered, since the order in a list often gives the answer away.
    """

    def __init__(
        self, table: TrialTable, lists: range, learner: Any, particles: int, together: bool, seed: int
    ) -> None:
        trial_lists = table.lists[lists.start : lists.stop]
        self.questions = table.questions_of(lists)
        self.turns = 1 if together else particles
        self.seats = _seats(trial_lists, lists.start, particles if together else 1)
        self._all_questions = table.questions

        # Everyone plays on to her first stop, then everyone to her second, and so on.
        stops = table.questions.stops[self.questions.start : self.questions.stop]
        self.asked_at = [self.questions.start + np.flatnonzero(stops == stop) for stop in range(stops.max() + 1)]
        rng = np.random.default_rng([seed, lists.start])
        words, objects, next_stops = _trials(trial_lists, self.seats, self.turns, rng)
        self.trials_before = np.bincount(next_stops, minlength=len(self.asked_at)).tolist()

        gold, owners = _lexicon(trial_lists, self.seats)
        situations = np.zeros(len(next_stops), np.int8)
        source = Listed(gold, [(situations, *turn) for turn in zip(words, objects, strict=True)])
        self.driver = Driver(source, learner)
        self.driver.setting = replace(self.driver.setting, owners=owners, objects_each=int(self.seats.objects.max()))

        # Every lesson starts from the same random numbers, which keeps a search steady.
        self._rng = rng
        self._first_state = rng.bit_generator.state
        self.learner_rng = restartable_generator()

    def lesson(self, learner: Any) -> Iterator[tuple[int, np.ndarray]]:
        """Play every turn. At each stop, yield the turn and the questions that are asked there."""
        self.rewind()
        for turn in range(self.turns):
            self.begin(learner, turn)
            for trials, asked in zip(self.trials_before, self.asked_at, strict=True):
                self.driver.run(trials)
                yield turn, asked

    def rewind(self) -> None:
        self._rng.bit_generator.state = self._first_state

    def begin(self, learner: Any, turn: int) -> None:
        """Start with an empty memory."""
        self.driver.learner = learner
        restart_generator(self.learner_rng, self._rng)
        self.driver.reset(self._rng, self.learner_rng, turn)
        self.reseed()

    def reseed(self) -> None:
        """Give the learner new random numbers for the trials to come."""
        reseed_each_trial(self.driver, self.learner_rng, self._rng)

    def read(self, asked: np.ndarray, found: np.ndarray, rows: np.ndarray, turn: int = 0) -> Strengths:
        """Write the strength of each object offered to `found`, which is (questions, particles, width).

        `rows` has a row of it for each question asked. The learner's whole table is returned.
        """
        table = self.driver.glimpse().strengths()
        numbers = self.driver.life.numbers
        _read(table, numbers, self.seats, self._all_questions, asked, found, rows, turn)
        return table


def _seats(trial_lists: list[TrialList], first_list: int, count: int) -> Seats:
    words = np.array([len(each.referents) for each in trial_lists])
    objects = np.array([each.objects for each in trial_lists])
    first_words = count * np.append(0, words.cumsum())
    first_objects = count * np.append(0, objects.cumsum())
    return Seats(first_list, count, first_words, first_objects, words, objects)


def _trials(
    trial_lists: list[TrialList], seats: Seats, turns: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words and the objects, each (turns, trials, width), and the stop that each trial leads up to."""
    seat = np.arange(seats.at_once, dtype=np.int32)[:, None, None]
    sides = []
    for side, firsts, sizes in (0, seats.first_words, seats.words), (1, seats.first_objects, seats.objects):
        width = max((len(trial[side]) for each in trial_lists for trial in each.trials), default=1)
        parts = []
        for each, first, size in zip(trial_lists, firsts.tolist(), sizes.tolist(), strict=False):
            plain = padded([trial[side] for trial in each.trials], width)
            seated = np.where(plain == NONE, NONE, plain + first + size * seat)
            parts.append(seated.reshape(-1, plain.shape[1]))
        sides.append(np.concatenate(parts))
    own_stops = (np.searchsorted(each.stops, np.arange(len(each.trials)), "right") for each in trial_lists)
    next_stops = np.concatenate([np.tile(each, seats.at_once) for each in own_stops])
    order = np.argsort(next_stops, kind="stable")
    words, objects = (np.tile(each[order], (turns, 1, 1)) for each in sides)
    for part in words, objects:
        _shuffle(part.reshape(-1, part.shape[2]), rng.random(size=part.size, dtype=np.float32))
    return words, objects, next_stops


@compiled
def _shuffle(rows: np.ndarray, uniforms: np.ndarray) -> None:
    """Put each row in a new order, but leave its padding last."""
    for number, row in enumerate(rows):
        for k in range(1, len(row)):
            if row[k] != NONE:
                other = int(np.float64(uniforms[number * len(row) + k]) * (k + 1))
                row[k], row[other] = row[other], row[k]


def _lexicon(trial_lists: list[TrialList], seats: Seats) -> tuple[Gold, np.ndarray]:
    """The gold lexicon of all the seats, and the participant whom each of its words belongs to."""
    seat = np.arange(seats.at_once)[:, None]
    referents, spellings = [], list[str]()
    for each, first in zip(trial_lists, seats.first_objects, strict=False):
        own = np.array(each.referents, np.int64)
        referents.append(np.where(own == NONE, NONE, own + first + each.objects * seat).ravel())
        spellings += (each.spellings or ("",) * len(own)) * seats.at_once
    words_of_each = seats.words.repeat(seats.at_once)
    owners = np.arange(len(words_of_each)).repeat(words_of_each)
    # A gold lexicon must name something, so it gets one more word, which is never heard.
    gold = Gold([*spellings, ""], [""] * seats.first_objects[-1], np.concatenate([*referents, [0]]))
    return gold, np.append(owners, 0)


@compiled
def _read(
    table: Strengths,
    numbers: np.ndarray,
    seats: Seats,
    questions: Questions,
    asked: np.ndarray,
    found: np.ndarray,
    rows: np.ndarray,
    turn: int,
) -> None:
    last, before = chain(table.words, seats.first_words[-1] + 1)
    strengths = np.zeros(len(numbers))  # of one word at a time
    for k, question in enumerate(asked):
        own = questions.lists[question] - seats.first_list
        for seat in range(seats.at_once):
            word = seats.first_words[own] + seat * seats.words[own] + questions.words[question]
            first_object = seats.first_objects[own] + seat * seats.objects[own]
            entry = last[word]
            while entry >= 0:
                strengths[table.objects[entry]] = table.values[entry]
                entry = before[entry]
            for place in range(questions.sizes[question]):
                thing = numbers[first_object + questions.offered[question, place]]
                found[rows[k], turn + seat, place] = strengths[thing]
            entry = last[word]
            while entry >= 0:
                strengths[table.objects[entry]] = 0
                entry = before[entry]
