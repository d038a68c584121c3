"""Simulated participants for a table of trials, in batches that keep the memory small."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wampimuk.base import limits
from wampimuk.envs.gym.environment import release_learner
from wampimuk.envs.learner import learner_traits
from wampimuk.experiments.fitting.classroom import Classroom
from wampimuk.experiments.fitting.trial_table import TrialList, TrialTable

_CLASSROOM_WORDS = 20_000  # so that a shared memory stays in the processor's cache
_BATCH_STRENGTHS = 2_000_000
_KEPT_SHOWN = 30_000_000  # words and objects in the classrooms that are kept from one call to the next


class Participants:
    """A stochastic learner goes through each trial list `particles` times, and a deterministic one once.

    If `shared`, a `separable` learner takes many of them into one memory, which is far quicker.
    """

    def __init__(self, table: TrialTable, learner: Any, particles: int, seed: int, shared: bool = True) -> None:
        traits = learner_traits(learner)
        self.table = table
        self.particles = 1 if traits.deterministic else particles
        self._seed = seed
        self._together = shared and traits.separable
        self._width = table.questions.offered.shape[1]

        shown = np.array([_shown(each) for each in table.lists], np.int64) * self.particles
        offered = np.bincount(table.questions.lists) * self._width * self.particles
        what = "words and objects for one trial list (its trials' sizes, times --participants)"
        limits.check_limit(what, (shown + offered).max(initial=0), limits.SHOWN)

        if self._together:
            # A word counts for more where there are many objects, since a learner may keep a strength for each.
            words = [(len(each.referents) + 1) * (1 + each.objects // 100) * self.particles for each in table.lists]
            self._lists = runs_within(words, _CLASSROOM_WORDS)  # of each classroom
        else:
            self._lists = [range(k, k + 1) for k in range(len(table.lists))]
        self._batches = runs_within([offered[each].sum() for each in self._lists], _BATCH_STRENGTHS)
        self._keeps = shown.sum() <= _KEPT_SHOWN
        self._kept: dict[range, Classroom] = {}

    def classrooms(self, learner: Any) -> Iterator[Classroom]:
        release_learner(learner)
        return (self._classroom(lists, learner) for lists in self._lists)

    def strengths(self, learner: Any) -> Iterator[tuple[range, np.ndarray]]:
        """Batch by batch: some questions, and the strength of each object offered, as (questions, particles, width)."""
        release_learner(learner)
        for batch in self._batches:
            lists = self._lists[batch.start : batch.stop]
            questions = self.table.questions_of(range(lists[0].start, lists[-1].stop))
            found = np.zeros((len(questions), self.particles, self._width))
            for each in lists:
                classroom = self._classroom(each, learner)
                for turn, asked in classroom.lesson(learner):
                    classroom.read(asked, found, asked - questions.start, turn)
            yield questions, found

    @property
    def one_batch(self) -> bool:
        return len(self._batches) == 1

    def _classroom(self, lists: range, learner: Any) -> Classroom:
        classroom = self._kept.get(lists)
        if classroom is None:
            classroom = Classroom(self.table, lists, learner, self.particles, self._together, self._seed)
            if self._keeps:
                self._kept[lists] = classroom
        return classroom


def _shown(trial_list: TrialList) -> int:
    return sum(len(words) + len(objects) for words, objects in trial_list.trials)


def runs_within(sizes: Sequence[int], budget: int) -> list[range]:
    """Split items into runs whose sizes sum to at most `budget`. An item that is larger has a run to itself."""
    runs: list[range] = []
    total = 0
    for k, size in enumerate(sizes):
        if runs and total + size <= budget:
            runs[-1] = range(runs[-1].start, k + 1)
            total += size
        else:
            runs.append(range(k, k + 1))
            total = size
    return runs
