"""The agent that goes where its own experience says that unmet words are likeliest."""

from typing import NamedTuple

import numpy as np

from wampimuk.agents.agent import View
from wampimuk.agents.choosers.ranking import new_ranking, stays_on_top
from wampimuk.agents.steering import CompiledAgent, choosing_rule
from wampimuk.base.compiled import inline, kernel
from wampimuk.base.errors import check_number


class Hunches(NamedTuple):
    ranking: np.ndarray
    types: np.ndarray
    latest: np.ndarray
    bonus: float
    doubt: float
    stay: float  # trials for each name heard there so far
    power: float
    prior: float


class Curious(CompiledAgent):
    """Goes to the situation of greatest `promise`, and stays for `stay` times the trials that it has had there."""

    observe = "experience"

    def __init__(self, bonus: float = 0.01, doubt: float = 0.01, stay: float = 0.1, power=3, prior=1) -> None:
        self.bonus = check_number("bonus", bonus, 0, 1e6)
        self.doubt = check_number("doubt", doubt, 0, 1e6)
        self.stay = check_number("stay", stay, 0, 5)
        self.extra = float(power), float(prior)

    def new_mind(self, view: View, rng: np.random.Generator) -> Hunches:
        return Hunches(new_ranking(len(view.observation)), np.zeros(len(view.observation)), np.ones(len(view.observation)), self.bonus, self.doubt, self.stay / view.labels, *self.extra)


@inline
def _promise(mind: Hunches, situation: int, features: np.ndarray) -> float:
    heard = 1 / np.float64(features[0])
    types = np.rint(features[2] * heard)
    if types > mind.types[situation]:
        mind.types[situation], mind.latest[situation] = types, heard
    hope = mind.bonus * (1 + types) ** mind.prior * (mind.latest[situation] / heard) ** mind.power
    return features[1] + (hope + mind.doubt) / heard


@kernel
def _choose(mind: Hunches, observation: np.ndarray, trials: int) -> tuple[int, int]:
    while True:
        situation = mind.ranking[0]["situation"]
        if stays_on_top(mind.ranking, _promise(mind, situation, observation[situation])):
            return situation, max(1, int(mind.stay / observation[situation, 0]))


choosing_rule(Hunches, _choose)
