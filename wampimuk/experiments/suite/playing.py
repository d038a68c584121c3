"""Plays agents in one world under a task's rules, and measures the two times that scale a score there."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser
from wampimuk.agents.choosers.baselines import Anywhere, GoodUcb, Lookahead
from wampimuk.agents.choosers.whole_visits import WholeVisits
from wampimuk.agents.rl.policy import read_policy
from wampimuk.base.errors import InputError
from wampimuk.base.specs import build, parse_spec
from wampimuk.envs.gym.normalisation import ScoreNormalisation
from wampimuk.envs.gym.tasks import Task
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.job import Job
from wampimuk.learners.learnable import check_learnable
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

BASELINES: dict[str, Any] = {"random": Anywhere, "good-ucb": GoodUcb, "lookahead": Lookahead}
"""The agents that the suite adds to the registry's."""

INFORMED = "lookahead", "planner", "optimal"
"""The quickest of these in a world scores 1 there."""

_SEED = 2**63  # of the lifetimes that are measured; no evaluation has it


def make_chooser(spec: Any, world: World, options: Options, learner: Any) -> Chooser:
    if isinstance(spec, str) and spec.partition(":")[0].strip() in BASELINES:
        name, settings = parse_spec(spec)
        given = (world, options) if name == "lookahead" else ()
        spec = build(name, BASELINES[name], settings, *given)
    elif isinstance(spec, str) and spec.startswith("rl:") and not spec.startswith("rl:observe="):
        # Like any agent, a stored policy is shown what it needs, whatever the task shows a function.
        options = replace(options, observe=read_policy(Path(spec.removeprefix("rl:").strip()).expanduser()).observe)
    return Chooser(registry.make_agent(spec, world, options, learner), options)


def learning_times(job: Job, runs: Sequence[int]) -> np.ndarray:
    """In trials, and inf if cut off."""
    return np.array([np.inf if each.censored else each.trials for each in run_job(job, runs)], float)


def measure(
    world: World, task: Task, runs: int, informed: Sequence[str] = INFORMED, seed: int = 0
) -> ScoreNormalisation:
    """The median times of `passive` and of the quickest informed agent, each from this many lifetimes.

    Worlds that are much alike need seeds of their own, or their times would all err the same way.
    """
    learner = registry.make_learner(task.learner)
    options = registry.make_options(task.rules)[0]
    if not options.learnable:
        check_learnable(learner, world, options)

    def median(spec: str, options: Options) -> float:
        agent = WholeVisits(make_chooser(spec, world, options, learner))
        return float(np.median(learning_times(Job(world, agent, learner, options, _SEED + seed), range(runs))))

    passive = median("passive", options)
    if np.isinf(passive):
        raise InputError(f"passive does not finish this task in {world.name}, so a score there has no zero")
    best = passive
    for spec in informed:  # a lifetime far longer than the best median so far need not be finished
        best = min(best, median(spec, replace(options, max_trials=2 * round(best))))
    return ScoreNormalisation(round(passive), round(best))
