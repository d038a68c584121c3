"""What an agent is: something that looks at a `View` and says where to go, and the traits that it can declare."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csc_array

from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.specs import declared, label
from wampimuk.engine.features import FEATURES, Heard
from wampimuk.engine.lifetime import Lifetime
from wampimuk.envs.gym.environment import reward_for
from wampimuk.theories.conditions import checked_marginal
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


class View:
    """What an agent may know of the lifetime so far.

    `observation` has a row of `feature_names` for each situation; it is read-only and changes in place. `dwell`,
    `coverage` and `labels` are those options. In a childhood, `closed` marks the situations that cannot be chosen now.
    """

    def __init__(self, lifetime: Lifetime, observe: str) -> None:
        self._lifetime = lifetime
        self.feature_names, self.informed = FEATURES[observe], observe == "informed"
        self.observation = lifetime.features.view()  # (situations, features), live
        self.observation.flags.writeable = False
        self.dwell = lifetime.options.dwell
        self.coverage = lifetime.options.coverage
        self.labels = lifetime.options.labels
        self.closed: np.ndarray | None = None  # in a childhood: (situations,) bool, if some cannot be chosen now
        self._reward: float | None = None
        self._paid = 0, 0  # the trials and known words that it has been rewarded for

    @property
    def reward(self) -> float:
        """For all the trials since the agent last chose, and 0 at first. Only one with the trait `reward` may ask."""
        if self._reward is None:
            raise AttributeError("set traits = AgentTraits(reward=True) on the agent to be told the reward")
        return self._reward

    def _pay(self, options: Options) -> None:
        lifetime, (trials, known) = self._lifetime, self._paid
        spent, self._paid = lifetime.trials - trials, (lifetime.trials, lifetime.known)
        self._reward = reward_for(options, spent, known, lifetime.known, lifetime.names) if spent else 0.0

    @property
    def trials(self) -> int:
        """So far."""
        return self._lifetime.trials

    @property
    def known(self) -> int:
        """How many words are judged known. Only an informed agent may ask."""
        return self._judged("how many words are known").known

    @property
    def lacking(self) -> np.ndarray:
        """(words,) bool: coverage counts the word, and it is not known. Only an informed agent may ask."""
        glimpse = self._judged("which words are known").glimpse()
        return (glimpse.acquired == 0) & (glimpse.referents >= 0)

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a lacking word and an object that ties for its strongest. Object i is the one that word i names.

        Only an informed agent may ask. They are read from the learner's `associations()`.
        """
        lifetime = self._judged("the learner's candidates")
        table, top = lifetime.glimpse().strengths(), np.zeros(lifetime.setting.words)
        wanted = np.append(self.lacking, False).take(table.words, mode="clip").nonzero()  # chatter is never lacking
        words, objects, values = (each[wanted] for each in table)
        np.maximum.at(top, words, values)
        best, names = (values == top[words]) & (values > 0), np.empty(lifetime.setting.objects, np.int64)
        names[lifetime.life.numbers] = np.arange(len(names))
        return words[best].astype(np.int64), names[objects[best]]

    def _judged(self, what: str) -> Lifetime:
        if not self.informed:
            raise AttributeError(f'set observe = "informed" on the agent to be told {what}')
        return self._lifetime

    def feature(self, name: str) -> np.ndarray:
        """One feature of every situation."""
        return self.observation[:, self.feature_names.index(name)]

    def counts(self) -> csc_array:
        """(words, situations): how often each name was heard where. The agent must set `wants_counts = True`."""
        assert self._lifetime.observation_features
        return self._lifetime.observation_features.counts()


def heard(view: View) -> Heard:
    """What `view.counts()` copies, for a built-in rule that is compiled."""
    assert view._lifetime.observation_features
    return view._lifetime.observation_features.heard


@dataclass(frozen=True)
class Visit:
    """A choice that holds for some time. In one situation that is whole dwells; a mix holds for exactly `trials`."""

    choice: Any  # a situation's number, or a weight for each
    trials: int
    until_change: bool = False  # ask again once the known words change; for informed agents only


