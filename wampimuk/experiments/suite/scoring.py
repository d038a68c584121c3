"""Scores methods on tasks: in their held-out worlds, or in a world that is given."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from wampimuk.analysis import statistics
from wampimuk.analysis.scores import Evaluation, Scores, over_runs, short
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_whole
from wampimuk.base.progress import progress, track
from wampimuk.envs.gym.families import OneWorld
from wampimuk.envs.gym.tasks import ASKING, TASKS, Task
from wampimuk.experiments.suite.episodes import Episodes
from wampimuk.experiments.suite.methods import runs_on
from wampimuk.experiments.suite.playing import measure
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.options import Loading

_HELD_OUT = 2**64  # past any seed that stable-baselines3, torch or a person would train with
_LARGE = 500  # words, above which a world that is given gets few episodes
_LEAST_GAIN = 0.1  # of passive's time; a smaller one could be the noise in measuring it


def score_methods(
    methods: Mapping[str, Mapping[str, Any]],
    *,
    episodes: int | None = None,
    seed: int = 0,
    deterministic: bool = False,
    pad: int | None = None,
    world: Any = None,
    **reading: Unpack[Loading],
) -> Scores:
    """`methods` has, for each task's id, the methods to score on it by name."""
    first = _HELD_OUT * (1 + check_whole("seed", seed, 0))
    if episodes is not None:
        episodes = check_whole("episodes", episodes, 1, limits.RUNS)
    if reading and world is None:
        raise InputError(f"{next(iter(reading))} says how to read a world, and none was given")
    runs = _runs(methods)

    settings = {"episodes": episodes, "seed": seed, "deterministic": deterministic, "pad": pad, "world": None}
    evaluations = []
    for name, policies in track(list(runs.items()), "evaluating", len(runs), minor=True):
        task = TASKS[name]
        if world is not None:
            task = _in_world(task, world, reading)
            settings["world"] = task.worlds(np.random.default_rng(0)).name  # type: ignore[assignment]
        played = Episodes(name, task, range(first, first + (episodes or task.episodes)), pad)
        for method, trained in policies.items():
            evaluations.append(over_runs([_score(played, name, method, each, deterministic) for each in trained]))
    return Scores(evaluations, settings)


def _runs(methods: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Sequence[Any]]]:
    """Each method's policies on each task. Every task must weigh the same in a method's interquartile mean."""
    runs: dict[str, dict[str, Sequence[Any]]] = {task: {} for task in methods}
    counts: dict[str, tuple[int, str]] = {}
    for task, named in methods.items():
        for name, method in named.items():
            runs[task][name] = runs_on(task, name, method)
            count = len(runs[task][name])
            usual, where = counts.setdefault(name, (count, task))
            if count != usual:
                raise InputError(
                    f"{name} has {usual} runs on {short(where)} and {count} on {short(task)}: give as many on each"
                )
    return runs


def _in_world(task: Task, source: Any, reading: Any) -> Task:
    """The task's learner and rules in another world, whose times are measured now."""
    if task is ASKING:
        raise InputError("Asking-v0 is scored in its own world alone")
    world = load_world(source, **{"scenes": task.scenes} | reading)
    episodes = 20 if len(world.words) > _LARGE else 200
    with progress(f"Timing passive and the informed agents in {world.name}", None):
        times = measure(world, task, episodes)
    if times.best > (1 - _LEAST_GAIN) * times.passive:
        raise InputError(
            f"choosing gains too little in {world.name} to scale a score by: passive takes {times.passive:,} trials, "
            f"and the quickest informed agent {times.best:,}; simulate gives a policy's own time"
        )
    family = OneWorld(lambda: world, times)
    return task._replace(worlds=family, held_out=family, episodes=episodes)


def _score(episodes: Episodes, task: str, name: str, policy: Any, deterministic: bool) -> Evaluation:
    times, told, group = episodes.play(policy, deterministic)
    scores = episodes.normalisation.score(np.minimum(times, episodes.limit))  # as in `info["score"]`
    score, low, high = statistics.median(scores)
    return Evaluation(
        task=task,
        policy=name,
        told=told,
        group=group,
        score=score,
        low=low,
        high=high,
        median=float(np.median(times)),
        floor=float(np.median(episodes.normalisation.score(episodes.limit))),
        censored=int(np.isinf(times).sum()),
        runs=(score,),
        times=times,
        scores=scores,
    )
