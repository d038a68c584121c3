"""A user's own `njit` helpers have their indices checked, however they were made."""

import sys

import numba
import numpy as np
import pytest

import wampimuk

WORLD, THIS = "permuted:words=8,situations=3", sys.modules[__name__]


@numba.njit
def lazy(values, index):
    values[index] = 1


@numba.njit("void(float64[::1], int64)")
def declared(values, index):
    if index < 0:
        declared(values, -index)
    values[index] = 1


@numba.njit
def recursive(values, index, depth):
    if depth == 0:
        return THIS.lazy(values, index)
    return recursive(values, index, depth - 1)


@numba.njit(parallel=True)
def parallel(values, index):
    for k in numba.prange(index, index + 1):
        values[k] = 1


class Helped(wampimuk.CompiledLearner):
    """Its `helper` writes at `index`, and the others in range."""

    def __init__(self, helper, index):
        self.memory = np.zeros(4), np.eye(4, dtype=np.int64)[helper] * index

    def reset(self, setting, rng):
        pass

    @staticmethod
    def hear(memory, beliefs, trial):
        values, indices = memory
        lazy(values, indices[0])
        declared(values, indices[1])
        recursive(values, indices[2], 2)
        parallel(values, indices[3])
        wampimuk.believe(beliefs, trial.words[0], trial.objects[0])


@pytest.fixture
def shown(monkeypatch):
    errors = []
    monkeypatch.setattr("sys.unraisablehook", lambda each: errors.append(each.exc_type))
    return errors


@pytest.mark.parametrize("helper", range(4))
def test_a_learners_helper(helper, shown):
    lazy(np.zeros(4), 0)  # already compiled, with no checks
    learner = Helped(helper, 3)
    assert not wampimuk.simulate(WORLD, learner=learner, scene_size=1, runs=1).runs["censored"].any()
    assert learner.memory[0].tolist() == [1, 0, 0, 1]
    with pytest.raises(wampimuk.InputError, match=r"Helped\.hear failed"):
        wampimuk.simulate(WORLD, learner=Helped(helper, 10**12), runs=1)
    assert shown == [IndexError]


def test_an_askers_rule_that_is_itself_jitted(shown):
    class Faulty(wampimuk.Asker):
        @staticmethod
        @numba.njit
        def weigh(memory, sight, weights):
            lazy(weights, -(10**12))

    with pytest.raises(wampimuk.InputError, match="Faulty"):
        wampimuk.simulate(WORLD, learner="eliminative", scene_size=2, asker=Faulty(), runs=1)
    assert shown == [IndexError]
