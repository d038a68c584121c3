"""From events on a Poisson clock to the trials on which they fall.

Let trials arrive as a Poisson process of rate 1. Words are then heard independently, so the hearings that matter can be
drawn word by word. Between those, the trials that teach nothing are a Poisson count.
"""

import numpy as np

MOST = 4e18  # NumPy's Poisson stops near 9e18, and anything this long is past the greatest max_trials


def count_trials(repeats: np.ndarray) -> np.ndarray:
    """The trial of each event, from the trials that pass between it and the last; or 0 if that is too late to count."""
    return np.where(np.cumsum(repeats, dtype=float) > MOST, 0, np.cumsum(repeats + 1))
