"""Scores on the suite's tasks, as a table and as a page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis.printing import Block
from wampimuk.analysis.reports.page import COLOURS, Page, ink
from wampimuk.analysis.result import Result

CAPTION = "Scores of the median time, with 95% intervals, on held-out seeds of generated worlds."


@dataclass(frozen=True)
class Evaluation:
    """The median of a policy's scores, within a 95% interval, whose ends are `nan` with fewer than six episodes."""

    task: str
    policy: str
    told: str  # what the policy was allowed to know
    score: float
    low: float
    high: float
    median: float  # in trials, and inf if censored
    floor: float  # the score at the limit of trials, which is the least there is
    censored: int  # episodes that reached that limit
    times: np.ndarray = field(repr=False, compare=False)  # (episodes,) in trials, and inf if censored

    def __str__(self) -> str:
        score, low, high = (f"{round(value, 2) + 0.0:.2f}" for value in (self.score, self.low, self.high))
        interval = "" if math.isnan(self.low) or self.high == self.floor else f" ({low} to {high})"
        return score + interval + (f", {self.censored} cut off" if self.censored else "")


def short(task: str) -> str:
    return task.removeprefix("wampimuk/")


def scores_table(found: Sequence[Evaluation]) -> tuple[list[str], list[list[str]]]:
    """A row for each task, and a column for each policy."""
    cells = {(each.task, each.policy): str(each) for each in found}
    tasks, policies = (dict.fromkeys(names) for names in zip(*cells, strict=True))
    return ["task", *policies], [[short(task), *(cells.get((task, each), "") for each in policies)] for task in tasks]


def who_knew_what(found: Sequence[Evaluation]) -> str:
    told: dict[str, dict[str, None]] = {}
    for each in found:
        told.setdefault(each.policy, {})[each.told] = None
    return " ".join(f"{policy} knows {', or '.join(things)}." for policy, things in told.items())


class Scores(Result):
    """Several evaluations, each of one policy on one task."""

    def __init__(self, evaluations: Sequence[Evaluation], settings: dict[str, Any]) -> None:
        summary = pd.DataFrame(map(vars, evaluations)).drop(columns="times")
        super().__init__(settings, {"summary": summary})
        self.evaluations = evaluations

    def write_report(self, folder: Path) -> Path:
        header, rows = scores_table(self.evaluations)
        page = Page(folder, "The suite")
        caption = f"{CAPTION} A triangle marks a score that is off the scale."
        height = 1 + len(rows) * (0.2 + 0.09 * len(header))
        with page.figure("scores", caption, (7.5, height)) as figure:
            _draw(figure.subplots(), self.evaluations, [row[0] for row in rows], header[1:])
        page.table(header, rows, CAPTION)
        page.paragraph(who_knew_what(self.evaluations))
        return page.write()

    def _blocks(self) -> list[Block]:
        return [CAPTION, scores_table(self.evaluations), who_knew_what(self.evaluations)]

    def _values(self) -> dict[str, Any]:
        tasks: dict[str, dict[str, Any]] = {}
        for each in self.evaluations:
            tasks.setdefault(each.task, {})[each.policy] = vars(each)
        return {"tasks": tasks, "settings": self.settings, "report": self.report}


def _draw(axes: Any, found: Sequence[Evaluation], tasks: list[str], policies: list[str]) -> None:
    from wampimuk.analysis.reports.plots import legend

    colours = dict(zip(policies, cycle(COLOURS)))
    least = max(-1.5, min(0, *(np.fmin(each.low, each.score) for each in found))) - 0.05
    for each in found:
        place = tasks.index(short(each.task)) + 0.8 * ((policies.index(each.policy) + 0.5) / len(policies) - 0.5)
        low, score, high = np.maximum([each.low, each.score, each.high], least)
        axes.plot([low, high], [place, place], color=colours[each.policy])
        axes.plot(score, place, "o" if score > least else "<", color=colours[each.policy], markersize=4, clip_on=False)
    for end in (0, 1):
        axes.axvline(end, color=ink(), linewidth=0.6, zorder=0)
    for row in range(1, len(tasks), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=ink(), alpha=0.06, linewidth=0, zorder=-1)
    axes.set_yticks(range(len(tasks)), tasks)
    axes.set(xlim=(least, None), ylim=(len(tasks) - 0.5, -0.5), xlabel="score")
    legend(axes, list(colours.items()))
