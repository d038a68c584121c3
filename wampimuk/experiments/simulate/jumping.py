"""The engine that plays no trial: it draws each word's trial from the learner's theory."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from wampimuk.agents.agent import Chooser
from wampimuk.engine.lifetime import curve_points
from wampimuk.experiments.simulate.job import Job, Outcome
from wampimuk.experiments.simulate.observers import Acquisitions, Curve, Measure
from wampimuk.experiments.simulate.streams import TRIALS, stream
from wampimuk.learners.learnable import conditions_for
from wampimuk.theories.interface import Jumps, Theory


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
    elif agent.jumps and theory.one_hearing_suffices and job.options.dwell == 1:
        jumps = Jumps(partial(agent.jumps, job.world, job.options))
    return _jump(job, jumps, conditions.goal, runs) if jumps else None


def _serves_observers(theory: Theory, job: Job) -> bool:
    """Jumps say only when each word is known. That fixes a test's accuracy too, if the learner guesses at the rest."""
    served = (Measure if theory.only_counts_hearings else Curve, Acquisitions)
    watchers = (*job.keepers, *job.observers.values())
    return all(isinstance(each, served) and not each.wants_trials for each in watchers)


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
