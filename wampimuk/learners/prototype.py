"""A learner that sees only regions, and is never told which object is which."""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array

from wampimuk.base.errors import InputError, check_choice, check_number
from wampimuk.learners.interface import Learner, LearnerTraits, Setting, Trials
from wampimuk.spaces.matrices import unit

_BATCH_SHARE = 0.02  # of the trials so far
_LONGEST_BATCH = 256
_REFIT_GROWTH = 4 / 3  # the projector is fitted again each time that the trials have grown by this factor
_DOUBT = 3  # a word heard n times counts n / (n + this) in that fit
_PENALTY = 1.0


class _Pairs(NamedTuple):
    """Each word of a batch of trials with each region of its scene."""

    hearings: np.ndarray  # (pairs,) numbered through the batch
    words: np.ndarray
    regions: np.ndarray  # numbered through the batch
    places: np.ndarray  # of the region in its scene


class Prototype(Learner):
    """Keeps a picture of each word, and attends to the regions that fit it and that other words do not explain.

    A word's picture m is the unit sum of the regions that it attended to, and of one that the projector makes from its
    text vector. When the word w is heard with the regions x, and s is each word's share of the hearings so far:

        a(x) in proportion to exp(focus * m(w) . x) / sum over words v of s(v) exp(focus * m(v) . x)
        sum(w) += sum over x of a(x) x

    The projector is a ridge regression from the words' text vectors to their sums. Trials are taken in batches of a
    fiftieth of those so far, through which the pictures stand still. No region is kept after its batch.

    Args:
        projector: true; false for none; or shuffled, the control, for one that is fitted on shuffled pairs.
        told: Attend to the right region alone, which gives the ceiling.
        text: A word's text vector is the "full" one from the corpus, or the sum of the sentences "heard" with it.
        focus: How sharply attention follows the fit.
    """

    traits = LearnerTraits(regions=True, choice="strongest")

    def __init__(self, projector: bool | str = True, told: bool = False, text: str = "full", focus: float = 8) -> None:
        if projector not in (True, False, "shuffled"):
            raise InputError(f"projector must be true, false or shuffled, not {projector!r}")
        if told not in (True, False):
            raise InputError(f"told must be true or false, not {told!r}")
        self.projector = projector
        self.told = bool(told)
        self.text = check_choice("text", text, ("full", "heard"))
        self.focus = check_number("focus", focus, 0, 40)
        self.traits = LearnerTraits(regions=True, choice="strongest", told=self.told)

    def reset(self, setting: Setting, rng: np.random.Generator) -> None:
        if setting.percepts is None:
            raise InputError("prototype needs a world with images: use creatures, miniplaces or your own with --images")
        self.percepts = setting.percepts
        self._rng = rng
        dimensions = self.percepts.images.shape[1]
        full = self.percepts.vectors
        self.vectors = np.zeros((setting.words, full.shape[1]), np.float32)  # chatter has none
        if self.text == "full":
            self.vectors[: len(self.percepts.words)] = full[: len(self.percepts.words)]
        self.hearings = np.zeros(setting.words)
        self.sums = np.zeros((setting.words, dimensions), np.float32)
        self.weights = np.zeros((full.shape[1], dimensions), np.float32)  # the projector's
        self.pictures = np.zeros_like(self.sums)
        self._trials = 0  # that it has taken in
        self._refit_at = 2.0
        self._waiting: list[Trials] = []
        self._waiting_count = 0

    def score(self, words: np.ndarray, regions: np.ndarray) -> np.ndarray:
        """(words, regions): how well each row of features fits each word."""
        return self.pictures[words] @ regions.T

    def learn(self, trials: Trials) -> None:
        """A batch is as long however the trials are handed over, so nothing that reads the learner can change it."""
        self._waiting.append(trials)
        self._waiting_count += len(trials.words)
        if self._waiting_count < self._batch_size():
            return
        waiting = Trials(*map(np.concatenate, zip(*self._waiting, strict=True)))
        while len(waiting.words) >= self._batch_size():
            size = self._batch_size()
            self._take_in(Trials(*(part[:size] for part in waiting)))
            waiting = Trials(*(part[size:] for part in waiting))
        self._waiting = [waiting]
        self._waiting_count = len(waiting.words)

    def _batch_size(self) -> int:
        return min(max(int(_BATCH_SHARE * self._trials), 1), _LONGEST_BATCH)

    def _take_in(self, batch: Trials) -> None:
        said = batch.words >= 0
        words = batch.words[said]
        heard = np.unique(words)
        self.hearings += np.bincount(words, minlength=len(self.hearings))
        if self.text == "heard":
            sentences = batch.sentences[said]
            np.add.at(self.vectors, words[sentences >= 0], self.percepts.sentences[sentences[sentences >= 0]])
            self._redraw(heard)
        regions = self.percepts.images[batch.images[batch.images >= 0]]
        pairs = _pairs(batch)
        if self.told:
            attention = (pairs.places == batch.referents[said][pairs.hearings]).astype(np.float32)
        else:
            attention = self._attend(pairs, regions, batch.weights[batch.images >= 0])
        rows = np.searchsorted(heard, pairs.words)
        self.sums[heard] += csr_array((attention, (rows, pairs.regions)), (len(heard), len(regions))) @ regions
        self._trials += len(batch.words)
        if self.projector and self._trials >= self._refit_at:
            self._refit()
            self._redraw(np.arange(len(self.sums)))
        else:
            self._redraw(heard)

    def _attend(self, pairs: _Pairs, regions: np.ndarray, cues: np.ndarray) -> np.ndarray:
        """(pairs,) the share of each hearing's attention that each region gets."""
        familiar = np.flatnonzero(self.hearings)
        fits = np.exp(self.focus * self.score(familiar, regions))
        explained = self.hearings[familiar].astype(np.float32) @ fits
        claims = fits[np.searchsorted(familiar, pairs.words), pairs.regions] * (cues / explained)[pairs.regions]
        return (claims / np.bincount(pairs.hearings, claims)[pairs.hearings]).astype(np.float32)

    def _refit(self) -> None:
        self._refit_at = _REFIT_GROWTH * self._trials
        words = np.flatnonzero(self.sums.any(axis=1) & self.vectors.any(axis=1))
        vectors = unit(self.vectors[words])
        if self.projector == "shuffled":
            vectors = self._rng.permutation(vectors)
        hearings = self.hearings[words]
        weighted = vectors.T * (hearings / (hearings + _DOUBT))
        scatter = weighted @ vectors + _PENALTY * np.eye(len(weighted))
        self.weights = linalg.solve(scatter, weighted @ unit(self.sums[words]), assume_a="pos").astype(np.float32)

    def _redraw(self, words: np.ndarray) -> None:
        self.pictures[words] = unit(self.sums[words] + unit(self.vectors[words] @ self.weights))


def _pairs(batch: Trials) -> _Pairs:
    trials, _ = np.nonzero(batch.words >= 0)
    shown = batch.images >= 0
    hearings, places = np.nonzero(shown[trials])
    first_regions = np.cumsum(shown.sum(axis=1)) - shown.sum(axis=1)
    words = batch.words[batch.words >= 0][hearings]
    return _Pairs(hearings, words, first_regions[trials[hearings]] + places, places)
