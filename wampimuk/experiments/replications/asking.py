"""Choosing where, choosing what, and both, on whole scenes."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wampimuk.analysis import statistics
from wampimuk.analysis.reports.page import COLOURS, Page
from wampimuk.base import limits
from wampimuk.experiments.predictions import theory
from wampimuk.experiments.replications.photographed import photographed
from wampimuk.experiments.replications.rows import Row, table
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.experiments.simulate.simulation import check_running, simulate
from wampimuk.worlds.world import World

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A guesser loses a word whenever it fails to recall it, so it seldom holds them all at once.
_GOALS = {"eliminative": 1.0, "propose-verify": 0.9}
_AGENTS = ("natural", "planner")
_ASKERS = ("random", "uncertain", "teacher")
_BASELINE = _AGENTS[0], _ASKERS[0]
_PATIENCE = 20  # the limit of a lifetime, in medians of the first learner's baseline


class Comparison(NamedTuple):
    """One learner's lifetimes, by agent and asker. Run i of each has the same seed."""

    learner: str
    times: dict[tuple[str, str], np.ndarray]
    limit: int

    @property
    def title(self) -> str:
        return f"{self.learner}, to {_GOALS[self.learner]:.0%} of the learnable words"

    def rows(self) -> Iterator[Row]:
        for (agent, asker), times in self.times.items():
            name = f"{self.learner}: {agent} with {asker}"
            censored = f"; {count} censored at {self.limit:,}" if (count := np.isinf(times).sum()) else ""
            yield Row(f"{name}, median", None, *statistics.median(times), note=_chosen(agent, asker) + censored)
            if (agent, asker) != _BASELINE:
                share = statistics.speed_up(times, self.times[_BASELINE], self.limit)
                yield Row(f"{name}, over {' with '.join(_BASELINE)}", None, *share)


def replicate(
    data: Path | None,
    out: Path | None,
    world: Any = None,
    runs: int = 20,
    seed: int = 0,
    jobs: int = 1,
    overwrite: bool = False,
) -> list[Row]:
    """The figures for `world`, by default ADE20K. With `out`, also a report."""
    runs, seed, jobs = check_running(runs, seed, jobs, None, runs)
    with claim(out, "a report", overwrite):
        world = photographed(data, world)
        limit = min(math.ceil(_PATIENCE * theory(world, _AGENTS[0], learner="eliminative").upper), limits.TRIALS)
        shared: dict[str, Any] = {"learnable": True, "runs": runs, "seed": seed, "jobs": jobs, "max_trials": limit}
        found = []
        for learner, goal in _GOALS.items():
            by = {
                each: simulate(world, _AGENTS, learner=learner, asker=each, coverage=goal, **shared) for each in _ASKERS
            }
            times = {(agent, asker): by[asker].times(agent) for agent in _AGENTS for asker in _ASKERS}
            found.append(Comparison(learner, times, limit))
        try_to_publish(out, partial(_write_report, world, found))
    origin = f"{world.name} ({'generated' if world.generated else 'read from data'})"
    learnable = Row("learnable words", None, by[_ASKERS[0]].settings["world"]["learnable"], note=origin)
    return [learnable, *(row for each in found for row in each.rows())]


def _chosen(agent: str, asker: str) -> str:
    return ("no choice", "choosing what", "choosing where", "both")[2 * (agent != _AGENTS[0]) + (asker != _ASKERS[0])]


def _write_report(world: World, found: list[Comparison], folder: Path) -> Path:
    page = Page(folder, f"Choosing where, and choosing what: {world.name}")
    page.paragraph(
        "On each trial the learner sees every kind of object in one photograph, and hears the name of one. The agent "
        "chooses where: natural goes where the counts are, and planner, which knows the world, where the missing words "
        "are. The asker chooses what is named: random leaves it to chance, uncertain points at an object that the "
        "learner has no word for, and teacher, who knows the lexicon, names what helps most. The learner is never told "
        "which object was chosen. "
        + ("This world is generated." if world.generated else "This world is read from data.")
    )
    caption = (
        f"Median learning times of {len(found[0].times[_BASELINE]):,} lifetimes, with 95% intervals. Further left is "
        "quicker. An arrow marks a median beyond the limit of trials."
    )
    with page.figure("where-and-what", caption, (7.5, 4.6)) as figure:
        for axes, each in zip(figure.subplots(len(found), sharex=True), found, strict=True):
            _draw(axes, each)
        axes.set_xlabel("Trials")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(_AGENTS))
    for each in found:
        page.heading(each.title)
        page.table(*table(list(each.rows()), paper=False), "Intervals are at 95%. A ratio under 1 is a saving.")
    return page.write()


def _draw(axes: "Axes", found: Comparison) -> None:
    for shift, agent, colour, marker in zip((-0.12, 0.12), _AGENTS, COLOURS, "os", strict=False):
        medians, lows, highs = np.transpose([statistics.median(found.times[agent, asker]) for asker in _ASKERS])
        heights, beyond = np.arange(len(_ASKERS)) + shift, np.isinf(medians)
        axes.hlines(heights, np.minimum(lows, found.limit), np.minimum(highs, found.limit), colour)
        axes.plot(medians[~beyond], heights[~beyond], marker, color=colour, label=f"agent: {agent}")
        axes.plot(np.full(beyond.sum(), found.limit), heights[beyond], ">", color=colour)
    axes.set(xscale="log", ylabel="Asker", ylim=(len(_ASKERS) - 0.5, -0.5))
    axes.set_yticks(range(len(_ASKERS)), _ASKERS)
    axes.set_title(found.title, loc="left", fontsize=10)
