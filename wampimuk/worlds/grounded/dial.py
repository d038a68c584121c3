"""A generated grounding for any world, whose projector is as good as a dial says: from useless to all but perfect.

A word means a random vector, and each of its sentences is that vector with noise. Its object's kind looks partly like
that vector and partly like another, which is an error that lasts. Each picture is the kind's look with noise. Pictures
are given where a projector would have put them, so nothing is drawn and nothing is trained.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wampimuk.base.errors import InputError, check_number
from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.visual.space import VisualSpace
from wampimuk.worlds.grounding import FEWEST_SEED_WORDS, Grounding, Percepts, Seed
from wampimuk.worlds.world import World

_DIMENSIONS = 128  # enough for one noisy sentence to pick out a faithful picture
_PICTURES = 9  # of each object, and sentences for each word, as in `creatures`
_SENTENCES = 30
_WARMEST = 5.0  # the temperature of a useless projector, as in `calibrate`


class Lasting(NamedTuple):
    """The share of the variance that all of a word's examples have in common. The rest averages out with hearings."""

    pictures: float
    sentences: float


def lasting_shares(grounding: Grounding) -> Lasting:
    """Those of a grounding's projected pictures, and of its sentences."""
    percepts = grounding.percepts
    pictures = percepts.projected[grounding.image_rows]
    sentences = percepts.sentences[grounding.sentence_rows]
    return Lasting(_common_share(pictures, grounding.image_start), _common_share(sentences, grounding.sentence_start))


def _common_share(rows: np.ndarray, starts: np.ndarray) -> float:
    """One less the variance within groups over the whole variance. Group i is `rows[starts[i]:starts[i + 1]]`."""
    groups = np.split(rows.astype(float), starts[1:-1])
    if len(rows) == len(groups):  # a word's only example is all that it ever has
        return 1.0
    squares = sum(((group - group.mean(axis=0)) ** 2).sum() for group in groups)
    within = squares / (len(rows) - len(groups))
    return float(max(1 - within / rows.var(axis=0, ddof=1).sum(), 0))


def with_dial(world: World, fidelity: float, lasting: Lasting, seed: int = 0) -> World:
    """The same scenes, with a projector whose `fidelity` is the correlation of a kind's look with its word's vector.

    With one `seed`, the sentences and all the noise are the same at every fidelity, so that only the projector differs.
    """
    check_number("fidelity", fidelity, 0, 1)
    if not all(0 < share <= 1 for share in lasting):
        raise InputError(f"a word's pictures, and its sentences, must have something in common: {lasting}")
    rng = np.random.default_rng(seed)
    words = len(world.words)
    meanings = rng.standard_normal((words + FEWEST_SEED_WORDS, _DIMENSIONS), np.float32)
    looks = _blurred(meanings, fidelity**2, rng)
    pictures = _blurred(looks.repeat(_PICTURES, axis=0), lasting.pictures, rng)
    sentences = _blurred(meanings.repeat(_SENTENCES, axis=0), lasting.sentences, rng)
    picture_order = rng.permutation(words * _PICTURES)
    sentence_order = rng.permutation(words * _SENTENCES)
    identity = np.eye(_DIMENSIONS)
    percepts = Percepts(
        words=world.words,
        pictures=np.zeros((len(picture_order), 1, 1, 3), np.uint8),
        images=pictures[picture_order],
        texts=("",) * len(sentence_order),
        sentences=sentences[sentence_order],
        vectors=unit(meanings[:words]),
        seed=_seed(meanings[words:], pictures[words * _PICTURES :], sentences[words * _SENTENCES :]),
        visual=VisualSpace(),
        projector=Projector("linear").fit(identity, identity),
        temperature=_temperature(fidelity * math.sqrt(lasting.pictures * lasting.sentences)),
    )
    starts = np.arange(words + 1)
    grounding = Grounding(
        percepts,
        image_start=starts * _PICTURES,
        image_rows=np.argsort(picture_order),
        sentence_start=starts * _SENTENCES,
        sentence_rows=np.argsort(sentence_order),
        unseen_start=np.zeros_like(starts),
        unseen=percepts.pictures[:0],
        inputs=np.array([fidelity, *lasting]).view(np.uint8),  # so that each setting is a world with its own hash
    )
    return replace(world, grounding=grounding)


def _blurred(vectors: np.ndarray, kept: float, rng: np.random.Generator) -> np.ndarray:
    """Standard normal vectors that owe the share `kept` of their variance to those given.

    Over all the rows the noise is made uncorrelated with them, or a useless projector would be a little lucky or not.
    """
    noise = rng.standard_normal(vectors.shape, np.float32)
    noise -= vectors * np.vdot(noise, vectors) / np.vdot(vectors, vectors)
    return math.sqrt(kept) * vectors + math.sqrt(1 - kept) * noise


def _temperature(cosine: float) -> float:
    """The one that `calibrate` looks for, under which the softmax is the posterior after one sentence.

    A rival's cosine is about normal, with mean 0 and variance 1 / dimensions, and the referent's has the mean `cosine`.
    """
    return 1 / max(cosine * _DIMENSIONS, 1 / _WARMEST)


def _seed(vectors: np.ndarray, pictures: np.ndarray, sentences: np.ndarray) -> Seed:
    """A few more words, for the shuffled control that `simulate` trains beside any projector."""
    words = np.arange(len(vectors))
    pairs = np.column_stack([np.arange(len(pictures)), words.repeat(_PICTURES)])
    return Seed(
        tuple(f"seed{word + 1}" for word in words), vectors, pictures, pairs, sentences, words.repeat(_SENTENCES)
    )
