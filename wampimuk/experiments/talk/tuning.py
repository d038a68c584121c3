"""Chooses a learner's parameters and its cut on the gold lexicon: on all the words, and without each fold of them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from wampimuk.base.progress import progress
from wampimuk.envs.trials.corpus import Corpus
from wampimuk.experiments.fitting.families import Family
from wampimuk.experiments.fitting.search import Ranges
from wampimuk.experiments.talk.listening import Listener


class Choice(NamedTuple):
    parameters: dict[str, float]
    cut: float | None  # with none, the learner's answers are its lexicon


class Folds(NamedTuple):
    """Every word is in one, from 1 up. Fold 0 is empty, so leaving it out leaves everything."""

    words: np.ndarray  # (the corpus's words,) each one's fold
    left: np.ndarray  # (folds + 1,) the gold pairs that are not in each


def make_folds(corpus: Corpus, count: int, seed: int) -> Folds:
    """The gold words are dealt out first, so that each fold has its share. With a count of 0 there is only fold 0."""
    rng, pairs = np.random.default_rng(seed), Counter(word for word, _ in corpus.pairs)
    words = sorted({*corpus.gold.words, *pairs})
    heard = {word for word, _ in corpus.possible}
    dealt = sorted(
        (words[k] for k in rng.permutation(len(words))), key=lambda word: (word not in heard, word not in pairs)
    )
    fold = {word: k % max(count, 1) + 1 for k, word in enumerate(dealt)}
    left = [sum(size for word, size in pairs.items() if fold[word] != k) for k in range(count + 1)]
    return Folds(np.array([fold[word] for word in corpus.gold.words]), np.array(left))


def tune(family: Family, listener: Listener, folds: Folds, cut: float | None, runs: int, seed: int) -> list[Choice]:
    """The best choice with each fold left out. A `cut` that is given stays.

    F moves in steps, and is noisy, so the ranges are only scanned. The points do not depend on the gold lexicon, so all
    the folds can share them. The learner's defaults come first, and win a tie.
    """
    points: list[dict[str, float]] = [{}]
    if family.bounds:
        ranges = Ranges(family.bounds, seed)
        points += [{name: _printed(value) for name, value in ranges.parameters(each).items()} for each in ranges.points]
    best = [(-1.0, Choice({}, cut))] * len(folds.left)
    with progress(f"Tuning {family.named({})}", len(points) * runs, minor=True) as advance:
        for parameters in points:
            pairs = listener.hear(family.make(**parameters), runs, cut, advance, searching=True)
            pairs = pairs.where(np.argsort(pairs.scores))
            fold = folds.words[pairs.words]
            for k, gold in enumerate(folds.left):
                f, chosen = best_cut(pairs.scores[fold != k], pairs.right[fold != k], gold * runs, cut)
                if f > best[k][0]:
                    best[k] = f, Choice(parameters, chosen)
    return [choice for _, choice in best]


def best_cut(scores: np.ndarray, right: np.ndarray, gold: int, given: float | None = None) -> tuple[float, float]:
    """The best F of these scores, which rise, and its cut: midway between a right pair's score and the next below."""
    hits = scores[right]
    if given is not None or not len(hits):
        cuts = np.array([given or 0.0])
    else:
        levels = np.unique(hits)
        below = np.searchsorted(scores, levels) - 1
        floor = 0 if scores[0] > 0 else scores[0] - 2
        cuts = np.array([_printed(each) for each in (levels + np.where(below < 0, floor, scores[below])) / 2])
    kept, found = (len(each) - np.searchsorted(each, cuts, "right") for each in (scores, hits))
    f = 2 * found / (kept + gold)
    return float(f.max()), float(cuts[f.argmax()])


def _printed(value: float) -> float:
    """As `Family.named` writes it, so that what is printed gives the same lexicon again."""
    return float(f"{value:.6g}")
