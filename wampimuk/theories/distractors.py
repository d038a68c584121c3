"""The chance that a drawn scene leaves an object out.

Drawing one by one in proportion to p is a race in which object j arrives at Exp(1) / p_j. Given the target i, object j
is left out if `size` - 1 others come first: the integral over t of p_j exp(-p_j t) P(that many have arrived by t).
"""

import math

import numpy as np

from wampimuk.base.compiled import compiled

_BATCH = 32  # times taken at once


def left_out(p: np.ndarray, size: int) -> np.ndarray:
    """(targets, others), for one situation. The trapezoid rule in log t is right to about one part in 10^10."""
    absent = np.zeros((len(p), len(p)))
    if len(p) <= size:
        return absent
    step = min(0.25, 0.65 / math.sqrt(size))
    logs = np.arange(-32 / size - 1, math.log((45 + 2 * size) / p.min()), step)
    for first in range(0, len(logs), _BATCH):
        expected = np.outer(p, np.exp(logs[first : first + _BATCH]))
        late = np.exp(-expected)
        _add_times(-np.expm1(-expected), late, step * expected * late, size - 1, absent)
    return np.maximum(absent, 1e-150)  # what can happen must not round to never


@compiled
def _add_times(come: np.ndarray, late: np.ndarray, weights: np.ndarray, needed: int, absent: np.ndarray) -> None:
    """The first three are (objects, times): the chances of having arrived and of not, and the integral's weights."""
    objects, times = come.shape
    after = np.zeros((objects, needed + 1, times))  # the chance that at least k of the later objects have arrived
    for j in range(objects - 1, -1, -1):
        for t in range(times):
            after[j, 0, t] = 1
            for k in range(1, (needed + 1) * (j + 1 < objects)):
                after[j, k, t] = come[j + 1, t] * after[j + 1, k - 1, t] + late[j + 1, t] * after[j + 1, k, t]
    # Two distributions of a count, stopped at `needed`: of the objects before i, and of those before j but for i.
    counts, enough = np.zeros((2, needed + 1, times)), np.zeros(times)
    for t in range(times):
        counts[0, 0, t] = 1
    for i in range(objects):
        for j in range(i, objects):
            count = counts[min(j - i, 1)]
            if j == i:
                for k in range(needed + 1):
                    for t in range(times):
                        counts[1, k, t] = count[k, t]
            else:
                for k in range(needed + 1):
                    for t in range(times):
                        enough[t] += count[k, t] * after[j, needed - k, t]
                one = other = 0.0
                for t in range(times):
                    one, other, enough[t] = one + enough[t] * weights[j, t], other + enough[t] * weights[i, t], 0
                absent[i, j] += one
                absent[j, i] += other
            for k in range(needed - 1, -1, -1):
                for t in range(times):
                    count[k + 1, t] += count[k, t] * come[j, t]
                for t in range(times):
                    count[k, t] *= late[j, t]
