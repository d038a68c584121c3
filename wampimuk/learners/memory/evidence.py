"""The cross-modal learner's memory, and its rule for one trial."""

import math
from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.learners.cues import is_heeded, total_weight, weight
from wampimuk.learners.interface import Trial, believe
from wampimuk.learners.memory.associations import Associations, strengthen

# The tallies. A refit is due when the first two meet, and ABSENCE is 1 once a referent has surely been absent.
TRIALS, DUE, TESTED, MISSED, RIVALS, RECURRED, ABSENCE = range(7)
AUTO = 0.0  # in place of a slip
_FAMILIAR = 10  # hearings, after which a word's answer is taken for its referent in judging the noise
_RATE = 0.005  # at which the trust in looks moves


class Evidence(NamedTuple):
    table: Associations
    projected: np.ndarray  # (images, text dimensions) unit rows
    sentences: np.ndarray  # (sentences, text dimensions)
    vectors: np.ndarray  # (words, text dimensions) the sum of each word's sentences so far
    hearings: np.ndarray  # (words,)
    album: np.ndarray  # (objects, any) the first distinct images of each, padded with -1
    tallies: np.ndarray
    likelihoods: np.ndarray  # (scene size,) working space
    trust: np.ndarray  # (1,) the share of hearings on which looks are taken to mean anything
    temperature: float
    slip: float
    # Each word's first hearing, padded with -1.
    first_trial: np.ndarray  # (words,) the trials before it
    first_sentence: np.ndarray  # (words,)
    first_objects: np.ndarray  # (words, scene size)
    first_images: np.ndarray  # (words, scene size)
    first_heeded: np.ndarray  # like first_objects, without those of weight 0
    candidates: np.ndarray  # like first_heeded, but -1 for any that a later scene lacked; kept up until ABSENCE


def hear(memory: Evidence, beliefs: np.ndarray, trial: Trial) -> None:
    size = len(trial.objects)
    slip = memory.slip
    if slip == AUTO:
        slip = _measured_slip(memory.tallies, _count_heeded(trial))
    if memory.album.shape[1]:
        for j in range(size):
            _keep(memory.album[trial.objects[j]], trial.images[j])
    for k in range(len(trial.words)):
        word = trial.words[k]
        sentence = trial.sentences[k]
        if sentence < 0:  # chatter comes with no sentence, so every object fits it alike
            total = total_weight(trial)
            for j in range(size):
                memory.likelihoods[j] = weight(trial, j) / total
        else:
            if not memory.hearings[word]:
                _note_first_hearing(memory, word, sentence, trial)
            elif memory.slip == AUTO and memory.hearings[word] >= _FAMILIAR:
                _tally_noise(memory, word, trial)
            memory.hearings[word] += 1
            _weigh_scene(memory, memory.vectors[word], memory.sentences[sentence], trial)
            if memory.slip == AUTO:
                _discount(memory, word, trial)
        eliminating = sentence >= 0 and memory.slip == AUTO and _eliminate(memory, word, trial)
        for j in range(size):
            if not eliminating or _is_candidate(memory, word, trial.objects[j]):
                strengthen(memory.table, word, trial.objects[j], math.log1p(memory.likelihoods[j] / slip))
        believe(beliefs, word, memory.table.rows[word]["best"])
    memory.tallies[TRIALS] += 1


@inline
def _count_heeded(trial: Trial) -> int:
    count = 0
    for j in range(len(trial.objects)):
        count += weight(trial, j) > 0
    return count


@inline
def _note_first_hearing(memory: Evidence, word: int, sentence: int, trial: Trial) -> None:
    memory.first_trial[word] = memory.tallies[TRIALS]
    memory.first_sentence[word] = sentence
    place = 0
    for j, thing in enumerate(trial.objects):
        memory.first_objects[word, j] = thing
        memory.first_images[word, j] = trial.images[j]
        if weight(trial, j) > 0:
            memory.first_heeded[word, place] = memory.candidates[word, place] = thing
            place += 1


@inline
def _keep(images: np.ndarray, image: int) -> None:
    if images[-1] < 0:
        place = 0
        while images[place] >= 0 and images[place] != image:
            place += 1
        images[place] = image


@inline
def _eliminate(memory: Evidence, word: int, trial: Trial) -> bool:
    """Drop the word's candidates that the scene lacks, and say whether referents may still be always present.

    While they may, only candidates gain. Otherwise a common rival that looks right could stay ahead for good, as its
    absences would be put down to noise.
    """
    if memory.tallies[ABSENCE]:
        return False
    candidates = memory.candidates[word]
    left = 0
    for j in range(len(candidates)):
        if is_heeded(trial, candidates[j]):
            left += 1
        else:
            candidates[j] = -1
    memory.tallies[ABSENCE] = left == 0
    return left > 0


@inline
def _is_candidate(memory: Evidence, word: int, thing: int) -> bool:
    found = False
    for candidate in memory.candidates[word]:
        found |= candidate == thing
    return found


@inline
def _discount(memory: Evidence, word: int, trial: Trial) -> None:
    """Mix the likelihoods with blind ones. The mixture follows, by online EM, how well they fit familiar words."""
    trust = memory.trust[0]
    total = total_weight(trial)
    for j, thing in enumerate(trial.objects):
        looked = trust * memory.likelihoods[j]
        memory.likelihoods[j] = looked + (1 - trust) * weight(trial, j) / total
        if memory.hearings[word] > _FAMILIAR and thing == memory.table.rows[word]["best"] and memory.likelihoods[j]:
            memory.trust[0] = min(max(trust + _RATE * (looked / memory.likelihoods[j] - trust), 0.01), 0.99)


@inline
def _measured_slip(tallies: np.ndarray, size: int) -> float:
    """The odds that a referent is absent, times the odds that a rival recurs, over the size of the scene.

    Then 1 + likelihood / slip is the Bayes factor of an object's being there and looking so, against its absence.
    """
    absent = (tallies[MISSED] + 0.5) / (tallies[TESTED] - tallies[MISSED] + 5)
    return absent * (tallies[RECURRED] + 1) / (tallies[RIVALS] - tallies[RECURRED] + 1) / max(size, 1)


@inline
def _tally_noise(memory: Evidence, word: int, trial: Trial) -> None:
    """Note whether the word's answer is there, and whether one rival from its first scene is."""
    answer = memory.table.rows[word]["best"]
    first = memory.first_heeded[word]
    if answer >= 0:
        memory.tallies[TESTED] += 1
        memory.tallies[MISSED] += not is_heeded(trial, answer)
        rival = first[memory.hearings[word] % len(first)]
        if rival >= 0 and rival != answer:
            memory.tallies[RIVALS] += 1
            memory.tallies[RECURRED] += is_heeded(trial, rival)


@inline
def _weigh_scene(memory: Evidence, vector: np.ndarray, sentence: np.ndarray, trial: Trial) -> None:
    """Add a sentence to a word's vector, and set `likelihoods` to a weighted softmax of its cosines with the images."""
    images = trial.images
    length = 0.0
    total = 0.0
    for d in range(len(vector)):
        vector[d] += sentence[d]
        length += vector[d] ** 2
    scale = 1 / (math.sqrt(length) * memory.temperature) if length > 0 else 0.0
    for j in range(len(images)):
        product = 0.0
        for d in range(len(vector)):
            product += vector[d] * memory.projected[images[j], d]
        memory.likelihoods[j] = weight(trial, j) * math.exp(product * scale)  # the least temperature keeps this finite
        total += memory.likelihoods[j]
    for j in range(len(images)):
        memory.likelihoods[j] /= total
