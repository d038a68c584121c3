"""Plays a task's episodes with a stable-baselines3 model, which sees them as it saw those of its training."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecNormalize

from wampimuk.agents.rl.rewrapping import Wrappers, rewrap, wrappers_of
from wampimuk.base.errors import InputError
from wampimuk.base.specs import label

_COPIES = 200  # that a model steps at once


def model_times(
    model: Any, task: str, arguments: dict[str, Any], seeds: range, limit: int, deterministic: bool
) -> np.ndarray:
    """Each seed's learning time, or inf. It asks the model's policy, which leaves out DQN's random steps."""
    network = model.policy if isinstance(model, BaseAlgorithm) else model
    if not isinstance(network, BasePolicy):
        raise InputError(f"{label(model)} is not stable-baselines3's: pass a function from an observation to an action")
    env = model.get_env() if isinstance(model, BaseAlgorithm) else None
    wrappers = Wrappers([], []) if env is None else wrappers_of(env)
    _check_fits(model, env, wrappers, gym.make(task, **arguments))
    only_normalises = not wrappers.single and all(type(each) is VecNormalize for each in wrappers.vector)
    copies = _COPIES if only_normalises or not wrappers.vector else wrappers.vector[0].num_envs
    predict, times = partial(network.predict, deterministic=deterministic), []
    for first in seeds[::copies]:
        count = min(copies, seeds.stop - first)
        with _repeatable(network, first):
            if only_normalises:
                times += _play_together(predict, gym.make_vec(task, count, **arguments), wrappers, first, limit)
            else:
                # A vector wrapper has room for just so many copies.
                cores = [gym.make(task, **arguments).unwrapped for _ in range(copies if wrappers.vector else count)]
                times += _play_wrapped(predict, cores, wrappers, first)[:count]
    return np.array(times, float)


def _wants_masks(function: Callable[..., Any]) -> bool:
    return "action_masks" in inspect.signature(function).parameters


@contextmanager
def _repeatable(network: Any, seed: int) -> Iterator[None]:
    """Seed the policy's draws, and leave a training that is under way as it was."""
    training = network.training
    with torch.random.fork_rng():
        torch.manual_seed(int(np.random.default_rng(seed).integers(2**63)))
        yield
    network.set_training_mode(training)


def _play_together(predict: Callable[..., Any], envs: Any, wrappers: Wrappers, seed: int, limit: int) -> list[float]:
    """Each copy's first episode in the native vector environment. Any wrappers are `VecNormalize`."""
    times, masked, state = np.full(envs.num_envs, np.nan), _wants_masks(predict), None
    observations, _ = envs.reset(seed=seed)
    while (running := np.isnan(times)).any():
        for normaliser in wrappers.vector:
            observations = normaliser.normalize_obs(observations)
        masks = {"action_masks": envs.action_masks()} if masked else {}
        actions, state = predict(observations, state, **masks)
        observations, _, finished, _, info = envs.step(actions)
        ended = running & (finished | (info["trials"] >= limit))
        times[ended] = np.where(finished, info["trials"], np.inf)[ended]
    return times.tolist()


def _play_wrapped(predict: Callable[..., Any], cores: list[Any], wrappers: Wrappers, seed: int) -> list[float]:
    """Each core's first episode, behind copies of the wrappers."""
    envs, timed = rewrap(wrappers, cores)
    envs.seed(seed)
    observations, masked, state = envs.reset(), _wants_masks(predict), None
    while any(np.isnan(each.time) for each in timed):
        masks = {"action_masks": np.stack(envs.env_method("action_masks"))} if masked else {}
        actions, state = predict(observations, state, **masks)
        observations = envs.step(actions)[0]
    return [each.time for each in timed]


def _check_fits(model: Any, env: Any, wrappers: Wrappers, task: gym.Env[Any, Any]) -> None:
    """Refuse a model that was trained in another kind of environment, or behind wrappers that it has lost."""
    innermost = [each.unwrapped for each in (*wrappers.single, *wrappers.vector)]
    trained = innermost[0] if innermost else model
    seen, shown = trained.observation_space, task.observation_space
    if (seen.shape, trained.action_space) != (shown.shape, task.action_space):
        raise InputError(
            f"this model takes observations of shape {seen.shape} and acts in {trained.action_space}, but the task has "
            f"{shown.shape} and {task.action_space}: if it was trained with pad, give that too, "
            "and if behind wrappers, load it with them"
        )
    theirs, ours = (getattr(each, "terms", None) for each in (seen, shown))
    if theirs and ours and not theirs.get("scaled"):
        raise InputError(
            "this model was trained on the unscaled observations of WordLearning-v0: convert it with save_policy, and "
            "evaluate rl:PATH"
        )
    was_normalised = isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None  # others always are
    if was_normalised and not model.get_vec_normalize_env():
        raise InputError("this model was trained behind VecNormalize: load it with that wrapper, set as it was then")
    last = getattr(model, "_last_obs", None)
    saw_other_values = last is not None and not all(each in shown for each in np.asarray(last, shown.dtype))
    if env is None and (saw_other_values or (ours and not theirs)):
        raise InputError("this model was trained behind a wrapper: load it with its environment, wrapped as then")
