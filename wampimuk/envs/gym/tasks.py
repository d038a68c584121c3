"""The suite: named tasks with one difficulty each, and their environments."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.engine.features import scale
from wampimuk.envs.gym.environment import WordLearningEnv
from wampimuk.envs.gym.families import Family, OneWorld, Pool
from wampimuk.envs.gym.normalisation import ScoreNormalisation
from wampimuk.envs.gym.vector import WordLearningVectorEnv
from wampimuk.worlds import suite
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World


class Task(NamedTuple):
    worlds: Family  # that its environments draw from
    held_out: Family  # that `evaluate` draws from
    learner: str
    rules: Mapping[str, Any]  # the options that hold in any world
    episodes: int = 200  # that an evaluation runs by default
    scenes: str | None = None  # how a world of the user's is loaded for it

    @property
    def settings(self) -> dict[str, Any]:
        """All its options. The reward is that of an agent which `evaluate` simulates."""
        return {**self.rules, "max_trials": self.worlds.limit, "reward": "words"}


def _training(name: str, shape: Callable[..., World], size: int = 250) -> Pool:
    return Pool(f"{name} training", shape, size, shuffled=True)


def _held_out(name: str, shape: Callable[..., World], size: int = 40) -> Pool:
    return Pool(f"{name} held-out", shape, size, shuffled=False)


def _pools(name: str, shape: Callable[..., World]) -> tuple[Pool, Pool]:
    return _training(name, shape), _held_out(name, shape)


_EXPLORE = Task(*_pools("Explore", suite.steep), "fast", {"dwell": 100, "coverage": 0.95})

LADDER = {
    "wampimuk/Explore-v0": _EXPLORE,
    "wampimuk/Leave-v0": Task(*_pools("Leave", suite.islands), "fast", {"dwell": 100, "observe": "informed"}),
    "wampimuk/Ambiguity-v0": Task(
        *_pools("Ambiguity", suite.gentle), "eliminative", {"dwell": 200, "coverage": 0.9, "scene_size": 4}
    ),
    "wampimuk/Forgetting-v0": Task(
        *_pools("Forgetting", suite.gentle), "propose-verify", {"dwell": 200, "coverage": 0.9, "scene_size": 2}
    ),
    "wampimuk/Correlated-v0": Task(
        *_pools("Correlated", suite.photographed),
        "eliminative",
        {"dwell": 100, "coverage": 0.95, "learnable": True},
        scenes="whole",
    ),
    "wampimuk/Thousand-v0": Task(
        _training("Thousand", suite.thousand, 30),
        _held_out("Thousand", suite.thousand, 10),
        "fast",
        {"dwell": 100, "coverage": 0.6},
        episodes=20,
    ),
    "wampimuk/NewWorld-v0": _EXPLORE._replace(held_out=_held_out("NewWorld", suite.decoys)),
    "wampimuk/Grounded-v0": Task(
        _training("Grounded", suite.training_creatures),
        _held_out("Grounded", suite.held_out_creatures),
        "crossmodal",
        {"dwell": 100, "coverage": 0.95, "scene_size": 4, "observe": "grounded"},
    ),
}


@functools.cache
def _asking_world() -> World:
    return load_world("permuted:words=100,situations=10")


ASKING_NORMALISATION = ScoreNormalisation(2400, 569)
"""From the asker `random` to `teacher`."""

_ASKED = OneWorld(_asking_world, ASKING_NORMALISATION)
ASKING = Task(_ASKED, _ASKED, "eliminative", {"scene_size": 4})
"""`Asking-v0` with no arguments. Its actions are places in a shuffled scene, so there is nothing to memorise."""

TASKS = {**LADDER, "wampimuk/Asking-v0": ASKING}


def _mark_scaled(observations: gym.Space[Any]) -> dict[str, Any]:
    """A policy's terms, which now say what it must be shown."""
    vars(observations)["terms"]["scaled"] = True
    return vars(observations)["terms"]


def _new_order(family: Family, world: World, rng: np.random.Generator) -> np.ndarray:
    """The situation that each action stands for in an episode.

    Shuffling the actions, and not the world, lets all episodes in one world share its tables.
    """
    situations = len(world.situations)
    return rng.permutation(situations) if family.shuffled else np.arange(situations)


