"""The floor under any agent's time, for the figures in which some agent has no theory."""

from collections.abc import Sequence
from typing import Any

from wampimuk.analysis.lifetimes import Lifetimes
from wampimuk.experiments.simulate.job import Job
from wampimuk.learners.learnable import uncounted
from wampimuk.theories.conditions import Conditions
from wampimuk.theories.floor import Floor, floor_of


def floor_for(job: Job, after: Sequence[int] = ()) -> Floor | None:
    """None unless all its lifetimes draw their trials from one world."""
    if not job.world or job.source or job.renew:
        return None
    return floor_of(Conditions(job.world, job.options, uncounted(job.learner, job.world, job.options)), after)


def floor_settings(job: Job, results: Lifetimes) -> dict[str, Any]:
    """What these results keep in their settings, so that they can draw it."""
    if results.theories.keys() == set(results.agents):
        return {}
    floor = floor_for(job, sorted(results.tables["curves"]["trial"].unique().tolist()))
    return {"floor": floor._asdict()} if floor else {}
