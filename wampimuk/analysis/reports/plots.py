"""The report's plots. Each draws on the axes it is given, and an agent keeps one colour throughout."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from wampimuk.analysis.lifetimes import Lifetimes
from wampimuk.analysis.reports.page import COLOURS, ink
from wampimuk.theories.distribution import LearningTime, expected_vocabulary

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_THEORY: dict[str, Any] = {"linestyle": (0, (4, 2)), "linewidth": 1.3}
_MEMORYLESS: dict[str, Any] = {"linestyle": (0, (1, 1.5)), "linewidth": 1.5}


def coloured(settings: dict[str, Any]) -> list[tuple[str, str]]:
    """Each agent of a simulation or a childhood, with its colour."""
    return list(zip(settings["agents"], cycle(COLOURS)))


def _theory_label(results: Lifetimes) -> str:
    if not results.theory_applies:
        return "ideal learner (bound)"
    return "theory (exact)" if all(each.exact for each in results.ideal.values()) else "theory (approximate)"


def _ink(results: Lifetimes, colour: str) -> str:
    """A prediction lies on the simulated line, where only black shows. A bound lies apart, and needs its colour."""
    return ink() if results.theory_applies else colour


def _span(results: Lifetimes, with_theory: bool) -> tuple[float, float]:
    """The range of trials to show."""
    ends = [results.runs["trials"].min(), results.runs["trials"].max()]
    if with_theory:
        ends += [ideal.quantile(level) for ideal in results.ideal.values() for level in (0.005, 0.99)]
    return min(ends) / 1.08, max(ends) * 1.08


def legend(
    axes: "Axes",
    entries: list[tuple[str, str]],
    dashed: str | None,
    dotted: bool = False,
    inks: Sequence[str] = (),
    more: Mapping[str, Any] | None = None,
) -> None:
    """The dashed and dotted keys show each of the `inks` that such lines are drawn in."""
    from matplotlib.lines import Line2D

    keys: dict[str, Any] = {name: Line2D([], [], color=colour, linewidth=2) for name, colour in entries}
    for label, style in ((dashed, _THEORY), ("memoryless reference" * dotted, _MEMORYLESS)):
        if label:
            keys[label] = tuple(
                Line2D([], [], color=each, **style) for each in list(dict.fromkeys(inks or [ink()]))[:3]
            )
    side_legend(axes, keys | dict(more or {}))


def folded(name: str, width: int) -> str:
    """On up to three lines, with a spec broken between its settings."""
    if len(name) <= width:
        return name
    spaced = textwrap.fill(
        re.sub("([:,])", "\\1\t", name),
        width,
        expand_tabs=False,
        replace_whitespace=False,
        break_on_hyphens=False,
        max_lines=3,
        placeholder="…",
    )
    return spaced.replace("\t", "")


def side_legend(axes: "Axes", keys: Mapping[str, Any]) -> None:
    """Built by hand, as Matplotlib leaves out a label that starts with an underscore. A narrow figure has it below."""
    from matplotlib.legend_handler import HandlerTuple

    labels = [folded(name, 28) for name in keys]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
    if axes.figure.bbox.width < 5 * axes.figure.dpi:
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 2, "borderaxespad": 0.2, "columnspacing": 1}
    drawn = axes.legend(keys.values(), labels, handler_map={tuple: HandlerTuple(None, 0.2)}, handlelength=2.6, **place)
    for text in drawn.get_texts():
        text.set_parse_math(False)


def _inks(results: Lifetimes) -> list[str]:
    return [_ink(results, colour) for agent, colour in coloured(results.settings) if agent in results.ideal]


def distributions(axes: "Axes", results: Lifetimes) -> None:
    """Histograms in outline on a logarithmic axis, scaled so that each bar's area is its share of the lifetimes."""
    inks = []
    for agent, colour in coloured(results.settings):
        times = results.times(agent)
        done = times[np.isfinite(times)]
        if len(done):
            bars = int(np.clip(1.7 * np.cbrt(len(done)), 4, 30))
            edges = _whole_edges(done.min(), done.max(), bars)
            heights = np.histogram(done, edges)[0] / len(times) / np.diff(np.log10(edges))
            axes.stairs(heights, edges, color=colour, linewidth=1.3)
        if results.theory_applies and (ideal := results.ideal.get(agent)):
            edges = _whole_edges(ideal.quantile(0.0005), ideal.quantile(0.9995), 80)
            density = np.diff([ideal.cdf(edge) for edge in edges]) / np.diff(np.log10(edges))
            axes.plot(np.sqrt(edges[1:] * edges[:-1]), density, color=colour, **_THEORY)
            inks.append(colour)
    axes.set(xscale="log", xlim=_span(results, bool(inks)), xlabel="Learning time (trials)", ylim=(0, None))
    axes.set_ylabel("Share of lifetimes per\ntenfold range of trials")
    legend(axes, coloured(results.settings), _theory_label(results) if inks else None, inks=inks)


