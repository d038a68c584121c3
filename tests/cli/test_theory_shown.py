"""`plan` and `simulate` print the times that theory predicts, and only those."""

import numpy as np
import pytest

import wampimuk

WORLD = "sunlike:words=100,situations=10"


def test_plan_leads_with_the_ratio_of_times(cli):
    plan = cli("plan", WORLD, "--json").json()
    results = wampimuk.simulate(WORLD, ["passive", "optimal"], runs=8000)
    slow, quick = (np.median(results.times(agent)) for agent in results.agents)
    assert plan["speed_up"] == pytest.approx(slow / quick, rel=0.04)
    assert plan["ratio"] == plan["p_min_optimal"] / plan["p_min_passive"] > 1.1 * plan["speed_up"]
    rows = cli("plan", WORLD).out.splitlines()[2:]
    assert rows[0].split()[0] == "speed_up"
    assert [row.split()[:3] for row in rows if row.split()[:1] == ["ratio"]] == [["ratio", "of", "bounds"]]


def test_for_elimination_plan_bounds_the_ratio_of_times(cli):
    world = wampimuk.load_world("rooms:words=80,situations=12,photographs=200", scenes="whole")
    plan = wampimuk.plan(world, learner="eliminative")
    results = wampimuk.simulate(world, ["passive", "optimal"], learner="eliminative", learnable=True, runs=2000)
    assert plan.speed_up == pytest.approx(results.summary()["speed_up"][1], rel=0.07)
    assert plan.speed_up_lower < results.summary()["speed_up"][1] < plan.speed_up_upper < 2 * plan.speed_up_lower
    assert cli("plan", WORLD, "--learner", "eliminative").out.splitlines()[2].split()[0] == "speed_up"


def test_simulate_prints_the_median_of_theory_for_a_fixed_mix(cli):
    """All of 10 equally likely words are heard within 26 trials with chance 0.48, and within 27 with 0.52."""
    command = "simulate", "uniform:words=10", "--agent", "passive", "--agent", "planner"
    agents = cli(*command, "--json").json()["agents"]
    assert [each["theory_median"] for each in agents.values()] == [27, None]
    header, _, passive, planner = cli(*command).out.splitlines()[1:5]
    assert "median in theory" in " ".join(header.split())
    assert (passive.split()[2], planner.split()[2]) == ("27", "-")
    assert "theory_median" in repr(wampimuk.simulate("uniform:words=10", runs=2))


@pytest.mark.parametrize("given", [{"absent": 0.5, "chatter": 2}, {"learner": "accumulator:hits=3", "coverage": 0.8}])
def test_the_median_that_it_prints_is_borne_out(given):
    results = wampimuk.simulate(WORLD, "natural", runs=4000, **given)
    assert results.theory_medians["natural"] == pytest.approx(np.median(results.times("natural")), rel=0.04)


@pytest.mark.parametrize(
    "given",
    [
        {"learner": "uncertainty"},
        {"learner": "accumulator:growth=1"},
        {"scene_size": 3, "labels": 2},
        {"asker": "uncertain"},
    ],
)
def test_it_prints_none_where_theory_predicts_nothing(given):
    results = wampimuk.simulate("uniform:words=10", runs=2, **given)
    assert not results.theory_medians
    assert "theory" not in repr(results)