class Agent(Protocol):
    """Chooses situations. It may also have `traits`, and `reset(rng)`, which is called before each lifetime."""

    def act(self, view: View) -> Any:
        """A situation's number or a weight for each situation, for one dwell; or a `Visit`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class AgentTraits:
    """What an agent says of itself, as its attribute `traits`."""

    observe: str | None = None  # "experience" or "informed", if it needs one mode
    wants_counts: bool = False  # to use `View.counts`
    reward: Any = False  # to use `View.reward`: True for the run's own, or one as the option `reward` takes it
    mix: Any = None  # the weights that it keeps for life, if it does, so that theory and exact jumps apply
    knows: str = ""  # what results say that it knew, if that is more than its observations
    compiled: bool = False  # it is a `CompiledAgent` that acts by its compiled rule
    # Draws, exactly, the trial on which the ideal learner acquires each word with it, or 0 past the limit.
    jumps: Callable[[World, Options, np.random.Generator], np.ndarray] | None = None


class Chooser:
    """An agent with its traits read, which is how every engine takes it."""

    def __init__(self, agent: Any, options: Options) -> None:
        self.agent, self.traits = agent, declared(agent, AgentTraits, "act", "reset")
        inherited = getattr(agent, "traits", None)  # what it needs to see still holds for a subclass with its own `act`
        needs = inherited if isinstance(inherited, AgentTraits) else self.traits
        observe, counts = getattr(agent, "observe", None), getattr(agent, "wants_counts", needs.wants_counts)
        observe = observe if isinstance(observe, str) else needs.observe
        self.observe = check_choice("observe", observe or options.observe, FEATURES)
        mix = None if self.traits.mix is None else check_mix(self.traits.mix)
        self.traits = replace(self.traits, wants_counts=bool(counts), mix=mix, reward=needs.reward)
        reward = options.reward if needs.reward is True else needs.reward
        self._paying = replace(options, reward=reward) if reward and mix is None else None

    @property
    def knows(self) -> str:
        """What it is allowed to know, in words."""
        if self.traits.mix is not None:
            return self.traits.knows or "the mix it was given"
        sees = "P and which words are known" if self.observe == "informed" else "its own experience"
        paid = f", and the reward '{label(self._paying.reward)}'" if self._paying else ""
        return (self.traits.knows or sees) + paid

    @property
    def observing(self) -> dict[str, Any]:
        """The arguments that tell its `Lifetime` which observation features to keep up."""
        return {} if self.traits.mix is not None else {"observe": self.observe, "counts": self.traits.wants_counts}

    def start(self, rng: np.random.Generator) -> Any:
        """The agent, ready for a lifetime into which nothing carries over from another."""
        if not hasattr(self.agent, "reset"):
            return self.agent if self.traits.mix is not None else copy.deepcopy(self.agent)
        self.agent.reset(rng)
        return self.agent

    def ask(self, agent: Agent, view: View, dwell: int) -> Visit:
        """The next choice of the agent that `start` gave, checked. A bare one lasts for `dwell`."""
        if self._paying:
            view._pay(self._paying)
        visit = agent.act(view) if self.traits.mix is None else Visit(self.traits.mix, limits.TRIALS)
        if not isinstance(visit, Visit):
            return Visit(visit, dwell)
        if visit.until_change and not view.informed:
            raise InputError('until_change tells when a word is judged known: set observe = "informed" to use it')
        trials = check_whole("a visit's trials", visit.trials)
        return Visit(visit.choice, trials + -trials % view.dwell * (np.ndim(visit.choice) == 0), visit.until_change)

    def marginal(self, world: World, needed: int, uncounted: Any = ()) -> np.ndarray:
        """Each word's probability under its fixed mix, which must be able to meet `needed` of those that count."""
        return checked_marginal(world, self.traits.mix, needed, uncounted)


def check_mix(weights: Any) -> np.ndarray:
    mix = np.asarray(weights, np.float64)
    if mix.ndim != 1 or not np.isfinite(mix).all() or (mix < 0).any() or not mix.any():
        raise InputError("a mix is one finite weight for each situation, none negative and not all zero")
    return mix if abs(mix.sum() - 1) < 1e-12 else mix / mix.sum()
