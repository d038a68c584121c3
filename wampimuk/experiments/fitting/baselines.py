"""What a learner must beat: guessing, and favouring targets by constant odds."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from wampimuk.analysis.responses import BASELINES
from wampimuk.experiments.fitting.study import Predicted, Study, filled


def baselines(study: Study, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The constant's odds make it pick targets as often as the group's people did."""
    right, offered, targets = (rows[name].to_numpy(float) for name in ("right", "offered", "targets"))
    scored = ~np.isnan(right) & (targets < offered)
    guessing = targets / offered
    found: dict[str, list[Predicted]] = {name: [] for name in BASELINES}
    for part in study.parts(rows):
        odds = _odds(right[part.fitted & scored], guessing[part.fitted & scored])
        for name, share in zip(BASELINES, (guessing, _favoured(guessing, odds)), strict=True):
            each = np.where(right == 1, share / np.maximum(targets, 1), (1 - share) / np.maximum(offered - targets, 1))
            logs = np.log(np.maximum(each, 1e-300))
            accuracy = np.where(targets > 0, share, np.nan)
            shown = np.flatnonzero(part.predicted)
            found[name].append(Predicted(part.fold > 0, shown, accuracy[shown], logs[shown]))
    return {name: filled(rows, each) for name, each in found.items()}


def _favoured(chances: np.ndarray, odds: float) -> np.ndarray:
    return odds * chances / (odds * chances + 1 - chances)


def _odds(right: np.ndarray, chances: np.ndarray) -> float:
    """Half a response of each kind is added, so that neither is ever impossible."""
    if not len(right):
        return 1.0
    rate = (right.sum() + 0.5) / (len(right) + 1)
    return np.exp(brentq(lambda x: _favoured(chances, np.exp(x)).mean() - rate, -40, 40))
