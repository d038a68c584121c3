"""The engines that jump: they draw each word's trial from a theory, or play only the hearings that matter."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from wampimuk.agents.agent import Chooser
from wampimuk.engine.lifetime import curve_points
from wampimuk.engine.word_by_word import SparseLifetime
from wampimuk.experiments.simulate.job import Job, Outcome
from wampimuk.experiments.simulate.observers import Acquisitions, Curve, Measure
from wampimuk.experiments.simulate.streams import LEARNER, TRIALS, stream
from wampimuk.learners.cloning import spare
from wampimuk.learners.interface import learner_traits
from wampimuk.learners.learnable import conditions_for
from wampimuk.learners.strengths import has_associations
from wampimuk.theories.conditions import Changes
from wampimuk.theories.interface import Jumps, Theory
from wampimuk.theories.word_by_word import WordByWord

_SPARE = 3  # a curve goes on to this many times its lifetime, so that few need be drawn again to match the longest


def jumped_outcomes(job: Job, chooser: Chooser, runs: Sequence[int]) -> Iterator[Outcome] | None:
    """The lifetimes, or None if jumps would not be exact or would not give all that is asked for."""
    theory = job.theory
    if not (job.world and theory and _serves_observers(theory, job)):
        return None
    conditions = conditions_for(job.learner, job.world, job.options)
    agent = chooser.traits
    jumps = None
    if agent.mix is not None:
        jumps = theory.jumps(conditions, agent.mix)
        if jumps is None and isinstance(theory, WordByWord) and _can_pass_over(theory, job):
            return _word_by_word(job, SparseLifetime(job.learner, conditions, agent.mix, theory.settling), runs)
    elif agent.jumps and theory.one_hearing_suffices and job.options.dwell == 1:
        jumps = Jumps(partial(agent.jumps, job.world, job.options))
    return _jump(job, jumps, conditions.goal, runs) if jumps else None


def _serves_observers(theory: Theory, job: Job) -> bool:
    """Jumps say only when each word is known. That fixes a test's accuracy too, if the learner guesses at the rest."""
    served = (Measure if theory.only_counts_hearings else Curve, Acquisitions)
    watchers = (*job.keepers, *job.observers.values())
    return all(isinstance(each, served) and not each.wants_trials for each in watchers)


def _can_pass_over(theory: WordByWord, job: Job) -> bool:
    """Whether words settle for certain, and nobody will read strengths that their later hearings would raise."""
    traits = learner_traits(job.learner)
    if theory.caveat or not (theory.steady or traits.firm):
        return False
    strengths_are_read = job.inspected and has_associations(job.learner)
    return not strengths_are_read or traits.restful or traits.firm is not None


def _word_by_word(job: Job, lifetime: SparseLifetime, runs: Sequence[int]) -> Iterator[Outcome]:
    limit = job.limit
    points = np.array(curve_points(limit))
    driver = lifetime.driver
    words = len(lifetime.source.p)

    def go_on_with_a_copy() -> int:
        driver.learner = spare(driver.learner)
        return driver.max_trials

    if job.inspected and not job.fixed_length:  # the user's object stays as it was at the goal
        driver.on_goal = go_on_with_a_copy
    for run in runs:
        observers: list[Any] = job.observers_of(run)
        driver.learner = job.learner
        lifetime.reset(stream(job.seed, run, TRIALS), stream(job.seed, run, LEARNER, job.learner_stream))
        reach: float = limit
        acquired = np.zeros(words, np.int64)
        gains = np.zeros(len(points), np.int64)  # up to each point from the one before, less the losses
        while len(lifetime.open_words) and lifetime.trials < reach:
            changes = lifetime.play(limit)
            _update(acquired, changes, limit if job.fixed_length else lifetime.goal_trial)
            np.add.at(gains, np.searchsorted(points, changes.trials), changes.signs)
            if driver.finished and not job.fixed_length:
                reach = min(max(job.horizon, _SPARE * lifetime.goal_trial), limit) if observers else 0
        time = int(lifetime.goal_trial) if driver.finished else limit
        settled = not len(lifetime.open_words)
        curve = np.cumsum(gains if settled else gains[points <= lifetime.trials])
        yield Outcome(
            "jump",
            time,
            known=int(np.count_nonzero(acquired)),
            censored=not driver.finished,
            kept=[acquired for _ in job.keepers],
            readings=[each.from_known(curve, words) for each in observers],
            stays_constant=settled,
        )


def _update(acquired: np.ndarray, changes: Changes, end: float) -> None:
    """`acquired` is the trial since which each word is known, or 0. Apply the changes up to the trial `end`."""
    count = np.searchsorted(changes.trials, end, "right")
    words, from_the_end = np.unique(changes.words[:count][::-1], return_index=True)
    last = count - 1 - from_the_end
    acquired[words] = np.where(changes.signs[last] > 0, changes.trials[last], 0)


def _jump(job: Job, jumps: Jumps, goal: int, runs: Sequence[int]) -> Iterator[Outcome]:
    limit = job.limit
    points = np.array(curve_points(limit))
    for run in runs:
        rng = stream(job.seed, run, TRIALS)
        observers: list[Any] = job.observers_of(run)
        if jumps.time:
            time = jumps.time(rng)
            needs_each_word = observers or job.keepers or job.fixed_length or time > limit
            if not needs_each_word:
                yield Outcome("jump", time, goal, censored=False)
                continue
        acquired = jumps.acquisitions(rng)
        arrivals = np.sort(acquired[(acquired > 0) & (acquired <= limit)])
        censored = len(arrivals) < goal
        time = limit if censored else int(arrivals[goal - 1])
        end = limit if job.fixed_length else time
        curve = np.searchsorted(arrivals, points, "right")
        yield Outcome(
            "jump",
            time,
            known=int((arrivals <= end).sum()),
            censored=censored,
            kept=[np.where(acquired <= end, acquired, 0) for _ in job.keepers],
            readings=[each.from_known(curve, len(acquired)) for each in observers],
            stays_constant=True,
        )
