"""Forced-choice accuracy over time, for results that measured it."""

from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis import statistics
from wampimuk.analysis.lifetimes import Lifetimes
from wampimuk.analysis.printing import with_interval
from wampimuk.analysis.reports import plots
from wampimuk.analysis.reports.page import Page, ink


def mean_accuracy(results: Lifetimes, agent: str) -> pd.DataFrame:
    """By trial: the mean `accuracy` over lifetimes, and the `low` and `high` ends of its 95% interval."""
    runs = results.readings("forced_choice", agent)
    means = np.clip(statistics.mean(runs.to_numpy()), 0, 1).T
    return pd.DataFrame(means, runs.index, ["accuracy", "low", "high"])


def accuracy_table(results: Lifetimes) -> tuple[list[str], list[list[Any]]]:
    """The mean at each power of ten, and at each agent's last point."""
    means = [mean_accuracy(results, agent) for agent in results.agents]
    shown = {
        trial for each in means for trial in each.index if str(trial).rstrip("0") == "1" or trial == each.index[-1]
    }

    among = f"among {results.settings['forced_choice']:,}, {describe_rule(results.settings)}"
    header = [f"accuracy {among} (95% interval), after trials", *results.agents]
    return header, [
        [t, *(with_interval(*each.loc[t]) if t in each.index else "-" for each in means)] for t in sorted(shown)
    ]


def accuracy_section(page: Page, results: Lifetimes, prefix: str) -> None:
    if "forced_choice" not in results.tables:
        return
    caption = (
        f"The expected share of words for which the learner would pick the right one of "
        f"{results.settings['forced_choice']:,} objects, {describe_rule(results.settings)}. The band is a 95% interval "
        "of the mean. Every lifetime was played to each trial shown."
    )
    with page.figure(f"{prefix}forced-choice", caption) as figure:
        draw(figure.subplots(), results)


def describe_rule(settings: dict[str, Any]) -> str:
    temperature, lapse = settings.get("choice", 0), settings.get("lapse", 0)
    ways = {0: "taking the strongest", 1: "picking in proportion to strength"}
    rule = ways.get(temperature, f"picking at temperature {temperature:g}")
    return f"{rule}, with lapse {lapse:g}" if lapse else rule


def draw(axes: Any, results: Lifetimes) -> None:
    for agent, colour in plots.coloured(results.settings):
        means = mean_accuracy(results, agent)
        axes.fill_between(means.index, means["low"], means["high"], color=colour, alpha=0.2, linewidth=0)
        axes.plot(means.index, means["accuracy"], color=colour, linewidth=1.2)
    chance = axes.axhline(1 / results.settings["forced_choice"], color=ink(), linestyle=(0, (4, 2)), linewidth=1.3)
    axes.set(xscale="log", xlabel="Trials", ylabel="Forced-choice accuracy", ylim=(0, 1.03))
    plots.legend(axes, plots.coloured(results.settings), {"chance": chance})
