"""A ridge projector that is kept up to date as words are added, dropped or given other images."""

import numpy as np
from scipy import linalg

from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import Projector
from wampimuk.worlds.grounding import Seed

PRIOR = 200  # the penalty, as a number of images that say nothing, so it fades as the vocabulary grows


def ridge_for(images: int) -> Projector:
    return Projector("ridge", penalty=PRIOR / images, centre=True)


class Growth:
    """Running sums over pairs of an image and a word. The seed words come first, and never change."""

    def __init__(self, seed: Seed, images: np.ndarray, words: int, width: int) -> None:
        self._images = images
        self._seed_vectors = seed.vectors
        seeds = len(seed.words)
        self._rows = np.full((words, width), -1, np.int32)
        self._sums = np.zeros((seeds + words, images.shape[1]))
        self._counts = np.zeros(seeds + words)
        self._gram = np.zeros((images.shape[1],) * 2)
        self._add(seed.images[seed.pairs[:, 0]], seed.pairs[:, 1], np.ones(len(seed.pairs)))

    @property
    def words(self) -> int:
        """How many it is trained on."""
        return int(np.count_nonzero(self._counts))

    def update(self, rows: np.ndarray) -> None:
        """`rows` are each word's images now, padded with -1. Only those that changed cost anything."""
        both = np.stack([self._rows, rows])
        side, words, places = np.nonzero((both >= 0) & (rows != self._rows))
        self._add(self._images[both[side, words, places]], words + len(self._seed_vectors), 2.0 * side - 1)
        self._rows = rows

    def _add(self, images: np.ndarray, words: np.ndarray, signs: np.ndarray) -> None:
        signed = images * signs[:, None]
        self._gram += signed.T @ images
        np.add.at(self._sums, words, signed)
        np.add.at(self._counts, words, signs)

    def projectors(self, vectors: np.ndarray, rng: np.random.Generator) -> tuple[Projector, Projector]:
        """The projector onto the seeds' vectors and these words', and one for which they first swap them at random."""
        used = np.flatnonzero(self._counts)
        if len(used) < 2:
            blind = _linear(np.zeros((self._sums.shape[1], vectors.shape[1])), np.zeros(self._sums.shape[1]))
            return blind, blind
        counts = self._counts[used]
        targets = unit(np.vstack([self._seed_vectors, vectors])[used])
        mean = self._sums[used].sum(axis=0) / counts.sum()
        scatter = self._gram - counts.sum() * np.outer(mean, mean)
        scatter[np.diag_indices_from(scatter)] += PRIOR * np.trace(scatter) / counts.sum() / len(scatter) + 1e-30
        crossed = (self._sums[used] - np.outer(counts, mean)).T @ np.hstack([targets, rng.permutation(targets)])
        own, control = np.hsplit(linalg.cho_solve(linalg.cho_factor(scatter), crossed), 2)
        return _linear(own, mean), _linear(control, mean)


def _linear(weights: np.ndarray, mean: np.ndarray) -> Projector:
    """What all the words share says nothing about any, so the mean image goes to zero."""
    projector = Projector("ridge")
    projector.mean_ = np.zeros(weights.shape[1], np.float32)
    projector.layers_ = [(weights.astype(np.float32), (-mean @ weights).astype(np.float32))]
    return projector
