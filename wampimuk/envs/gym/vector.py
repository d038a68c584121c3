"""Many copies of the environment, stepped together."""

import copy
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_whole
from wampimuk.engine.batch import BatchedLifetimes
from wampimuk.engine.features import scale
from wampimuk.engine.loop import KNOWN, TRIALS
from wampimuk.envs.gym.environment import Choosing, begin, check_pad, policy_terms, redraw, reward_for
from wampimuk.envs.gym.rendering import RENDERING, Screen
from wampimuk.learners.interface import CompiledLearner, Learner
from wampimuk.worlds.options import REWARDS, Options
from wampimuk.worlds.world import World, WorldSource, first_world

_UNKNOWN_SEED = -1  # as Gymnasium has it, for a generator that was given ready made


class WordLearningVectorEnv(Choosing, gym.vector.VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    """Copy i, after `reset(seed=s)`, behaves as the single environment after `reset(seed=s + i)`.

    Autoreset is Gymnasium's next-step mode: the step after a lifetime's end ignores that copy's action, runs no trial
    and gives reward 0. With a compiled learner, all copies are stepped in one compiled call.
    """

    metadata = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    _actions = "situations"  # what an error message calls them

    def __init__(
        self,
        num_envs: int,
        world: WorldSource,
        learner: Learner | CompiledLearner,
        options: Options,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        pad: int | None = None,
        scaled: bool = False,
    ) -> None:
        self.scaled = scaled
        self.num_envs = check_whole("num_envs", num_envs, 1, limits.RUNS)
        self.pad = check_pad(pad)
        self.render_mode = render_mode
        self.screens = [Screen(render_mode) for _ in range(self.num_envs)]
        unlimited = max_episode_steps in (None, -1)  # as in gym.make
        self.max_episode_steps = None if unlimited else check_whole("max_episode_steps", max_episode_steps)
        self.options = options
        self._source = world

        first = first_world(world)
        self.feature_names, self.single_observation_space, self.single_action_space = self._describe(first)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self.lifetimes = [self._new_lifetime(first, copy.deepcopy(learner)) for _ in range(num_envs)]
        self._compiled = self.lifetimes[0].compiled
        one_world = world is first and not pad
        # A screen shows its lifetime's latest trial, and a batch does not keep an asker's arrays or grounded features'.
        has_asker = self.lifetimes[0].observation_features is not None and options.asks
        alike = self._compiled and one_world and not render_mode and not has_asker and options.observe != "grounded"
        self._batch = BatchedLifetimes(self.lifetimes, alike, self.pad)

        seeded = [seeding.np_random() for _ in range(num_envs)]
        self.generators = [generator for generator, _ in seeded]
        self._seeds = [seed for _, seed in seeded]
        self._learner_rngs: dict[int, np.random.Generator] = {}  # of the copies that have begun
        self._every_copy = np.ones(num_envs, np.bool_)
        self._ended = np.empty(0, np.int64)  # the copies that the next step restarts

        # Of each copy's present lifetime.
        self._steps = np.zeros(num_envs, np.int64)
        self._goals = np.zeros(num_envs, np.int64)
        self._max_trials = np.zeros(num_envs, np.int64)
        self._words = np.zeros(num_envs, np.int64)

    @property
    def terms(self) -> dict[str, Any]:
        return policy_terms(self.pad or len(self.lifetimes[0].world.situations), self.options, self.scaled)

    def world_of(self, number: int) -> World:
        """A copy's present world, with its situations in the order of the actions."""
        return self.lifetimes[number].world

    @property
    def np_random_seed(self) -> Any:
        """Each copy's seed, as in Gymnasium's own vector environments."""
        return tuple(self._seeds)

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._np_random = value
        for number in range(self.num_envs):
            self.set_generator(number, np.random.default_rng(value.integers(2**63, size=2)))

    def set_generator(self, number: int, rng: np.random.Generator) -> None:
        """Draw all that is to come in one copy from `rng`."""
        self.generators[number] = rng
        self._seeds[number] = _UNKNOWN_SEED
        if number in self._learner_rngs:
            redraw(self.lifetimes[number], self._learner_rngs[number], rng)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        if isinstance(seed, np.ndarray | np.integer):
            seed = seed.tolist()
        seeds = self._each_seed(seed)
        mask = self._reset_mask(options or {})
        if isinstance(seed, int):
            super().reset(seed=seed)
        for number in np.flatnonzero(mask).tolist():
            own_seed = seeds[number]
            if own_seed is not None:
                self.generators[number] = np.random.default_rng(own_seed)
                self._seeds[number] = _UNKNOWN_SEED if isinstance(own_seed, np.random.Generator) else own_seed
            self._begin(number)
        self._ended = self._ended[~mask[self._ended]]
        trials, known = self._trials_and_known()
        return self.observations(), _info(np.where(mask, trials, 0), np.where(mask, known, 0), mask)

    def _each_seed(self, seed: Any) -> Sequence[Any]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence):
            return [seed + number for number in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"{len(seed)} seeds were given for {self.num_envs} copies")
        return seed

    def _reset_mask(self, options: dict[str, Any]) -> np.ndarray:
        """Which copies are to be reset."""
        mask = np.asarray(options.get("reset_mask", self._every_copy))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, one for each copy")
        if not self._learner_rngs and not mask.all():
            raise gym.error.ResetNeeded("the first reset must be of all the copies")
        return mask

    def _begin(self, number: int) -> None:
        """Start a copy's next lifetime."""
        lifetime, learner_rng = begin(self.lifetimes[number], self._source, self.generators[number], self.pad)
        self._learner_rngs[number] = learner_rng
        if lifetime is not self.lifetimes[number]:  # it is in a new world
            self.lifetimes[number] = lifetime
            self._batch.take_in(number)
        self._steps[number] = 0
        self._goals[number] = lifetime.goal
        self._max_trials[number] = lifetime.max_trials
        self._words[number] = lifetime.names
        self.screens[number].record(lifetime)

    def restart_ended(self) -> np.ndarray:
        """Reset now the copies whose lifetimes have ended, and return all observations."""
        for number in self._ended.tolist():
            self._begin(number)
        self._ended = self._ended[:0]
        return self.observations()

    def observations(self) -> np.ndarray:
        features = self._batch.features.reshape(self.num_envs, -1)
        return scale(features) if self.scaled else features.copy()

    def action_masks(self) -> np.ndarray:
        """(copies, actions): which are situations of each copy's world, and not padding."""
        return np.arange(self._batch.features.shape[1]) < self._batch.sizes[:, None]

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._learner_rngs:
            raise gym.error.ResetNeeded("call reset before step")
        actions = self._checked(actions)
        trials_before, known_before = self._trials_and_known()
        if self._compiled:
            self._visit_together(actions)
        else:
            self._visit_one_by_one(actions)
        self._steps += 1
        restarted = self._ended
        observations = self.restart_ended()

        trials, known = self._trials_and_known()
        terminated = known >= self._goals
        truncated = (trials >= self._max_trials) & ~terminated
        if self.max_episode_steps:
            truncated |= self._steps >= self.max_episode_steps
        ended = terminated | truncated
        self._ended = ended.nonzero()[0]

        rewards = self._rewards(trials - trials_before, known_before, known)
        if len(restarted):
            rewards[restarted] = 0
        info = _info(trials, known, self._every_copy)
        if self.normalisation and len(self._ended):
            times = np.where(terminated, trials, self._max_trials)  # stopping early must not pass for speed
            info["_score"] = ended
            info["score"] = np.where(ended, self.normalisation.score(times), 0.0)
        return observations, rewards, terminated, truncated, info

    def _checked(self, given: Any) -> np.ndarray:
        actions = np.asarray(given)
        choices = self._batch.features.shape[1]
        if self.options.action == "mix":
            if actions.shape != (self.num_envs, choices) or not np.isfinite(actions).all():
                raise InputError(f"actions must be {self.num_envs} rows of {choices} finite weights")
        else:
            whole = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
            if not whole or actions.astype(np.uint64).max() >= choices:  # a negative one wraps round
                raise InputError(f"actions must be {self.num_envs} {self._actions} from 0 to {choices - 1}")
        return actions

    def _visit_together(self, actions: np.ndarray) -> None:
        if self.pad and actions.ndim == 1:
            actions = actions % self._batch.sizes  # as in `_unpadded`
        self._batch.visit(actions, self._ended)
        if self.render_mode:
            for number in self._living():
                self.lifetimes[number].read_clock()
                self.screens[number].record(self.lifetimes[number])

    def _visit_one_by_one(self, actions: np.ndarray) -> None:
        for number in self._living():
            lifetime = self.lifetimes[number]
            action = self._unpadded(actions[number], lifetime) if self.pad else actions[number]
            lifetime.visit(action, lifetime.dwell)
            self.screens[number].record(lifetime)

    def _living(self) -> list[int]:
        """The copies whose lifetimes have not ended."""
        return np.setdiff1d(np.arange(self.num_envs), self._ended).tolist()

    def _trials_and_known(self) -> tuple[np.ndarray, np.ndarray]:
        clocks = self._batch.clocks
        return clocks[:, TRIALS].copy(), clocks[:, KNOWN].copy()

    def _rewards(self, spent: np.ndarray, known_before: np.ndarray, known: np.ndarray) -> np.ndarray:
        if isinstance(self.options.reward, str):
            return REWARDS[self.options.reward](spent, known_before, known, self._words)
        rewards = np.zeros(self.num_envs)
        visits = zip(spent.tolist(), known_before.tolist(), known.tolist(), self._words.tolist(), strict=True)
        for number, (trials, before, after, words) in enumerate(visits):
            if trials > 0:  # a copy that was restarted made no visit
                rewards[number] = reward_for(self.options, trials, before, after, words)
        return rewards

    def render(self) -> tuple[Any, ...] | None:
        if not self.render_mode:
            return None
        return tuple(screen.render(lifetime) for screen, lifetime in zip(self.screens, self.lifetimes, strict=True))


def _info(trials: np.ndarray, known: np.ndarray, mask: np.ndarray) -> dict[str, Any]:
    """In Gymnasium's layout, where `_key` marks the copies that have a `key`."""
    return {"trials": trials, "_trials": mask.copy(), "known": known, "_known": mask.copy()}
