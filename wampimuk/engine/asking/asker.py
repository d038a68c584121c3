"""What an asker is: something that looks at a scene, and weighs which of its objects to have named."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.compiled import rule
from wampimuk.engine.sources.layout import HEAD, IMAGES, OBJECTS, SCENE_LENGTH, SENTENCES, UTTERANCE_LENGTH, WORDS
from wampimuk.learners.interface import LearnerTraits, Setting, Trial
from wampimuk.worlds.options import Options

CLAIMS, ASKED, LACKING, SIGHTS = range(4)  # the rows of what is seen of a scene, each like the trial's OBJECTS


class Sight(NamedTuple):
    """A scene before anything is named. All but `answers` have an entry for each object, in random order."""

    objects: np.ndarray  # as the learner numbers them
    claims: np.ndarray  # how many words the learner takes to name it
    asked: np.ndarray  # how often it has been pointed at
    lacking: np.ndarray  # for a teacher, its word if that counts and is not known, or else -1; empty for other askers
    answers: np.ndarray  # (words,) BELIEF


class Asker:
    """Its static methods are compiled by Numba, as a `CompiledLearner`'s are."""

    teaches = False  # it knows the lexicon, and names an object itself, with no pointing
    spec: str | None = None  # the name that it was made from

    def new_memory(self, setting: Setting) -> Any:
        """All that it keeps through a lifetime: an array, or a tuple of arrays and numbers."""
        return 0

    @staticmethod
    def weigh(memory: Any, sight: Sight, weights: np.ndarray) -> None:
        """Raise some of `weights` from 0, and one object is drawn in proportion. With none, the target is named."""
        raise NotImplementedError

    @staticmethod
    def hear(memory: Any, trial: Trial) -> None:
        """Take note of what was then said."""

    def exploration(self, learner: LearnerTraits, options: Options) -> float:
        """The share of trials on which it takes any object, so that no word is starved of hearings."""
        return 0.0


@functools.cache
def asker_turn(weigh: Any, hear: Any) -> Callable[..., int]:
    """The asker's turn, for a closure: it weighs the scene, or given 1 hears the trial. It returns 0 if it fails."""
    weigh, hear = rule(weigh), rule(hear)

    def turn(
        memory: Any,
        seen: np.ndarray,
        weights: np.ndarray,
        beliefs: np.ndarray,
        trial: np.ndarray,
        teaches: bool,
        named: bool,
    ) -> int:
        size, length = trial[HEAD, SCENE_LENGTH], trial[HEAD, UTTERANCE_LENGTH]
        objects, none = trial[OBJECTS, :size], trial[HEAD, :0]
        if named:
            media = trial[SENTENCES, :length], trial[IMAGES, :size]
            hear(memory, Trial(trial[WORDS, :length], objects, media[0], media[1], none, none.view(np.float32)))
        else:
            sight = Sight(
                objects, seen[CLAIMS, :size], seen[ASKED, :size], seen[LACKING, : size * teaches], beliefs[:-1]
            )
            weigh(memory, sight, weights[:size])
        return 1

    return turn
