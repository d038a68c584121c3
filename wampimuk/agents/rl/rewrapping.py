"""Puts a stable-baselines3 model behind copies of the wrappers that it was trained with, in other environments."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from stable_baselines3.common import vec_env

from wampimuk.agents.rl.wrappers import is_harmless, unknown_wrapper
from wampimuk.base.errors import InputError


class Wrappers(NamedTuple):
    """Those that may change observations or actions, the innermost first."""

    single: list[Any]  # Gymnasium's, round each environment
    vector: list[Any]  # stable-baselines3's, round all of them


def wrappers_of(env: Any) -> Wrappers:
    """`env` is a model's `VecEnv`."""
    single: list[Any] = []
    vector: list[Any] = []
    while isinstance(env, vec_env.VecEnvWrapper):
        if not is_harmless(env):
            vector.insert(0, env)
        env = env.venv
    if isinstance(env, vec_env.DummyVecEnv):
        layer = env.envs[0]
        while isinstance(layer, gym.Wrapper):
            if not is_harmless(layer):
                single.insert(0, layer)
            layer = layer.env
    else:
        culprit = unknown_wrapper(env)
        if culprit:
            raise InputError(
                f"{culprit} may change this model's observations or actions in another process, out of reach: "
                "load the model with one environment that is wrapped the same way"
            )
    return Wrappers(single, vector)


class Timed(gym.Wrapper[Any, Any, Any, Any]):
    """Notes the trials that its first lifetime took. A wrapper below it cannot end a lifetime early."""

    time = np.nan  # inf if censored

    def step(self, action: Any) -> Any:
        observation, reward, _, _, info = self.env.step(action)
        lifetime = self.get_wrapper_attr("lifetime")
        finished = lifetime.goal_trial > 0
        if lifetime.over and np.isnan(self.time):
            self.time = lifetime.goal_trial if finished else np.inf
        return observation, reward, finished, lifetime.over and not finished, info


def rewrap(wrappers: Wrappers, cores: Sequence[Any]) -> tuple[Any, list[Timed]]:
    """The vector of `cores` as the model should see it, and what times each of them."""
    timed = [Timed(_wrap(core, wrappers.single)) for core in cores]
    vector = vec_env.DummyVecEnv([partial(timed.__getitem__, index) for index in range(len(timed))])
    return _wrap(vector, wrappers.vector), timed


def behind(wrappers: Wrappers, cores: Sequence[Any]) -> Any:
    """The vector of `cores` as the model should see it, where there is no lifetime to time."""
    vector = vec_env.DummyVecEnv([partial(_wrap, core, wrappers.single) for core in cores])
    return _wrap(vector, wrappers.vector)


def _wrap(env: Any, wrappers: Sequence[Any]) -> Any:
    for wrapper in wrappers:
        env = _copy_onto(wrapper, env)
        # Running statistics stay as training left them.
        if isinstance(env, vec_env.VecNormalize):
            env.training = False
        if isinstance(env, gym.wrappers.NormalizeObservation):
            env.update_running_mean = False
    return env


def _copy_onto(wrapper: Any, below: Any) -> Any:
    """A copy of one wrapper, in its present state, round another environment.

    It is copied an attribute at a time, since `deepcopy` would leave a `VecNormalize` without its environment.
    """
    wrapped = wrapper.env if isinstance(wrapper, gym.Wrapper) else wrapper.venv
    twin = object.__new__(type(wrapper))
    replacements = {id(wrapper): twin, id(wrapped): below, id(wrapper.unwrapped): below.unwrapped}
    for name, value in vars(wrapper).items():
        if name == "class_attributes":  # a `VecEnvWrapper`'s list of its class's members, which is never changed
            vars(twin)[name] = value
            continue
        try:
            vars(twin)[name] = copy.deepcopy(value, replacements)
        except Exception as error:  # a user's wrapper may hold anything
            raise InputError(
                f"the wrapper {type(wrapper).__name__} cannot be copied, because of its attribute {name} ({error}): "
                "load the model with an environment that lacks it, or pass a function from an observation to an action"
            ) from error
    return twin
