"""Runs one agent's lifetimes, by the quickest exact means or through the Gymnasium environment."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser, View
from wampimuk.base import limits
from wampimuk.base.progress import log
from wampimuk.envs.core.driver import Driver
from wampimuk.envs.core.lifetime import Lifetime, curve_points
from wampimuk.envs.core.observer import Observer
from wampimuk.envs.gym.environment import WordLearningEnv, release_learner
from wampimuk.envs.learnable import trial_limit, uncounted
from wampimuk.envs.learner import Accrual, CompiledLearner, Learner, learner_traits
from wampimuk.envs.options import Options, words_needed
from wampimuk.envs.theory.accrual_jumps import accrual_jumps
from wampimuk.envs.theory.elimination_jumps import EliminationJumps
from wampimuk.envs.theory.hearing import Jumps
from wampimuk.envs.trials.source import Source
from wampimuk.envs.worlds.identifiability import accompanied
from wampimuk.envs.worlds.world import World
from wampimuk.experiments.simulate.observers import Acquisitions, Curve, Keeper, Measure
from wampimuk.experiments.simulate.recording import Recorder

ENGINES = ("auto", "kernel", "env")

TRIALS, AGENT, LEARNER, PLACES, SIBLINGS, LAPSES, WORLD, OBSERVERS = range(8)
"""The parts of a run that have a stream of random numbers each."""


def stream(seed: int, run: int, part: int, number: int = 0) -> np.random.Generator:
    """The randomness of one part of one run, which depends on nothing else. A part may have several, by `number`."""
    key = (run, part, number) if number else (run, part)
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


@dataclass
class Outcome:
    engine: str
    trials: int  # the learning time, or where it stopped if censored
    known: int
    censored: bool
    kept: Sequence[Any] = ()  # by each of the job's keepers
    readings: Sequence[Any] = ()  # by each of its observers, at the curve's first points
    level: bool = False  # the readings run to the limit, at no cost
    cut: bool = False  # they could go no further


@dataclass(frozen=True)
class Job:
    """The trials are drawn from `world` where `agent` goes, or else they are `source`'s and there is no agent."""

    world: World | None
    agent: Any
    learner: Learner | CompiledLearner
    options: Options
    seed: int
    engine: str = "auto"
    source: Source | None = None
    keepers: Sequence[Keeper] = ()
    observers: Mapping[str, Observer] = field(default_factory=dict)  # by the name of its table
    observed: int = limits.RUNS  # the runs that they look at
    horizon: int = 0  # the least trial that they look on to, past the goal
    whole: bool = False  # every lifetime lasts for max_trials
    learner_stream: int = 0
    renew: Callable[[np.random.Generator], World] | None = None  # makes each run's world; `agent` is then made for it

    @property
    def limit(self) -> int:
        if self.world:
            return trial_limit(self.learner, self.world, self.options)
        return self.options.max_trials or limits.TRIALS

    @property
    def eliminates(self) -> bool:
        """Whether the theory of pairs describes these lifetimes. Chatter changes no other word's candidates."""
        options = self.options
        return learner_traits(self.learner).eliminates and options.labels == 1 and not (options.absent or options.asks)

    @property
    def accrual(self) -> Accrual | None:
        """If the learner only counts hearings, with chances that stay the same."""
        accumulates = learner_traits(self.learner).accumulates
        accrual = accumulates(self.world.words) if accumulates and self.world else None
        return None if accrual is None or accrual.growth else accrual

    def choose_engine(self, chooser: Chooser | None) -> str:
        """The one place where traits decide how lifetimes are run. "steer" is reported as "kernel"."""
        if chooser is None:
            return "replay" if self.world else "kernel"
        watched = (*self.keepers, *self.observers.values())
        if self.engine != "auto" or any(each.wants_trials for each in watched):
            return self.engine.replace("auto", "kernel")
        agent, options = chooser.traits, self.options
        learner = learner_traits(self.learner)
        if (learner.ideal or self.accrual) and options.labels == 1 and not options.asks:
            exact = agent.mix is not None or (learner.ideal and agent.jumps and options.dwell == 1)
            if exact and all(isinstance(each, Measure | Acquisitions) for each in watched):
                return "jump"
        elif self.eliminates and self.world and self.world.whole and agent.mix is not None:
            counts_only = all(isinstance(each, Curve | Acquisitions) for each in watched)  # no candidates are kept
            if counts_only:
                return "jump"
        return "steer" if agent.compiled and isinstance(self.learner, CompiledLearner) else "kernel"

    def outcomes(self, runs: Sequence[int]) -> Iterator[Outcome]:
        if self.renew:
            return (outcome for run in runs for outcome in self._renewed(self.renew, run).outcomes([run]))
        chooser = None if self.source else Chooser(self.agent, self.options)
        engine = self.choose_engine(chooser)
        if chooser and self.world and engine == "jump":
            return self._jump(self.world, chooser, runs)
        return _Player(self, chooser, engine).outcomes(runs)

    def _renewed(self, renew: Callable[[np.random.Generator], World], run: int) -> "Job":
        world, options = renew(stream(self.seed, run, WORLD)), replace(self.options, max_trials=self.limit)
        agent = registry.make_agent(self.agent, world, options, self.learner)
        return replace(self, world=world, agent=agent, options=options, renew=None)

    def _jump(self, world: World, chooser: Chooser, runs: Sequence[int]) -> Iterator[Outcome]:
        words, limit, ideal = len(world.words), self.limit, learner_traits(self.learner).ideal
        left_out = () if ideal or self.accrual else uncounted(self.learner, world, self.options)
        goal, points = words_needed(self.options.coverage, words - len(left_out)), np.array(curve_points(limit))
        jumps: Jumps | None = None
        draw: Callable[[np.random.Generator], np.ndarray]
        if ideal and chooser.traits.jumps:
            draw = partial(chooser.traits.jumps, world, self.options)
        elif ideal:
            jumps = Jumps(chooser.marginal(world, goal), goal)
            draw = jumps.acquisitions
        elif accrual := self.accrual:
            draw = partial(accrual_jumps, chooser.marginal(world, goal) * accrual.chances, accrual.hits)
        else:
            draw = EliminationJumps(world, chooser.traits.mix, accompanied(world, self.options)).acquisitions
        for run in runs:
            rng, observers = stream(self.seed, run, TRIALS), self.observers if run < self.observed else {}
            if jumps and (time := jumps.time(rng)) <= limit and not (observers or self.keepers or self.whole):
                yield Outcome("jump", time, goal, False)
                continue
            acquired = draw(rng)
            arrivals = np.sort(acquired[(acquired > 0) & (acquired <= limit)])
            time = int(arrivals[goal - 1]) if len(arrivals) >= goal else limit
            end, curve = limit if self.whole else time, np.searchsorted(arrivals, points, "right")
            kept = [np.where(acquired <= end, acquired, 0) for _ in self.keepers]
            readings = [each.from_known(curve, words) for each in observers.values()]  # type: ignore[attr-defined]
            yield Outcome("jump", time, int((arrivals <= end).sum()), len(arrivals) < goal, kept, readings, True)

    def measure(self, outcomes: list[Outcome]) -> int:
        """Play on the lifetimes that stopped short of the longest, and return how many points all have reached.

        Where that costs nothing, they go on to `max_trials` if it was given.
        """
        seen, points = outcomes[: self.observed], curve_points(self.limit)
        end = max(
            self.horizon,
            *(each.trials for each in seen),
            (self.options.max_trials or 0) * all(each.level for each in seen),
        )
        count = min([int(np.searchsorted(points, end)) + 1] + [len(each.readings[0]) for each in seen if each.cut])
        if short := [run for run, each in enumerate(seen) if len(each.readings[0]) < count]:
            parts = _copies(
                self.learner, self.agent, self.world and self.world.grounding and self.world.grounding.percepts
            )
            again = replace(self, learner=parts[0], agent=parts[1], keepers=(), horizon=points[count - 1])
            if self.keepers and self.engine == "auto":  # without them it might jump, and so be another lifetime
                again = replace(again, engine="kernel")
            for run, outcome in zip(short, again.outcomes(short), strict=True):
                seen[run].readings = outcome.readings
        return min(count, *(len(each.readings[0]) for each in seen))


