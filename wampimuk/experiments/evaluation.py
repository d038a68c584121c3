"""`evaluate`: a policy's score on one of the suite's tasks."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import gymnasium as gym
import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import AgentTraits, Chooser, View
from wampimuk.agents.choosers.by_theory import warn_of_purpose
from wampimuk.analysis import statistics
from wampimuk.analysis.scores import Evaluation, short
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.keywords import spelled_out
from wampimuk.base.specs import label
from wampimuk.envs.gym.tasks import ASKING, TASKS, Task
from wampimuk.experiments.fast_mapping import evaluate_fast_mapping, is_fast_mapping
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.job import Job
from wampimuk.experiments.simulate.streams import WORLD, stream

_HELD_OUT = 2**64  # past any seed that stable-baselines3, torch or a person would train with


class Anywhere:
    """`random`: any situation for each visit, as an untrained policy does. `passive` chooses anew on every trial."""

    traits = AgentTraits(knows="nothing")

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View) -> int:
        return int(self._rng.integers(len(view.observation)))


def task_id(task: Any) -> str:
    """`wampimuk/Explore-v0`, from that, `Explore-v0` or `explore`."""
    names = {form.lower(): each for each in TASKS for form in (each, short(each), short(each).removesuffix("-v0"))}
    return names.get(str(task).strip().lower()) or check_choice("task", task, TASKS)


@spelled_out()
def evaluate(
    policy: Any,
    task: str = "wampimuk/Explore-v0",
    *,
    episodes: Annotated[int | None, "Episodes on each task. Default: 200, and 20 on Thousand-v0."] = None,
    seed: Annotated[int, "Picks the held-out seeds."] = 0,
    deterministic: Annotated[bool, "A stable-baselines3 model takes its likeliest action, and draws none."] = False,
    pad: Annotated[int | None, "Show a function or a model this many situations, as in its training."] = None,
) -> Evaluation:
    """Score a policy's median learning time on held-out seeds: 0 is passive's, and 1 the planner's.

    `policy` is a function from an observation to an action, a stable-baselines3 model, an agent as `simulate` takes it,
    "random", or `module:name` for any of those. A function with a parameter `action_masks` is given them. A model
    plays behind copies of its environment's wrappers. On `Asking-v0` a name is an asker's, and the scale runs from
    `random` to `teacher`.
    """
    if is_fast_mapping(task):
        return evaluate_fast_mapping(policy, task, episodes, seed, deterministic, pad=pad)  # type: ignore[return-value]
    name, called = task_id(task), label(policy)
    chosen, first = TASKS[name], _HELD_OUT * (1 + check_whole("seed", seed, 0))
    count = chosen.episodes if episodes is None else check_whole("episodes", episodes, 1, limits.RUNS)
    limit, told = chosen.settings["max_trials"], "its observations"
    arguments: dict[str, Any] = {} if pad is None else {"pad": pad}
    if arguments and chosen is ASKING:
        raise InputError("in Asking-v0 an action is a place in the scene, so it takes no pad")
    if (
        isinstance(policy, str)
        and policy.count(":") == 1
        and registry.is_own(policy, (*registry.AGENTS, *registry.ASKERS))
    ):
        policy = registry.find_own("policy", policy)
    if isinstance(policy, str | type) or hasattr(policy, "act") or hasattr(policy, "weigh"):
        times, told = simulated(policy, chosen, first, count)
    elif hasattr(policy, "predict"):
        from wampimuk.agents.rl.episodes import model_times  # torch is slow to load

        times = model_times(policy, name, arguments, range(first, first + count), limit, deterministic)
    elif callable(policy):
        env = gym.make(name, **arguments).unwrapped
        times = np.array([_by_function(policy, env, first + episode, limit) for episode in range(count)])
    else:
        raise InputError(f"a policy is a function, a stable-baselines3 model, an agent or a name, not a {called}")
    middle, quick, slow = statistics.median(np.minimum(times, limit))  # as in `info["score"]`
    score, low, high, floor = map(chosen.normalisation.score, (middle, slow, quick, limit))
    median = float(np.median(times))
    return Evaluation(name, called, told, score, low, high, median, floor, int(np.isinf(times).sum()), times)


def simulated(spec: Any, task: Task, seed: int, count: int) -> tuple[np.ndarray, str]:
    """An agent's or an asker's learning times, and what it was told."""
    asking = task is ASKING
    source, learner, options = registry.task_parts(task, **{"asker": spec} if asking else {})
    spec = "passive" if asking else Anywhere() if spec == "random" else spec
    renew = source if callable(source) else None
    world = renew(stream(seed, 0, WORLD)) if renew else source
    agent = registry.make_agent(spec, world, options, learner)
    warn_of_purpose(label(spec), agent, options)
    told = registry.knows(spec, Chooser(agent, options))
    if options.asks:
        told = "the lexicon, and which words are known" if options.asker.teaches else "the learner's answers"
    job = Job(world, spec if renew else agent, learner, options, seed, renew=renew)
    return np.array([np.inf if each.censored else each.trials for each in run_job(job, range(count))], float), told


def _wants_masks(function: Callable[..., Any]) -> bool:
    try:
        return "action_masks" in inspect.signature(function).parameters
    except ValueError:  # some built-in functions have no signature
        return False


def _by_function(policy: Callable[..., Any], env: Any, seed: int, limit: int) -> float:
    (observation, info), masked, finished = env.reset(seed=seed), _wants_masks(policy), False
    while not finished and info["trials"] < limit:
        action = policy(observation, action_masks=env.action_masks()) if masked else policy(observation)
        size = len(action) if isinstance(action, tuple) else np.asarray(action).size
        if size != 1:  # the environment would take it for a mix
            raise InputError(f"a policy must return one action, from 0 to {env.action_space.n - 1}, not {size} values")
        observation, _, finished, _, info = env.step(np.asarray(action).item())
    return info["trials"] if finished else np.inf
