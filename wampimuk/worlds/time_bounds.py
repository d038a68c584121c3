"""Hidaka et al. (2017), Eqs. 2 and 3. They live here because the environment's default time limit is built on them."""

import math

import numpy as np
from scipy.optimize import brentq


def bound(probability: float, words: int, epsilon: float) -> float:
    """Hidaka et al. (2017), f of Eq. 3: the root of Eq. 2 if all `words` had this probability."""
    if probability >= 1:
        return 1.0  # the formula's limit is 0, but even a certain word takes a trial
    return math.log(-math.expm1(math.log1p(-epsilon) / words)) / math.log1p(-probability)


def log_miss(p: np.ndarray) -> np.ndarray:
    """log(1 - p), kept finite for a word that is heard on every trial."""
    return np.log1p(-np.minimum(p, 1 - 1e-16))


def log_all_heard(log_unheard: np.ndarray) -> float:
    """The log of the chance that no word is unheard, if words are independent."""
    with np.errstate(divide="ignore"):
        near_one = log_unheard > -0.5
        return float(np.log(-np.expm1(log_unheard[near_one])).sum() + np.log1p(-np.exp(log_unheard[~near_one])).sum())


def independent_root(p: np.ndarray, epsilon: float) -> float:
    """Hidaka et al. (2017), the root of Eq. 2: trials by which all but `epsilon` of learners have heard every word."""
    high = bound(p.min(), len(p), epsilon)
    if len(p) == 1:
        return high
    miss, target = log_miss(p), math.log1p(-epsilon)
    low = bound(p.min(), 1, epsilon)  # the rarest word alone
    log_root = brentq(lambda x: log_all_heard(miss * math.exp(x)) - target, math.log(low) - 1, math.log(high) + 1)
    return math.exp(log_root)
