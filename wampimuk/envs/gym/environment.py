"""The Gymnasium environment."""

import math
from contextlib import suppress
from typing import Any

import gymnasium as gym
import numpy as np

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_whole
from wampimuk.engine.features import FEATURES, scale
from wampimuk.engine.lifetime import Lifetime
from wampimuk.envs.gym.normalisation import ScoreNormalisation
from wampimuk.envs.gym.rendering import RENDERING, Screen
from wampimuk.learners.cloning import show, twin
from wampimuk.learners.interface import CompiledLearner, Learner
from wampimuk.worlds.options import REWARDS, Options
from wampimuk.worlds.world import World, WorldSource, first_world


class Choosing:
    """What the single and the vector environment share: their lifetimes and spaces, for a choice among situations."""

    options: Options
    pad: int | None = None  # the situations that the spaces have room for, if a world may have fewer
    scaled = False  # observations show the features on a logarithmic scale
    normalisation: ScoreNormalisation | None = None  # with one, the info of a lifetime's last step has its score

    def _new_lifetime(self, world: World, learner: Learner | CompiledLearner) -> Lifetime:
        return Lifetime(world, learner, self.options, self.options.observe)

    def _describe(self, world: World) -> tuple[tuple[str, ...], gym.spaces.Box, gym.Space[Any]]:
        """The features' names, and the spaces of observations and actions."""
        _check_size(world, world, self.pad)
        situations = self.pad or len(world.situations)
        return FEATURES[self.options.observe], *make_spaces(situations, self.options, self.scaled)

    def _unpadded(self, action: Any, lifetime: Lifetime) -> Any:
        """Actions past the world's last situation wrap round to its first. A mix's weights there are dropped."""
        given = np.asarray(action)
        situations = len(lifetime.features)
        pad = self.pad or 0
        if given.shape == (pad,):
            return given[:situations]
        if given.shape or given.dtype.kind not in "iu" or not 0 <= given < pad:
            raise InputError(f"with pad={pad}, an action is a number from 0 to {pad - 1}, or {pad} weights")
        return int(given) % situations


class WordLearningEnv(Choosing, gym.Env[np.ndarray, Any]):
    """A learner meets words in the situations that the agent chooses. docs/environment.md has the details.

    Actions: a situation, or with `action="mix"` a weight for each. One step is a visit of `dwell` trials, which
    `dwell_growth` lengthens as the lifetime goes on.

    Observations: the `feature_names` of each situation in turn, from 0 to 1, on a logarithmic scale if `scaled`.

    Rewards: `progress` pays for new words and charges for trials, and `time` only charges.

    Start: an empty lexicon, and a new world if `world` is a family.

    End: terminated on the trial on which `coverage` of the words are known, truncated at `max_trials`.

    Arguments: see `Options`. With no world or a family, the defaults are `registry.TRAINING_DEFAULTS` and `scaled`.
    """

    metadata = RENDERING

    def __init__(
        self,
        world: WorldSource,
        learner: Learner | CompiledLearner,
        options: Options,
        render_mode: str | None = None,
        pad: int | None = None,
        scaled: bool = False,
    ) -> None:
        self.scaled = scaled
        self.render_mode = render_mode
        self.screen = Screen(render_mode)
        self.pad = check_pad(pad)
        self.options = options
        self._source = world
        self._twin: Any = None
        self._learner = learner
        self.lifetime = self._new_lifetime(first_world(world), learner)
        self.feature_names, self.observation_space, self.action_space = self._describe(self.world)
        self._longest = limits.TRIALS
        self._unready = "call reset before step"
        self._drawn_from = self._np_random

    @property
    def world(self) -> World:
        return self.lifetime.world

    @property
    def terms(self) -> dict[str, Any]:
        return policy_terms(self.pad or len(self.world.situations), self.options, self.scaled)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        # The object that was given shows the latest lifetime to begin, while each environment keeps its own twin.
        if self._twin is None:
            self._twin = twin(self._learner)
        show(self._twin, self._learner)
        self.lifetime.learner = self._twin
        self.lifetime, self._learner_rng = begin(self.lifetime, self._source, self.np_random, self.pad)
        self._unready = ""
        self._drawn_from = self._np_random
        self.screen.record(self.lifetime)
        return self._observation(), {"trials": 0, "known": 0}

    def _observation(self) -> np.ndarray:
        features = scale(self.lifetime.features) if self.scaled else self.lifetime.features
        if not self.pad:
            return features.flatten()
        padded = np.zeros(self.pad * features.shape[1], np.float32)
        padded[: features.size] = features.ravel()
        return padded

    def action_masks(self) -> np.ndarray:
        """Which actions are situations of this lifetime's world, and not padding."""
        situations = len(self.world.situations)
        return np.arange(self.pad or situations) < situations

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._unready:
            raise gym.error.ResetNeeded(self._unready)
        lifetime = self.lifetime
        if self._np_random is not self._drawn_from:  # not in a setter, which would draw from it before a reset does
            redraw(lifetime, self._learner_rng, self.np_random)
            self._drawn_from = self._np_random
        trials, known = lifetime.trials, lifetime.known
        lifetime.visit(self._unpadded(action, lifetime) if self.pad else action, min(lifetime.dwell, self._longest))
        reward = reward_for(self.options, lifetime.trials - trials, known, lifetime.known, lifetime.names)
        if self.render_mode:
            self.screen.record(lifetime)
        finished = lifetime.goal_trial > 0
        info: dict[str, Any] = {"trials": lifetime.trials, "known": lifetime.known}
        if self.normalisation and lifetime.over:
            info["score"] = self.normalisation.score(lifetime.trials)
        return self._observation(), reward, finished, not finished and lifetime.over, info

    def adopt(self, lifetime: Lifetime) -> None:
        """Step a lifetime that a batch run has set up and seeded."""
        self.lifetime = lifetime
        self._unready = ""

    def shorten_visits(self, most: int) -> None:
        """Make steps last at most `most` trials, so that a mix can change on the very trial its agent wants."""
        self._longest = most

    def render(self) -> Any:
        return self.screen.render(self.lifetime)


