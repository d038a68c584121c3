"""The agent whose network forecasts, from how often it has heard each name, where an unmet word is likeliest."""

import math
from typing import Any, NamedTuple

import numpy as np

from wampimuk.agents.agent import AgentTraits, View
from wampimuk.agents.choosers.ranking import keep_to_open
from wampimuk.agents.choosers.scout import MOST, OWN, SHARED, Notes, Scout, faded, settles, survey
from wampimuk.agents.compiled_agent import CompiledAgent
from wampimuk.agents.rl.policy import COUNT_INPUTS, Policy
from wampimuk.agents.rl.scoring import Network, forward
from wampimuk.base.compiled import inline

_NAMES, _DISTINCT, _RAREST, _OWN, _SINGLES, _OWN_SINGLES, _OWN_RARE, _SHARED_RARE, _OWN_SCARCE, _SHARED_SCARCE = range(
    10
)
_OWN_SHARE, _OWN_SINGLES_SHARE = 10, 11
"""The places of `COUNT_INPUTS`. The last two are the same for every situation."""

_RARE, _SCARCE = 0.4, 0.8  # what each hearing after the first leaves of a name's weight
_REVIEW = 1.25  # the growth in trials after which every situation is judged anew


class Forecasts(NamedTuple):
    notes: Notes
    network: Network
    surveys: np.ndarray  # (situations, inputs) the numbers whose logarithms the network reads
    next_review: np.ndarray  # (1,) a trial


class Forecaster(CompiledAgent):
    """Goes and stays as `scout` does, with a network in place of its estimate of the chance of an unmet word."""

    traits = AgentTraits(observe="experience", wants_counts=True, compiled=True)

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def new_mind(self, view: View, rng: np.random.Generator) -> Forecasts:
        surveys = np.ones((len(view.observation), len(COUNT_INPUTS)))
        return Forecasts(Scout().new_mind(view, rng), self.policy.shared_network(), surveys, np.zeros(1))

    def restrict(self, mind: Forecasts, observation: np.ndarray, closed: np.ndarray) -> None:
        keep_to_open(mind.notes.ranking, closed)

    @staticmethod
    def choose(mind: Any, observation: np.ndarray, visit: np.ndarray, trials: int) -> int:
        if trials >= mind.next_review[0]:
            review(mind, observation)
            mind.next_review[0] = _REVIEW * trials + len(observation)
        while True:
            situation = mind.notes.ranking[0]["situation"]
            _update_survey(mind, situation, observation)
            for k in range(len(mind.network.inputs)):
                mind.network.inputs[k] = math.log(mind.surveys[situation, k])
            mind.notes.places[situation]["due"] = math.exp(forward(mind.network))
            if settles(mind.notes, situation, observation, visit):
                return situation


@inline
def review(mind: Forecasts, observation: np.ndarray) -> None:
    """Bring every survey up to date, with the inputs that they share, and have the ranking judge them all again."""
    surveys = mind.surveys
    own = distinct = own_singles = singles = 1.0
    for situation in range(len(surveys)):
        _update_survey(mind, situation, observation)
        own += surveys[situation, _OWN] - 1
        distinct += surveys[situation, _DISTINCT] - 1
        own_singles += surveys[situation, _OWN_SINGLES] - 1
        singles += surveys[situation, _SINGLES] - 1
    for situation in range(len(surveys)):
        surveys[situation, _OWN_SHARE] = own / distinct
        surveys[situation, _OWN_SINGLES_SHARE] = own_singles / singles
    for entry in mind.notes.ranking:
        if entry["score"] > -math.inf:  # a closed situation stays closed
            entry["score"] = math.inf


@inline
def _update_survey(mind: Forecasts, situation: int, observation: np.ndarray) -> None:
    if not survey(mind.notes, situation, observation):
        return
    spectrum = mind.notes.spectrum
    own = shared = 0
    for count in range(1, MOST + 1):
        own += spectrum[OWN, count]
        shared += spectrum[SHARED, count]
    row = mind.surveys[situation]
    row[_NAMES] = mind.notes.places[situation]["names"]
    row[_DISTINCT] = 1 + own + shared
    row[_RAREST] = mind.notes.places[situation]["rarest"]
    row[_OWN] = 1 + own
    row[_SINGLES] = 1 + spectrum[OWN, 1] + spectrum[SHARED, 1]
    row[_OWN_SINGLES] = 1 + spectrum[OWN, 1]
    row[_OWN_RARE] = 0.001 + faded(spectrum[OWN], _RARE)
    row[_SHARED_RARE] = 0.001 + faded(spectrum[SHARED], _RARE)
    row[_OWN_SCARCE] = 0.01 + faded(spectrum[OWN], _SCARCE)
    row[_SHARED_SCARCE] = 0.01 + faded(spectrum[SHARED], _SCARCE)
