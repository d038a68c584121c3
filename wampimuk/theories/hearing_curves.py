"""Hearing curves: each word's chance of being unknown after each number of its own hearings."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import special

from wampimuk.base.compiled import compiled
from wampimuk.theories.conditions import History

_NEGLIGIBLE = 1e-18  # a chance
_LONGEST_CHAIN = 30_000  # hearings
_MANY = 256  # hearings


class HearingCurves(NamedTuple):
    """Word i's curve is `unknown[start[i] : end[i]]`, from no hearing on. It keeps its last value for ever."""

    unknown: np.ndarray
    start: np.ndarray  # (words,)
    end: np.ndarray  # (words,)

    def of(self, words: np.ndarray) -> "HearingCurves":
        return HearingCurves(self.unknown, self.start[words], self.end[words])

    def unknown_at(self, p: np.ndarray, time: float) -> np.ndarray:
        """Each word's chance of being unknown at a time on the Poisson clock, if it is heard at the rate p."""
        return _averaged(self, p, float(time), False)

    def known_after(self, p: np.ndarray, trials: float) -> np.ndarray:
        """Each word's chance of being known after exactly so many trials."""
        return 1 - _averaged(self, p, float(trials), True)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of the hearings that each word needs. The curves must lie end to end.

        Where a curve ends above 0, that share of the time the word is taken to need `_MANY` more.
        """
        hearings = np.arange(len(self.unknown)) - np.repeat(self.start, self.end - self.start)
        mean = np.add.reduceat(self.unknown, self.start)
        mean_square = np.add.reduceat(self.unknown * (2 * hearings + 1), self.start)
        left = self.unknown[self.end - 1]
        mean += left * _MANY
        mean_square += left * _MANY * (_MANY + 2 * (self.end - self.start))
        return mean, np.maximum(mean_square - mean**2, 0)


def shared_curve(chances: Iterator[float], words: int) -> HearingCurves | None:
    """One curve for all the words, from an endless series that falls to 0; or None if it falls too slowly."""
    unknown = []
    for chance in islice(chances, _LONGEST_CHAIN):
        unknown.append(chance)
        if chance <= _NEGLIGIBLE:
            return HearingCurves(np.array(unknown), np.zeros(words, np.int64), np.full(words, len(unknown)))
    return None


def estimated_curves(histories: Sequence[History], words: int) -> HearingCurves:
    """The share of the histories in which each word is unknown after each number of hearings."""
    changed, signs, hearings, _ = map(np.concatenate, zip(*(each.changes for each in histories), strict=True))
    lengths = np.ones(words, np.int64)
    np.maximum.at(lengths, changed, hearings + 1)
    end = np.cumsum(lengths)
    start = end - lengths
    running = np.cumsum(np.bincount(start[changed] + hearings, signs, end[-1]))
    known = running - np.repeat(running[start], lengths)
    return HearingCurves(1 - known / len(histories), start, end)


def curves_error(histories: Sequence[History], p: np.ndarray) -> float:
    """The standard error, as a share, of the median time that these histories' curves give, if words stay known.

    By the delta method it is that of the vocabulary at the median, over the vocabulary's slope in log time.
    """
    median = np.median([each.time for each in histories])
    vocabularies = []
    slopes = []
    for (words, _, hearings, _), _ in histories:
        expected = p[words] * median
        vocabularies.append(special.gammainc(hearings, expected).sum())
        slopes.append(np.exp(special.xlogy(hearings, expected) - expected - special.gammaln(hearings)).sum())
    return float(np.std(vocabularies, ddof=1) / math.sqrt(len(histories)) / np.mean(slopes))


@compiled
def _averaged(curves: HearingCurves, p: np.ndarray, time: float, binomial: bool) -> np.ndarray:
    """Each curve's mean over its word's number of hearings, which is Poisson or else binomial."""
    means = np.empty(len(p))
    for word in range(len(p)):
        if word and p[word] == p[word - 1] and curves.start[word] == curves.start[word - 1]:
            means[word] = means[word - 1]
            continue
        curve = curves.unknown[curves.start[word] : curves.end[word]]
        last = len(curve) - 1
        expected = p[word] * time
        if expected - 10 * math.sqrt(expected) - 40 > last:
            means[word] = curve[last]
            continue
        # The chances of the counts are found as ratios, outwards from the likeliest.
        odds = p[word] / max(1 - p[word], 1e-300)
        mode = int(expected)
        total = 1.0
        weighted = curve[min(mode, last)]
        chance = 1.0
        count = mode
        while chance > _NEGLIGIBLE:
            chance *= (max(time - count, 0.0) * odds if binomial else expected) / (count + 1)
            count += 1
            total += chance
            weighted += chance * curve[min(count, last)]
        chance = 1.0
        count = mode
        while chance > _NEGLIGIBLE and count > 0:
            chance *= count / ((time - count + 1) * odds if binomial else expected)
            count -= 1
            total += chance
            weighted += chance * curve[min(count, last)]
        means[word] = weighted / total
    return means
