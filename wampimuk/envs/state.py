"""The arrays that the kernels read and write."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import kernel
from wampimuk.envs.generators import zipf_law
from wampimuk.envs.learner import BELIEF, CompiledLearner, vocabulary_size
from wampimuk.envs.options import Options, words_needed
from wampimuk.envs.sampling import SLOT, alias_table, fill_slots
from wampimuk.envs.world import World

FEATURES = {
    "experience": ("untried", "novelty", "variety"),
    "informed": ("untried", "novelty", "variety", "unknown", "advantage"),
}

HOME = np.dtype([("probability", "f8"), ("advantage", "f8"), ("situation", "i8")])
"""One situation that holds a word: P_ij, and P_ij / max_k P_ik."""

WORD = np.dtype([("acquired", "i8"), ("referent", "i4"), ("open_in", "i4")])
"""The trial since which a word is known (0 if it is not), its object's number as learners see it, and its tally."""

UNHEARD, SETTLED = -2, -1
"""`open_in` is one of these, or the situation in which an open word was last heard."""

TALLY = np.dtype([("trials", "i8"), ("open", "i4"), ("types", "i4")])
"""One situation's trials, open words (heard once in the lifetime, or still without an answer) and distinct names."""

LACK = np.dtype([("probability", "f8"), ("advantage", "f8"), ("words", "i8")])
"""The sums of HOME over one situation's unknown words, and their number."""

AHEAD = 64

# Life.clock
TRIALS, KNOWN, CHANGES, POINT = range(4)

# A trial is a (FIELDS, width) int32 array. HEAD holds the next line's values. THINGS are the scene's pair numbers, and
# OBJECTS the same as learners see them. CELLS and REFERENTS line up with WORDS, and are -1 for chatter.
HEAD, THINGS, OBJECTS, IMAGES, WORDS, CELLS, REFERENTS, SENTENCES, FIELDS = range(9)
SITUATION, SCENE_LENGTH, UTTERANCE_LENGTH = range(3)


class Table(NamedTuple):
    """A world. A cell is one non-zero entry of P; each situation's cells run from the likeliest down."""

    start: np.ndarray  # (situations + 1,) each situation's first cell
    slots: np.ndarray  # (cells,) SLOT
    tail: np.ndarray  # (cells,) the probability of this cell and the situation's later ones
    home_start: np.ndarray  # (words + 1,)
    homes: np.ndarray  # (cells,) HOME, word by word
    media_start: np.ndarray  # (2, words + 1) each pair's first image and first sentence; empty without grounding
    media: np.ndarray  # rows of the percepts


class Rules(NamedTuple):
    scene_size: int
    labels: int
    chatter: int
    absent: float
    goal: int  # known words that end the lifetime
    max_trials: int
    told: bool  # the learner is told each name's referent
    known_is_idle: bool  # a trial whose target is already known can teach the learner nothing
    scenes_apart: bool  # each scene has random numbers of its own, so leaving one out changes no other
    chatter_slots: np.ndarray  # (chatter words,) SLOT
    points: np.ndarray  # the trials at which Life.curve is sampled


class Life(NamedTuple):
    """One lifetime. An array is empty if nobody will read it, and the kernels then skip its upkeep."""

    clock: np.ndarray  # (4,) int64
    rng: np.ndarray  # (6,) uint64: a generator's state, then the key of the targets' stream
    words: np.ndarray  # (words,) WORD
    beliefs: np.ndarray  # (vocabulary + 1,) BELIEF
    tallies: np.ndarray  # (situations,) TALLY
    met: np.ndarray  # one bit a cell: its name was heard there
    counts: np.ndarray  # (cells,) int64: how often
    lacks: np.ndarray  # (situations,) LACK
    features: np.ndarray  # (situations, features) float32
    curve: np.ndarray  # (points,) known words


class Scratch(NamedTuple):
    """Working space, which lifetimes that take turns can share."""

    trials: np.ndarray  # (rows, FIELDS, width): with one row it holds the latest trial, with more it keeps each
    taken: np.ndarray  # (largest situation,) bool, all False between trials
    mix: np.ndarray  # (situations,) SLOT
    targets: np.ndarray  # (AHEAD, 2) the situations and target cells of the coming trials


