"""The random numbers of a run, which depend on the seed and the run's number alone."""

import numpy as np

TRIALS, AGENT, LEARNER, PLACES, SIBLINGS, LAPSES, WORLD, OBSERVERS, OWN_OBSERVERS = range(9)
"""The parts of a run that have a stream of random numbers each."""


def stream(seed: int, run: int, part: int, number: int = 0) -> np.random.Generator:
    """The randomness of one part of one run, which depends on nothing else. A part may have several, by `number`."""
    key = (run, part, number) if number else (run, part)
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))
