"""A partner who gets the trials that another learner's agent chose."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from wampimuk import registry
from wampimuk.analysis.results import Results
from wampimuk.base import limits
from wampimuk.base.progress import log, show_progress, track
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.experiments.simulate.job import Job
from wampimuk.learners.learnable import check_learnable, trial_limit


def check_partner(partner: Any, job: Job) -> None:
    assert job.world
    check_learnable(registry.make_learner(partner), job.world, job.options)


def yoke(
    simulate: Callable[..., Results], job: Job, agents: Mapping[str, Any], partner: Any, runs: pd.DataFrame
) -> pd.DataFrame:
    """The table `runs`, with each partner's `yoked_trials` and `yoked_censored`.

    The chooser goes on choosing past its goal. Its recording is made twice as long until every partner has finished.
    """
    assert job.world
    options = {name: value for name, value in vars(job.options).items() if name != "max_trials"}
    size = sum(part.size for part in Drawn(job.world, job.options).new_block(1))
    limit = max(job.limit, trial_limit(registry.make_learner(partner), job.world, job.options))
    most = min(limit, limits.RECORDED // size // (runs["run"].max() + 1))
    partners = []
    for name, agent in track(agents.items(), "Yoked partners", len(agents)):
        length = int(runs["trials"][runs["agent"] == name].max())
        done = False
        while not done:
            length = min(2 * length, most)
            with show_progress(False):
                recorded = simulate(
                    job.world, {name: agent}, learner=job.learner, trials=length, record=True, **options
                )
                found = simulate(job.world, learner=partner, replay=recorded).runs
            done = length == most or not found["censored"].any()
        if found["censored"].any():
            cause = "no more can be recorded" if most < limit else "that is the limit of trials"
            log.warning(f"some partners of {name} are censored at {most:,} trials, as {cause}")
        partners.append(found[["trials", "censored"]].add_prefix("yoked_"))
    return runs.drop(columns="known").join(pd.concat(partners, ignore_index=True))
