"""The Gymnasium environment."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice
from wampimuk.envs.learner import CompiledLearner, Learner
from wampimuk.envs.lifetime import Lifetime
from wampimuk.envs.options import REWARDS, Options, Reward
from wampimuk.envs.state import FEATURES
from wampimuk.envs.world import World

WorldSource = World | Callable[[np.random.Generator], World]
"""A world, or a function that makes a new one for each lifetime, always with the same number of situations."""

RENDERING: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}


class WordLearningEnv(gym.Env[np.ndarray, Any]):
    """A learner meets words in the situations that the agent chooses. docs/environment.md has the details.

    Actions: a situation, or with `action="mix"` a weight for each. One step is a visit of `dwell` trials.

    Observations: the `feature_names` of each situation in turn, all between 0 and 1.

    Rewards: minus the visit's trials over the number of words, or with `reward="words"` the change in known words
    over the number of words.

    Start: an empty lexicon.

    End: terminated on the trial on which `coverage` of the words are known, truncated at `max_trials`.

    Arguments: see `Options`.
    """

    metadata = RENDERING

    def __init__(
        self, world: WorldSource, learner: Learner | CompiledLearner, options: Options, render_mode: str | None = None
    ) -> None:
        self.render_mode = render_mode and check_choice("render_mode", render_mode, RENDERING["render_modes"])
        self.options, self.feature_names = options, FEATURES[options.observe]
        self._source = world
        self.lifetime = Lifetime(first_world(world), learner, options, options.observe)
        self.observation_space, self.action_space = make_spaces(len(self.world.situations), options)
        self._longest, self._started = limits.TRIALS, False

    @property
    def world(self) -> World:
        return self.lifetime.world

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.lifetime = begin(self.lifetime, self._source, self.np_random)
        self._started = True
        return self.lifetime.life.features.flatten(), {"trials": 0, "known": 0}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._started:
            raise gym.error.ResetNeeded("call reset before step")
        lifetime = self.lifetime
        trials, known = lifetime.trials, lifetime.known
        lifetime.visit(action, min(lifetime.dwell, self._longest))
        reward = reward_rule(self.options)(lifetime.trials - trials, lifetime.known - known, len(lifetime.world.words))
        finished = lifetime.finished
        info = {"trials": lifetime.trials, "known": lifetime.known}
        return lifetime.life.features.flatten(), float(reward), finished, not finished and lifetime.over, info

    def adopt(self, lifetime: Lifetime) -> None:
        """Step a lifetime that a batch run has set up and seeded."""
        self.lifetime, self._started = lifetime, True

    def shorten_visits(self, most: int) -> None:
        """Make steps last at most `most` trials, so that a mix can change on the very trial its agent wants."""
        self._longest = most

    def render(self) -> Any:
        from wampimuk.envs.rendering import render

        return render(self.lifetime, self.render_mode) if self.render_mode else None


def reward_rule(options: Options) -> Reward:
    return REWARDS[options.reward] if isinstance(options.reward, str) else options.reward


def make_spaces(situations: int, options: Options) -> tuple[gym.spaces.Box, gym.Space[Any]]:
    """The observation and action spaces."""
    observations = gym.spaces.Box(0, 1, (situations * len(FEATURES[options.observe]),), np.float32)
    if options.action == "mix":
        return observations, gym.spaces.Box(-1, 1, (situations,), np.float32)
    return observations, gym.spaces.Discrete(situations)


def first_world(source: WorldSource) -> World:
    """A world from which to take the sizes of the spaces."""
    return source if isinstance(source, World) else source(np.random.default_rng(0))


def begin(lifetime: Lifetime, source: WorldSource, rng: np.random.Generator) -> Lifetime:
    """Start the next lifetime, in a new world if the source makes them."""
    world_rng, trials_rng, learner_rng = map(
        np.random.default_rng, np.random.SeedSequence(rng.bit_generator.random_raw(2)).spawn(3)
    )
    if not isinstance(source, World):
        world = source(world_rng)
        if len(world.situations) != len(lifetime.world.situations):
            raise InputError("every world of one environment must have the same number of situations")
        lifetime = Lifetime(world, lifetime.learner, lifetime.options, lifetime.options.observe)
    lifetime.reset(trials_rng, learner_rng)
    return lifetime
