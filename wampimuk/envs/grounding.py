"""What a grounded world adds: images of each object and sentences for each word."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Grounding:
    """Pair i's images are the rows `image_rows[image_start[i]:image_start[i + 1]]` of `percepts`; sentences likewise.

    Learners get `percepts` alone, so its rows must be in an order that says nothing about the pairs.
    """

    percepts: Any
    image_start: np.ndarray  # (words + 1,)
    image_rows: np.ndarray
    sentence_start: np.ndarray  # (words + 1,)
    sentence_rows: np.ndarray
