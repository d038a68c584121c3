"""A shared-weight policy's forward pass, compiled, and the drawing of its choices."""

import math
from typing import NamedTuple

import numpy as np

from wampimuk.agents.compiled_agent import STAY
from wampimuk.base.compiled import inline, kernel
from wampimuk.base.sampling import uniform
from wampimuk.worlds.options import visit_length

LEAST = 1e-12
"""Added to an informed feature before its logarithm is taken."""

_visit_length = inline(visit_length)


class Network(NamedTuple):
    """One tanh layer, beside a straight path from the inputs to the score. All float64."""

    hidden: np.ndarray  # (units, features)
    hidden_bias: np.ndarray  # (units,)
    out: np.ndarray  # (units,)
    out_bias: float
    direct: np.ndarray  # (features,)
    inputs: np.ndarray  # (features,) working space


@inline
def _score(network: Network, features: np.ndarray) -> float:
    """The inputs are logarithms: of one more than the names heard there, its open words and its distinct names, and
    of the informed features. A power law in any of them is then a straight line, which carries over to larger worlds.
    """
    inputs, heard = network.inputs, 1 / np.float64(features[0])
    for k in range(len(inputs)):
        inputs[k] = math.log(heard if k == 0 else 1 + features[k] * heard if k < 3 else features[k] + LEAST)
    return forward(network)


@inline
def forward(network: Network) -> float:
    """The score for what is in `network.inputs`."""
    inputs = network.inputs
    score = network.out_bias
    for k in range(len(inputs)):
        score += network.direct[k] * inputs[k]
    for unit in range(len(network.out)):
        drive = network.hidden_bias[unit]
        for k in range(len(inputs)):
            drive += network.hidden[unit, k] * inputs[k]
        score += network.out[unit] * (1 - 2 / (math.exp(2 * drive) + 1))  # tanh, in a third of the time
    return score


@kernel
def score_all(network: Network, observation: np.ndarray, scores: np.ndarray) -> None:
    for situation in range(len(scores)):
        scores[situation] = _score(network, observation[situation])


class Leanings(NamedTuple):
    """A visit changes the features of few situations, so the rest keep their scores."""

    network: Network
    seen: np.ndarray  # (situations, features) from which the scores were worked out
    scores: np.ndarray  # (situations,)
    odds: np.ndarray  # (situations,) exp(score - level)
    level: np.ndarray  # (1,)
    rng: np.ndarray
    dwell: int
    dwell_growth: float


def choose(mind: Leanings, observation: np.ndarray, visit: np.ndarray, trials: int) -> int:
    situations, total = len(observation), 0.0
    for situation in range(situations):
        changed = False
        for k in range(observation.shape[1]):
            changed |= mind.seen[situation, k] != observation[situation, k]
            mind.seen[situation, k] = observation[situation, k]
        if changed:
            mind.scores[situation] = _score(mind.network, observation[situation])
            mind.odds[situation] = math.exp(mind.scores[situation] - mind.level[0])
        total += mind.odds[situation]
    if not 1e-30 < total < 1e30:
        mind.level[0], total = -math.inf, 0.0
        for score in mind.scores:
            mind.level[0] = max(mind.level[0], score)
        for situation in range(situations):
            mind.odds[situation] = math.exp(mind.scores[situation] - mind.level[0])
            total += mind.odds[situation]
    spot, chosen = uniform(mind.rng) * total, 0
    while chosen < situations - 1 and spot >= mind.odds[chosen]:
        spot -= mind.odds[chosen]
        chosen += 1
    visit[STAY] = _visit_length(mind.dwell, mind.dwell_growth, trials, situations)
    return chosen
