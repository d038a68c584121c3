"""The linear programme of Hidaka et al. (2017): the mix q that maximises min(Pq).

It is solved as a covering problem, minimise sum(x) with Px >= 1, whose answer is q = x / sum(x). HiGHS drops tiny
coefficients and forgives tiny shortfalls without a word, so each row is scaled to a largest entry of 1, shortfalls are
made good afterwards, and the result is checked against a bound from the dual, on the unscaled P.
"""

from dataclasses import dataclass
from typing import NamedTuple

import highspy
import numpy as np
from scipy.sparse import csr_array

from wampimuk.base.errors import InputError
from wampimuk.worlds.world import World

GAP = 1e-6
"""How far, as a share, a verified value may lie under its dual bound."""


@dataclass(frozen=True, eq=False)
class Solution:
    mix: np.ndarray  # (situations,) q
    value: float  # min(Pq)
    dual_bound: float  # no mix does better than this
    binding: np.ndarray  # the words that hold the value down

    @property
    def verified(self) -> bool:
        return self.value >= self.dual_bound * (1 - GAP)


class Maximin(NamedTuple):
    """The mix that makes the least rate greatest, and what there was to gain."""

    best: Solution
    passive: float  # the least rate if every situation is visited alike


def plan_world(world: World) -> Solution:
    """The optimal mix, or an error if it cannot be verified."""
    return verified(solve(world.by_word))


def verified(solution: Solution) -> Solution:
    if not solution.verified:
        raise InputError(
            f"cannot verify the optimal mix: the solver reached min(Pq) = {solution.value:.6g}, "
            f"but its dual bound is {solution.dual_bound:.6g}"
        )
    return solution


def solve_iterated(matrix: csr_array) -> Solution:
    """The paper's appendix: start from the first situation, and add the least likely word, one at a time."""
    return solve(matrix, np.argmin(matrix[:, [0]].toarray(), axis=0), per_round=1)


def solve(matrix: csr_array, first: np.ndarray | None = None, per_round: int | None = None) -> Solution:
    """Maximise min(matrix @ q), for a matrix with no empty row.

    Given `first`, it starts from those rows alone, and adds the `per_round` worst-served others until none falls short.
    Each round is warm-started from the last.
    """
    rows, columns = matrix.shape
    peak = np.maximum.reduceat(matrix.data, matrix.indptr[:-1])
    scaled = csr_array(
        (matrix.data / np.repeat(peak, np.diff(matrix.indptr)), matrix.indices, matrix.indptr), matrix.shape
    )
    need = peak.min() / peak

    solver = highspy.Highs()
    for option, value in _SOLVER.items():
        solver.setOptionValue(option, value)
    if first is not None:
        solver.setOptionValue("presolve", "off")  # it would leave the next round no basis to start from
    solver.addVars(columns, np.zeros(columns), np.full(columns, np.inf))
    solver.changeColsCost(columns, np.arange(columns, dtype=np.int32), np.ones(columns))
    chosen = np.empty(0, np.int64)
    adding = np.arange(rows) if first is None else first
    while len(adding):
        part = scaled[adding]
        solver.addRows(
            len(adding), need[adding], np.full(len(adding), np.inf), part.nnz, part.indptr, part.indices, part.data
        )
        chosen = np.concatenate([chosen, adding])
        solver.run()
        answer = solver.getSolution()
        x = np.maximum(answer.col_value, 0)
        served = scaled @ x / need
        served[chosen] = np.inf
        short = np.flatnonzero(served < 1 - 1e-9)
        adding = short[np.argsort(served[short], kind="stable")[:per_round]]

    shortfall = need - scaled @ x
    short = np.flatnonzero(shortfall > 0)
    top_up = np.zeros(columns)
    np.maximum.at(top_up, scaled[short].argmax(axis=1) if len(short) else short, shortfall[short])
    mix = (x + top_up) / (x + top_up).sum()

    # For any weights y on the words, min(Pq) <= y.Pq <= max(P'y).
    y = np.zeros(rows)
    y[chosen] = np.maximum(answer.row_dual, 0) * need[chosen]
    dual_bound = (matrix.T @ y).max() / y.sum() if y.any() else peak.min()
    return Solution(mix, float((matrix @ mix).min()), float(dual_bound), np.flatnonzero(y))


_SOLVER: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "small_matrix_value": 1e-12,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-9,
}
