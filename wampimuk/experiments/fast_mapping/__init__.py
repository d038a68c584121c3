"""`evaluate` on `FastMapping-v0`: how often a policy points rightly among kinds that training never showed."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from wampimuk import registry
from wampimuk.analysis.fast_mapping import Accuracy
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.specs import label
from wampimuk.envs.gym.fast_mapping.environment import FastMappingEnv
from wampimuk.envs.gym.fast_mapping.episodes import Episode
from wampimuk.experiments.fast_mapping import baselines

_EPISODES = 200
_FIRST_SEED = 2**64  # past those of any training, which could teach a policy their answers by heart
_BASELINES = "random", "projector", "prototype"


def is_fast_mapping(task: Any) -> bool:
    """Whether it is that environment, or its id in full or in short."""
    if isinstance(task, gym.Env):
        return isinstance(task.unwrapped, FastMappingEnv)
    return str(task).strip().lower().removeprefix("wampimuk/").removesuffix("-v0") == "fastmapping"


def evaluate_fast_mapping(
    policy: Any, task: Any, episodes: int | None, seed: int, deterministic: bool, world: Any = None, **unused: Any
) -> Accuracy:
    """`task` is the id, or an environment whose arguments are to be used. `unused` are options of other tasks."""
    for name, value in unused.items():
        if value is not None:
            raise InputError(f"evaluate takes no {name} on FastMapping-v0: its settings are those of gym.make")
    count = _EPISODES if episodes is None else check_whole("episodes", episodes, 1, limits.RUNS)
    first = _FIRST_SEED * (1 + check_whole("seed", seed, 0))
    seeds = range(first, first + count)
    env = _held_out(task, world)

    played = [_episode(env, each) for each in seeds]
    answers = np.array([episode.answers for episode in played])
    named = np.array([episode.cast[episode.words] for episode in played])
    right = _choices(policy, env, seeds, played, deterministic) == answers
    projector = baselines.by_projector(env, played) == answers
    return Accuracy.of(label(policy), env.world.name, 1 / env.scene_size, named, right, projector)


def _held_out(task: Any, world: Any) -> FastMappingEnv:
    if not isinstance(task, gym.Env):
        task = FastMappingEnv() if world is None else FastMappingEnv(world)
    elif world is not None:
        raise InputError("the environment has a world already, so evaluate takes no other")
    return task.unwrapped.held_out()


def _episode(env: FastMappingEnv, seed: int) -> Episode:
    """No action changes what is shown, so a seed gives every policy the same trials."""
    env.reset(seed=seed)
    return env.episode


def _choices(
    policy: Any, env: FastMappingEnv, seeds: range, played: Sequence[Episode], deterministic: bool
) -> np.ndarray:
    """(episodes, trials): the region that the policy points at."""
    rng = np.random.default_rng(seeds.start).spawn(1)[0]
    if isinstance(policy, str):
        if policy == "random":
            return rng.integers(env.scene_size, size=(len(seeds), env.trials))
        if policy == "projector":
            return baselines.by_projector(env, played)
        policy = _find(policy)
    if isinstance(policy, type):
        policy = policy()
    if hasattr(policy, "predict"):
        from wampimuk.experiments.fast_mapping.models import by_model  # torch is slow to load

        return by_model(policy, env, seeds, deterministic)
    if hasattr(policy, "learn") or hasattr(policy, "hear"):
        return baselines.by_learner(policy, env, played, rng)
    if callable(policy):
        return np.array([_by_function(policy, env, seed) for seed in seeds])
    raise InputError(f"a policy is a function, a stable-baselines3 model, a learner or a name, not a {label(policy)}")


def _find(spec: str) -> Any:
    if not registry.is_own(spec, registry.LEARNERS):
        check_choice("policy of FastMapping-v0", spec.partition(":")[0].strip(), _BASELINES)
    elif spec.count(":") == 1:
        return registry.find_own("policy", spec)
    return registry.make_learner(spec)


def _by_function(policy: Callable[[Any], Any], env: FastMappingEnv, seed: int) -> list[int]:
    if hasattr(policy, "reset"):
        policy.reset()
    observation, _ = env.reset(seed=seed)
    choices = []
    for _ in range(env.trials):
        action = policy(observation)
        observation = env.step(action)[0]
        choices.append(np.asarray(action).item())
    return choices
