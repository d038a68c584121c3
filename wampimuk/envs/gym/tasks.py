"""The suite: named tasks with one difficulty each, and their environments. A released task never changes."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from scipy.sparse import csc_array

from wampimuk.engine.features import scale
from wampimuk.envs.gym.environment import WordLearningEnv
from wampimuk.envs.gym.normalisation import ScoreNormalisation
from wampimuk.envs.gym.vector import WordLearningVectorEnv
from wampimuk.worlds.generators import numbered, zipf_law
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World, WorldSource


class Task(NamedTuple):
    world: Callable[[], WorldSource]
    learner: str
    settings: Mapping[str, Any]
    normalisation: ScoreNormalisation
    episodes: int = 200  # that an evaluation runs by default


def _generated(spec: str, **loading: Any) -> Callable[[], World]:
    return functools.cache(lambda: load_world(spec, **loading))


_small = _generated("sunlike:words=100,situations=10")


@functools.cache
def _islands() -> World:
    """Ten situations alike, with ten words of their own each, so that no fixed mix beats passive."""
    counts = np.kron(np.eye(10), np.array([[120, 60, 40, 24, 18, 14, 10, 8, 5, 1]]).T)
    return replace(numbered(csc_array(counts)), name="islands")


def _fresh(rng: np.random.Generator) -> World:
    """Ten words are everywhere, and ninety have one home each, most of them in a few rich situations.

    These are alike enough to share a score. Fresh `sunlike` worlds differ in passive's time by a factor of 70.
    """
    homes = rng.choice(10, 90, p=rng.permutation(zipf_law(10, rng.uniform(1, 2))))
    laws = np.zeros((100, 10))
    for situation, law in enumerate(laws.T):
        words = np.r_[rng.permutation(10), 10 + np.flatnonzero(homes == situation)]
        law[words] = zipf_law(len(words), rng.uniform(1, 1.3))
    return replace(numbered(csc_array(laws)), name="fresh")


def _task(world: Any, learner: str, passive: int, planner: int, episodes: int = 200, **settings: Any) -> Task:
    settings |= {"max_trials": 5 * passive, "reward": "words"}  # the reward of an agent that `evaluate` simulates
    return Task(world, learner, settings, ScoreNormalisation(passive, planner), episodes)


_rooms = _generated("rooms:words=100,situations=10,photographs=300", scenes="whole")
_large = _generated("sunlike:words=3000,situations=1000")

LADDER = {
    "wampimuk/Explore-v0": _task(_small, "fast", 7640, 3360, dwell=100, coverage=0.95),
    "wampimuk/Leave-v0": _task(_islands, "fast", 8120, 3430, dwell=100, observe="informed"),
    "wampimuk/Ambiguity-v0": _task(_small, "eliminative", 11_100, 5660, dwell=200, coverage=0.9, scene_size=4),
    "wampimuk/Forgetting-v0": _task(_small, "propose-verify", 19_600, 9200, dwell=300, coverage=0.9, scene_size=2),
    "wampimuk/Correlated-v0": _task(_rooms, "eliminative", 10_600, 1910, dwell=100, coverage=0.95, learnable=True),
    "wampimuk/Thousand-v0": _task(_large, "fast", 182_000, 80_400, 20, dwell=100, coverage=0.6),
    "wampimuk/NewWorld-v0": _task(lambda: _fresh, "fast", 4500, 1800, dwell=100, coverage=0.95),
}

ASKING = _task(_generated("permuted:words=100,situations=10"), "eliminative", 2400, 569, scene_size=4)
"""`Asking-v0` with no arguments. Its score runs from the asker `random` to `teacher`."""

TASKS = {**LADDER, "wampimuk/Asking-v0": ASKING}


def _mark_scaled(observations: gym.Space[Any]) -> dict[str, Any]:
    """A policy's terms, which now say what it must be shown."""
    vars(observations)["terms"]["scaled"] = True
    return vars(observations)["terms"]


class TaskEnv(WordLearningEnv):
    """One of the suite's tasks. docs/training.md has the details.

    Actions: a situation. One step is a visit.

    Observations: those of `WordLearning-v0`, on a logarithmic scale from 0 to 1.

    Rewards: shares of the score, which `info["score"]` gives at the end: 0 for passive's time and 1 for the planner's.

    Start: an empty lexicon.

    End: terminated once the task's share of the words is known, truncated at five times passive's time.

    Arguments: `render_mode` and `pad`.
    """

    normalisation: ScoreNormalisation

    def __init__(self, normalisation: ScoreNormalisation, *parts: Any) -> None:
        super().__init__(*parts)
        self.normalisation, self._terms = normalisation, _mark_scaled(self.observation_space)

    @property
    def terms(self) -> dict[str, Any]:
        return dict(self._terms)

    def _observation(self) -> np.ndarray:
        return scale(super()._observation())

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        life = self.lifetime
        trials, known = life.trials, life.known
        observation, _, *rest = super().step(action)
        reward = self.normalisation.reward(life.trials - trials, known, life.known, life.goal, life.names)
        return observation, float(reward), *rest  # type: ignore[return-value]


class TaskVectorEnv(WordLearningVectorEnv):
    normalisation: ScoreNormalisation

    def __init__(self, normalisation: ScoreNormalisation, *parts: Any) -> None:
        super().__init__(*parts)
        self.normalisation, self._terms = normalisation, _mark_scaled(self.single_observation_space)

    @property
    def terms(self) -> dict[str, Any]:
        return dict(self._terms)

    def observations(self) -> np.ndarray:
        return scale(super().observations())

    def _rewards(self, spent: np.ndarray, known_before: np.ndarray, known: np.ndarray) -> np.ndarray:
        return self.normalisation.reward(spent, known_before, known, self.lifetimes[0].goal, self.lifetimes[0].names)
