"""Reads what `evaluate` is given: which methods there are, and each one's training runs on each task."""

import glob
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wampimuk.analysis.scores import short
from wampimuk.base.errors import InputError, check_choice
from wampimuk.base.specs import label
from wampimuk.envs.gym.tasks import TASKS
from wampimuk.experiments.fast_mapping import is_fast_mapping

_IDS = {form.lower(): each for each in TASKS for form in (each, short(each), short(each).removesuffix("-v0"))}


def task_id(task: Any) -> str:
    """`wampimuk/Explore-v0`, from that, `Explore-v0` or `explore`."""
    if is_fast_mapping(task):
        raise InputError("FastMapping-v0 has an accuracy and no score: give it alone to wampimuk.evaluate, in Python")
    return _IDS.get(str(task).strip().lower()) or check_choice("task", task, TASKS)


def is_single(policy: Any) -> bool:
    """Whether this is one policy, and not the runs of a method or several methods."""
    return not (isinstance(policy, Mapping | list | tuple) or _is_pattern(policy))


def named(policy: Any) -> dict[str, Any]:
    """Each method by its name."""
    if isinstance(policy, Mapping) and not _is_by_task(policy):
        return {str(name): method for name, method in policy.items()}
    if isinstance(policy, Mapping | list | tuple):
        return {"policy": policy}
    return {label(policy): policy}


def own_tasks(methods: Mapping[str, Any]) -> list[str]:
    """The tasks that any of the methods names."""
    return [task_id(task) for method in methods.values() if _is_by_task(method) for task in method]


def runs_on(task: str, name: str, method: Any) -> list[Any]:
    """A method's policies for one task: one for each training run."""
    if isinstance(method, Mapping):
        by_task = {task_id(key): runs for key, runs in method.items()}
        if task not in by_task:
            raise InputError(f"{name} has no policy for {short(task)}")
        method = by_task[task]
    runs: list[Any] = []
    for policy in method if isinstance(method, list | tuple) else [method]:
        runs += _matching(policy, task) if _is_pattern(policy) else [policy]
    if not runs:
        raise InputError(f"{name} is an empty list: give a policy for each training run")
    return runs


def _is_by_task(method: Any) -> bool:
    return isinstance(method, Mapping) and all(str(key).strip().lower() in _IDS for key in method)


def _is_pattern(policy: Any) -> bool:
    return isinstance(policy, str) and policy.startswith("rl:") and ("*" in policy or "{task}" in policy)


def _matching(pattern: str, task: str) -> list[str]:
    """`rl:runs/{task}-*.npz` stands for every such file, where `{task}` is a name such as `Explore-v0`."""
    wanted = Path(pattern.removeprefix("rl:").strip().replace("{task}", short(task))).expanduser()
    paths = sorted(glob.glob(str(wanted)))
    if not paths:
        raise InputError(f"no policy matches {wanted}")
    return [f"rl:{path}" for path in paths]
