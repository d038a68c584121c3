"""Chooses a learner's parameters and its cut on the gold lexicon: on all the words, and without each fold of them."""

from collections import Counter
from collections.abc import Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from wampimuk.base.progress import track
from wampimuk.engine.sources.corpus import Corpus
from wampimuk.experiments.searching.folds import deal
from wampimuk.experiments.searching.parameter_space import ParameterSpace
from wampimuk.experiments.searching.search import Objective, Score, Search
from wampimuk.experiments.talk.listening import hear
from wampimuk.experiments.trials.participants import Participants


class Choice(NamedTuple):
    parameters: dict[str, float]
    cut: float | None  # with none, the learner's answers are its lexicon


class Folds(NamedTuple):
    """Every word is in one, from 1 up. Fold 0 is empty, so leaving it out leaves everything."""

    words: np.ndarray  # (the corpus's words,) each one's fold
    left: np.ndarray  # (folds + 1,) the gold pairs that are not in each


def make_folds(corpus: Corpus, count: int, seed: int) -> Folds:
    """The gold words are dealt out first, so that each fold has its share. With a count of 0 there is only fold 0."""
    pairs = Counter(word for word, _ in corpus.pairs)
    heard = {word for word, _ in corpus.possible}
    words = sorted({*corpus.gold.words, *pairs})
    fold = deal(words, count, seed, lambda word: (word not in heard, word not in pairs))
    left = [sum(size for word, size in pairs.items() if fold[word] != k) for k in range(count + 1)]
    return Folds(np.array([fold[word] for word in corpus.gold.words]), np.array(left))


def tune(
    space: ParameterSpace, corpus: Corpus, participants: Participants, folds: Folds, cut: float | None, seed: int
) -> list[Choice]:
    """The best choice with each fold left out. A `cut` that is given stays, and the learner's defaults win a tie."""

    @cache
    def choices(settings: tuple[tuple[str, float], ...]) -> list[tuple[float, Choice]]:
        """For each fold that is left out, the F of these parameters with their best cut."""
        pairs = hear(corpus, participants, space.make(**dict(settings)), cut)
        pairs = pairs.where(np.argsort(pairs.scores))
        fold = folds.words[pairs.words]
        found = []
        for k, gold in enumerate(folds.left):
            f, chosen = best_cut(pairs.scores[fold != k], pairs.right[fold != k], gold * participants.count, cut)
            found.append((f, Choice(dict(settings), chosen)))
        return found

    def tried(left_out: int, parameters: Mapping[str, float]) -> tuple[float, Choice]:
        return choices(tuple((name, _printed(value)) for name, value in parameters.items()))[left_out]

    def score(left_out: int, parameters: Mapping[str, float]) -> Score:
        """In gold pairs, so that starts agree when they are within half a pair."""
        return Score(tried(left_out, parameters)[0] * folds.left[left_out])

    best = []
    for left_out in track(range(len(folds.left)), f"Tuning {space.label}", len(folds.left), minor=True):
        # F moves in steps, so it is searched as a simulated score is.
        objective = Objective(partial(score, left_out), space.bounds, space.defaults(), exact=False)
        found = Search(objective, seed).best().parameters
        best.append(max(tried(left_out, {}), tried(left_out, found), key=lambda each: each[0])[1])
    return best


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
    """As `ParameterSpace.spec` writes it, so that what is printed gives the same lexicon again."""
    return float(f"{value:.6g}")