def reward_for(options: Options, trials: int, known_before: int, known: int, words: int) -> float:
    if isinstance(options.reward, str):
        return float(REWARDS[options.reward](trials, known_before, known, words))
    gained = known - known_before
    reward = options.reward(trials, gained, words)
    with suppress(TypeError, ValueError):
        if not math.isnan(reward):
            return float(reward)
    raise InputError(f"the reward function must return a number, but reward{trials, gained, words} gave {reward!r}")


def policy_terms(situations: int, options: Options, scaled: bool = False) -> dict[str, Any]:
    """What a policy depends on, in plain values that any process can pickle."""
    names = "observe", "action", "dwell", "dwell_growth"
    return {"situations": situations, "scaled": scaled} | {name: getattr(options, name) for name in names}


def make_spaces(situations: int, options: Options, scaled: bool = False) -> tuple[gym.spaces.Box, gym.Space[Any]]:
    """The observation and action spaces."""
    observations = gym.spaces.Box(0, 1, (situations * len(FEATURES[options.observe]),), np.float32)
    # The spaces are all that stable-baselines3 saves of an environment.
    vars(observations)["terms"] = policy_terms(situations, options, scaled)
    if options.action == "mix":
        return observations, gym.spaces.Box(-1, 1, (situations,), np.float32)
    return observations, gym.spaces.Discrete(situations)


def check_pad(pad: Any) -> int | None:
    return None if pad is None else check_whole("pad", pad, 1, limits.SITUATIONS)


def _check_size(world: World, earlier: World, pad: int | None) -> None:
    if pad and len(world.situations) > pad:
        raise InputError(f"pad is {pad:,}, but {world.name} has {len(world.situations):,} situations")
    if not pad and len(world.situations) != len(earlier.situations):
        raise InputError("every world of one environment must have the same number of situations, unless pad is given")


def begin(
    lifetime: Lifetime, source: WorldSource, rng: np.random.Generator, pad: int | None = None
) -> tuple[Lifetime, np.random.Generator]:
    """Start the next lifetime, in a new world if the source makes them. Its learner's generator comes with it."""
    world_rng, trials_rng, learner_rng = map(
        np.random.default_rng, np.random.SeedSequence(rng.bit_generator.random_raw(2)).spawn(3)
    )
    if not isinstance(source, World):
        world = source(world_rng)
        _check_size(world, lifetime.world, pad)
        lifetime = Lifetime(world, lifetime.learner, lifetime.options, lifetime.options.observe)
    lifetime.reset(trials_rng, learner_rng)
    return lifetime, learner_rng


def redraw(lifetime: Lifetime, learner_rng: np.random.Generator, rng: np.random.Generator) -> None:
    """Make the rest of a lifetime, the learner's own choices included, depend on `rng` and on no earlier generator."""
    fresh = np.random.PCG64(rng.integers(2**63, size=2))
    streams = [lifetime.drawn.rng]
    if lifetime.compiled and (own := lifetime.learner.random_stream()) is not None:
        streams.append(own)
    for stream in streams:
        stream[:] = fresh.random_raw(len(stream))
    learner_rng.bit_generator.state = fresh.state
