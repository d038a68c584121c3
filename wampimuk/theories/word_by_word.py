"""The theory of a learner whose state for a word depends only on that word's own hearings.

With one label a trial and a fixed mix, words are independent on the Poisson clock, and each one's hearings are
independent and alike. So all that matters of a word is its hearing curve. That comes from a Markov chain where there is
one, and otherwise from the learner itself, played through the hearings that can still change a word.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from wampimuk.base.progress import progress
from wampimuk.theories import equal_words
from wampimuk.theories.conditions import Conditions, History, Settling
from wampimuk.theories.curve_times import Basis, CurveTime, SampledTime, median_error
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.hearing_curves import HearingCurves, curves_error, estimated_curves, shared_curve
from wampimuk.theories.interface import Theory
from wampimuk.theories.mixes.curve_mix import curve_mix
from wampimuk.theories.mixes.hearing_mix import hearing_mix
from wampimuk.theories.mixes.pair_mix import slowest_pairs_mix

PATIENCE = 32
"""Where the theory is approximate, a word is taken as settled once it has been known through this many hearings."""

_ERROR = 0.01  # lifetimes are added until the median's standard error is this share of it, or there are no more
_APPROXIMATE_ERROR = 0.02  # an approximation is not worth more
_FEWEST_LIFETIMES = 4
_ENOUGH_TO_JUDGE = 20  # lifetimes, before their own spread is trusted to say that they are enough
_CONFIRMATIONS = 1000  # the most that a chain tells apart
_BY_CHAIN = "From the exact hearing curve of a word among equal ones, which is a Markov chain."


@dataclass(frozen=True)
class WordByWord(Theory):
    steady: bool = False  # a word that is known stays known
    recall: Callable[[np.ndarray], np.ndarray] | None = None  # if it keeps one guess: its chances, by confirmations
    caveat: str = ""  # why it is only an approximation for this learner, if it is

    plays_learner = True
    plans_for = "pairs"

    @property
    def settling(self) -> Settling:
        return Settling(patience=PATIENCE) if self.caveat else Settling(self.steady)

    def time(self, conditions: Conditions, mix: np.ndarray) -> LearningTime | None:
        """Where words can be lost, the goal may be touched before it is held, so the time is that of the histories."""
        if conditions.goal > conditions.learnable:
            return None
        p = conditions.marginal(mix)
        counted = conditions.counted
        exact = self._exact_curves(conditions)
        if exact and self.steady:
            return CurveTime(p[counted], exact.of(counted), conditions.goal, Basis("approximate", _BY_CHAIN))
        histories = self._histories(conditions, mix, p)
        if not histories:
            return None
        curves = (exact or estimated_curves(histories, len(p))).of(counted)
        basis = self._basis(len(histories), self._error(histories, p), exact is not None)
        if self.steady:
            return CurveTime(p[counted], curves, conditions.goal, basis)
        return SampledTime(partial(curves.known_after, p[counted]), conditions.goal, basis, _times(histories))

    def best_mix(self, conditions: Conditions, median: bool) -> np.ndarray:
        """It is always for the median time, as the rarest word's chance bounds nothing here."""
        start = slowest_pairs_mix(conditions) if conditions.world.whole else hearing_mix(conditions, 1, median=False)
        return curve_mix(conditions, self.settling, start)

    def _chain(self, words: int, distractors: int) -> Iterator[float] | None:
        if self.recall is None:
            return None
        recall = np.minimum(self.recall(np.arange(_CONFIRMATIONS)), 1)
        if recall[-1] < 1:  # it never settles
            return None
        return equal_words.verification(words, distractors, recall[: recall.argmax() + 1])

    def _exact_curves(self, conditions: Conditions) -> HearingCurves | None:
        words = len(conditions.world.words)
        scene_size = conditions.options.scene_size
        if scene_size >= words or not conditions.world.derived(equal_words.are_equal):
            return None
        chain = self._chain(words, scene_size - 1)
        return shared_curve(chain, words) if chain else None

    def _histories(self, conditions: Conditions, mix: np.ndarray, p: np.ndarray) -> list[History]:
        """Enough for the error that is aimed at; or none, if they are too costly or may not reach the goal."""
        aim = _APPROXIMATE_ERROR if self.caveat else _ERROR
        histories = []
        wanted = _ENOUGH_TO_JUDGE
        with progress("Hearing the words", None, minor=True):
            for history in conditions.histories(mix, self.settling):
                if math.isinf(history.time):
                    return []
                histories.append(history)
                if len(histories) == wanted:
                    too_great = self._error(histories, p) / aim
                    if too_great <= 1:
                        break
                    wanted = math.ceil(wanted * min(1.05 * too_great**2, 2))
        return histories if len(histories) >= _FEWEST_LIFETIMES else []

    def _error(self, histories: list[History], p: np.ndarray) -> float:
        return curves_error(histories, p) if self.steady else median_error(_times(histories))

    def _basis(self, histories: int, error: float, by_chain: bool) -> Basis:
        if by_chain:
            method = "The vocabulary is from a Markov chain, and the time from"
        elif self.steady:
            method = "From hearing curves, estimated from"
        else:
            method = "The vocabulary is from hearing curves. Those and the time are estimated from"
        method += f" {histories:,} simulated histories of each word, to a standard error of {error:.1%} in the median."
        if self.caveat:
            return Basis("approximate", f"{method} It is an approximation: {self.caveat}.", error)
        return Basis("estimated", method, error)


def _times(histories: list[History]) -> np.ndarray:
    return np.array([each.time for each in histories])
