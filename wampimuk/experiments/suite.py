"""Several policies, each scored on several of the suite's tasks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wampimuk.analysis.scores import Scores
from wampimuk.base.progress import track
from wampimuk.envs.gym.tasks import LADDER
from wampimuk.experiments.evaluation import evaluate, task_id
from wampimuk.experiments.results.folders import claim, try_to_publish


def score_suite(
    agents: Sequence[str],
    askers: Sequence[str],
    tasks: Sequence[str] | None,
    out: Path | None,
    overwrite: bool,
    **settings: Any,
) -> Scores:
    """`evaluate` the askers on Asking-v0 and the agents on the other tasks, which are the default."""
    pairs = []
    for task in dict.fromkeys(map(task_id, tasks or LADDER)):
        policies = agents if task in LADDER else askers
        pairs += [(policy, task) for policy in dict.fromkeys(policies)]
    with claim(out, "a report", overwrite):
        tracked = track(pairs, "evaluating", len(pairs), minor=True)
        scores = Scores([evaluate(policy, task, **settings) for policy, task in tracked], settings)
        scores.folder = out
        try_to_publish(out, scores.write_report)
    return scores
