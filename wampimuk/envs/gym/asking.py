"""The environment in which the agent points at what it wants named, alone and in many copies."""

from typing import Any

import gymnasium as gym
import numpy as np

from wampimuk.engine.asking.questions import FEATURES, Questions
from wampimuk.envs.gym.environment import Choosing, WordLearningEnv
from wampimuk.envs.gym.vector import WordLearningVectorEnv
from wampimuk.learners.interface import CompiledLearner, Learner
from wampimuk.worlds.world import World


class _Asking(Choosing):
    _actions = "places"
    _mix: np.ndarray

    def _new_lifetime(self, world: World, learner: Learner | CompiledLearner) -> Questions:
        return Questions(world, learner, self.options, self._mix)

    def _describe(self, world: World) -> tuple[tuple[str, ...], gym.spaces.Box, gym.Space[Any]]:
        places = self.options.widest_scene(world)
        return FEATURES, gym.spaces.Box(0, 1, (places * len(FEATURES),), np.float32), gym.spaces.Discrete(places)


class AskingEnv(_Asking, WordLearningEnv):
    """The agent sees a scene, and points at one of its objects. docs/agents.md has the details.

    Actions: a place in the scene. One step is one trial. An empty place points at nothing, and the target is named.

    Observations: the `feature_names` of each place in turn, which come from the learner's own answers.
    """

    def __init__(self, mix: np.ndarray, *parts: Any) -> None:
        self._mix = mix
        super().__init__(*parts)

    def action_masks(self) -> np.ndarray:
        """Which places hold an object."""
        return self.lifetime.features[:, 0] > 0


class AskingVectorEnv(_Asking, WordLearningVectorEnv):
    def __init__(self, mix: np.ndarray, *parts: Any) -> None:
        self._mix = mix
        super().__init__(*parts)

    def action_masks(self) -> np.ndarray:
        return self._batch.features[:, :, 0] > 0
