"""Choosing a projector and a temperature by letting some seed words stand in for new ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import log_softmax

from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import Projector
from wampimuk.worlds.grounding import Seed

_FOLDS, _TRIALS, _SCENE = 4, 2000, 5
_TEMPERATURES = np.geomspace(0.02, 5, 49)


def calibrate(
    seed: Seed, projectors: Sequence[Projector], rng: np.random.Generator, scenes: int = _TRIALS
) -> tuple[Projector, float]:
    """The projector and temperature under which held-out words' referents are likeliest, after one sentence."""
    draws = int(rng.integers(2**63))  # every projector meets the same trials
    cosines = [held_out_cosines(seed, each, np.random.default_rng(draws), scenes) for each in projectors]
    fit = np.array([log_softmax(each / _TEMPERATURES[:, None, None], axis=2)[:, :, 0].mean(axis=1) for each in cosines])
    best, temperature = np.unravel_index(fit.argmax(), fit.shape)
    return projectors[int(best)], float(_TEMPERATURES[temperature])


def held_out_cosines(seed: Seed, like: Projector, rng: np.random.Generator, scenes: int) -> np.ndarray:
    """(trials, scene size), the referent first, in scenes of words that the projector was not trained on."""
    count = len(seed.words)
    folds = np.array_split(rng.permutation(count), min(_FOLDS, count // 2))
    size, trials = min(_SCENE, len(folds[-1])), []
    for held in folds:
        out = np.isin(seed.pairs[:, 1], held)
        projected = unit(replace(seed, pairs=seed.pairs[~out]).train(like).predict(seed.images))
        images = {word: seed.pairs[seed.pairs[:, 1] == word, 0] for word in held}
        sentences = {word: seed.sentences[seed.spoken == word] for word in held}
        for _ in range(scenes):
            scene = rng.permutation(held)[:size]
            said = sentences[scene[0]]
            shown = [images[word][rng.integers(len(images[word]))] for word in scene]
            trials.append(projected[shown] @ unit(said[rng.integers(len(said))]))
    return np.array(trials)
