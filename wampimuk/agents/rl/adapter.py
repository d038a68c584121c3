"""The native vector environment as a stable-baselines3 `VecEnv`."""

import time
from functools import partial
from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from wampimuk.base.errors import InputError
from wampimuk.envs.gym.vector import WordLearningVectorEnv


def to_sb3(envs: Any) -> "Adapter":
    """Wrap what `gym.make_vec` gives for one of Wampimuk's ids, for any stable-baselines3 algorithm."""
    if not isinstance(envs, WordLearningVectorEnv):
        raise InputError(f"to_sb3 takes the unwrapped result of gym.make_vec, not a {type(envs).__name__}")
    return Adapter(envs)


class Adapter(VecEnv):
    """Behaves as stable-baselines3's own vector of single environments, each in a `Monitor`.

    So a lifetime is restarted within the step that ends it, and no step is spent on a reset.
    """

    def __init__(self, envs: WordLearningVectorEnv) -> None:
        self.envs, self._start = envs, time.time()
        self._returns, self._lengths = np.zeros(envs.num_envs), np.zeros(envs.num_envs, np.int64)
        self._given: list[dict[str, Any]] = [{} for _ in range(envs.num_envs)]  # by set_attr, to some copies only
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        for copy in range(self.num_envs):
            self._begun(copy)
        return observations

    def _reset_one(self, copy: int, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, Any]:
        mask = np.arange(self.num_envs) == copy
        observations, _ = self.envs.reset(seed=[seed] * self.num_envs, options={"reset_mask": mask})
        self._begun(copy)
        return observations[copy], self.reset_infos[copy]

    def _begun(self, copy: int) -> None:
        self._returns[copy], self._lengths[copy], self.reset_infos[copy] = 0, 0, {"trials": 0, "known": 0}

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        columns = zip(info["trials"].tolist(), info["known"].tolist(), (truncated & ~terminated).tolist(), strict=True)
        infos = [{"trials": trials, "known": known, "TimeLimit.truncated": cut} for trials, known, cut in columns]
        ended = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        if ended.any():
            for copy in np.flatnonzero(ended).tolist():
                total, seconds = round(float(self._returns[copy]), 6), round(time.time() - self._start, 6)
                infos[copy]["episode"] = {"r": total, "l": int(self._lengths[copy]), "t": seconds}
                infos[copy]["terminal_observation"] = observations[copy].copy()
                if "score" in info:
                    infos[copy]["score"] = float(info["score"][copy])
                self._begun(copy)
            observations = self.envs.restart_ended()
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Any:
        return self.envs.render()

    def _own(self, copy: int) -> dict[str, Any]:
        """What each copy has for itself. The rest belongs to the vector environment, which they share."""
        envs, lifetime = self.envs, self.envs.lifetimes[copy]
        return {
            "lifetime": lifetime,
            "world": envs.world_of(copy),
            "np_random": envs.generators[copy],
            "np_random_seed": envs.np_random_seed[copy],
            "observation_space": envs.single_observation_space,
            "action_space": envs.single_action_space,
            "action_masks": lambda: envs.action_masks()[copy],
            "reset": partial(self._reset_one, copy),
            "render": partial(envs.screens[copy].render, lifetime),
            "get_wrapper_attr": lambda name: self.get_attr(name, [copy])[0],
        } | self._given[copy]

    def _copies(self, indices: Any, shared: str | None = None) -> list[int]:
        copies = [range(self.num_envs)[each] for each in self._get_indices(indices)]
        if shared and len(set(copies)) < self.num_envs:
            raise InputError(f"all the copies share {shared}: leave out indices, or use make_vec_env")
        return copies

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        owns = map(self._own, self._copies(indices))
        return [own[attr_name] if attr_name in own else getattr(self.envs, attr_name) for own in owns]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if attr_name == "np_random":
            for copy in self._copies(indices):
                self.envs.set_generator(copy, value)
        elif hasattr(self.envs, attr_name):
            self._copies(indices, shared=attr_name)
            setattr(self.envs, attr_name, value)
        else:
            for copy in self._copies(indices):
                self._given[copy][attr_name] = value

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        if method_name == "action_masks":  # asked for at every step
            return list(self.envs.action_masks()[self._copies(indices)])
        if method_name in self._own(0) or not hasattr(self.envs, method_name):
            return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]
        return len(self._copies(indices, shared=method_name)) * [getattr(self.envs, method_name)(*args, **kwargs)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._copies(indices)]
