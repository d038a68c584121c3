"""The trial in hand, which the source, the learner and the judge share, and its way to and from a block."""

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.engine.sources.source import Block

# It is a (FIELDS, width) int32 array. HEAD holds the next line's values. THINGS are the scene's objects as the gold
# lexicon numbers them, and OBJECTS as the learner sees them. CELLS and REFERENTS line up with WORDS, or are -1.
# While CUED is 1, WEIGHTS holds the bits of a float32 for each of THINGS: from 0 to 1, and the heaviest is 1.
HEAD, THINGS, OBJECTS, WORDS, CELLS, REFERENTS, IMAGES, SENTENCES, WEIGHTS, FIELDS = range(10)
SITUATION, SCENE_LENGTH, UTTERANCE_LENGTH, CUED = range(4)

TARGET = 0
"""The target's place in a scene that has been shown and not yet named."""

WORD = np.dtype([("acquired", "i8"), ("referent", "i4"), ("open_in", "i4")])
"""The judge's entry for a word: the trial since which it is known (0 if it is not), and its object as the learner sees
it. `open_in` belongs to the observation features, and lies here so that a trial touches less memory."""


def new_trial(scene_size: int, utterance_size: int) -> np.ndarray:
    return np.zeros((FIELDS, max(4, scene_size, utterance_size)), np.int32)


def read_trial(block: Block, trial: np.ndarray, first: int, _elapsed: int, done: int) -> int:
    """The stage `show` of a block, from its row `first` on. What is named is in the block already."""
    row = first + done
    trial[HEAD, SITUATION] = block.situations[row]
    trial[HEAD, SCENE_LENGTH] = _read(block.objects, row, trial, THINGS)
    trial[HEAD, UTTERANCE_LENGTH] = _read(block.words, row, trial, WORDS)
    _read(block.images, row, trial, IMAGES)
    _read(block.sentences, row, trial, SENTENCES)
    _read(block.cells, row, trial, CELLS)
    trial[HEAD, CUED] = block.weights.shape[1] > 0
    for k in range(block.weights.shape[1]):
        trial[WEIGHTS, k] = np.float32(block.weights[row, k]).view(np.int32)
    return 0


@inline
def _read(part: np.ndarray, row: int, trial: np.ndarray, field: int) -> int:
    length = 0
    for k in range(part.shape[1]):
        trial[field, k] = part[row, k]
        length += part[row, k] >= 0
    return length


def write_trial(block: Block, trial: np.ndarray, row: int) -> int:
    block.situations[row] = trial[HEAD, SITUATION]
    _write(block.objects, row, trial[THINGS], trial[HEAD, SCENE_LENGTH])
    _write(block.images, row, trial[IMAGES], trial[HEAD, SCENE_LENGTH])
    _write(block.words, row, trial[WORDS], trial[HEAD, UTTERANCE_LENGTH])
    _write(block.sentences, row, trial[SENTENCES], trial[HEAD, UTTERANCE_LENGTH])
    _write(block.cells, row, trial[CELLS], trial[HEAD, UTTERANCE_LENGTH])
    for k in range(block.weights.shape[1]):
        weight = np.int32(trial[WEIGHTS, k]).view(np.float32) if trial[HEAD, CUED] else 1
        block.weights[row, k] = weight if k < trial[HEAD, SCENE_LENGTH] else 0
    return 0


@inline
def _write(part: np.ndarray, row: int, values: np.ndarray, length: int) -> None:
    for k in range(part.shape[1]):
        part[row, k] = values[k] if k < length else -1
