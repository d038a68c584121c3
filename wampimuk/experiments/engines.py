"""Runs one agent's lifetimes, by the quickest exact means or through the Gymnasium environment."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wampimuk.agents.agent import Agent, View, Visit
from wampimuk.agents.choosers.fixed import FixedMix
from wampimuk.agents.learners.fast import Fast
from wampimuk.base.errors import InputError, check_whole
from wampimuk.envs.environment import WordLearningEnv
from wampimuk.envs.jumps import Jumps
from wampimuk.envs.learner import CompiledLearner, Learner
from wampimuk.envs.lifetime import Lifetime
from wampimuk.envs.options import Options, words_needed
from wampimuk.envs.state import curve_points
from wampimuk.envs.world import World
from wampimuk.experiments.guesses import Guesses, first_guesses
from wampimuk.experiments.recording import Yoke
from wampimuk.experiments.watching import Keep, Kept, Watched

ENGINES = ("auto", "kernel", "env")

TRIALS, AGENT, LEARNER = range(3)


def stream(seed: int, run: int, part: int) -> np.random.Generator:
    """The randomness of one part of one run, which depends on nothing else."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(run, part))))


class Outcome(NamedTuple):
    engine: str
    trials: int  # the learning time, or max_trials if censored
    known: int
    censored: bool
    curve: np.ndarray | None  # known words at `curve_points`
    guesses: Guesses | None = None
    kept: Kept = Kept()


@dataclass(frozen=True)
class Job:
    world: World
    agent: Agent | Yoke
    learner: Learner | CompiledLearner
    options: Options
    seed: int
    engine: str = "auto"
    keep: Keep = field(default_factory=Keep)

    @property
    def curves(self) -> int:
        """How many runs keep their vocabulary curves, which in a large world cost far more than times and vary less."""
        return min(max(1_000_000 // len(self.world.words), 10), 100)

    def outcomes(self, runs: Sequence[int]) -> Iterator[Outcome]:
        ideal = type(self.learner) is Fast and self.options.labels == 1
        if self.engine == "auto" and ideal and type(self.agent) is FixedMix and not self.keep.trials:
            return self._jump(self.agent, runs)
        return self._step(runs)

    def _jump(self, agent: FixedMix, runs: Sequence[int]) -> Iterator[Outcome]:
        goal, limit = words_needed(self.options.coverage, len(self.world.words)), self.options.trial_limit(self.world)
        jumps, points = Jumps(agent.marginal(self.world, goal), goal), curve_points(limit)
        for run in runs:
            rng = stream(self.seed, run, TRIALS)
            time = jumps.time(rng)
            if time <= limit and run >= self.curves and not self.keep.acquisitions:
                yield Outcome("jump", time, goal, False, None)
                continue
            acquired = jumps.acquisitions(rng)
            curve = np.searchsorted(np.sort(acquired[acquired > 0]), points, "right")
            outcome = Outcome(
                "jump", min(time, limit), int(curve[-1]), time > limit, curve if run < self.curves else None
            )
            yield outcome._replace(kept=self.keep.from_jumps(np.where(acquired <= limit, acquired, 0), outcome.curve))

    def _step(self, runs: Sequence[int]) -> Iterator[Outcome]:
        observe = getattr(self.agent, "observe", None) or self.options.observe
        blind = isinstance(self.agent, Yoke) or (type(self.agent) is FixedMix and self.engine != "env")
        counts = getattr(self.agent, "wants_counts", False)
        watched = self.keep.trials or self.keep.alternatives
        lifetime = (Watched if watched else Lifetime)(
            self.world, self.learner, self.options, None if blind else observe, counts=counts, curve=True
        )
        env = WordLearningEnv(self.world, self.learner, self.options) if self.engine == "env" else None
        for run in runs:
            agent: Any = self.agent
            if hasattr(agent, "reset"):
                agent.reset(stream(self.seed, run, AGENT))
            elif not isinstance(agent, Yoke):
                agent = copy.deepcopy(agent)  # so that nothing carries over from another run
            lifetime.reset(stream(self.seed, run, TRIALS), stream(self.seed, run, LEARNER))
            if isinstance(lifetime, Watched):
                lifetime.watch(self.keep.trials, self.keep.alternatives if run < self.curves else 0)
            engine: str | None = None
            if isinstance(agent, Yoke):
                engine = agent.play(lifetime, run)
            elif self.engine == "auto" and hasattr(agent, "live") and not watched:
                engine = agent.live(lifetime)
            if engine is None:
                engine = "env" if env else "kernel"
                live(agent, lifetime, View(lifetime, observe), env)
            curve = lifetime.curve() if run < self.curves else None
            guesses = first_guesses(lifetime, examples=run == 0)
            kept = self.keep.from_lifetime(lifetime)
            yield Outcome(engine, lifetime.trials, lifetime.known, not lifetime.finished, curve, guesses, kept)


def live(agent: Agent, lifetime: Lifetime, view: View, env: WordLearningEnv | None = None) -> None:
    """Let the agent choose until the lifetime is over, stepping `env` if there is one."""
    dwell = lifetime.options.dwell
    if env:
        env.adopt(lifetime)
    while not lifetime.over:
        visit = agent.act(view)
        if not isinstance(visit, Visit):
            choice, trials, until_change = visit, lifetime.dwell, False
        else:
            choice, trials, until_change = (
                visit.choice,
                check_whole("a visit's trials", visit.trials),
                visit.until_change,
            )
            if until_change and not view.informed:
                raise InputError('until_change tells when a word is judged known: set observe = "informed" to use it')
            if np.ndim(choice) == 0:
                trials += -trials % dwell
        if env is None:
            lifetime.visit(choice, trials, until_change)
            continue
        end, changes = lifetime.trials + trials, lifetime.changes
        while lifetime.trials < end and not lifetime.over and not (until_change and lifetime.changes != changes):
            env.shorten_visits(min(end - lifetime.trials, dwell) if until_change else end - lifetime.trials)
            env.step(choice)
