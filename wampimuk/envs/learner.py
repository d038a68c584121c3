"""What a learner is to the environment: a plain Python class, or a compiled one that the kernels call directly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload

from wampimuk.base.compiled import inline
from wampimuk.envs.options import Options
from wampimuk.envs.world import World


@dataclass(frozen=True)
class Setting:
    """All that a learner is told before a lifetime."""

    words: int  # words are numbered below this, chatter included
    objects: int  # objects are numbered below this, in an order that is new each lifetime
    scene_size: int  # the most objects in a trial
    utterance_size: int  # the most words in a trial
    percepts: Any = None  # a grounded world's images and sentences

    @property
    def most_pairs(self) -> int:
        """The most pairs of a word and an object that one trial can hold."""
        return min(self.utterance_size, self.words) * min(self.scene_size, self.objects)


def vocabulary_size(world: World, options: Options) -> int:
    return len(world.words) + (options.chatter_words if options.chatter else 0)


class Trials(NamedTuple):
    """A block of trials, one a row, each in random order and padded with -1."""

    words: np.ndarray  # (trials, utterance_size)
    objects: np.ndarray  # (trials, scene_size)
    sentences: np.ndarray  # like words: rows of the percepts, or -1
    images: np.ndarray  # like objects: rows of the percepts, or -1


class Learner(Protocol):
    """A learner written in Python."""

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        """Start a lifetime with an empty lexicon."""

    def learn(self, trials: Trials) -> np.ndarray:
        """Return, shaped like `trials.words`, each word's single best referent after its trial, or -1 for none."""


class CompiledLearner:
    """A learner whose rule, registered with `learning_rule` for the type of its `memory`, runs inside the kernels."""

    memory: Any  # a NamedTuple of arrays and numbers
    told = False  # True only for `fast`
    ignores_known = False  # True if hearing a known word changes nothing, so that such trials need not be shown
    rests_if_borne_out = False  # a word heard alone changes nothing if its answer is in the scene

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        """Set `memory` to an empty lexicon's."""
        raise NotImplementedError

    def grow(self) -> None:
        """Replace `memory` with a larger one. Kernels cannot allocate, so they stop and ask when `has_room` fails."""
        raise NotImplementedError

    def unlearnable(self, world: World, options: Options) -> np.ndarray:
        """The words that this kind of learner can never know in this world, for a warning before a run."""
        return np.empty(0, np.int64)


class Trial(NamedTuple):
    """One trial as a compiled learner gets it. No object comes twice; a chatter word may."""

    words: np.ndarray
    objects: np.ndarray
    sentences: np.ndarray  # one a word; meaningless without grounding, and -1 for chatter
    images: np.ndarray  # one an object; meaningless without grounding
    referents: np.ndarray  # one a word if the learner is `told`, and otherwise empty


BELIEF = np.dtype([("answer", "i4"), ("next", "i4")])
"""A word's single best referent, or NO_ANSWER. `next` chains the words whose answers changed, from the last entry."""

NO_ANSWER = END = -1
UNCHANGED = -2


def clear_beliefs(beliefs: np.ndarray) -> None:
    beliefs["answer"], beliefs["next"] = NO_ANSWER, UNCHANGED
    beliefs["next"][-1] = END


@inline
def believe(beliefs: np.ndarray, word: int, referent: int) -> None:
    """Give a word's single best referent, or NO_ANSWER. It stands until the learner gives another."""
    belief = beliefs[word]
    if belief["answer"] != referent:
        belief["answer"] = referent
        if belief["next"] == UNCHANGED:
            head = beliefs[len(beliefs) - 1]
            belief["next"] = head["next"]
            head["next"] = word


_RULES: dict[type, tuple[Callable[..., None], Callable[..., bool]]] = {}
_INLINE = {"_nrt": False, "forceinline": True}


@inline
def _always(memory: Any) -> bool:
    return True


def learning_rule(memory: type, hear: Callable[..., None], has_room: Callable[..., bool] = _always) -> None:
    """Register compiled `hear(memory, beliefs, trial)` and `has_room(memory)`, true if any one more trial fits."""
    _RULES[memory] = hear, has_room


def hear(memory: Any, beliefs: np.ndarray, trial: Trial) -> None:
    """Learn from one trial by the rule for this memory. In compiled code the rule is chosen at compile time."""
    _RULES[type(memory)][0](memory, beliefs, trial)


def has_room(memory: Any) -> bool:
    return _RULES[type(memory)][1](memory)


@overload(hear, jit_options=_INLINE, strict=False)
def _compile_hear(memory: Any, beliefs: Any, trial: Any) -> Callable[..., None]:
    rule = _RULES[memory.instance_class][0]
    return lambda memory, beliefs, trial: rule(memory, beliefs, trial)


@overload(has_room, jit_options=_INLINE, strict=False)
def _compile_has_room(memory: Any) -> Callable[..., bool]:
    rule = _RULES[memory.instance_class][1]
    return lambda memory: rule(memory)


class Script(NamedTuple):
    """A Python learner's answers to a block of trials, played back so that the same kernels judge them."""

    answers: np.ndarray  # (trials, utterance_size) int32
    cursor: np.ndarray  # (1,) the next trial


@inline
def _recite(script: Script, beliefs: np.ndarray, trial: Trial) -> None:
    for k in range(len(trial.words)):
        believe(beliefs, trial.words[k], script.answers[script.cursor[0], k])
    script.cursor[0] += 1


learning_rule(Script, _recite)
