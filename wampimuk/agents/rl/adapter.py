"""The native vector environment as a stable-baselines3 `VecEnv`."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from wampimuk.base.errors import InputError
from wampimuk.envs.vector import WordLearningVectorEnv


def to_sb3(envs: Any) -> "Adapter":
    """Wrap what `gym.make_vec("wampimuk/WordLearning-v0", ...)` gives, for any stable-baselines3 algorithm."""
    if not isinstance(envs, WordLearningVectorEnv):
        raise InputError(f"to_sb3 takes the unwrapped result of gym.make_vec, not a {type(envs).__name__}")
    return Adapter(envs)


class Adapter(VecEnv):
    """Stable-baselines3 wants a lifetime restarted within the step that ends it, so no step is spent on a reset."""

    def __init__(self, envs: WordLearningVectorEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        observations, _ = self.envs.reset(seed=None if self._seeds[0] is None else self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        columns = zip(info["trials"].tolist(), info["known"].tolist(), truncated.tolist(), strict=True)
        infos = [{"trials": trials, "known": known, "TimeLimit.truncated": cut} for trials, known, cut in columns]
        ended = terminated | truncated
        if ended.any():
            for copy in np.flatnonzero(ended):
                infos[copy]["terminal_observation"] = observations[copy].copy()
            observations = self.envs.restart_ended()
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Any:
        return self.envs.render()

    # The copies are parts of one object, so they share its attributes and methods.

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        return [getattr(self.envs, method_name)(*args, **kwargs)] * len(list(self._get_indices(indices)))

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
