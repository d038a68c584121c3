"""Agents for the suite's table, which choose afresh for every visit."""

import math

import numpy as np

from wampimuk.agents.agent import AgentTraits, View
from wampimuk.agents.choosers.planner import Planner
from wampimuk.base.errors import check_number
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


class Anywhere:
    """`random`: any situation for each visit, as an untrained policy does."""

    traits = AgentTraits(observe="experience", knows="nothing")

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View) -> int:
        return int(self._rng.integers(len(view.observation)))


class GoodUcb:
    """Good-UCB, of Bubeck, Ernst and Garivier (2013). After t trials, n of them in a situation, its index is

        (words heard there once, and nowhere else) / n + c * sqrt(log(4 t) / n).

    It tries each situation, and then takes the highest index. A word that still has no answer counts as heard once.
    The default c did best of 0.005, 0.02 and 0.06 in training worlds.
    """

    traits = AgentTraits(observe="experience")

    def __init__(self, c: float = 0.005) -> None:
        self.c = check_number("c", c, 0, 1000)

    def act(self, view: View) -> int:
        untried = view.feature("untried")  # 1 / (n + 1)
        if untried.max() == 1:
            return int(untried.argmax())
        missing_mass = view.feature("novelty") / (1 - untried)
        bonus = self.c * np.sqrt(math.log(4 * view.trials) * untried / (1 - untried))
        return int((missing_mass + bonus).argmax())


class Lookahead(Planner):
    """Goes where one visit is expected to bring the most unknown words: by the sum of 1 - (1 - P_ij)^dwell.

    `planner` goes by the next trial alone, and so spends whole visits on situations that a few trials exhaust.
    """

    traits = AgentTraits(observe="informed")

    def __init__(self, world: World, options: Options) -> None:
        self._chances = world.probabilities.T.copy()  # (situations, words) of a hearing in one visit
        self._chances.data = 1 - (1 - self._chances.data) ** options.dwell

    def survey(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        return self._chances @ view.lacking, view.feature("unknown")
