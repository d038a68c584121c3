"""The time of a learner that needs several effective hearings of each word, under fixed word probabilities.

On the Poisson clock a word's effective hearings are a Poisson process, so its time, in effective exposure, is gamma.
"""

from typing import Any

import numpy as np
from scipy import special

from wampimuk.envs.learner import Accrual
from wampimuk.envs.theory.distribution import LearningTime, few_enough


def exposure(accrual: Accrual, time: Any) -> np.ndarray:
    """The integral, up to `time`, of each word's chance that a hearing is effective."""
    if not accrual.growth:
        return accrual.chances * time
    power, full = 1 + accrual.growth, _full(accrual)
    rising = np.minimum(time, full)
    return accrual.chances * accrual.at * (rising / accrual.at) ** power / power + time - rising


def time_for(accrual: Accrual, needed: np.ndarray) -> np.ndarray:
    """The inverse of `exposure`."""
    if not accrual.growth:
        return needed / accrual.chances
    power, full = 1 + accrual.growth, _full(accrual)
    rising = accrual.at * (needed * power / accrual.chances / accrual.at) ** (1 / power)
    return np.where(rising <= full, rising, needed + full * (1 - 1 / power))


def _full(accrual: Accrual) -> np.ndarray:
    """When each chance reaches 1."""
    return accrual.at * np.exp(np.minimum(-np.log(accrual.chances) / accrual.growth, 200))


class AccrualTime(LearningTime):
    """`mean` and `sd` are exact unless the chance grows, which follows the trials and is here read off the clock."""

    def __init__(self, p: Any, coverage: float, accrual: Accrual) -> None:
        super().__init__(p, coverage)
        self.accrual, self.exact = accrual._replace(chances=accrual.chances[p > 0]), False
        self._p, self._least = p[p > 0], self.goal * accrual.hits

    def clock_cdf(self, time: float) -> float:
        lacking = special.gammaincc(self.accrual.hits, self._p * exposure(self.accrual, time))
        lacking = lacking[lacking > 1e-20]
        return few_enough(lacking, self._spare) if self._spare else float(np.prod(1 - lacking))

    @property
    def _longest(self) -> float:
        return float(time_for(self.accrual, special.gammainccinv(self.accrual.hits, 1e-30) / self._p).max())

    def expected_known(self, trials: np.ndarray) -> np.ndarray:
        """The effective hearings are binomial, exactly so without growth."""
        return np.array([self._known(t) if t >= self.accrual.hits else 0.0 for t in np.atleast_1d(trials)])

    def _known(self, trials: float) -> float:
        hits = self.accrual.hits
        return special.betainc(hits, trials - hits + 1, self._p * exposure(self.accrual, trials) / trials).sum()
