"""Many copies of the environment, stepped together."""

import copy
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from wampimuk.base import limits
from wampimuk.base.compiled import Shortcut
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.envs import kernels, state
from wampimuk.envs.environment import RENDERING, WorldSource, begin, first_world, make_spaces, reward_rule
from wampimuk.envs.learner import CompiledLearner, Learner
from wampimuk.envs.lifetime import Lifetime
from wampimuk.envs.options import Options
from wampimuk.envs.scenes import MIX
from wampimuk.envs.state import KNOWN, TRIALS, Life

_NO_MIXES = np.zeros((0, 0))


class WordLearningVectorEnv(gym.vector.VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    """Copy i, after `reset(seed=s)`, behaves as the single environment after `reset(seed=s + i)`.

    Autoreset is Gymnasium's next-step mode: the step after a lifetime's end ignores that copy's action, runs no trial
    and gives reward 0. With the `fast` learner and one world, all copies are stepped in one compiled call.
    """

    metadata = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        world: WorldSource,
        learner: Learner | CompiledLearner,
        options: Options,
        render_mode: str | None = None,
    ) -> None:
        self.num_envs = check_whole("num_envs", num_envs, 1, limits.RUNS)
        self.render_mode = render_mode and check_choice("render_mode", render_mode, RENDERING["render_modes"])
        self.options, self.feature_names = options, state.FEATURES[options.observe]
        self._source, first = world, first_world(world)
        self.single_observation_space, self.single_action_space = make_spaces(len(first.situations), options)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self._lives: Life | None = None
        alike = world is first and not options.dwell_growth
        if alike and isinstance(learner, CompiledLearner) and learner.told:
            self._lives = state.make_lives(num_envs, first, options, options.observe, False, 0)
        self.lifetimes = [
            Lifetime(first, copy.deepcopy(learner), options, options.observe, life=self._life(c))
            for c in range(num_envs)
        ]
        self._shortcut = Shortcut()
        self._rngs: list[np.random.Generator] = []
        self._all = np.ones(num_envs, np.bool_)
        self._ended = np.empty(0, np.int64)
        self._ends = np.zeros((3, num_envs), np.int64)  # each copy's goal, max_trials and number of words

    def _life(self, c: int) -> Life | None:
        return None if self._lives is None else Life(*(array[c] for array in self._lives))

    def __setstate__(self, values: dict[str, Any]) -> None:
        self.__dict__.update(values)
        for c, lifetime in enumerate(self.lifetimes):
            lifetime.life = self._life(c) or lifetime.life  # pickling turned these views into copies

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if seed is not None or not self._rngs:
            seeds = (
                seed
                if isinstance(seed, Sequence)
                else [None if seed is None else seed + c for c in range(self.num_envs)]
            )
            if len(seeds) != self.num_envs:
                raise InputError(f"{len(seeds)} seeds were given for {self.num_envs} copies")
            self._rngs = [np.random.default_rng(each) for each in seeds]
        self._ended = np.arange(self.num_envs)
        return self.restart_ended(), self._info(*self._clocks())

    def restart_ended(self) -> np.ndarray:
        """Reset now the copies whose lifetimes have ended, and return all observations."""
        for c in self._ended:
            lifetime = self.lifetimes[c] = begin(self.lifetimes[c], self._source, self._rngs[c])
            self._ends[:, c] = lifetime.rules.goal, lifetime.rules.max_trials, len(lifetime.world.words)
        self._ended = self._ended[:0]
        if self._lives is not None:
            return self._lives.features.reshape(self.num_envs, -1).copy()
        return np.stack([lifetime.life.features.ravel() for lifetime in self.lifetimes])

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._rngs:
            raise gym.error.ResetNeeded("call reset before step")
        trials_before, known_before = self._clocks()
        self._visit(np.asarray(actions))  # a lifetime that is over runs no trial
        restarted = self._ended
        observations = self.restart_ended()
        trials, known = self._clocks()
        goal, max_trials, words = self._ends
        terminated = known >= goal
        truncated = (trials >= max_trials) & ~terminated
        self._ended = (terminated | truncated).nonzero()[0]

        rule: Any = reward_rule(self.options)
        spent, gained = trials - trials_before, known - known_before
        if isinstance(self.options.reward, str):
            rewards = rule(spent, gained, words)
            rewards[restarted] = 0
        else:
            visits = zip(spent.tolist(), gained.tolist(), words.tolist(), strict=True)
            rewards = np.array([rule(*visit) if visit[0] > 0 else 0 for visit in visits], np.float64)
        return observations, rewards, terminated, truncated, self._info(trials, known)

    def _visit(self, actions: np.ndarray) -> None:
        first = self.lifetimes[0]
        situations = len(first.world.situations)
        if self.options.action == "mix":
            if actions.shape != (self.num_envs, situations) or not np.isfinite(actions).all():
                raise InputError(f"actions must be {self.num_envs} rows of {situations} finite weights")
            chosen, mixes = np.full(self.num_envs, MIX), np.ascontiguousarray(actions, np.float64)
        else:
            whole = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
            if not whole or actions.astype(np.uint64).max() >= situations:  # a negative one wraps round
                raise InputError(f"actions must be {self.num_envs} situations from 0 to {situations - 1}")
            chosen, mixes = np.ascontiguousarray(actions, np.int64), _NO_MIXES
        if self._lives is not None and isinstance(first.learner, CompiledLearner):
            arrays = first.table, first.rules, self._lives, first.scratch, first.learner.memory
            if self.render_mode is None:  # else each copy must keep its own latest trial
                self._shortcut.call(kernels.visit_all, None, *arrays, chosen, mixes, self.options.dwell)
                return
        for lifetime, action in zip(self.lifetimes, actions, strict=True):
            lifetime.visit(action, lifetime.dwell)

    def _clocks(self) -> tuple[np.ndarray, np.ndarray]:
        clocks = np.array([each.life.clock for each in self.lifetimes]) if self._lives is None else self._lives.clock
        return clocks[:, TRIALS].copy(), clocks[:, KNOWN].copy()

    def _info(self, trials: np.ndarray, known: np.ndarray) -> dict[str, Any]:
        return {"trials": trials, "_trials": self._all.copy(), "known": known, "_known": self._all.copy()}

    def render(self) -> tuple[Any, ...] | None:
        from wampimuk.envs.rendering import render

        return tuple(render(each, self.render_mode) for each in self.lifetimes) if self.render_mode else None
