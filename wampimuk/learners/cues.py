"""A trial's weights, as the rules use them. Where all are equal, each gives exactly what it gives with no cue."""

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import below, uniform
from wampimuk.learners.interface import NO_ANSWER, Trial


@inline
def weight(trial: Trial, place: int) -> float:
    return np.float64(trial.weights[place]) if len(trial.weights) else 1.0


@inline
def total_weight(trial: Trial) -> float:
    total = 0.0
    for j in range(len(trial.objects)):
        total += weight(trial, j)
    return total


@inline
def is_heeded(trial: Trial, thing: int) -> bool:
    """Whether the object is in the scene, with a weight above 0."""
    found = False
    for seen in trial.objects:
        found |= seen == thing
    for j in range(len(trial.weights)):
        found &= trial.objects[j] != thing or trial.weights[j] > 0
    return found


@inline
def pick(trial: Trial, rng: np.ndarray) -> int:
    """An object at random, in proportion to its weight, or NO_ANSWER from an empty scene."""
    if not len(trial.weights):
        return trial.objects[below(rng, len(trial.objects))] if len(trial.objects) else NO_ANSWER
    spot = uniform(rng) * total_weight(trial)
    chosen = NO_ANSWER
    for j in range(len(trial.weights)):
        if spot >= 0 and trial.weights[j] > 0:
            chosen = trial.objects[j]
        spot -= trial.weights[j]
    return chosen
