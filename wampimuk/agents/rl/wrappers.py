"""The wrappers that are known to leave a model's observations and actions alone. Any other may change them."""

from typing import Any

import gymnasium as gym
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

from wampimuk.agents.rl.adapter import Adapter
from wampimuk.base.errors import InputError

_HARMLESS = (
    Monitor,
    gym.wrappers.ClipReward,
    gym.wrappers.HumanRendering,
    gym.wrappers.NormalizeReward,
    gym.wrappers.OrderEnforcing,
    gym.wrappers.PassiveEnvChecker,
    gym.wrappers.RecordEpisodeStatistics,
    gym.wrappers.RecordVideo,
    gym.wrappers.RenderCollection,
    gym.wrappers.TimeLimit,
    gym.wrappers.TransformReward,
    vec_env.VecCheckNan,
    vec_env.VecMonitor,
    vec_env.VecVideoRecorder,
)


def is_harmless(wrapper: Any) -> bool:
    """Whether it is known to pass observations and actions on unchanged. A subclass of a known wrapper is not."""
    kind = type(wrapper)
    if kind is vec_env.VecNormalize:
        return not wrapper.norm_obs
    if issubclass(kind, gym.RewardWrapper) and kind.step is gym.RewardWrapper.step and kind.reset is gym.Wrapper.reset:
        return True
    return kind in _HARMLESS


class _AnyUnknown(type):
    def __instancecheck__(cls, wrapper: Any) -> bool:
        # Observations are flat already, unless a wrapper below has changed them, and that one is found in its turn.
        return not is_harmless(wrapper) and type(wrapper) is not gym.wrappers.FlattenObservation


class _Unknown(gym.Wrapper, metaclass=_AnyUnknown):
    """Every unknown wrapper counts as an instance, because only `env_is_wrapped` reaches those in other processes."""


def unknown_wrapper(env: Any) -> str | None:
    """Words for a Gymnasium wrapper that is not known to be harmless, if any environment in a vector has one."""
    wrapped = env.env_is_wrapped(_Unknown)
    if not any(wrapped):
        return None
    return "a wrapper in " + env.env_method("__str__", indices=wrapped.index(True))[0]


def check_wrappers(env: Any) -> None:
    """Refuse a model's `VecEnv` unless the model would act the same without its wrappers."""
    while isinstance(env, vec_env.VecEnvWrapper):
        if isinstance(env, vec_env.VecNormalize) and env.norm_obs:
            raise InputError(
                "save_policy cannot convert a model trained on normalised observations: set norm_obs=False"
            )
        if not is_harmless(env):
            raise _refusal(type(env).__name__)
        env = env.venv
    if not isinstance(env, Adapter | vec_env.DummyVecEnv | vec_env.SubprocVecEnv):
        raise _refusal(type(env).__name__)
    culprit = unknown_wrapper(env)
    if culprit:
        raise _refusal(culprit)


def _refusal(culprit: str) -> InputError:
    return InputError(
        f"save_policy cannot convert this model: {culprit} may change its observations or actions, and a stored policy "
        "runs without wrappers. If it changes neither, save the model and load it with an environment that lacks it"
    )