def make_table(world: World) -> Table:
    columns, rows = world.probabilities, world.by_word
    start = columns.indptr.astype(np.int64)
    order = np.lexsort((-columns.data, np.repeat(np.arange(len(world.situations)), np.diff(start))))
    slots, tail = np.zeros(columns.nnz, SLOT), columns.data[order]
    slots["word"] = columns.indices[order]
    _fill_columns(start, slots, tail)

    homes = np.zeros(rows.nnz, HOME)
    homes["probability"], homes["situation"] = rows.data, rows.indices
    homes["advantage"] = rows.data / np.repeat(np.maximum.reduceat(rows.data, rows.indptr[:-1]), np.diff(rows.indptr))

    media_start, media = np.zeros((2, 0), np.int64), np.zeros(0, np.int32)
    if (grounding := world.grounding) is not None:
        starts = [grounding.image_start, grounding.sentence_start + len(grounding.image_rows)]
        media_start = np.array(starts, np.int64)
        media = np.concatenate([grounding.image_rows, grounding.sentence_rows]).astype(np.int32)
    return Table(start, slots, tail, rows.indptr.astype(np.int64), homes, media_start, media)


@kernel
def _fill_columns(start: np.ndarray, slots: np.ndarray, tail: np.ndarray) -> None:
    """`tail` comes in holding each cell's own probability."""
    for j in range(len(start) - 1):
        fill_slots(tail[start[j] : start[j + 1]], slots[start[j] : start[j + 1]])
        for cell in range(start[j + 1] - 2, start[j] - 1, -1):
            tail[cell] += tail[cell + 1]


def curve_points(max_trials: int) -> np.ndarray:
    """The trials at which vocabulary curves are sampled: 24 to each factor of ten, and the last."""
    steps = np.round(10 ** np.arange(0, np.log10(max_trials), 1 / 24)).astype(np.int64)
    return np.unique(np.append(steps, max_trials))


def make_rules(world: World, options: Options, learner: object) -> Rules:
    max_trials = options.trial_limit(world)
    chatter = zipf_law(options.chatter_words if options.chatter else 1, options.chatter_exponent)
    goal = words_needed(options.coverage, len(world.words))
    scene = options.scene_size, options.labels, options.chatter, options.absent
    told = isinstance(learner, CompiledLearner) and learner.told
    plain = options.labels == 1 and not (options.chatter or options.absent or world.grounding)
    idle = isinstance(learner, CompiledLearner) and (
        (learner.ignores_known and options.labels == 1) or (learner.rests_if_borne_out and plain)
    )
    apart = plain and options.scene_size > 1
    return Rules(*scene, goal, max_trials, told, idle, apart, alias_table(chatter), curve_points(max_trials))


def make_lives(copies: int, world: World, options: Options, observe: str | None, counts: bool, points: int) -> Life:
    """Storage for several lifetimes: each array has an extra first axis."""
    cells, situations = world.probabilities.nnz, len(world.situations) if observe else 0
    return Life(
        clock=np.zeros((copies, 4), np.int64),
        rng=np.zeros((copies, 6), np.uint64),
        words=np.zeros((copies, len(world.words)), WORD),
        beliefs=np.zeros((copies, vocabulary_size(world, options) + 1), BELIEF),
        tallies=np.zeros((copies, situations), TALLY),
        met=np.zeros((copies, cells // 8 + 1 if observe else 0), np.uint8),
        counts=np.zeros((copies, cells if counts else 0), np.int64),
        lacks=np.zeros((copies, situations if observe == "informed" else 0), LACK),
        features=np.zeros((copies, situations, len(FEATURES.get(observe or "", ()))), np.float32),
        curve=np.zeros((copies, points), np.int64),
    )


def make_scratch(table: Table, rules: Rules) -> Scratch:
    width = max(3, rules.scene_size, rules.labels + rules.chatter)
    taken = np.zeros(np.diff(table.start).max(), np.bool_)
    mix, targets = np.zeros(len(table.start) - 1, SLOT), np.zeros((AHEAD, 2), np.int64)
    return Scratch(np.zeros((1, FIELDS, width), np.int32), taken, mix, targets)
