"""The engines that play every trial.

- "kernel" asks the agent in Python, and plays each visit in the compiled loop.
- "steer" runs a compiled agent inside that loop too. Its lifetimes are the same, and it is reported as "kernel".
- "env" steps the Gymnasium environment.
- "replay" plays recorded trials, with no agent.
"""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wampimuk.agents.agent import Chooser, View, Visit
from wampimuk.base import limits
from wampimuk.base.progress import log
from wampimuk.engine.driver import Driver
from wampimuk.engine.lifetime import Lifetime, curve_points
from wampimuk.engine.observer import Observer
from wampimuk.envs.gym.environment import WordLearningEnv
from wampimuk.experiments.simulate.job import Job, Outcome
from wampimuk.experiments.simulate.observers import DrawnChoice, Keeper, Measure
from wampimuk.experiments.simulate.recording import Recorder
from wampimuk.experiments.simulate.streams import AGENT, LEARNER, OBSERVERS, OWN_OBSERVERS, TRIALS, stream
from wampimuk.learners.cloning import copies
from wampimuk.learners.interface import learner_traits
from wampimuk.learners.learnable import theory_of
from wampimuk.worlds.options import words_needed


class Player:
    """Plays a job's lifetimes trial by trial, in one driver.

    At its goal a lifetime's outcome is taken, and copies of its learner and agent go on for the observers, as far as
    the longest lifetime so far. The originals stay as they were at the goal, for the user to inspect. A lifetime that
    turns out to have stopped too soon is played again by `gathering.complete_readings`.
    """

    def __init__(self, job: Job, chooser: Chooser | None, engine: str) -> None:
        self._job = job
        self._chooser = chooser
        self._engine = engine
        self._horizon = job.horizon  # the furthest trial that any lifetime has been asked to reach
        self._keeps_words = _keeps_words(job)
        self._warned_of_copying = False
        self._driver: Any = _make_driver(job, chooser, engine)
        self._driver.on_goal = self._at_goal
        self._env = WordLearningEnv(job.world, job.learner, job.options) if job.world and engine == "env" else None
        # Of the lifetime under way:
        self._agent: Any = None
        self._view: Any = None
        self._outcome: Outcome | None = None

    def outcomes(self, runs: Sequence[int]) -> Iterator[Outcome]:
        job, driver = self._job, self._driver
        for run in runs:
            watch(driver, job.keepers, job.observers_of(run), job.seed, run)
            self._start(run)
            self._live()
            outcome = self._outcome or self._conclude()
            outcome.cannot_go_on |= driver.exhausted
            outcome.readings = self._readings(outcome.stays_constant)
            yield outcome

    def _start(self, run: int) -> None:
        job = self._job
        self._outcome = None
        if self._chooser:
            self._agent = self._chooser.start(stream(job.seed, run, AGENT))
        self._driver.learner = job.learner  # in place of the last lifetime's copy
        self._driver.reset(stream(job.seed, run, TRIALS), stream(job.seed, run, LEARNER, job.learner_stream), run)
        if self._chooser:
            self._view = View(self._driver, self._chooser.observe)

    def _live(self) -> None:
        """Let the agent choose until the lifetime is over."""
        lifetime = self._driver
        if self._chooser is None:
            lifetime.run(limits.TRIALS)
        elif self._engine == "steer":
            lifetime.run(limits.TRIALS, loop=self._agent.steer(lifetime, self._view))
        else:
            while not lifetime.over:
                visit = self._chooser.ask(self._agent, self._view, lifetime.dwell)
                if self._env is None:
                    lifetime.visit(visit.choice, visit.trials, visit.until_change)
                else:
                    self._step_through(self._env, visit)

    def _step_through(self, env: WordLearningEnv, visit: Visit) -> None:
        """Play one visit as steps of the environment."""
        lifetime = self._driver
        env.adopt(lifetime)
        end = lifetime.trials + visit.trials
        changes = lifetime.changes
        while lifetime.trials < end and not lifetime.over:
            left = end - lifetime.trials
            env.shorten_visits(min(left, self._view.dwell) if visit.until_change else left)
            env.step(visit.choice)
            if visit.until_change and lifetime.changes != changes:
                break

    def _conclude(self) -> Outcome:
        """Take the lifetime's outcome as it now stands."""
        driver = self._driver
        self._outcome = Outcome(
            engine="kernel" if self._engine == "steer" else self._engine,
            trials=driver.goal_trial or driver.trials,
            known=driver.known,
            censored=not driver.finished,
            kept=[keeper.conclude(driver.glimpse()) for keeper in self._job.keepers],
        )
        return self._outcome

    def _at_goal(self) -> int:
        """The driver calls this on reaching the goal, and goes on to the trial that it returns."""
        driver = self._driver
        if self._job.fixed_length:
            return self._job.limit
        outcome = self._conclude()
        # The keepers have all that they keep, so only the observers watch from here on.
        driver.watchers = [each for each in driver.observers if each.wants_trials]
        driver.previewers = [each for each in driver.observers if each.wants_previews]
        driver.on_visit = None
        only_counted = all(isinstance(each, Measure) for each in driver.observers)
        outcome.stays_constant = bool(self._keeps_words and only_counted and driver.known == driver.names)
        if outcome.stays_constant or not driver.observers:
            return driver.trials
        if not self._go_on_with_copies():
            outcome.cannot_go_on = True
            return driver.trials
        # A point to spare saves playing most lifetimes twice when a slightly longer one comes.
        points = driver.points
        spare = min(int(np.searchsorted(points, driver.trials)) + 1, len(points) - 1)
        self._horizon = max(self._horizon, points[spare])
        return points[int(np.searchsorted(points, self._horizon))]

    def _go_on_with_copies(self) -> bool:
        """Put copies in the place of the learner and the agent, and say whether that could be done."""
        driver = self._driver
        shared = (self._view, self._view.observation) if self._view else ()
        try:
            driver.learner, self._agent = copies(driver.learner, self._agent, driver.setting.percepts, *shared)
        except (TypeError, copy.Error) as error:
            if not self._warned_of_copying:
                log.warning(f"curves stop at the shortest lifetime, as the learner or agent cannot be copied: {error}")
            self._warned_of_copying = True
            return False
        return True

    def _readings(self, stays_constant: bool) -> list[np.ndarray]:
        """Each observer's readings. If nothing can change any more, one last look serves for all the points left."""
        driver = self._driver
        readings = []
        for observer, taken in zip(driver.observers, driver.readings, strict=True):
            left = len(driver.points) - len(taken)
            if stays_constant and left:
                taken = taken + [observer.look(driver.glimpse())] * left
            readings.append(np.array(taken))
        return readings


