"""The measurements behind `replicate scenes`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from wampimuk.agents.choosers.fixed import natural
from wampimuk.analysis import statistics
from wampimuk.base import limits
from wampimuk.experiments.pair_theory import learnability
from wampimuk.experiments.replications.rows import Row
from wampimuk.experiments.simulate.simulation import simulate
from wampimuk.learners.eliminative import Eliminative
from wampimuk.theories.mixes.pair_mix import plan_pairs
from wampimuk.theories.pair_bounds import Bounds
from wampimuk.theories.pairs import pair_load, pairs_of
from wampimuk.worlds import identifiability
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

FOR_PAIRS = "optimal for pairs"
AGENTS = {
    "passive": "passive",
    "natural": "natural",
    "optimal for hearing": "optimal:theory=hearing",  # the mix of Hidaka et al. (2017)
    FOR_PAIRS: "optimal",
    "planner": "planner",
}
_MOST_PLAYED, _CURVE_RUNS = 10**7, 10


class Findings:
    def __init__(self, world: World, runs: int, seed: int) -> None:
        assert world.photographs
        self.world, self.drawn, self.scenes = world, world.with_scenes("drawn"), world.photographs.counts
        self.mean_size = self.scenes.nnz / self.scenes.shape[1]
        self.size = round(self.mean_size)
        self.theory = learnability(world, Eliminative(), Options(learnable=True))
        self.hidden = identifiability.accompanied(world, Options())
        self.hidden_if_drawn = identifiability.accompanied(self.drawn, Options(scene_size=self.size))
        self._pairs, self._natural = pairs_of(world, 1, self.hidden), natural(world).mix

        limit = min(math.ceil(100 * self._bounds(world.uniform_mix).trials(0.5)[1]), limits.TRIALS)
        shared: dict[str, Any] = {"learner": "eliminative", "seed": seed}
        self.lifetimes = simulate(world, AGENTS, learnable=True, runs=runs, max_trials=limit, **shared)
        self.horizon = min(math.ceil(self._bounds(self._natural).trials(0.5)[1]), _MOST_PLAYED)
        shared |= {"runs": min(runs, _CURVE_RUNS), "trials": self.horizon}
        self.growth = {
            "whole": simulate(world, "natural", learnable=True, **shared),
            "drawn": simulate(self.drawn, "natural", scene_size=self.size, **shared),
        }
        self.drawn_rows = list(self._drawn_rows())
        self.rows = [*self._word_rows(), *self._agent_rows(), *self.drawn_rows]

    def _bounds(self, mix: np.ndarray) -> Bounds:
        return Bounds(self._pairs, mix, self.theory.learnable)

    def never_taught(self, agent: str) -> int:
        """The learnable words that its fixed mix cannot teach."""
        mix = self.lifetimes.rows("mixes", agent)["share"].to_numpy()
        return self.theory.learnable - self._bounds(mix).reachable if len(mix) else 0

    def _word_rows(self) -> Iterator[Row]:
        origin = f"{self.world.name} ({'generated' if self.world.generated else 'read from data'})"
        yield Row("words", None, self.theory.words, note=origin)
        yield Row("photographs", None, self.scenes.shape[1])
        yield Row("kinds of object in the mean photograph", None, self.mean_size)
        yield Row("learnable", None, self.theory.learnable)
        yield Row("learnable with mutual exclusivity", None, self.theory.learnable_with_exclusivity)

    def _agent_rows(self) -> Iterator[Row]:
        results = self.lifetimes
        for agent in AGENTS:
            if lost := self.never_taught(agent):
                yield Row(f"{agent}: learnable words that it never teaches", None, lost, note="so it never finishes")
                continue
            if agent in results.pair_bounds:
                mix = results.rows("mixes", agent)["share"].to_numpy()
                yield Row(f"{agent}: slowest pair's rate", None, self._bounds(mix).p_min)
                for name, trials in results.pair_bounds[agent].loc[0.5].items():
                    yield Row(f"{agent}: {name} bound on the median", None, trials)
            yield Row(f"{agent}: simulated median", None, *statistics.median(results.times(agent)))
        limit = results.settings["options"]["max_trials"]
        ratio = statistics.speed_up(results.times("planner"), results.times(FOR_PAIRS), limit)
        yield Row(f"planner's median over that of {FOR_PAIRS}", None, *ratio)

    def _drawn_rows(self) -> Iterator[Row]:
        words, note = self.theory.words, f"scene size {self.size}"
        yield Row("drawn scenes: learnable", None, words - len(self.hidden_if_drawn), note=note)
        for scenes, results in self.growth.items():
            known = (each.item() for each in statistics.mean(results.runs["known"].to_numpy()[None]))
            yield Row(f"{scenes} scenes: words known after {self.horizon:,} natural trials", None, *known)
        hidden = np.union1d(self.hidden, self.hidden_if_drawn)
        if len(hidden) == words or pair_load(self.drawn, self.size) > 1:
            return
        goal = words - len(hidden)
        note = f"for the {goal:,} words that are learnable in both"
        pairs = {"whole": pairs_of(self.world, 1, hidden), "drawn": pairs_of(self.drawn, self.size, hidden)}
        for scenes, each in pairs.items():
            bounds = Bounds(each, self._natural, goal)
            word, rival = each.named(bounds.worst, self.world)
            slowest = repr(word) + f" without {rival!r}" * (rival is not None)
            yield Row(f"{scenes} scenes: natural's slowest pair's rate", None, bounds.p_min, note=slowest)
            for name, trials in zip(("lower", "upper"), bounds.trials(0.5), strict=True):
                yield Row(f"{scenes} scenes: {name} bound on natural's median", None, trials, note=note)
        misled = Bounds(pairs["whole"], plan_pairs(self.drawn, self.size, hidden).mix, goal)
        name = "the mix planned on drawn scenes: words that it never teaches in whole ones"
        yield Row(name, None, goal - misled.reachable, note="the optimal mix need not be unique")
