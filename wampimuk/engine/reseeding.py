"""Common random numbers: a learner's generator starts afresh on each trial, so a draw more or less changes no other."""

from functools import partial

import numpy as np

from wampimuk.base.sampling import numbered, release
from wampimuk.engine.closure import Closure
from wampimuk.engine.driver import Driver
from wampimuk.engine.loop import TRIALS


def restartable_generator() -> np.random.Generator:
    """One that `restart_generator` can take."""
    return np.random.Generator(np.random.SFC64(0))


def restart_generator(generator: np.random.Generator, seeds: np.random.Generator) -> None:
    state = {"state": seeds.bit_generator.random_raw(4)}
    generator.bit_generator.state = {"bit_generator": "SFC64", "state": state, "has_uint32": 0, "uinteger": 0}


def reseed_each_trial(driver: Driver, learner_rng: np.random.Generator, seeds: np.random.Generator) -> None:
    """From the next trial on, the learner's random numbers depend only on `seeds` and the trial.

    A Python learner draws from `learner_rng`, which its `reset` was given, and a compiled one from its `random_stream`.
    """
    if driver.traits.deterministic:
        return
    if not driver.compiled:
        driver.before_trial = partial(restart_generator, learner_rng, seeds)
        return
    stream = driver.learner.random_stream()
    if stream is not None:
        key = seeds.bit_generator.random_raw(6)
        stream[:] = key[:4]
        driver.after_trial(Closure(_restart_stream, stream, key, driver.life.clock))


def _restart_stream(stream: np.ndarray, key: np.ndarray, clock: np.ndarray) -> int:
    release(stream, numbered(key, clock[TRIALS]))
    return 0