def _make_driver(job: Job, chooser: Chooser | None, engine: str) -> Driver:
    if job.world is None:
        assert job.source
        goal = words_needed(job.options.coverage, job.source.gold.names)
        return Driver(job.source, job.learner, goal, job.limit, curve_points(job.limit))
    observations: dict[str, Any] = {}  # what the lifetime must keep up to date
    if engine == "env":
        observations["observe"] = job.options.observe
    if chooser:
        observations |= chooser.observing
    return Lifetime(job.world, job.learner, job.options, source=job.source, **observations)


def _keeps_words(job: Job) -> bool:
    """Whether a word that is known is sure to stay known."""
    theory = theory_of(job.learner)
    if theory and theory.one_hearing_suffices:
        return True
    can_mislead = job.world is None or job.options.absent or job.options.cue
    return learner_traits(job.learner).steady and not can_mislead


def watch(driver: Any, keepers: Sequence[Keeper], observers: Sequence[Observer], seed: int, run: int) -> None:
    """Give a driver the observers of its next lifetime. A user's own are seeded apart, so as to change no other's."""
    built_in: list[Observer] = []
    own: list[Observer] = []
    for observer in reversed(observers):
        (built_in if isinstance(observer, Measure | DrawnChoice) else own).append(observer)
    for part, group in ((OBSERVERS, [*built_in, *keepers]), (OWN_OBSERVERS, own)):
        for number, observer in enumerate(group):
            if type(observer).reset is not Observer.reset:  # making a generator costs more than a short lifetime
                observer.reset(run, stream(seed, run, part, number))
    driver.observers = observers
    driver.watchers = [each for each in (*keepers, *observers) if each.wants_trials]
    driver.previewers = [each for each in (*keepers, *observers) if each.wants_previews]
    driver.on_visit = next((each.visit for each in keepers if isinstance(each, Recorder)), None)
