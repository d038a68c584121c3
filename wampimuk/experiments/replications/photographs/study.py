"""The lifetimes of the study: each agent's, and those of the experiments that could refute an explanation."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wampimuk.agents.choosers.fixed import FixedMix, natural
from wampimuk.analysis import statistics
from wampimuk.analysis.results import Results
from wampimuk.engine.observer import Glimpse, Observer
from wampimuk.experiments.replications.photographs.calibration import calibrate
from wampimuk.experiments.replications.photographs.rearranged import dealt, tested_evenly
from wampimuk.experiments.simulate.simulation import simulate
from wampimuk.experiments.simulate.streams import WORLD, stream
from wampimuk.theories.variety import effective_photographs
from wampimuk.worlds.options import words_needed
from wampimuk.worlds.world import World

COVERAGE = 0.5
PASSIVE, NATURAL, OPTIMAL, HEARING = "passive", "natural", "optimal", "optimal:theory=hearing"
AGENTS = PASSIVE, NATURAL, OPTIMAL, HEARING, "online", "rl"
CALIBRATED_ON = PASSIVE, NATURAL
AS_IT_IS, DEALT, EVEN_TEST, TOLD = "as it is", "photographs dealt at random", "test weighs places alike", "told"
EXPERIMENTS = (DEALT, PASSIVE), (EVEN_TEST, PASSIVE), (EVEN_TEST, NATURAL), (TOLD, PASSIVE), (TOLD, NATURAL)


class Marks(Observer):
    """Reads the mean accuracy on held-out regions, and keeps which words passed."""

    column = "accuracy"

    def __init__(self) -> None:
        self.passed: dict[int, list[np.ndarray]] = {}  # by run, and then by point of the curve: (words,) bool

    def reset(self, run: int, rng: np.random.Generator) -> None:
        self._passed = self.passed[run] = []

    def look(self, glimpse: Glimpse) -> float:
        assert glimpse.accuracies is not None
        self._passed.append(glimpse.acquired > 0)
        return float(glimpse.accuracies.mean())


class Played(NamedTuple):
    """One agent's lifetimes in one experiment."""

    experiment: str
    agent: str
    results: Results
    passed: np.ndarray  # (runs, points, words) bool
    mix: np.ndarray | None  # if it is fixed
    photographs: float  # the median word's effective number, if the mix is fixed

    @property
    def trials(self) -> np.ndarray:
        return self.results.readings("curves", self.agent).index.to_numpy()

    def row(self) -> dict[str, Any]:
        known, low, high = (each.item() for each in statistics.mean(self.passed[:, -1].mean(axis=1)[None]))
        times = self.results.times(self.agent)
        return {
            "experiment": self.experiment,
            "agent": self.agent,
            "photographs": self.photographs,
            "median": np.median(times),
            "censored": int(np.isinf(times).sum()),
            "known": known,
            "known_low": max(low, 0),
            "known_high": min(high, 1),
            "accuracy": self.results.readings("marks", self.agent).iloc[-1].mean(),
        }


class Study:
    def __init__(self, world: World, trials: int, runs: int, seed: int) -> None:
        self._world = world
        self._seed = seed
        self._simulate = partial(simulate, trials=trials, runs=runs, seed=seed, coverage=COVERAGE)

    def lifetimes(self) -> Iterator[Played]:
        world = self._world
        for agent in AGENTS:
            yield self._play(AS_IT_IS, agent, agent, world)
        yield self._play(DEALT, PASSIVE, PASSIVE, partial(dealt, world))
        for agent, mix in ((PASSIVE, world.uniform_mix), (NATURAL, natural(world).mix)):
            yield self._play(EVEN_TEST, agent, FixedMix(np.append(mix, 0)), partial(tested_evenly, world))
        for agent in (PASSIVE, NATURAL):
            yield self._play(TOLD, agent, agent, world)

    def _play(self, experiment: str, name: str, agent: Any, world: World | Callable[..., World]) -> Played:
        """A function makes a new world for each lifetime. The first stands for all in the count of photographs."""
        marks = Marks()
        learner = "prototype:told=true" if experiment == TOLD else "prototype"
        results = self._simulate(world, {name: agent}, learner=learner, observers={"marks": marks})
        if isinstance(world, World):
            shares = results.rows("mixes", name)["share"].to_numpy()
            mix = shares if len(shares) else None
        else:
            world = world(stream(self._seed, 0, WORLD))
            mix = agent.mix if isinstance(agent, FixedMix) else world.uniform_mix
        photographs = np.nan if mix is None else float(np.median(effective_photographs(world, mix)))
        return Played(experiment, name, results, np.array(list(marks.passed.values())), mix, photographs)


def curves(played: list[Played]) -> pd.DataFrame:
    """The mean share of the words that is known at each point."""
    frames = [
        pd.DataFrame({"experiment": each.experiment, "agent": each.agent, "trial": each.trials}).assign(
            known=each.passed.mean(axis=(0, 2))
        )
        for each in played
    ]
    return pd.concat(frames, ignore_index=True)


def predictions(world: World, played: list[Played]) -> pd.DataFrame:
    """The calibrated theory under each fixed mix. Its time is when it expects the goal to be known."""
    mixes = {each.agent: each.mix for each in played if each.experiment == AS_IT_IS and each.mix is not None}
    passed = {each.agent: each.passed.mean(axis=0) for each in played if each.experiment == AS_IT_IS}
    trials = played[0].trials
    later = trials >= min(len(world.words), trials[-1])  # before that, most words are unheard
    theory = calibrate(world, trials[later], [(mixes[agent], passed[agent][later]) for agent in CALIBRATED_ON])
    goal = words_needed(COVERAGE, len(world.words)) / len(world.words)
    rows = []
    for agent, mix in mixes.items():
        vocabulary = theory.vocabulary(mix, trials)
        errors = (vocabulary - passed[agent].mean(axis=1))[later]
        rows.append(
            {
                "agent": agent,
                "calibrated_on": agent in CALIBRATED_ON,
                "theory_median": np.interp(goal, vocabulary, trials, right=np.inf),
                "theory_known": vocabulary[-1],
                "worst_error": np.abs(errors).max(),
            }
        )
    return pd.DataFrame(rows)
