"""Study lists that can be learned: no object but a word's own is on all of the word's trials.

Such an object is a *companion* of the word. Words and objects are numbers here, and word k names object k.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_STEPS = 3000  # of a search, and _STEPS_A_WORD more for each word that starts with a companion
_STEPS_A_WORD = 50
_TEMPERATURE = 0.3  # a step that adds one companion is taken 4% of the time, which gets a search out of dead ends


class StudyTrial(NamedTuple):
    """Both are in the order in which they are presented. An object whose word is not heard is a *foil*."""

    words: tuple[int, ...]
    objects: tuple[int, ...]


_Change = dict[int, StudyTrial]  # new trials, by their places in the list


def without_companions(
    blocks: Sequence[Sequence[StudyTrial]], spacing: str, rng: np.random.Generator
) -> list[list[StudyTrial]] | None:
    """The blocks, rearranged until no word has a companion over all of them, or None if the search fails.

    The search is Metropolis's. It keeps each word's repetitions in each block, each trial's size, and the spacing.
    For the first half of its steps, it also keeps the number of times that each object is seen.
    """
    study = _StudyList(blocks, spacing, rng)
    steps = _STEPS + _STEPS_A_WORD * len(study.companions)
    for step in range(steps):
        if not study.companions:
            break
        change = study.propose(even_foils=2 * step < steps)
        undo = {place: study.trials[place] for place in change}
        added = study.apply(change)
        if added > 0 and rng.random() > math.exp(-added / _TEMPERATURE):
            study.apply(undo)
    if study.companions:
        return None
    return [study.trials[start : start + study.length] for start in range(0, len(study.trials), study.length)]


class _StudyList:
    """Blocks of equal length end to end, with their words' companions kept up to date."""

    def __init__(self, blocks: Sequence[Sequence[StudyTrial]], spacing: str, rng: np.random.Generator) -> None:
        self.trials = [trial for block in blocks for trial in block]
        self.length = len(blocks[0])
        self.spacing = spacing
        self.rng = rng
        self.places: dict[int, set[int]] = defaultdict(set)  # where each word is heard
        for place, trial in enumerate(self.trials):
            for word in trial.words:
                self.places[word].add(place)
        self.companions: dict[int, set[int]] = {}  # of the words that have any
        for word in self.places:
            self._update(word)

    def apply(self, change: _Change) -> int:
        """Make the change, and return how many companions it adds."""
        touched: set[int] = set()
        for place, trial in change.items():
            for word in self.trials[place].words:
                self.places[word].remove(place)
            for word in trial.words:
                self.places[word].add(place)
            touched.update(self.trials[place].words, trial.words)
            self.trials[place] = trial
        return sum(self._update(word) for word in sorted(touched))

    def _update(self, word: int) -> int:
        before = self.companions.pop(word, set())
        scenes = (self.trials[place].objects for place in self.places[word])
        always = set(next(scenes)) - {word}
        for scene in scenes:
            always.intersection_update(scene)
            if not always:
                break
        if always:
            self.companions[word] = always
        return len(always) - len(before)

    def propose(self, even_foils: bool) -> _Change:
        """A change to one trial of a word that has a companion. It is empty if the one drawn is not allowed."""
        word = self._pick(list(self.companions))
        place = self._pick(sorted(self.places[word]))
        leaving = self._pick([word, *sorted(self.companions[word])])
        if self.rng.random() < 0.2:  # in a tight design, other words may have to make room first
            place = self._pick(range(len(self.trials)))
            leaving = self._pick(self.trials[place].objects)
        start = place - place % self.length
        other = self._pick(range(start, start + self.length))
        if leaving in self.trials[place].words:
            return self._exchange_words(place, leaving, other, even_foils)
        if even_foils:
            return self._exchange_foils(place, leaving, other)
        return self._replace_foil(place, leaving)

    def _exchange_words(self, place: int, leaving: int, other: int, even_foils: bool) -> _Change:
        here, there = self.trials[place], self.trials[other]
        coming = self._pick(there.words)
        if even_foils and (coming in here.objects or leaving in there.objects):
            return {}
        if not (self._may_move(leaving, place, other) and self._may_move(coming, other, place)):
            return {}
        return {place: _with_word(here, leaving, coming), other: _with_word(there, coming, leaving)}

    def _may_move(self, word: int, source: int, target: int) -> bool:
        if self.spacing == "massed" or target in self.places[word]:
            return False
        beside = {place for place in (target - 1, target + 1) if place // self.length == target // self.length}
        return self.spacing != "spaced" or self.places[word].isdisjoint(beside - {source})

    def _exchange_foils(self, place: int, leaving: int, other: int) -> _Change:
        here, there = self.trials[place], self.trials[other]
        foils = [each for each in there.objects if each not in there.words and each not in here.objects]
        if not foils or leaving in there.objects:
            return {}
        coming = self._pick(foils)
        return {place: _with_object(here, leaving, coming), other: _with_object(there, coming, leaving)}

    def _replace_foil(self, place: int, leaving: int) -> _Change:
        trial = self.trials[place]
        coming = self._pick(sorted(self.places.keys() - trial.objects))
        return {place: _with_object(trial, leaving, coming)}

    def _pick(self, choices: Sequence[int]) -> int:
        return choices[int(self.rng.integers(len(choices)))]


def _with_word(trial: StudyTrial, old: int, new: int) -> StudyTrial:
    """If the new word's object was a foil, the old word's object stays as one."""
    objects = trial.objects if new in trial.objects else _replaced(trial.objects, old, new)
    return StudyTrial(_replaced(trial.words, old, new), objects)


def _with_object(trial: StudyTrial, old: int, new: int) -> StudyTrial:
    return StudyTrial(trial.words, _replaced(trial.objects, old, new))


def _replaced(items: tuple[int, ...], old: int, new: int) -> tuple[int, ...]:
    return tuple(new if each == old else each for each in items)
