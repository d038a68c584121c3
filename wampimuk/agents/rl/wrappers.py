"""Finds out whether anything between a model and its environment changes observations or actions.

A user's wrapper can do either in its `step`, whatever its class. So a replica of it is tried, which leaves the real
one, and any training that is under way, as it was.
"""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unittest.mock import MagicMock

import gymnasium as gym
import numpy as np
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

from wampimuk.agents.learners.fast import Fast
from wampimuk.agents.rl.adapter import Adapter
from wampimuk.base.errors import InputError
from wampimuk.envs.gym.environment import WordLearningEnv
from wampimuk.envs.gym.vector import WordLearningVectorEnv
from wampimuk.envs.options import Options
from wampimuk.envs.worlds.loading import load_world

_STEPS = 300
_FILMING = (
    gym.wrappers.RecordVideo,
    gym.wrappers.HumanRendering,
    gym.wrappers.RenderCollection,
    vec_env.VecVideoRecorder,
)
PLAIN = (
    *(Monitor, gym.wrappers.TimeLimit, gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker),
    *(vec_env.VecMonitor, vec_env.VecNormalize, *_FILMING),
)


def check_wrappers(env: Any, situations: int, options: Options) -> None:
    while isinstance(env, vec_env.VecEnvWrapper):
        if isinstance(env, vec_env.VecNormalize) and env.norm_obs:
            raise InputError(
                "save_policy cannot convert a model trained on normalised observations: set norm_obs=False"
            )
        if type(env) not in PLAIN:
            world = load_world(f"permuted:words=20,situations={situations}")  # the real one may be in another process
            core = WordLearningVectorEnv(env.num_envs, world, Fast(), options)
            if not _passes_on(env, Adapter(core), core, core.observations):
                raise _refusal(type(env).__name__)
        env = env.venv
    if not isinstance(env, Adapter | vec_env.DummyVecEnv | vec_env.SubprocVecEnv):
        raise _refusal(type(env).__name__)
    if culprit := changing_wrapper(env):
        raise _refusal(culprit)


def changing_wrapper(env: Any) -> str | None:
    """Where a Gymnasium wrapper in one of a vector's environments changes observations or actions, if any does."""
    if any(changed := env.env_is_wrapped(_Changing)):
        return "a wrapper in " + env.env_method("__str__", indices=changed.index(True))[0]
    return None


def _refusal(culprit: str) -> InputError:
    return InputError(
        f"save_policy cannot convert this model: {culprit} changes its observations or actions, or could not be shown "
        "not to, and a stored policy runs without wrappers"
    )


class _ByTrial(type):
    def __instancecheck__(cls, wrapper: Any) -> bool:
        if type(wrapper) in PLAIN:
            return False
        real = wrapper.unwrapped
        learner = _copied(real.lifetime.learner, {}, Fast)
        core = WordLearningEnv(real.world, learner, replace(real.options, reward="time"))
        core.shorten_visits(20)
        return not _passes_on(wrapper, core, core, lambda: core.lifetime.features)


class _Changing(gym.Wrapper, metaclass=_ByTrial):
    """Its instances are the wrappers that fail the trial: `env_is_wrapped` is what reaches those in other processes."""


def _copied(value: Any, memo: dict[int, Any], substitute: Callable[[], Any]) -> Any:
    try:
        return copy.deepcopy(value, dict(memo))
    except Exception:
        return substitute()


def _replica(layer: Any, memo: dict[int, Any]) -> Any:
    """A copy of a wrapper and of those below it, with dummies for what cannot be copied, such as open files."""
    if id(layer) not in memo:
        below = _replica(layer.env if isinstance(layer, gym.Wrapper) else layer.venv, memo)
        twin = memo[id(layer)] = below if type(layer) in _FILMING else object.__new__(type(layer))
        if twin is not below:
            for name, value in vars(layer).items():
                vars(twin)[name] = value if name == "class_attributes" else _copied(value, memo, MagicMock)
    return memo[id(layer)]


def copy_onto(wrapper: Any, below: Any) -> Any:
    """A copy of one wrapper, in its present state, round another environment."""
    wrapped = wrapper.env if isinstance(wrapper, gym.Wrapper) else wrapper.venv
    return _replica(wrapper, {id(wrapper.unwrapped): below.unwrapped, id(wrapped): below})


def _passes_on(wrapper: Any, base: Any, core: Any, observe: Callable[[], np.ndarray]) -> bool:
    """Whether a replica of the wrapper, set on `base`, gives `core` each action once and returns what it observes."""
    try:
        core.step = MagicMock(wraps=core.step)
        twin = _replica(wrapper, {id(wrapper.unwrapped): base})
        top = twin if isinstance(twin, vec_env.VecEnv) else vec_env.DummyVecEnv([lambda: twin])
        top.seed(0)
        top.action_space.seed(0)
        seen: Any = top.reset()
        for step in range(_STEPS):
            np.testing.assert_allclose(seen.ravel(), observe().ravel(), 1e-5)
            actions = np.array([top.action_space.sample() for _ in range(top.num_envs)])
            seen = top.step(actions.copy())[0]
            np.testing.assert_equal(core.step.call_count, step + 1)
            np.testing.assert_allclose(np.ravel(core.step.call_args.args[0]), actions.ravel(), atol=1e-6)
    except Exception:  # whatever the user's code raises must not end a worker process
        return False
    return True
