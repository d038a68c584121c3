"""The source whose scenes are drawn as ever, and whose partner names what is pointed at."""

from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.errors import InputError
from wampimuk.base.sampling import below, uniform
from wampimuk.engine.asking.asker import ASKED, CLAIMS, LACKING, SIGHTS, Asker, asker_turn
from wampimuk.engine.closure import Closure, invoke
from wampimuk.engine.loop import LifetimeArrays
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.engine.sources.layout import CUED, HEAD, OBJECTS, SCENE_LENGTH, TARGET, THINGS, WEIGHTS
from wampimuk.learners.interface import NO_ANSWER, LearnerTraits, Setting
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

NOWHERE = -1  # in place of the place pointed at

THING = np.dtype([("claims", "i4"), ("asked", "i4")])


class Tallies(NamedTuple):
    things: np.ndarray  # (objects,) THING, as the learner numbers them
    answers: np.ndarray  # (all words,) as they were when last counted


class Asked(Drawn):
    """It reads the learner's state, so `join` must give it a lifetime before it is used."""

    reacts = True

    def __init__(self, world: World, options: Options, learner: LearnerTraits) -> None:
        super().__init__(world, options)
        words = len(world.words)
        self.tallies = Tallies(np.zeros(words, THING), np.zeros(words + self.gold.chatter, np.int32))
        self._asker: Asker | None = None if options.asker == "random" else options.asker
        self._explore = self._asker.exploration(learner, options) if self._asker else 0.0
        self._failed = np.zeros(1, np.bool_)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_filler": None}

    def join(self, life: LifetimeArrays, setting: Setting) -> None:
        self._life, self._setting, self._filler = life, setting, None

    def reset(self, run: int, rng: np.random.Generator) -> None:
        super().reset(run, rng)
        self.tallies.things.fill(0)
        self.tallies.answers.fill(NO_ANSWER)
        if self._asker:
            self._memory, self._filler = self._asker.new_memory(self._setting), None

    def check_reaction(self) -> None:
        if self._failed[0]:
            raise InputError(
                f"{type(self._asker).__name__} failed as shown above, or gave a negative or endless weight"
            )

    def on_answer_change(self, then: Closure | None) -> Closure:
        """What the judge tells of each changed answer."""
        return Closure(_count_claims, self.tallies, self._life.beliefs, then)

    def _stages(self, trial: np.ndarray, cells: np.ndarray, known: np.ndarray | None) -> tuple[Closure, Closure]:
        show, answer = self._show_and_answer(trial, cells)
        if (asker := self._asker) is None:
            return show, Closure(_point_at_target, answer)
        seen, weights = np.zeros((SIGHTS, trial.shape[1]), np.int32), np.zeros(trial.shape[1])
        looking = seen, weights, self._life.beliefs, trial
        turn = Closure(asker_turn(asker.weigh, asker.hear), self._memory, *looking, bool(asker.teaches))
        arrays = self._life.words, self._life.numbers, self.tallies.things, self.rng, cells, trial, seen, weights
        return show, Closure(_ask, *arrays, self._failed, float(self._explore), turn, answer)

    def _show_and_answer(self, trial: np.ndarray, cells: np.ndarray) -> tuple[Closure, Closure]:
        options, (show, name) = self._options, super()._stages(trial, cells, None)
        arrays = self._life.numbers, self.tallies.things, self.rng, trial
        return show, Closure(_answer, *arrays, options.follows, options.labels, options.cue, name)


def _count_claims(tallies: Tallies, beliefs: np.ndarray, then: int, word: int, sign: int) -> int:
    before, now = tallies.answers[word], beliefs[word]["answer"]
    if 0 <= before < len(tallies.things):
        tallies.things[before]["claims"] -= 1
    if 0 <= now < len(tallies.things):
        tallies.things[now]["claims"] += 1
    tallies.answers[word] = now
    return invoke(then, word, sign) if then else 0


@inline
def shuffle_scene(rng: np.ndarray, cells: np.ndarray, things: np.ndarray, size: int) -> int:
    """Hide which is the target, and return its new place."""
    target = TARGET
    for k in range(1, size):
        other = below(rng, k + 1)
        cells[k], cells[other] = cells[other], cells[k]
        things[k], things[other] = things[other], things[k]
        target = k if target == other else target
    return target


def _point_at_target(answer: int, place: int) -> int:
    return invoke(answer, place, place)


def _ask(
    words: np.ndarray,
    numbers: np.ndarray,
    things: np.ndarray,
    rng: np.ndarray,
    cells: np.ndarray,
    trial: np.ndarray,
    seen: np.ndarray,
    weights: np.ndarray,
    failed: np.ndarray,
    explore: float,
    turn: int,
    answer: int,
) -> int:
    """The stage `name`, with the asker's choice before it."""
    size = trial[HEAD, SCENE_LENGTH]
    target, pointed, total = shuffle_scene(rng, cells, trial[THINGS], size), NOWHERE, 0.0
    for k in range(size):
        word = trial[THINGS, k]
        thing = trial[OBJECTS, k] = numbers[word]
        seen[CLAIMS, k], seen[ASKED, k], weights[k] = things[thing]["claims"], things[thing]["asked"], 0
        seen[LACKING, k] = word if words[word]["referent"] >= 0 and not words[word]["acquired"] else -1
    failed[0] = failed[0] or not invoke(turn, 0)
    for k in range(size):
        failed[0] |= not 0 <= weights[k] < np.inf
        total += weights[k]
    if explore and uniform(rng) < explore:
        pointed = below(rng, size)
    elif total > 0:
        spot = uniform(rng) * total
        for k in range(size):
            if weights[k] > 0 and spot >= 0:
                pointed, spot = k, spot - weights[k]
    invoke(answer, pointed, target)
    for k in range(trial[HEAD, SCENE_LENGTH]):
        trial[OBJECTS, k] = numbers[trial[THINGS, k]]
    failed[0] = failed[0] or not invoke(turn, 1)
    return 0


def _answer(
    numbers: np.ndarray,
    things: np.ndarray,
    rng: np.ndarray,
    trial: np.ndarray,
    follows: float,
    labels: int,
    cue: bool,
    name: int,
    pointed: int,
    target: int,
) -> int:
    """The partner names what was pointed at, or else the target. With `cue`, each object weighs its chance of that."""
    size, trial[HEAD, CUED] = trial[HEAD, SCENE_LENGTH], cue and pointed != NOWHERE
    if pointed == NOWHERE:
        return invoke(name, target)
    thing = trial[THINGS, pointed]
    entry = things[numbers[thing]]
    entry["asked"] += entry["asked"] < 2**31 - 1
    invoke(name, pointed if follows == 1 or uniform(rng) < follows else target)
    if cue:
        labels, there = min(labels, size), False
        anyway = (1 - follows) * labels / size
        other = (follows * (labels - 1) / max(size - 1, 1) + anyway) / (follows + anyway)
        for k in range(trial[HEAD, SCENE_LENGTH]):
            there |= trial[THINGS, k] == thing
            trial[WEIGHTS, k] = np.float32(1 if trial[THINGS, k] == thing else other).view(np.int32)
        trial[HEAD, CUED] = there
    return 0
