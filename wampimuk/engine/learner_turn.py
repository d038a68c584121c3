"""A compiled learner's turn in the trial loop: it hears the trial in hand, and says whether it has room for another."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from wampimuk.base.compiled import rule
from wampimuk.base.errors import InputError
from wampimuk.engine.closure import Closure
from wampimuk.engine.sources.layout import (
    CUED,
    HEAD,
    IMAGES,
    OBJECTS,
    REFERENTS,
    SCENE_LENGTH,
    SENTENCES,
    UTTERANCE_LENGTH,
    WEIGHTS,
    WORDS,
)
from wampimuk.learners.interface import FULL, READY, CompiledLearner, Trial


def bind(learner: CompiledLearner, beliefs: np.ndarray, trial: np.ndarray, told: bool) -> Closure:
    """The learner's turn: given 1, it hears the trial in hand. Its result is READY, FULL or FAILED."""
    if inspect.ismethod(learner.hear) or inspect.ismethod(learner.has_room):
        raise InputError(f"{type(learner).__name__}'s hear and has_room must each be a @staticmethod")
    trial = trial.view()
    trial.flags.writeable = False  # the rest of the loop indexes by it, unchecked
    return Closure(_turn(learner.hear, learner.has_room), learner.memory, beliefs, trial, told)


@functools.cache
def _turn(hear: Any, has_room: Any) -> Callable[..., int]:
    hear, has_room = rule(hear), rule(has_room)

    def turn(memory: Any, beliefs: np.ndarray, trial: np.ndarray, told: bool, hearing: bool) -> int:
        if hearing:
            size = trial[HEAD, SCENE_LENGTH]
            length = trial[HEAD, UTTERANCE_LENGTH]
            heard = Trial(
                words=trial[WORDS, :length],
                objects=trial[OBJECTS, :size],
                sentences=trial[SENTENCES, :length],
                images=trial[IMAGES, :size],
                referents=trial[REFERENTS, : length if told else 0],
                weights=trial[WEIGHTS, : size if trial[HEAD, CUED] else 0].view(np.float32),
            )
            hear(memory, beliefs, heard)
        return READY if has_room(memory) else FULL

    return turn
