"""`evaluate`: the scores of policies on the suite's tasks."""

from collections.abc import Sequence
from typing import Annotated, Any, Unpack

from wampimuk.base.errors import InputError
from wampimuk.base.keywords import spelled_out
from wampimuk.experiments.fast_mapping import evaluate_fast_mapping, is_fast_mapping
from wampimuk.experiments.suite.methods import is_single, named, own_tasks, task_id
from wampimuk.experiments.suite.scoring import score_methods
from wampimuk.worlds.options import Loading


@spelled_out()
def evaluate(
    policy: Any,
    task: str | Sequence[str] | None = None,
    *,
    episodes: Annotated[int | None, "Episodes on each task. Default: 200, and 20 in large worlds."] = None,
    seed: Annotated[int, "Picks the episodes."] = 0,
    deterministic: Annotated[bool, "A stable-baselines3 model takes its likeliest action, and draws none."] = False,
    pad: Annotated[int | None, "Show a function or a model this many situations, as in its training."] = None,
    world: Annotated[Any, "Score in this file, folder or generator's world, and not in the task's own."] = None,
    **reading: Unpack[Loading],
) -> Any:
    """Score policies in held-out worlds: 0 is passive's time in each world, and 1 the quickest informed agent's.

    A policy is a function from an observation to an action, a stable-baselines3 model, an agent as `simulate` takes it,
    "random", "memorised", "good-ucb", "lookahead", or `module:name` for any of those. A function with a parameter
    `action_masks` is given them. A model plays behind copies of its environment's wrappers. On `Asking-v0` a name is an
    asker's, and the scale runs from `random` to `teacher`.

    One policy on one task, by default `Explore-v0`, gives an `Evaluation`. Anything more gives `Scores`, which has each
    method's interquartile mean over runs and tasks. A list of policies is one method's training runs, and so are the
    files of `rl:runs/{task}-*.npz`. A dict gives a method's runs for each task, or else several methods by name.
    """
    if is_fast_mapping(task):
        return evaluate_fast_mapping(policy, task, episodes, seed, deterministic, world, pad=pad, **reading)
    methods = named(policy)
    if task is None:
        tasks = own_tasks(methods) or ["Explore-v0"]
    else:
        tasks = list(task) if isinstance(task, list | tuple) else [str(task)]
    if not tasks:
        raise InputError("the list of tasks is empty")
    scores = score_methods(
        dict.fromkeys(map(task_id, tasks), methods),
        episodes=episodes,
        seed=seed,
        deterministic=deterministic,
        pad=pad,
        world=world,
        **reading,
    )
    if is_single(policy) and not isinstance(task, list | tuple):
        return scores.evaluations[0]
    return scores
