"""Forced-choice accuracy over time, for results that measured it."""

from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis import plots
from wampimuk.analysis.page import Page
from wampimuk.analysis.results import Results


def _by_run(results: Results, agent: str) -> pd.DataFrame:
    return results.rows("forced_choice", agent).pivot(index="trial", columns="run", values="accuracy")


def mean_accuracy(results: Results, agent: str) -> pd.Series:
    return _by_run(results, agent).mean(axis=1)


def accuracy_table(results: Results) -> tuple[list[str], list[list[Any]]]:
    """The mean at each power of ten, and at the end."""
    means = pd.concat([mean_accuracy(results, agent) for agent in results.agents], axis=1).sort_index().ffill()
    shown = [trial for trial in means.index if str(trial).rstrip("0") == "1" or trial == means.index[-1]]
    header = [f"accuracy among {results.settings['forced_choice']:,}, after trials", *results.agents]
    return header, [[trial, *(f"{value:.3f}" for value in means.loc[trial])] for trial in shown]


def accuracy_section(page: Page, results: Results, prefix: str) -> None:
    if "forced_choice" not in results.tables:
        return
    alternatives = results.settings["forced_choice"]
    caption = (
        f"The expected share of words for which the learner would pick the right one of {alternatives:,} objects, "
        "guessing among those that tie. The band holds the middle 90% of lifetimes, and the dashed line is chance. "
        "A lifetime that has ended stays level."
    )
    with page.figure(f"{prefix}forced-choice", caption) as figure:
        axes = figure.subplots()
        for agent, colour in plots.coloured(results):
            curves = _by_run(results, agent)
            band = np.quantile(curves, [0.05, 0.95], axis=1)
            axes.fill_between(curves.index, *band, color=colour, alpha=0.2, linewidth=0)
            axes.plot(curves.index, curves.mean(axis=1), color=colour, linewidth=1.2)
        axes.axhline(1 / alternatives, color="black", linestyle=(0, (4, 2)), linewidth=1.3)
        axes.set(xscale="log", xlabel="Trials", ylabel="Forced-choice accuracy", ylim=(0, 1.03))
        plots.legend(axes, list(plots.coloured(results)), "chance")