def _whole_edges(low: float, high: float, bars: int) -> np.ndarray:
    """Edges that fall between whole numbers, so that narrow bars do not hold uneven numbers of them."""
    return np.unique(np.round(np.geomspace(float(low), high * (1 + 1e-12) + 1, bars + 1))) - 0.5


def cumulative(axes: "Axes", results: Lifetimes) -> None:
    low, high = _span(results, True)
    memoryless = _memoryless(results)
    high = max([high, *(each.quantile(0.99) for each in memoryless.values())])
    limit = results.runs["trials"].max()  # if any is censored
    for agent, colour in coloured(results.settings):
        _finished(axes, results, agent, colour, low, high, width=2.2)
        for time, line in ((results.ideal.get(agent), _THEORY), (memoryless.get(agent), _MEMORYLESS)):
            if time:
                grid = _whole_edges(time.quantile(0.0005), time.quantile(0.9995), 100) + 0.5
                style = "steps-post" if len(grid) < 60 else "default"
                axes.plot(grid, [time.cdf(t) for t in grid], color=_ink(results, colour), drawstyle=style, **line)
    censored = results.runs["censored"].any() and results.same_limit
    more = {"censored here": axes.axvline(limit, color="grey", linewidth=0.8)} if censored else {}
    axes.set(xscale="log", xlim=(low, high), ylim=(-0.02, 1.02), xlabel="Trials", ylabel="Share of lifetimes finished")
    dashed = _theory_label(results) if results.ideal else None
    legend(axes, coloured(results.settings), dashed, bool(memoryless), _inks(results), more)


def pair_bounds(axes: "Axes", results: Lifetimes) -> None:
    """The lifetimes' cumulative shares, each over the band in which the theory of pairs puts it."""
    ends = [results.runs["trials"][~results.runs["censored"]], *results.pair_bounds.values()]
    trials = np.concatenate([np.ravel(each) for each in ends])
    span, bands = (trials.min() / 1.08, trials.max() * 1.08), []
    for agent, colour in coloured(results.settings):
        if (band := results.pair_bounds.get(agent)) is not None:
            bands.append(axes.fill_betweenx(band.index, band["lower"], band["upper"], color=colour, alpha=0.25, lw=0))
        _finished(axes, results, agent, colour, *span, width=1.6)
    axes.set(xscale="log", xlim=span, ylim=(-0.02, 1.02), xlabel="Trials", ylabel="Share of lifetimes finished")
    legend(axes, coloured(results.settings), None, more={"bounds from theory": tuple(bands[:3])})


def _finished(axes: "Axes", results: Lifetimes, agent: str, colour: str, low: float, high: float, width: float) -> None:
    times = results.times(agent)
    steps, counts = np.unique(times[np.isfinite(times)], return_counts=True)
    shares = np.concatenate([[0], np.cumsum(counts) / len(times)])
    end = high if counts.sum() == len(times) else results.runs["trials"].max()
    axes.step([low, *steps, end], [*shares, shares[-1]], where="post", color=colour, linewidth=width)


def _memoryless(results: Lifetimes) -> dict[str, LearningTime]:
    coverage = results.settings["options"]["coverage"]
    return {
        agent: LearningTime(alpha * p, coverage)
        for agent, alpha in results.alphas.items()
        if (p := results.counted_marginal(agent)) is not None
    }


def vocabulary(axes: "Axes", results: Lifetimes) -> None:
    words = results.settings["world"].get("learnable", results.settings["world"]["words"])
    for agent, colour in coloured(results.settings):
        curves = results.readings("curves", agent)
        trials = curves.index.to_numpy()
        axes.fill_between(trials, *np.quantile(curves, [0.05, 0.95], axis=1), color=colour, alpha=0.2, linewidth=0)
        axes.plot(trials, curves.mean(axis=1), color=colour, linewidth=2.2)
        if agent in results.ideal and (p := results.counted_marginal(agent)) is not None:
            axes.plot(trials, results.ideal[agent].expected_known(trials), color=_ink(results, colour), **_THEORY)
            if alpha := results.alphas.get(agent):
                axes.plot(trials, expected_vocabulary(alpha * p, trials), color=_ink(results, colour), **_MEMORYLESS)
    axes.set(xscale="log", xlabel="Trials", ylabel="Words known", ylim=(0, 1.03 * words))
    dashed = "theory (exact)" if results.theory_applies else "ideal learner (bound)"
    legend(axes, coloured(results.settings), dashed if results.ideal else None, bool(results.alphas), _inks(results))


def marginals(axes: "Axes", results: Lifetimes) -> None:
    entries = []
    for agent, colour in coloured(results.settings):
        if (p := results.counted_marginal(agent)) is not None:
            rank_frequency(axes, p, color=colour)
            entries.append((agent, colour))
    legend(axes, entries, None)


def rank_frequency(axes: "Axes", p: np.ndarray, **style: Any) -> None:
    ranked = np.sort(p[p > 0])[::-1]
    axes.plot(np.arange(1, len(ranked) + 1), ranked, **{"marker": "o" if len(ranked) < 30 else "", **style})
    axes.set(xscale="log", yscale="log", xlabel="Word's rank", ylabel="Chance on a trial")
