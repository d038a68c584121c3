"""A compiled agent whose rule goes wrong."""

import numba
import pytest

import wampimuk
from wampimuk.agents.choosers.curious import Curious
from wampimuk.agents.compiled_agent import STAY


@numba.njit
def far(values):
    return values[10**9]


def outside(mind, observation, visit, trials):
    visit[STAY] = 1
    return far(visit)


def nowhere(mind, observation, visit, trials):
    visit[STAY] = 1
    return 10**9


@pytest.mark.parametrize("engine", ["auto", "kernel"])
@pytest.mark.parametrize("rule", [outside, nowhere])
def test_an_index_out_of_range_stops_the_run(rule, engine, monkeypatch):
    shown = []
    monkeypatch.setattr("sys.unraisablehook", lambda each: shown.append(each.exc_type))
    agent = type("Faulty", (Curious,), {"choose": staticmethod(rule)})()
    with pytest.raises(wampimuk.InputError, match=r"Faulty\.choose failed"):
        wampimuk.simulate("permuted:words=8,situations=3", agent, engine=engine)
    assert shown == [IndexError]
