import numpy as np
import pytest

import wampimuk
from wampimuk.experiments.replications import leaderboard
from wampimuk.experiments.replications.leaderboard.standings import COVERAGES, measure
from wampimuk.worlds.options import Options

SMALL = "permuted:words=60,situations=10,seed=1"


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(leaderboard, "WORLDS", {"permuted": SMALL, "ade20k": leaderboard.WORLDS["ade20k"]})


def test_every_agent_gets_the_figures_that_simulate_gives(small, cli, tmp_path, caplog):
    board = cli("replicate", "leaderboard", "--runs", 4, "--data", tmp_path, "--out", tmp_path / "out", "--json").json()
    rows = {row["name"]: row for row in board["rows"]}
    assert len(rows) == 1 + 3 * len(leaderboard.AGENTS)
    assert rows["permuted: floor"]["ours"] == 60
    assert 54 < rows["permuted: floor"]["medians"]["0.9"] < rows["permuted: planner, 90%"]["ours"]
    for agent, coverage in (("passive", 1), ("curious", 1), ("online", 1), ("planner", 0.9), ("rl", 0.99)):
        row = rows[f"permuted: {agent}, {coverage:.0%}"]
        expected = wampimuk.simulate(SMALL, agent, runs=row["runs"], coverage=coverage).summary().iloc[0]
        expected = [None if x != x else x for x in expected[["median", "median_low", "median_high"]]]
        assert [row["ours"], row["low"], row["high"]] == expected
    assert rows["permuted: rl, 90%"]["knows"] == "its own experience"
    assert rows["permuted: rl:observe=informed, 90%"]["knows"] == "P and which words are known"
    assert "ADE20K is left out" in caplog.text
    assert (tmp_path / "out/figures/permuted-whereabouts.png").exists()


def test_the_table_and_mistakes(small, cli, refusal, tmp_path):
    command = "replicate", "leaderboard", "--data", tmp_path
    table = cli(*command, "--runs", 20, "--world", "permuted", "--agent", "passive", "--agent", "planner").out
    assert table.index("floor") < table.index("planner") < table.index("passive")
    assert "no such file" in refusal(*command, "--world", "ade20k")
    assert "unknown world" in refusal(*command, "--world", "zipf")
    assert "unknown agent" in refusal(*command, "--world", "permuted", "--agent", "planer")


class Homebody:
    """In the poorest situation for 1,000 trials, and from then on in the richest but one."""

    def act(self, view):
        return wampimuk.Visit(0 if view.trials < 1000 else 2, 1000)


def test_allocation_and_censoring_of_an_agent_whose_path_is_known():
    world = wampimuk.load_world(np.triu(np.ones((4, 4))))
    entry = measure(world, "homebody", dict.fromkeys(COVERAGES, Homebody()), Options(max_trials=5000), 1, 0)
    assert entry.allocation.ends.tolist() == [1000, 2000, 3000, 5000]
    assert entry.allocation.shares.tolist() == [[0, 0, 0, 1], *[[0, 0, 1, 0]] * 3]
    assert (entry.cells[1].median.value, entry.cells[1].censored) == (np.inf, entry.cells[1].runs)


@pytest.mark.parametrize(
    ("name", "mean"), [("permuted", 20256.69), ("sunlike", 257372058.02), ("creatures", 137148.33)]
)
def test_a_world_changes_only_with_the_version(name, mean):
    assert leaderboard.VERSION == 1
    assert wampimuk.theory(leaderboard.WORLDS[name]).mean == pytest.approx(mean, rel=1e-6)
