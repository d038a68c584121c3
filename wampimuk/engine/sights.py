"""The grounded observation features: what was seen in each situation, and how sure the cross-modal learner is.

They follow the experience features. With n one more than the names heard in a situation:

    unsure   over the words last heard there, the sum of 1 - (the best object's evidence / all objects') / n
    look k   the share of the objects seen there that had look k

An image's look is one of eight: whether each of its first three visual features is above the median image's.
"""

from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.engine.closure import Closure, invoke
from wampimuk.engine.features import FEATURES, ObservationFeatures
from wampimuk.engine.loop import LifetimeArrays
from wampimuk.engine.sources.layout import CELLS, HEAD, IMAGES, SCENE_LENGTH, SITUATION, UTTERANCE_LENGTH, WORDS
from wampimuk.learners.crossmodal import Crossmodal
from wampimuk.worlds.world import World

_UNTRIED, _UNSURE, _FIRST_LOOK = map(FEATURES["grounded"].index, ("untried", "unsure", "look1"))
_LOOKS = len(FEATURES["grounded"]) - _FIRST_LOOK


class Sights(NamedTuple):
    seen: np.ndarray  # (situations, looks) objects
    doubts: np.ndarray  # (words,) the share of each one's evidence that is not on its best object
    heard_in: np.ndarray  # (words,) the situation in which each was last heard
    sums: np.ndarray  # (situations,) of the doubts


class GroundedFeatures(ObservationFeatures):
    def __init__(self, world: World, learner: Any, labels: int, counts: bool) -> None:
        if not (world.grounding and isinstance(learner, Crossmodal)):
            raise InputError(
                "grounded observations need the learner crossmodal or shuffled, and a world with images and sentences: "
                "use creatures or --ground creatures"
            )
        super().__init__(world, labels, "grounded", counts)
        words, situations = world.probabilities.shape
        self._sights = Sights(
            seen=np.zeros((situations, _LOOKS), np.int64),
            doubts=np.zeros(words),
            heard_in=np.zeros(words, np.int64),
            sums=np.zeros(situations),
        )
        self._note_address = np.zeros(1, np.int64)  # the trial loop outlasts a learner's memory

    def reset(self) -> None:
        super().reset()
        for array in self._sights:
            array.fill(0)

    def follow(self, learner: Crossmodal, trial: np.ndarray) -> None:
        """Read from this learner's present memory."""
        looks = self._world.derived(_looks)
        self._note = Closure(_note_trial, self._sights, self.arrays.features, looks, learner.memory.table.rows, trial)
        self._note_address[0] = self._note.address

    def after_each_trial(self, life: LifetimeArrays) -> Closure:
        return Closure(_count_and_note, super().after_each_trial(life), self._note_address)


def _looks(world: World) -> np.ndarray:
    """(images,) each one's look."""
    assert world.grounding
    leading = world.grounding.percepts.images[:, :3]
    return (leading > np.median(leading, axis=0)) @ 2 ** np.arange(leading.shape[1])


def _count_and_note(count: int, note_address: np.ndarray) -> int:
    invoke(count)
    return invoke(note_address[0])


def _note_trial(sights: Sights, features: np.ndarray, looks: np.ndarray, rows: np.ndarray, trial: np.ndarray) -> int:
    here = trial[HEAD, SITUATION]
    for k in range(trial[HEAD, SCENE_LENGTH]):
        sights.seen[here, looks[trial[IMAGES, k]]] += 1
    objects = 0
    for look in range(_LOOKS):
        objects += sights.seen[here, look]
    for look in range(_LOOKS):
        features[here, _FIRST_LOOK + look] = sights.seen[here, look] / max(objects, 1)

    for k in range(trial[HEAD, UTTERANCE_LENGTH]):
        if trial[CELLS, k] < 0:  # chatter
            continue
        word = trial[WORDS, k]
        there = sights.heard_in[word]
        sights.sums[there] = max(sights.sums[there] - sights.doubts[word], 0.0)
        features[there, _UNSURE] = sights.sums[there] * features[there, _UNTRIED]
        total = rows[word]["total"]
        sights.doubts[word] = max(1 - rows[word]["top"] / total, 0.0) if total > 0 else 1.0
        sights.heard_in[word] = here
        sights.sums[here] += sights.doubts[word]
    features[here, _UNSURE] = sights.sums[here] * features[here, _UNTRIED]
    return 0
