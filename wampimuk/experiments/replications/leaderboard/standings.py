"""One agent's results in one world, and a world's table of them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wampimuk import registry
from wampimuk.agents.agent import Chooser
from wampimuk.agents.choosers.online import Online
from wampimuk.analysis import statistics
from wampimuk.analysis.reports.summaries import Table, show_interval, show_trials
from wampimuk.experiments.replications.leaderboard.allocation import Allocation, AllocationRecorder, fixed_allocation
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.floors import floor_for
from wampimuk.experiments.simulate.job import Job
from wampimuk.learners.fast import Fast
from wampimuk.theories.closed_forms import floor
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

COVERAGES = {0.9: 0.1, 0.99: 0.25, 1.0: 1.0}
"""Each with its share of the runs: the wait for the very last words varies most."""

_MOST_PLAYED = 100_000_000  # trials in a lifetime that may have to be played one by one
_MANY_SITUATIONS = 500
_FEWEST_RUNS = 6  # whose range holds the true median at least 95% of the time


class Cell(NamedTuple):
    median: statistics.Estimate
    runs: int
    censored: int
    limit: int
    least: int  # what an open median exceeds


class Entry(NamedTuple):
    agent: str
    knows: str
    cells: dict[float, Cell]  # by coverage
    allocation: Allocation


def make_agents(world: World, spec: str, options: Options) -> dict[float, Any]:
    """An agent for each coverage, because it may plan for how many words it needs."""
    return {each: registry.make_agent(spec, world, replace(options, coverage=each), Fast()) for each in COVERAGES}


def measure(world: World, spec: str, agents: dict[float, Any], options: Options, runs: int, seed: int) -> Entry:
    """Each coverage gets lifetimes of its own."""
    chooser = Chooser(agents[1], options)
    fixed = chooser.traits.mix is not None
    limit = options.trial_limit(world) if fixed else min(options.trial_limit(world), _MOST_PLAYED)
    recorder = AllocationRecorder(chooser, world)
    cells = {}
    for coverage, share in COVERAGES.items():
        agent = agents[coverage]
        job = Job(world, agent, Fast(), replace(options, coverage=coverage, max_trials=limit), seed)
        first = replace(job, agent=recorder) if coverage == 1 and not fixed else job
        count = max(math.ceil(runs * share * _affordable(agent, fixed, world)), min(runs, _FEWEST_RUNS))
        outcomes = [*run_job(first, [0]), *run_job(job, range(1, count))]
        times = np.array([np.inf if each.censored else each.trials for each in outcomes])
        cells[coverage] = Cell(
            statistics.median(times), count, int(np.isinf(times).sum()), limit, statistics.least_median(times, limit)
        )
    allocation = fixed_allocation(world, chooser.traits.mix, outcomes[0].trials) if fixed else recorder.allocation()
    return Entry(spec, registry.knows(spec, chooser), cells, allocation)


def _affordable(agent: Any, fixed: bool, world: World) -> float:
    """An agent's runs, as a multiple of those asked for."""
    large = len(world.situations) > _MANY_SITUATIONS
    if isinstance(agent, Online):
        return 0.01 if large else 0.2
    return 20 if fixed else 1 if large else 5


@dataclass(frozen=True)
class Standings:
    name: str
    world: World
    entries: list[Entry]

    @property
    def floor(self) -> float:
        """No agent's mean time to full coverage is less. Each word takes a trial, even if none is exclusive."""
        return max(self.world.derived(floor), len(self.world.words))

    @property
    def median_floors(self) -> dict[float, int]:
        """For each coverage, what no agent's median is under."""
        floors = {each: floor_for(Job(self.world, None, Fast(), Options(coverage=each), 0)) for each in COVERAGES}
        return {coverage: found.median for coverage, found in floors.items() if found}

    @property
    def title(self) -> str:
        world, origin = self.world, "generated" if self.world.generated else "real data"
        return f"{self.name} ({origin}; {len(world.words):,} words, {len(world.situations):,} situations)"

    def table(self) -> Table:
        """Quickest to full coverage first."""
        rows = [
            [each.agent, each.knows, *map(_show, each.cells.values()), _show_runs(each)]
            for each in sorted(self.entries, key=lambda each: each.cells[1].median.value)
        ]
        header = ["agent", "knows", *(f"{coverage:.0%} of the words" for coverage in COVERAGES), "runs"]
        under_mean = ["floor under any mean", "", "", "", f"{self.floor:,.0f}", ""]
        under_median = ["floor under any median", "", *(f"{each:,}" for each in self.median_floors.values()), ""]
        return header, [under_mean, under_median, *rows]

    def rows(self) -> Iterator[dict[str, Any]]:
        """For JSON. The paper gives no such medians."""
        shared = {"paper": None, "world": self.name}
        yield {"name": f"{self.name}: floor", "ours": self.floor, **shared, "medians": self.median_floors}
        for each in self.entries:
            for coverage, cell in each.cells.items():
                yield {
                    "name": f"{self.name}: {each.agent}, {coverage:.0%}",
                    **dict(zip(("ours", "low", "high"), cell.median, strict=True)),
                    **shared,
                    "agent": each.agent,
                    "knows": each.knows,
                    "coverage": coverage,
                    "runs": cell.runs,
                    "censored": cell.censored,
                    "max_trials": cell.limit,
                }


def _show(cell: Cell) -> str:
    value, low, high = cell.median
    interval = f" ({show_interval(low, high, cell.limit)})" if math.isfinite(low) else ""
    return show_trials(value, cell.least) + interval


def _show_runs(entry: Entry) -> str:
    cells = entry.cells.values()
    return " / ".join(f"{cell.runs:,}" + (f" ({cell.censored:,} censored)" if cell.censored else "") for cell in cells)