def _copies(learner: Any, agent: Any, percepts: Any, *shared: Any) -> Any:
    shared = (*shared, percepts, *(vars(percepts).values() if percepts else ()))
    return copy.deepcopy((learner, agent), {id(each): each for each in shared})


class _Player:
    """Plays a job's lifetimes trial by trial, in one driver.

    At its goal a lifetime's outcome is taken, and copies of its learner and agent go on for the observers, as far as
    the longest lifetime so far. `Job.measure` makes good the ones that stopped too soon.
    """

    def __init__(self, job: Job, chooser: Chooser | None, engine: str) -> None:
        self._job, self._chooser, self._engine, self._horizon = job, chooser, engine, job.horizon
        self._driver: Any
        if job.world is None:
            assert job.source
            goal = words_needed(job.options.coverage, job.source.gold.names)
            self._driver = Driver(job.source, job.learner, goal, job.limit, curve_points(job.limit))
        else:
            senses: dict[str, Any] = {"observe": job.options.observe} if engine == "env" else {}
            senses |= chooser.senses if chooser else {}
            self._driver = Lifetime(job.world, job.learner, job.options, source=job.source, **senses)
        self._driver.on_goal = self._at_goal
        self._env = WordLearningEnv(job.world, job.learner, job.options) if job.world and engine == "env" else None

    def outcomes(self, runs: Sequence[int]) -> Iterator[Outcome]:
        job, driver = self._job, self._driver
        release_learner(job.learner)
        for run in runs:
            watch(driver, job.keepers, list(job.observers.values()) if run < job.observed else [], job.seed, run)
            self._outcome: Outcome | None = None
            self._agent: Any = self._chooser and self._chooser.start(stream(job.seed, run, AGENT))
            driver.learner = job.learner
            driver.reset(stream(job.seed, run, TRIALS), stream(job.seed, run, LEARNER, job.learner_stream), run)
            self._view: Any = self._chooser and View(driver, self._chooser.observe)
            self._live()
            outcome = self._outcome or self._conclude()
            outcome.cut |= driver.exhausted
            left = len(driver.points) - len(driver.readings[0]) if outcome.level and driver.readings else 0
            ends = [[each.look(driver.glimpse())] * left if left else [] for each in driver.observers]
            outcome.readings = [np.array(each + end) for each, end in zip(driver.readings, ends, strict=True)]
            yield outcome

    def _conclude(self) -> Outcome:
        driver, engine = self._driver, self._engine.replace("steer", "kernel")
        kept = [keeper.conclude(driver.glimpse()) for keeper in self._job.keepers]
        self._outcome = Outcome(engine, driver.goal_trial or driver.trials, driver.known, not driver.finished, kept)
        return self._outcome

    def _at_goal(self) -> int:
        """The trial to go on to."""
        job, driver = self._job, self._driver
        if job.whole:
            return job.limit
        outcome = self._conclude()
        driver.watchers, driver.on_visit = [each for each in driver.observers if each.wants_trials], None
        safe = driver.traits.ideal or (
            driver.traits.steady and job.world and not (job.options.absent or job.options.cue)
        )
        measures = all(isinstance(each, Measure) for each in driver.observers)
        outcome.level = bool(safe and measures and driver.known == driver.names)
        if outcome.level or not driver.observers:
            return driver.trials
        try:
            shared = (self._view, self._view.observation) if self._view else ()
            driver.learner, self._agent = _copies(driver.learner, self._agent, driver.setting.percepts, *shared)
        except (TypeError, copy.Error) as error:
            if self._horizon >= 0:
                log.warning(f"curves stop at the shortest lifetime, as the learner or agent cannot be copied: {error}")
            outcome.cut, self._horizon = True, -1
            return driver.trials
        # A point to spare saves playing most lifetimes twice when a slightly longer one comes.
        spare = min(int(np.searchsorted(driver.points, driver.trials)) + 1, len(driver.points) - 1)
        self._horizon = max(self._horizon, driver.points[spare])
        return driver.points[int(np.searchsorted(driver.points, self._horizon))]

    def _live(self) -> None:
        """Let the agent choose until the lifetime is over."""
        lifetime, chooser, view, env = self._driver, self._chooser, self._view, self._env
        if chooser is None or view is None:
            return lifetime.run(limits.TRIALS)
        if self._engine == "steer":
            return lifetime.run(limits.TRIALS, loop=self._agent.steer(lifetime, view))
        while not lifetime.over:
            visit = chooser.ask(self._agent, view, lifetime.dwell)
            if env is None:
                lifetime.visit(visit.choice, visit.trials, visit.until_change)
                continue
            env.adopt(lifetime)
            end, changes = lifetime.trials + visit.trials, lifetime.changes
            while (
                lifetime.trials < end and not lifetime.over and not (visit.until_change and lifetime.changes != changes)
            ):
                env.shorten_visits(
                    min(end - lifetime.trials, view.dwell) if visit.until_change else end - lifetime.trials
                )
                env.step(visit.choice)


def watch(driver: Any, keepers: Sequence[Keeper], observers: Sequence[Observer], seed: int, run: int) -> None:
    """Give a driver the observers of its next lifetime."""
    for number, observer in enumerate((*reversed(observers), *keepers)):  # a user's first, whatever else is kept
        if type(observer).reset is not Observer.reset:  # making a generator costs more than a short lifetime
            observer.reset(run, stream(seed, run, OBSERVERS, number))
    driver.observers, driver.watchers = observers, [each for each in (*keepers, *observers) if each.wants_trials]
    driver.on_visit = next((each.visit for each in keepers if isinstance(each, Recorder)), None)
