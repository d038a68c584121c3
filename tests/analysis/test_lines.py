"""Theory, bounds and the floor are drawn and tabled as what they are."""

import copy

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import wampimuk
from wampimuk.analysis.reports.page import COLOURS
from wampimuk.analysis.reports.summaries import theory_methods, theory_table
from wampimuk.analysis.results import Results
from wampimuk.theories.stored import tabulate

WORLD = "permuted:words=40,situations=3"
FLOORS = {
    "cumulative": "floor for any agent",
    "distributions": "floor for any median",
    "vocabulary": "most for any agent",
}


@pytest.fixture(scope="module")
def results():
    return wampimuk.simulate(WORLD, ["passive", "optimal", "planner"], runs=2000)


def labels(legend):
    return [text.get_text() for text in legend.get_texts()]


def with_theory(results, stretch, **changes):
    """The same lifetimes, with a theory for `optimal` alone whose times are too long by this factor."""
    table = tabulate(results.ideal["optimal"], [1, 10, 100]) | changes
    table["clock"] = [stretch * each for each in table["clock"]]
    table["mean"] *= stretch
    table["sd"] *= stretch
    return Results(results.settings | {"theory_times": {"optimal": table}}, results.tables)


@pytest.mark.parametrize("kind", FLOORS)
def test_each_theory_has_its_agents_colour_and_the_adaptive_agent_has_the_floor(results, kind):
    axes = results.plot(kind, Figure().subplots())
    dashed = [to_hex(line.get_color()).upper() for line in axes.lines if line.is_dashed()]
    assert dashed == [*COLOURS[:2], "#808080"]
    theory = "theory (exact)" if kind == "vocabulary" else "theory (approximate)"
    assert labels(axes.get_legend()) == [*results.agents, theory, FLOORS[kind]]


def test_the_floor_is_stored_only_if_it_is_needed_and_results_without_it_draw(results, tmp_path):
    assert wampimuk.simulate(WORLD, ["passive", "optimal"], runs=1).floor is None
    wampimuk.save_results(results, tmp_path)
    stored = wampimuk.load_results(tmp_path)
    assert stored.floor == results.floor
    earlier = copy.copy(stored)
    earlier.settings = {name: value for name, value in stored.settings.items() if name != "floor"}
    for kind in FLOORS:
        assert FLOORS[kind] not in labels(earlier.plot(kind, Figure().subplots()).get_legend())


def test_the_ideal_learner_under_one_mix_is_not_called_a_bound():
    results = wampimuk.simulate(WORLD, ["passive", "planner"], learner="accumulator:growth=1", runs=5)
    results.settings.pop("theory_times", None)
    drawn = labels(results.plot("cumulative", Figure().subplots()).get_legend())
    assert drawn[2:] == ["ideal learner, same mix", "floor for any agent"]


def test_the_table_allows_for_the_error_of_an_estimated_theory(results):
    def verdicts(stretch, error):
        header, [row] = theory_table(with_theory(results, stretch, error=error, label="estimated"))
        assert ("mean in theory (exact)" in header) == (error == 0)
        assert row[1].endswith("(estimated)")
        return row[3], "p < 0.001" not in row[-1]

    assert verdicts(1, error=0) == ("yes", True)
    assert verdicts(1.08, error=0) == ("no", False)
    assert verdicts(1.08, error=0.03) == ("yes", True)
    assert verdicts(1.2, error=0.03) == ("no", False)


def test_the_method_and_its_error_are_given(results):
    estimated = with_theory(results, 1, error=0.012, label="estimated", method="From simulated hearings.")
    assert theory_methods(estimated) == (
        "Theory for optimal: From simulated hearings. The standard error of its median is 1.2% for optimal."
    )
    assert "theory (estimated)" in labels(estimated.plot("vocabulary", Figure().subplots()).get_legend())


def test_a_sweep_draws_the_floor_under_every_agent(tmp_path):
    swept = wampimuk.sweep(world=WORLD, agent=["passive", "planner"], coverage=[0.8, 1], runs=30, out=tmp_path)
    axes = swept.plot("coverage")
    assert labels(axes.figure.legends[0]) == ["passive", "planner", "theory (approximate)", "floor for any agent"]
    assert np.all(axes.lines[-1].get_ydata() < swept.summary().groupby("coverage")["median"].min())
