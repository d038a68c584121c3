"""A policy's episodes on a task, whatever kind of policy it is."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import gymnasium as gym
import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser, View
from wampimuk.agents.choosers.baselines import Lookahead
from wampimuk.agents.choosers.by_theory import warn_of_purpose
from wampimuk.agents.choosers.fixed import FixedMix
from wampimuk.agents.choosers.whole_visits import WholeVisits
from wampimuk.analysis.scores import EXPERIENCE, INFORMED, NOTHING
from wampimuk.base.errors import InputError
from wampimuk.base.specs import label
from wampimuk.envs.gym.normalisation import ScoreNormalisation
from wampimuk.envs.gym.tasks import ASKING, Task
from wampimuk.experiments.simulate.job import Job
from wampimuk.experiments.suite.playing import BASELINES, learning_times, make_chooser
from wampimuk.worlds.world import World

_MEMORISED = "memorised"
_NAMES = *registry.AGENTS, *registry.ASKERS, *BASELINES, _MEMORISED


class Played(NamedTuple):
    times: np.ndarray  # (episodes,) in trials, and inf if cut off
    told: str  # what the policy was allowed to know
    group: str  # the same, as one of `scores.GROUPS`


class Episodes:
    """The held-out episodes that these seeds give. Every policy meets the same worlds."""

    def __init__(self, name: str, task: Task, seeds: range, pad: int | None) -> None:
        self._name = name
        self._training = task
        self._task = task._replace(worlds=task.held_out)
        self._seeds = seeds
        self._asking = task is ASKING
        if self._asking and pad is not None:
            raise InputError("in Asking-v0 an action is a place in the scene, so it takes no pad")
        self._arguments: dict[str, Any] = {} if self._asking else {"task": self._task, "pad": pad}
        self._env = cast(Any, gym.make(name, **self._arguments).unwrapped)
        self.limit = task.held_out.limit

        self._by_world: dict[World, list[int]] = {}  # the episodes in each
        scales = []
        for episode, seed in enumerate(seeds):
            self._env.reset(seed=seed)
            self._by_world.setdefault(self._env.world, []).append(episode)
            scales.append(self._env.normalisation)
        self.normalisation = ScoreNormalisation(*np.transpose(scales))  # of each episode

    def play(self, policy: Any, deterministic: bool) -> Played:
        if isinstance(policy, str) and policy.count(":") == 1 and registry.is_own(policy, _NAMES):
            policy = registry.find_own("policy", policy)
        if isinstance(policy, str | type) or hasattr(policy, "act") or hasattr(policy, "weigh"):
            return self._by_asker(policy) if self._asking else self._by_agent(policy)
        if hasattr(policy, "predict"):
            from wampimuk.agents.rl.episodes import model_times  # torch is slow to load

            times = model_times(policy, self._name, self._arguments, self._seeds, self.limit, deterministic)
        elif callable(policy):
            times = np.array([self._by_function(policy, seed) for seed in self._seeds], float)
        else:
            kind = label(policy)
            raise InputError(f"a policy is a function, a stable-baselines3 model, an agent or a name, not a {kind}")
        return Played(times, "its observations", INFORMED if self._env.options.observe == "informed" else EXPERIENCE)

    def _by_asker(self, spec: Any) -> Played:
        _, learner, options = registry.task_parts(self._task, asker=spec)
        world = self._env.world
        job = Job(world, registry.make_agent("passive", world, options), learner, options, self._seeds.start)
        times = learning_times(job, range(len(self._seeds)))
        if not options.asks:
            return Played(times, "nothing", NOTHING)
        if options.asker.teaches:
            return Played(times, "the lexicon, and which words are known", INFORMED)
        return Played(times, "the learner's answers", EXPERIENCE)

    def _by_agent(self, spec: Any) -> Played:
        _, learner, options = registry.task_parts(self._task)
        memorises = isinstance(spec, str) and spec.strip() == _MEMORISED
        if memorises:
            spec = _memorised(self._training)
        times = np.empty(len(self._seeds))
        for world, episodes in self._by_world.items():
            chooser = make_chooser(spec, world, options, learner)
            job = Job(world, WholeVisits(chooser), learner, options, self._seeds.start)
            times[episodes] = learning_times(job, episodes)
        warn_of_purpose(label(spec), chooser.agent, options)
        if memorises:
            return Played(times, "only the actions that did well in training", NOTHING)
        told = registry.knows(spec, chooser)
        if told == "nothing":
            return Played(times, told, NOTHING)
        knows_the_world = chooser.traits.mix is not None or chooser.observe == "informed"
        return Played(times, told, INFORMED if knows_the_world else EXPERIENCE)

    def _by_function(self, policy: Callable[..., Any], seed: int) -> float:
        env = self._env
        observation, info = env.reset(seed=seed)
        masked = _wants_masks(policy)
        finished = False
        while not finished and info["trials"] < self.limit:
            action = policy(observation, action_masks=env.action_masks()) if masked else policy(observation)
            size = len(action) if isinstance(action, tuple) else np.asarray(action).size
            if size != 1:
                last = env.action_space.n - 1
                raise InputError(f"a policy must return one action, from 0 to {last}, not {size} values")
            observation, _, finished, _, info = env.step(np.asarray(action).item())
        return info["trials"] if finished else np.inf


def _wants_masks(function: Callable[..., Any]) -> bool:
    try:
        return "action_masks" in inspect.signature(function).parameters
    except ValueError:  # some built-in functions have no signature
        return False


class _Counted(WholeVisits):
    """Adds each of an agent's visits to `visits`."""

    def __init__(self, chooser: Chooser, visits: np.ndarray) -> None:
        super().__init__(chooser)
        self._visits = visits

    def act(self, view: View) -> int:
        visit = super().act(view)
        situation = getattr(visit, "choice", visit)
        self._visits[situation] += 1
        return situation


def _memorised(task: Task) -> FixedMix:
    """A list that takes each action by turns, as often as `lookahead` took it in training episodes."""
    _, learner, options = registry.task_parts(task)
    env = registry.make_task_env(task)
    visits = np.zeros(len(env.world.situations))
    for seed in range(task.episodes):
        env.reset(seed=seed)
        agent = _Counted(Chooser(Lookahead(env.world, options), options), visits)
        learning_times(Job(env.world, agent, learner, options, seed), [0])
    return FixedMix(visits)
