"""What a grounded world adds: images of each object, sentences for each word, and a seed vocabulary."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.spaces.matrices import unit

if TYPE_CHECKING:
    from wampimuk.spaces.projectors import Projector
    from wampimuk.spaces.visual.space import VisualSpace

FEWEST_SEED_WORDS = 4  # two to train on while two are held out


@dataclass(frozen=True, eq=False, repr=False)
class Seed:
    """The vocabulary that a learner starts with, which is all that a projector is ever trained on."""

    words: tuple[str, ...]
    vectors: np.ndarray  # (words, text dimensions) full text vectors
    images: np.ndarray  # (seed images, visual dimensions)
    pairs: np.ndarray  # (pairs, 2): a row of `images`, and the word that names it
    sentences: np.ndarray  # (seed sentences, text dimensions), like those of the words to learn
    spoken: np.ndarray  # (seed sentences,) the word that each is about

    def train(self, like: "Projector") -> "Projector":
        """A new projector with the settings of `like`."""
        return type(like)(**like.get_params()).fit(self.images[self.pairs[:, 0]], self.vectors[self.pairs[:, 1]])

    def shuffled(self, rng: np.random.Generator) -> "Seed":
        """The words swap their vectors at random."""
        return replace(self, vectors=rng.permutation(self.vectors))

    def sample(self, count: int, rng: np.random.Generator) -> "Seed":
        """Some of the words at random, with nothing of the others."""
        if count > len(self.words):
            raise InputError(f"seeds is {count:,}, but this world has only {len(self.words):,} seed words")
        kept = np.sort(rng.choice(len(self.words), count, replace=False))
        pairs, said = self.pairs[np.isin(self.pairs[:, 1], kept)], np.isin(self.spoken, kept)
        rows = np.column_stack([np.arange(len(pairs)), kept.searchsorted(pairs[:, 1])])
        words, spoken = tuple(self.words[word] for word in kept), kept.searchsorted(self.spoken[said])
        return Seed(words, self.vectors[kept], self.images[pairs[:, 0]], rows, self.sentences[said], spoken)


@dataclass(frozen=True, eq=False, repr=False)
class Percepts:
    """All that a learner may look at. Images and sentences are in random order, so a row's number says nothing."""

    words: tuple[str, ...]  # how the words to learn are spelled
    pictures: Any  # by a row of `images`, its uint8 thumbnail: an array, or something that cuts it out when asked
    images: np.ndarray  # (images, visual dimensions) float32
    texts: tuple[str, ...]
    sentences: np.ndarray  # (texts, text dimensions) float32: a word's vector is the sum of its sentences' so far
    vectors: np.ndarray  # (words, text dimensions) float32 unit rows: from all that is written of each word, or zeros
    seed: Seed  # it has no words in a world of regions
    visual: "VisualSpace"  # from pixels to rows like those of `images`
    projector: "Projector"  # trained on `seed`; with no seed words, it gives zeros
    temperature: float  # of the softmax over cosines, fitted on held-out seed words

    @cached_property
    def projected(self) -> np.ndarray:
        """(images, text dimensions) unit rows: `images` through `projector`."""
        return unit(self.projector.predict(self.images))


class HeldOut(NamedTuple):
    """Views of each word's object that no trial shows, and that nothing was fitted on."""

    features: np.ndarray  # (views, visual dimensions) float32, word by word
    start: np.ndarray  # (words + 1,) each word's first view


@dataclass(frozen=True, eq=False, repr=False)
class Regions:
    """Where each object of a whole scene is in its own photograph. It has one region for each kind there."""

    rows: np.ndarray  # int32, for each entry of the world's `photographs.counts`: its row of the percepts' images
    corners: np.ndarray  # (images, 4) by that row: left, top, right and bottom, as shares of the photograph's sides
    owners: np.ndarray  # (images,) by that row: its photograph, as a column of `photographs.counts`
    photographs: Any  # by that column, its RGB pixels, read when asked for
    held_out: HeldOut  # from other photographs


@dataclass(frozen=True, eq=False, repr=False)
class Grounding:
    """Pair i's images are the rows `image_rows[image_start[i]:image_start[i + 1]]` of `percepts`; sentences likewise.

    Learners get `percepts` alone.
    """

    percepts: Percepts
    image_start: np.ndarray  # (words + 1,)
    image_rows: np.ndarray
    sentence_start: np.ndarray  # (words + 1,)
    sentence_rows: np.ndarray
    unseen_start: np.ndarray  # (words + 1,)
    unseen: Any  # uint8 (images, side, side, 3), word by word; or something that cuts a slice of them out when asked
    inputs: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))  # a hash of real images and text
    regions: Regions | None = None  # if so, a whole scene shows these, and not any image of each object

    @cached_property
    def held_out(self) -> HeldOut:
        """The features of the `unseen` images."""
        if self.regions:
            return self.regions.held_out
        features = self.percepts.visual.transform(self.unseen) if len(self.unseen) else self.percepts.images[:0]
        return HeldOut(features, self.unseen_start[: len(self.percepts.words) + 1])

    def unseen_images(self, word: str) -> np.ndarray:
        """Images of a word's object that no trial shows, to test a learner on. An object with few images has none."""
        if word not in self.percepts.words:
            raise InputError(f"{word!r} is not one of this world's words")
        pair = self.percepts.words.index(word)
        return self.unseen[self.unseen_start[pair] : self.unseen_start[pair + 1]]

    def identify(self, generated: bool) -> bytes:
        """A hash that leaves out the features: fitting them makes large differences of a processor's last bits.

        Generated images come from the same random numbers as the sentences and the order of the rows.
        """
        if not (generated or self.inputs.size):
            return self.digest
        percepts = self.percepts
        rows = self.inputs, self.image_start, self.image_rows, self.sentence_start, self.sentence_rows
        exact = [each.tolist() for each in (*rows, percepts.seed.pairs)], percepts.texts, percepts.seed.words
        return hashlib.sha256(json.dumps(exact).encode()).digest()

    @cached_property
    def digest(self) -> bytes:
        """A hash of everything here that can change a lifetime, as this machine computed it."""
        percepts, seed = self.percepts, self.percepts.seed
        state = hashlib.sha256(repr((percepts.temperature, sorted(percepts.projector.get_params().items()))).encode())
        for array in (self.image_start, self.image_rows, self.sentence_start, self.sentence_rows):
            state.update(array.tobytes())
        for array in (percepts.images, percepts.sentences, seed.vectors, seed.images, seed.pairs):
            state.update(array.tobytes())
        return state.digest()
