"""A lifetime in which each scene waits to be pointed at from outside, which is what `Asking-v0` steps."""

from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.sampling import fill_slots
from wampimuk.engine.asking.asked import NOWHERE, Asked, Tallies, shuffle_scene
from wampimuk.engine.closure import Closure, invoke
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.loop import TRIALS
from wampimuk.engine.sources.layout import HEAD, SCENE_LENGTH, SITUATION, THINGS, new_trial
from wampimuk.engine.sources.scenes import MIX
from wampimuk.learners.interface import CompiledLearner, Learner, LearnerTraits
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

FEATURES = ("present", "unsettled", "contested", "unasked")

_HEAD, _CELLS, _THINGS = range(3)  # the rows of the scene that waits; its head has the next line's values
_SITUATION, _SIZE, _TARGET, _POINTED = range(4)


class Waiting(Asked):
    """Each scene is drawn as the trial before it ends. Its choices are places in that scene, and not situations."""

    def __init__(self, world: World, options: Options, learner: LearnerTraits) -> None:
        super().__init__(world, options, learner)
        self.plain, self.features = False, np.zeros((self.scene_size, len(FEATURES)), np.float32)
        self.scene = np.zeros((3, max(4, self.scene_size)), np.int32)

    def go(self, choice: Any) -> int:
        place = np.asarray(choice)
        if place.shape or place.dtype.kind not in "iu" or not 0 <= place < self.scene_size:
            raise InputError(f"an action is a place in the scene, from 0 to {self.scene_size - 1}, not {choice!r}")
        self._situation = int(place)
        return self._situation

    def draw_next(self) -> Closure:
        trial, life = new_trial(self.scene_size, self.utterance_size), self._life
        cells = np.zeros(trial.shape[1], np.int32)
        arrays = life.clock, life.numbers, self.tallies.things, self.rng, cells, trial, self.scene, self.features
        return Closure(_draw_next, *arrays, self._show_and_answer(trial, cells)[0])

    def _stages(self, trial: np.ndarray, cells: np.ndarray, known: np.ndarray | None) -> tuple[Closure, Closure]:
        answer = self._show_and_answer(trial, cells)[1]
        return Closure(_show_waiting, self.scene, cells, trial), Closure(_reply, self.scene, answer)


class Questions(Lifetime):
    """Its situations are drawn from `mix`."""

    drawn: Waiting

    def __init__(self, world: World, learner: Learner | CompiledLearner, options: Options, mix: np.ndarray) -> None:
        super().__init__(world, learner, options, drawn=Waiting)
        fill_slots(mix, self.drawn.mix)

    def forget_closures(self) -> None:
        super().forget_closures()
        self._next: Closure | None = None

    def reset(self, trials_rng: np.random.Generator | None, learner_rng: np.random.Generator, run: int = 0) -> None:
        super().reset(trials_rng, learner_rng, run)
        draw_first = self._after_each_trial()
        draw_first()

    def _after_each_trial(self) -> Closure:
        self._next = self._next or self.drawn.draw_next()
        return self._next

    @property
    def features(self) -> np.ndarray:
        return self.drawn.features

    def _observation_arrays(self) -> dict[str, Any]:
        return {"features": self.drawn.features, "scene": self.drawn.scene} | self.drawn.tallies._asdict()

    def _use_observation_arrays(self, arrays: dict[str, Any]) -> None:
        self.drawn.features = arrays["features"]
        self.drawn.scene = arrays["scene"]
        self.drawn.tallies = Tallies(arrays["things"], arrays["answers"])
        self._next = None


def _draw_next(
    clock: np.ndarray,
    numbers: np.ndarray,
    things: np.ndarray,
    rng: np.ndarray,
    cells: np.ndarray,
    trial: np.ndarray,
    scene: np.ndarray,
    features: np.ndarray,
    show: int,
) -> int:
    invoke(show, MIX, clock[TRIALS], 0, 1)
    size = scene[_HEAD, _SIZE] = trial[HEAD, SCENE_LENGTH]
    scene[_HEAD, _SITUATION] = trial[HEAD, SITUATION]
    scene[_HEAD, _TARGET] = shuffle_scene(rng, cells, trial[THINGS], size)
    for k in range(len(features)):
        features[k, 0] = features[k, 1] = features[k, 2] = features[k, 3] = 0
    for k in range(size):
        scene[_CELLS, k], scene[_THINGS, k], thing = cells[k], trial[THINGS, k], things[numbers[trial[THINGS, k]]]
        features[k, 0], features[k, 1], features[k, 2] = 1, thing["claims"] == 0, thing["claims"] > 1
        features[k, 3] = 1 / (1 + thing["asked"])
    return 0


def _show_waiting(scene: np.ndarray, cells: np.ndarray, trial: np.ndarray, place: int) -> int:
    size = trial[HEAD, SCENE_LENGTH] = scene[_HEAD, _SIZE]
    trial[HEAD, SITUATION], scene[_HEAD, _POINTED] = scene[_HEAD, _SITUATION], place if place < size else NOWHERE
    for k in range(size):
        cells[k], trial[THINGS, k] = scene[_CELLS, k], scene[_THINGS, k]
    return 0


def _reply(scene: np.ndarray, answer: int) -> int:
    return invoke(answer, scene[_HEAD, _POINTED], scene[_HEAD, _TARGET])
