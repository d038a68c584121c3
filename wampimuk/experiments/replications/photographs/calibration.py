"""The theory of variety, calibrated on played lifetimes so that it predicts a vocabulary. It knows the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from wampimuk.theories.variety import effective_photographs, independent_views
from wampimuk.worlds.world import World

_EASE_SPREAD = 1.3  # the prior's standard deviation of a word's ease, in log odds
_FEWEST_VIEWS = 0.3  # a word that was never heard still gets a picture from its text


@dataclass(frozen=True)
class Calibrated:
    """The log odds that a word is known are its `ease`, plus `slope` times the logarithm of its independent views."""

    world: World
    ease: np.ndarray  # (words,)
    slope: float
    worth: float  # of a photograph, in independent views: those of one place are alike

    def log_odds(self, mix: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """(trials, words)."""
        hearings = np.outer(trials, self.world.marginal(mix))
        views = independent_views(hearings, self.worth * effective_photographs(self.world, mix))
        return self.ease + self.slope * np.log(views + _FEWEST_VIEWS)

    def vocabulary(self, mix: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """The expected share of the words that is known after each number of trials."""
        return expit(self.log_odds(mix, trials)).mean(axis=1)


def calibrate(world: World, trials: np.ndarray, played: Sequence[tuple[np.ndarray, np.ndarray]]) -> Calibrated:
    """`played` has mixes, each with (trials, words) shares of its lifetimes in which the word was known."""
    weight = 4 / len(trials)  # a lifetime's readings are far from independent, so they count as only a few

    def model(values: np.ndarray) -> Calibrated:
        return Calibrated(world, values[3:] + values[0], values[1], np.exp(values[2]))

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log posterior, and its gradient."""
        nudged = values.copy()
        nudged[2] += 1e-6
        total = (values[3:] ** 2).sum() / (2 * _EASE_SPREAD**2)
        gradient = np.r_[0, 0, 0, values[3:] / _EASE_SPREAD**2]
        for mix, known in played:
            odds = model(values).log_odds(mix, trials)
            log_views = replace(model(values), ease=np.zeros(1), slope=1).log_odds(mix, trials)
            by_worth = (model(nudged).log_odds(mix, trials) - odds) / 1e-6
            errors = weight * (expit(odds) - known)
            total += weight * (np.logaddexp(0, odds) - known * odds).sum()
            gradient += np.r_[errors.sum(), (errors * log_views).sum(), (errors * by_worth).sum(), errors.sum(axis=0)]
        return total, gradient

    start = np.r_[-2, 1, 0, np.zeros(len(world.words))]
    bounds = [(-10, 10)] * len(start)
    return model(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x)
