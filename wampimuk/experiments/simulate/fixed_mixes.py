"""What is known of a fixed mix before any lifetime: whether it can finish, and what theory says of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.engine.lifetime import curve_points
from wampimuk.engine.word_by_word import Listener
from wampimuk.experiments.simulate.gathering import stack
from wampimuk.experiments.simulate.job import Job
from wampimuk.learners.learnable import check_visits, conditions_for, theory_of
from wampimuk.theories.conditions import LIFETIMES
from wampimuk.theories.stored import description, tabulate

_SHARES = (0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
_THEORY_LIFETIMES = 10  # the most that a theory may simulate for each run, so that a short simulation stays short


def mix_tables(agents: Mapping[str, tuple[Job, np.ndarray]]) -> dict[str, pd.DataFrame]:
    """`mixes`, `marginals` and perhaps `pair_bounds`, from each agent's job and mix."""
    frames: dict[str, dict[str, pd.DataFrame]] = {}  # by table, then by agent
    for name, (job, mix) in agents.items():
        for table, frame in _tables(name, job, mix).items():
            frames.setdefault(table, {})[name] = frame
    text = pd.Series(dtype=str)
    number = pd.Series(dtype=float)
    empty = {
        "mixes": pd.DataFrame({"agent": text, "situation": text, "share": number}),
        "marginals": pd.DataFrame({"agent": text, "word": text, "probability": number}),
    }
    return empty | {table: stack(each) for table, each in frames.items()}


def _tables(name: str, job: Job, mix: np.ndarray) -> dict[str, pd.DataFrame]:
    world, options = job.world, job.options
    assert world
    conditions = conditions_for(job.learner, world, options)
    marginals = pd.DataFrame({"word": world.words, "probability": conditions.marginal(mix)})
    described = description(theory_of(job.learner), world)
    if described:
        marginals = marginals.assign(**described.columns)
    if options.learnable:
        marginals["counted"] = ~marginals.index.isin(conditions.uncounted)
    check_visits(name, mix, job.learner, world, options)
    tables = {"mixes": pd.DataFrame({"situation": world.situations, "share": mix})}
    if not options.asks:  # with an asker, a word is heard more or less often than it is the target
        tables["marginals"] = marginals
    theory = job.theory
    bounds = theory.bounds(conditions, mix) if theory and theory.is_affordable(conditions) else None
    if bounds:
        lower, upper = np.array([bounds.trials(1 - share) for share in _SHARES]).T
        tables["pair_bounds"] = pd.DataFrame({"share": _SHARES, "lower": lower, "upper": upper})
    return tables


def theory_settings(job: Job, mixes: Mapping[str, np.ndarray], runs: int) -> dict[str, Any]:
    """What results keep in their settings, so that they can draw the theory's time under each agent's mix."""
    described = description(theory_of(job.learner), job.world)
    if described:
        return described.settings
    theory = job.theory
    if not (theory and job.world):
        return {}
    lifetimes = min(_THEORY_LIFETIMES * runs, LIFETIMES)
    listener = Listener(job.learner, horizon=job.limit if job.fixed_length else 0, work=lifetimes * job.limit)
    conditions = replace(conditions_for(job.learner, job.world, job.options), listen=listener, lifetimes=lifetimes)
    times = {}
    for name, mix in mixes.items():
        time = theory.time(conditions, mix)
        if time:
            times[name] = tabulate(time, curve_points(job.limit))
    return {"theory_times": times} if times else {}
