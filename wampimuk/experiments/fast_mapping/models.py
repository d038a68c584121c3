"""Plays held-out episodes with a stable-baselines3 model, behind copies of the wrappers that it was trained with."""

from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from wampimuk.agents.rl.rewrapping import Wrappers, behind, wrappers_of
from wampimuk.base.errors import InputError
from wampimuk.base.specs import label
from wampimuk.envs.gym.fast_mapping.environment import FastMappingEnv

_COPIES = 50  # that a model steps at once


class _Recorded(gym.Wrapper[Any, Any, Any, Any]):
    """Plays one seed's episode, and notes the actions that get through the wrappers round it."""

    def __init__(self, env: FastMappingEnv, seed: int) -> None:
        super().__init__(env)
        self._seed = seed
        self._trials = env.trials
        self.choices: list[int] = []

    @property
    def finished(self) -> bool:
        return len(self.choices) == self._trials

    def reset(self, **_: Any) -> Any:
        if self.choices and not self.finished:
            raise InputError("one of this model's wrappers ends episodes early: use the argument trials instead")
        return self.env.reset(seed=self._seed)

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        if not self.finished:
            self.choices.append(np.asarray(action).item())
        return result


def by_model(model: Any, env: FastMappingEnv, seeds: range, deterministic: bool) -> np.ndarray:
    """(episodes, trials): the region that the model's policy points at, which leaves out DQN's random steps."""
    if not isinstance(model, BaseAlgorithm):
        raise InputError(f"{label(model)} is not stable-baselines3's: pass a function from an observation to an action")
    trained_in = model.get_env()
    wrappers = Wrappers([], []) if trained_in is None else wrappers_of(trained_in)
    _check_fits(model, wrappers, env)
    copies = wrappers.vector[0].num_envs if wrappers.vector else min(_COPIES, len(seeds))  # a wrapper's size is fixed
    choices = []
    was_training = model.policy.training
    with torch.random.fork_rng():
        torch.manual_seed(int(np.random.default_rng(seeds.start).integers(2**63)))
        for first in seeds[::copies]:
            cores = [_Recorded(env.held_out(), first + copy) for copy in range(copies)]
            envs = behind(wrappers, cores)
            observations, state = envs.reset(), None
            while not all(core.finished for core in cores):
                actions, state = model.policy.predict(observations, state, deterministic=deterministic)
                observations = envs.step(actions)[0]
            choices += [core.choices for core in cores]
    model.policy.set_training_mode(was_training)
    return np.array(choices[: len(seeds)])


def _check_fits(model: BaseAlgorithm, wrappers: Wrappers, env: FastMappingEnv) -> None:
    """Refuse a model whose score would mislead. Two worlds' observations have one shape, and nothing else alike."""
    innermost = [each.unwrapped for each in (*wrappers.single, *wrappers.vector)]
    trained_in = innermost[0] if innermost else model
    theirs = getattr(trained_in.observation_space, "fast_mapping", None)
    ours = vars(env.observation_space)["fast_mapping"]
    if theirs is None:
        raise InputError("this model was not trained on FastMapping-v0, or it must be loaded with its wrappers")
    was_normalised = isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None
    if was_normalised and not model.get_vec_normalize_env():
        raise InputError("this model was trained behind VecNormalize: load it with that wrapper, set as it was then")
    if theirs["kinds"] != "training":
        raise InputError("this model was trained on the held-out kinds, so they cannot test it")
    same_features = theirs["features"] == ours["features"]
    names = ["observe", "words", "scene_size", "dimensions"]
    if not same_features:  # one world may go by several names
        names.insert(0, "world")
    for name in names:
        if theirs[name] != ours[name]:
            raise InputError(
                f"this model was trained with {name}={theirs[name]!r}, not {ours[name]!r}: "
                "in place of the id, give evaluate an environment from gym.make with the same arguments"
            )
    if not same_features:
        raise InputError(f"this model was trained on another build of {ours['world']}, whose features differ")