class TaskEnv(WordLearningEnv):
    """One of the suite's tasks. docs/suite.md has the details.

    Actions: a situation. One step is a visit.

    Observations: those of `WordLearning-v0`, on a logarithmic scale from 0 to 1.

    Rewards: shares of the score, which `info["score"]` gives at the end: 0 for passive's time in this episode's world,
    and 1 for the quickest informed agent's.

    Start: an empty lexicon, in one of the task's training worlds, with the situations in a new order.

    End: terminated once the task's share of the words is known, truncated at five times passive's usual time.

    Arguments: `render_mode` and `pad`.
    """

    normalisation: ScoreNormalisation
    _order: np.ndarray | None = None  # until the first reset
    _shown: World | None = None  # the world in that order, once it has been asked for

    def __init__(self, family: Family, *parts: Any) -> None:
        self._family = family
        super().__init__(family, *parts)
        self._terms = _mark_scaled(self.observation_space)

    @property
    def terms(self) -> dict[str, Any]:
        return dict(self._terms)

    @property
    def world(self) -> World:
        """This episode's, with its situations in the order of the actions."""
        if self._order is None or not self._family.shuffled:
            return self.lifetime.world
        self._shown = self._shown or self.lifetime.world.reordered(self._order)
        return self._shown

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        _, info = super().reset(seed=seed, options=options)
        self.normalisation = self._family.normalisation(self.lifetime.world)
        self._order = _new_order(self._family, self.lifetime.world, self.np_random)
        self._shown = None
        return self._observation(), info

    def _observation(self) -> np.ndarray:
        rows = super()._observation().reshape(-1, len(self.feature_names))
        if self._order is not None:
            rows[: len(self._order)] = rows[self._order]
        return scale(rows.ravel())

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._order is None:
            raise gym.error.ResetNeeded("call reset before step")
        given = np.asarray(action)
        choices = self.pad or len(self._order)
        if given.shape or given.dtype.kind not in "iu" or not 0 <= given < choices:
            raise InputError(f"a task's action is one situation, from 0 to {choices - 1}, not {action!r}")
        life = self.lifetime
        trials, known = life.trials, life.known
        observation, _, *rest = super().step(int(self._order[int(given) % len(self._order)]))
        reward = self.normalisation.reward(life.trials - trials, known, life.known, life.goal, life.names)
        return observation, float(reward), *rest  # type: ignore[return-value]


class TaskVectorEnv(WordLearningVectorEnv):
    normalisation: ScoreNormalisation

    def __init__(self, num_envs: int, family: Family, *parts: Any) -> None:
        super().__init__(num_envs, family, *parts)
        self._family = family
        self._terms = _mark_scaled(self.single_observation_space)
        self.normalisation = ScoreNormalisation(np.zeros(self.num_envs), np.zeros(self.num_envs))
        actions = self._batch.features.shape[1]
        self._orders = np.tile(np.arange(actions), (self.num_envs, 1))  # padding keeps its place

    @property
    def terms(self) -> dict[str, Any]:
        return dict(self._terms)

    def world_of(self, number: int) -> World:
        world = self.lifetimes[number].world
        return world.reordered(self._orders[number, : len(world.situations)])

    def _begin(self, number: int) -> None:
        super()._begin(number)
        world = self.lifetimes[number].world
        self.normalisation.passive[number], self.normalisation.best[number] = self._family.normalisation(world)
        self._orders[number, : len(world.situations)] = _new_order(self._family, world, self.generators[number])

    def observations(self) -> np.ndarray:
        return scale(self._batch.features_in(self._orders))

    def _checked(self, given: Any) -> np.ndarray:
        actions = super()._checked(given).astype(np.int64) % self._batch.sizes
        return self._orders[np.arange(self.num_envs), actions]

    def _rewards(self, spent: np.ndarray, known_before: np.ndarray, known: np.ndarray) -> np.ndarray:
        return self.normalisation.reward(spent, known_before, known, self._goals, self._words)
