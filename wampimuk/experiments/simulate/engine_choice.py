"""Runs a job's lifetimes by the quickest engine that is exact for it. This is the one place that chooses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from wampimuk import registry
from wampimuk.agents.agent import Chooser
from wampimuk.experiments.simulate.engines import Player
from wampimuk.experiments.simulate.job import Job, Outcome
from wampimuk.experiments.simulate.jumping import jumped_outcomes
from wampimuk.experiments.simulate.streams import WORLD, stream
from wampimuk.learners.interface import CompiledLearner


def run_job(job: Job, runs: Sequence[int]) -> Iterator[Outcome]:
    """The outcomes of the lifetimes with these numbers."""
    if job.renew:
        return _in_new_worlds(job, runs)
    if job.source:
        return Player(job, None, "replay" if job.world else "kernel").outcomes(runs)
    chooser = Chooser(job.agent, job.options)
    if job.engine != "auto":
        return Player(job, chooser, job.engine).outcomes(runs)
    jumped = jumped_outcomes(job, chooser, runs)
    if jumped is not None:
        return jumped
    return Player(job, chooser, "steer" if _can_steer(job, chooser) else "kernel").outcomes(runs)


def _can_steer(job: Job, chooser: Chooser) -> bool:
    """Whether a whole lifetime, with the agent's choices, can run in compiled code."""
    if any(each.wants_trials for each in (*job.keepers, *job.observers.values())):
        return False
    return chooser.traits.compiled and isinstance(job.learner, CompiledLearner)


def _in_new_worlds(job: Job, runs: Sequence[int]) -> Iterator[Outcome]:
    """Each run has a world of its own and an agent made for it, but all have the first world's limit of trials."""
    assert job.renew
    options = replace(job.options, max_trials=job.limit)
    for run in runs:
        world = job.renew(stream(job.seed, run, WORLD))
        agent = registry.make_agent(job.agent, world, options, job.learner)
        yield from run_job(replace(job, world=world, agent=agent, options=options, renew=None), [run])
