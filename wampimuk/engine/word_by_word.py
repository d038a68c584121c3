"""A lifetime under a fixed mix that plays only the hearings of words that can still change.

If a learner's state for a word depends only on that word's hearings, those of a word that has settled change nothing,
and the lifetime has just the distribution of one that plays every trial. Its cost follows the words, not the trials.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from wampimuk.base import limits
from wampimuk.engine.closure import Closure
from wampimuk.engine.driver import Driver
from wampimuk.engine.loop import KNOWN, TRIALS
from wampimuk.engine.sources.hearings import BATCH, Hearings
from wampimuk.learners.cloning import spare
from wampimuk.learners.interface import learner_traits
from wampimuk.learners.learnable import conditions_for, never_learned
from wampimuk.theories.conditions import Changes, Conditions, History, Settling
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

_SMALLEST_BATCH = 256
_FEWEST_HEARINGS = 256  # that a history gives a word which does not settle
_PAST_THE_GOAL = 4  # a history covers this many times the trials of the longest lifetime so far
_WORK = 20_000_000  # the most hearings that a theory is given, in all its lifetimes
_LEAST_SHARE = 4  # a lifetime that takes more of that work than one part in this many is given up


class SparseLifetime:
    """`settling` says which words can change no more. It is reusable: `reset` starts the next lifetime."""

    def __init__(self, learner: Any, conditions: Conditions, mix: np.ndarray, settling: Settling) -> None:
        world, options = conditions.world, conditions.options
        self.source = Hearings(world, options, mix)
        self.driver = Driver(self.source, learner, conditions.goal, uncounted=conditions.uncounted)
        self.driver.on_goal = lambda: self.driver.max_trials
        self._settling = settling
        self._firm = learner_traits(learner).firm
        self._can_change = self.source.p > 0
        self._can_change[conditions.uncounted] = False
        self._can_change[never_learned(learner, world, options)] = False
        self._companions = identifiability.companions(world, options).tocoo()
        self._known_after = np.zeros(BATCH + 1, np.int64)  # the words known before a batch, and after each hearing
        self._played_before = np.zeros(1, np.int64)
        self.driver.after_trial(Closure(_note_known, self.driver.life.clock, self._played_before, self._known_after))

    def reset(self, trials_rng: np.random.Generator, learner_rng: np.random.Generator) -> None:
        self.driver.reset(trials_rng, learner_rng)
        self.trials = 0.0  # that have passed, whether played or not
        self.goal_trial = math.inf
        self.open_words = np.flatnonzero(self._can_change)
        self._last_change = np.zeros(len(self._can_change), np.int64)  # by each word's own count of hearings

    def play(self, limit: float) -> Changes:
        """Play one batch of hearings, up to the trial `limit` at most. Call it while there are `open_words`.

        A word that settles within a batch is still heard, which does no harm. So a batch spans half the trials so far.
        """
        driver = self.driver
        expected = self.source.p[self.open_words].sum() * self.trials / 2
        count = int(min(max(expected, _SMALLEST_BATCH), BATCH))
        played = driver.trials
        batch = self.source.batch(self.open_words, count, self.trials, played)
        self.trials = min(float(batch[-1]["trial"]), limit)
        if self.trials == limit:
            batch = batch[batch["trial"] <= limit]
        self._played_before[0] = played
        self._known_after[0] = driver.known
        driver.run(len(batch))
        if driver.goal_trial > played:
            self.goal_trial = float(batch[driver.goal_trial - played - 1]["trial"])
        signs = self._known_after[1 : len(batch) + 1] - self._known_after[: len(batch)]
        changed = batch[signs != 0]
        self._last_change[changed["word"]] = changed["nth"]
        self.open_words = self.open_words[~self._settled()[self.open_words]]
        return Changes(changed["word"], signs[signs != 0], changed["nth"], changed["trial"])

    def _settled(self) -> np.ndarray:
        """(words,) bool."""
        life = self.driver.life
        known = life.words["acquired"] > 0
        if self._firm:
            answers = life.beliefs["answer"]
            words, companions = self._companions.coords
            always_there = known.copy()
            always_there[words[answers[words] == life.numbers[companions]]] = True
            stands = always_there & self._firm(self.driver.learner)[: len(known)]
            return stands | known if self._settling.steady else stands
        if self._settling.steady:
            return known
        streak = self.source.heard - self._last_change
        return known & (streak >= self._settling.patience)


def _note_known(clock: np.ndarray, played_before: np.ndarray, known_after: np.ndarray) -> int:
    known_after[clock[TRIALS] - played_before[0]] = clock[KNOWN]
    return 0


class Listener:
    """Plays a copy of a learner for its theory, with random numbers that belong to no simulation.

    Each lifetime covers the trial `horizon` at least, and they stop once they have taken `work` hearings.
    """

    def __init__(self, learner: Any, horizon: float = 0, work: float = _WORK) -> None:
        self._learner = learner
        self._horizon = horizon
        self._work = min(work, _WORK)

    def __call__(self, conditions: Conditions, mix: np.ndarray, settling: Settling) -> Iterator[History]:
        """The last has an infinite time if it did not reach the goal, or could not be played far enough past it."""
        learner = spare(self._learner)
        lifetime = SparseLifetime(learner, conditions, mix, settling)
        trials_rng, learner_rng = np.random.default_rng(0).spawn(2)
        horizon = self._horizon
        work = self._work
        while work > 0:
            lifetime.reset(trials_rng, learner_rng)
            batches = []
            while not lifetime.driver.finished and lifetime.trials < limits.TRIALS and self._may_go_on(lifetime):
                batches.append(lifetime.play(math.inf))
            if lifetime.driver.finished:
                horizon = max(horizon, _PAST_THE_GOAL * lifetime.goal_trial)
                batches += self._complete(lifetime, horizon)
            if not lifetime.driver.finished or _is_cut_short(lifetime, horizon):
                yield History(_joined([]), math.inf)
                return
            yield History(_joined(batches), lifetime.goal_trial)
            work -= lifetime.driver.trials

    def _may_go_on(self, lifetime: SparseLifetime) -> bool:
        return len(lifetime.open_words) > 0 and lifetime.driver.trials < self._work / _LEAST_SHARE

    def _complete(self, lifetime: SparseLifetime, horizon: float) -> Iterator[Changes]:
        """Play each word until it settles, or has had all the hearings that it could get by the trial `horizon`."""
        enough = np.maximum(_most_hearings(lifetime.source.p, horizon), _FEWEST_HEARINGS)
        while True:
            words = lifetime.open_words
            lifetime.open_words = words[lifetime.source.heard[words] < enough[words]]
            if not self._may_go_on(lifetime):
                return
            yield lifetime.play(math.inf)


def _most_hearings(p: np.ndarray, trials: float) -> np.ndarray:
    """More than words with these chances will get in so many trials."""
    expected = p * trials
    return expected + 5 * np.sqrt(expected) + 5


def _is_cut_short(lifetime: SparseLifetime, horizon: float) -> bool:
    """Whether some word lacks hearings that matter, so that its curve would level off too soon."""
    words = lifetime.open_words
    return bool((lifetime.source.heard[words] < _most_hearings(lifetime.source.p[words], horizon)).any())


def _joined(batches: list[Changes]) -> Changes:
    if not batches:
        return Changes(*np.zeros((4, 0), np.int64))
    return Changes(*map(np.concatenate, zip(*batches, strict=True)))


def listening(learner: Any, world: World, options: Options) -> Conditions:
    """`conditions_for`, with a `Listener` to play the learner."""
    return replace(conditions_for(learner, world, options), listen=Listener(learner))
