"""The linear programme, against closed forms and against SciPy's solver on the problem as the paper states it."""

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array

import wampimuk
from wampimuk.theories.mixes import maximin_mix as programme


def direct(matrix):
    words, situations = matrix.shape
    total = np.append(np.ones(situations), 0)
    return -linprog(total - 1, np.c_[-matrix, np.ones(words)], np.zeros(words), total[None], [1]).fun


@pytest.mark.parametrize("name", ["permuted:words=80,situations=12", "sunlike:words=150,situations=25", "zipf:words=9"])
def test_direct_and_iterated_programmes_agree(name):
    matrix = wampimuk.load_world(name).by_word
    expected = direct(matrix.toarray())
    for solution in (programme.solve(matrix), programme.solve_iterated(matrix)):
        assert solution.verified
        assert [solution.value, solution.dual_bound, (matrix @ solution.mix).min()] == pytest.approx([expected] * 3)
        assert solution.mix.sum() == pytest.approx(1) and solution.mix.min() >= 0


def test_coefficients_that_highs_would_drop():
    assert programme.solve(csr_array(np.diag([5e-10, 1.5e-9]))).mix == pytest.approx([0.75, 0.25])


def test_probabilities_from_1e_minus_12_to_1():
    """Each situation has one word of its own, so the best mix goes as one over that word's probability."""
    rare = np.geomspace(1e-12, 1, 13)
    found = wampimuk.plan(np.vstack([np.diag(rare), 1 - rare]))
    assert list(found.mix.values()) == pytest.approx(1 / rare / (1 / rare).sum(), rel=1e-6, abs=0)
    assert found.p_min_optimal == pytest.approx(1 / (1 / rare).sum(), rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(20))
def test_random_worlds_of_that_span_are_verified(seed):
    rng = np.random.default_rng(seed)
    counts = 10 ** rng.uniform(-12, 0, (40, 10)) * (rng.random((40, 10)) < 0.25)
    world = wampimuk.load_world(counts)
    found, matrix = wampimuk.plan(world), world.probabilities.toarray()
    assert (matrix @ list(found.mix.values())).min() == pytest.approx(found.dual_bound, rel=1e-6, abs=0)
    nearby = np.array(list(found.mix.values())) * rng.lognormal(0, 0.1, (200, matrix.shape[1])) + 1e-20
    assert (nearby / nearby.sum(axis=1, keepdims=True) @ matrix.T).min(axis=1).max() <= found.dual_bound


def test_an_answer_that_cannot_be_verified_is_refused(monkeypatch):
    monkeypatch.setitem(programme._SOLVER, "simplex_iteration_limit", 2)
    with pytest.raises(wampimuk.InputError, match="cannot verify"):
        wampimuk.plan("permuted:words=80,situations=12")
