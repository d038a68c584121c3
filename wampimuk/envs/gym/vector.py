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
from wampimuk.envs.core.batch import Fleet
from wampimuk.envs.core.loop import KNOWN, TRIALS
from wampimuk.envs.gym.environment import (
    Choosing,
    WorldSource,
    begin,
    check_pad,
    first_world,
    policy_terms,
    redraw,
    reward_for,
)
from wampimuk.envs.gym.rendering import RENDERING, Screen
from wampimuk.envs.learner import CompiledLearner, Learner
from wampimuk.envs.options import REWARDS, Options


class WordLearningVectorEnv(Choosing, gym.vector.VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    """Copy i, after `reset(seed=s)`, behaves as the single environment after `reset(seed=s + i)`.

    Autoreset is Gymnasium's next-step mode: the step after a lifetime's end ignores that copy's action, runs no trial
    and gives reward 0. With a compiled learner, all copies are stepped in one compiled call.
    """

    metadata = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012
    _actions = "situations"

    def __init__(
        self,
        num_envs: int,
        world: WorldSource,
        learner: Learner | CompiledLearner,
        options: Options,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        pad: int | None = None,
    ) -> None:
        self.num_envs, self.pad = check_whole("num_envs", num_envs, 1, limits.RUNS), check_pad(pad)
        self.render_mode, self.screens = render_mode, [Screen(render_mode) for _ in range(self.num_envs)]
        unlimited = max_episode_steps in (None, -1)  # as in gym.make
        self.max_episode_steps = None if unlimited else check_whole("max_episode_steps", max_episode_steps)
        self.options, self._source, first = options, world, first_world(world)
        self.feature_names, self.single_observation_space, self.single_action_space = self._describe(first)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self.lifetimes = [self._new_lifetime(first, copy.deepcopy(learner)) for _ in range(num_envs)]
        apart = render_mode or pad or (self.lifetimes[0].senses and options.asks)
        self._fleet = Fleet(self.lifetimes, world is first and self.lifetimes[0].compiled and not apart, self.pad)
        self.generators, self._seeds = map(list, zip(*(seeding.np_random() for _ in self.lifetimes), strict=True))
        self._learner_rngs: dict[int, np.random.Generator] = {}  # of the copies that have begun
        self._steps = np.zeros(num_envs, np.int64)
        self._all = np.ones(num_envs, np.bool_)
        self._ended = np.empty(0, np.int64)
        self._ends = np.zeros((3, num_envs), np.int64)  # each copy's goal, max_trials and number of words

    @property
    def terms(self) -> dict[str, Any]:
        return policy_terms(self.pad or len(self.lifetimes[0].world.situations), self.options)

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
        for c in range(self.num_envs):
            self.set_generator(c, np.random.default_rng(value.integers(2**63, size=2)))

    def set_generator(self, c: int, rng: np.random.Generator) -> None:
        """Draw all that is to come in one copy from `rng`."""
        self.generators[c], self._seeds[c] = rng, -1
        if c in self._learner_rngs:
            redraw(self.lifetimes[c], self._learner_rngs[c], rng)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        if isinstance(seed, np.ndarray | np.integer):
            seed = seed.tolist()
        seeds = (
            seed if isinstance(seed, Sequence) else [seed if seed is None else seed + c for c in range(self.num_envs)]
        )
        if len(seeds) != self.num_envs:
            raise InputError(f"{len(seeds)} seeds were given for {self.num_envs} copies")
        mask = np.asarray((options or {}).get("reset_mask", self._all))
        if mask.shape != self._all.shape or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, one for each copy")
        if not (self._learner_rngs or mask.all()):
            raise gym.error.ResetNeeded("the first reset must be of all the copies")
        if isinstance(seed, int):
            super().reset(seed=seed)
        for c in np.flatnonzero(mask).tolist():
            if seeds[c] is not None:
                self.generators[c] = np.random.default_rng(seeds[c])
                self._seeds[c] = -1 if isinstance(seeds[c], np.random.Generator) else seeds[c]
            self._begin(c)
        self._ended = self._ended[~mask[self._ended]]
        trials, known = self._clocks()
        return self.observations(), self._info(trials * mask, known * mask, mask)

    def _begin(self, c: int) -> None:
        lifetime, self._learner_rngs[c] = begin(self.lifetimes[c], self._source, self.generators[c], self.pad)
        if lifetime is not self.lifetimes[c]:
            self.lifetimes[c] = lifetime
            self._fleet.house(c)
        self._steps[c] = 0
        self._ends[:, c] = lifetime.goal, lifetime.max_trials, lifetime.names
        self.screens[c].record(lifetime)

    def restart_ended(self) -> np.ndarray:
        """Reset now the copies whose lifetimes have ended, and return all observations."""
        for c in self._ended.tolist():
            self._begin(c)
        self._ended = self._ended[:0]
        return self.observations()

    def observations(self) -> np.ndarray:
        return self._fleet.features.reshape(self.num_envs, -1).copy()

    def action_masks(self) -> np.ndarray:
        """(copies, actions): which are situations of each copy's world, and not padding."""
        return np.arange(self._fleet.features.shape[1]) < self._fleet.sizes[:, None]

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._learner_rngs:
            raise gym.error.ResetNeeded("call reset before step")
        trials_before, known_before = self._clocks()
        self._visit(np.asarray(actions))
        self._steps += 1
        restarted = self._ended
        observations = self.restart_ended()
        trials, known = self._clocks()
        goal, max_trials, _ = self._ends
        terminated = known >= goal
        truncated = (trials >= max_trials) & ~terminated
        if self.max_episode_steps:
            truncated |= self._steps >= self.max_episode_steps
        self._ended = (terminated | truncated).nonzero()[0]

        rewards, info = self._rewards(trials - trials_before, known_before, known), self._info(trials, known, self._all)
        if len(restarted):
            rewards[restarted] = 0
        if self.yardstick and len(self._ended):
            info["_score"] = terminated | truncated  # stopping early must not pass for speed
            info["score"] = self.yardstick.score(np.where(terminated, trials, max_trials)) * info["_score"]
        return observations, rewards, terminated, truncated, info

    def _rewards(self, spent: np.ndarray, known_before: np.ndarray, known: np.ndarray) -> np.ndarray:
        gained, words = known - known_before, self._ends[2]
        if isinstance(self.options.reward, str):
            rule: Any = REWARDS[self.options.reward]
            return rule(spent, gained, words)
        visits = zip(spent.tolist(), gained.tolist(), words.tolist(), strict=True)
        return np.array([reward_for(self.options, *visit) if visit[0] > 0 else 0.0 for visit in visits])

    def _visit(self, actions: np.ndarray) -> None:
        first = self.lifetimes[0]
        situations = self._fleet.features.shape[1]
        if self.options.action == "mix":
            if actions.shape != (self.num_envs, situations) or not np.isfinite(actions).all():
                raise InputError(f"actions must be {self.num_envs} rows of {situations} finite weights")
        else:
            whole = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
            if not whole or actions.astype(np.uint64).max() >= situations:  # a negative one wraps round
                raise InputError(f"actions must be {self.num_envs} {self._actions} from 0 to {situations - 1}")
        if first.compiled:
            wraps = self.pad and actions.ndim == 1  # as in `_unpadded`
            self._fleet.visit(actions % self._fleet.sizes if wraps else actions, self._ended)
            if not self.render_mode:
                return
        for c in np.setdiff1d(np.arange(self.num_envs), self._ended).tolist():
            lifetime = self.lifetimes[c]
            lifetime.read_clock()
            if not first.compiled:
                lifetime.visit(self._unpadded(actions[c], lifetime) if self.pad else actions[c], lifetime.dwell)
            self.screens[c].record(lifetime)

    def _clocks(self) -> tuple[np.ndarray, np.ndarray]:
        return self._fleet.clocks[:, TRIALS].copy(), self._fleet.clocks[:, KNOWN].copy()

    def _info(self, trials: np.ndarray, known: np.ndarray, mask: np.ndarray) -> dict[str, Any]:
        return {"trials": trials, "_trials": mask.copy(), "known": known, "_known": mask.copy()}

    def render(self) -> tuple[Any, ...] | None:
        return tuple(map(Screen.render, self.screens, self.lifetimes)) if self.render_mode else None
