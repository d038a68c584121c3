"""Results in words and tables, for the terminal and the report alike."""

import math
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis import statistics
from wampimuk.analysis.lifetimes import Lifetimes

Table = tuple[list[str], list[list[Any]]]


def table_of(frame: pd.DataFrame) -> Table:
    return list(frame), frame.to_numpy().tolist()


def describe(results: Lifetimes) -> str:
    """One sentence on what was simulated."""
    settings = results.settings
    world = settings["world"]
    options = settings["options"]
    replay = settings.get("replay")
    every = f"all of {words_phrase(world)}" if "learnable" in world else "every word"
    goal = every if options["coverage"] == 1 else f"{100 * options['coverage']:g}% of {words_phrase(world)}"
    size_matters = replay and not results.theory_applies and "photographs" not in world  # even if it is 1
    changed = [
        f"{name.replace('_', ' ')} {options[name] if isinstance(usual, str | bool) else format(options[name], ',')}"
        for name, usual in _USUAL.items()
        if options.get(name, usual) != usual or (name == "scene_size" and size_matters)
    ]
    return (
        f"Trials until the {settings['learner']} learner knows {goal} in {world['name']} "
        f"({'generated' if world['generated'] else 'read from data'}; {_count(world['words'], 'word')}, "
        f"{_count(world['situations'], 'situation')}){scenes_phrase(world)}{''.join(', ' + each for each in changed)}. "
        f"{_count(settings['runs'], 'lifetime')} for each agent, seed {settings['seed']}."
        + (f" Each lasts for {settings['trials']:,} trials." if "trials" in settings else "")
        + (f" The trials are those that the {replay['learner']} learner had." if replay else "")
        + (f" {describe_corpus(world['corpus'])}" if "corpus" in world else "")
    )


def words_phrase(world: dict[str, Any]) -> str:
    """The words that coverage counts."""
    return f"the {_count(world['learnable'], 'learnable word')}" if "learnable" in world else "the words"


def scenes_phrase(world: dict[str, Any]) -> str:
    return f", whole scenes from {_count(world['photographs'], 'photograph')}" if "photographs" in world else ""


def describe_corpus(corpus: dict[str, Any]) -> str:
    cues = ", ".join(f"{name} by {factor:g}" for name, factor in corpus["cues"].items())
    how_often = "once" if corpus["passes"] == 1 else _count(corpus["passes"], "time")
    order = "shuffled" if corpus["shuffle"] else "in order"
    text = f"Its {_count(corpus['utterances'], 'utterance')} are heard {how_often}, {order}."
    if cues:
        text += f" Cues multiply an object's weight: {cues}."
    return text


_USUAL: dict[str, Any] = {"scene_size": 1, "labels": 1, "chatter": 0, "absent": 0, "dwell": 1}
_USUAL |= {"asker": "random", "follows": 1, "cue": False}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def show_trials(value: float, limit: int) -> str:
    """A number of trials; a censored one is only known to be over the limit."""
    return "-" if math.isnan(value) else f"over {limit:,}" if math.isinf(value) else f"{value:,.0f}"


def show_interval(low: float, high: float, limit: int) -> str:
    if math.isnan(low):
        return "too few runs"
    return show_trials(low, limit) if not math.isfinite(low) else f"{low:,.0f} to {show_trials(high, limit)}"


def show_ratio(value: float, low: float, high: float) -> str:
    """A speed-up and its interval, which censoring may leave open at either end."""
    middle, low_text, high_text = (
        f"{each:,.0f}" if each >= 100 else f"{each:#.3g}".rstrip(".") for each in (value, low, high)
    )
    if 0 < low <= high < math.inf:
        interval = f"{low_text} to {high_text}"
    else:
        interval = f"at least {low_text}" if low > 0 else f"at most {high_text}" if high < math.inf else ""
    if math.isnan(value):
        return interval or "-"
    return f"{middle} ({interval})" if interval else middle


def medians_table(results: Lifetimes) -> Table:
    header = ["agent", "median", "95% interval", f"speed-up over {results.baseline}", "censored", "engine"]
    shortest = results.settings["options"]["max_trials"] if results.same_limit else 0
    rows = [
        [
            row["agent"],
            show_trials(row["median"], results.least_median(row["agent"])),
            show_interval(row["median_low"], row["median_high"], max(results.least_median(row["agent"]), shortest)),
            "1"
            if row["agent"] == results.baseline
            else show_ratio(row["speed_up"], row["speed_up_low"], row["speed_up_high"]),
            row["censored"],
            row["engine"],
        ]
        for row in results.summary().to_dict("records")
    ]
    if results.theory_medians:
        header.insert(2, "in theory")
        for agent, row in zip(results.agents, rows, strict=True):
            row.insert(2, f"{results.theory_medians[agent]:,}" if agent in results.theory_medians else "-")
    return header, rows


def paired_table(results: Lifetimes) -> Table:
    longest = int(results.tables["yoked"]["yoked_trials"].max())
    partner = results.settings["yoked"]
    rows = [
        [
            row["agent"],
            show_trials(row["median"], results.least_median(row["agent"])),
            show_trials(row["yoked_median"], longest),
            show_ratio(row["ratio"], row["ratio_low"], row["ratio_high"]),
            *(row[key] for key in ("sooner", "later")),
        ]
        for row in results.paired().to_dict("records")
    ]
    return ["agent", "chooser", f"yoked {partner}", "yoked over chooser", "pairs: chooser sooner", "later"], rows


def knowledge(results: Lifetimes) -> str:
    said = " ".join(f"{name} knows {agent['knows']}." for name, agent in results.settings["agents"].items())
    if "knows P" in said:
        said += " P is each word's chance in each situation."
    return said


def bounds_table(results: Lifetimes, level: float = 0.99) -> Table:
    """Simulation against the theory of pairs."""
    limit = results.settings["options"]["max_trials"]
    rows = []
    for agent, band in results.pair_bounds.items():
        lower, upper = band.loc[0.5]
        value, low, high = statistics.median(results.times(agent), level)
        overlap = "-" if math.isnan(low) else "yes" if min(low, limit) <= math.ceil(upper) and lower <= high else "no"
        simulated = show_trials(value, results.least_median(agent)), show_interval(low, high, limit)
        rows.append([agent, show_interval(lower, upper, limit), *simulated, overlap])
    return ["agent", "bounds on the median", "simulated median", f"{level:.0%} interval", "they overlap"], rows


def theory_table(results: Lifetimes) -> Table:
    """Simulation against theory, for the agents to which it applies."""
    limit = results.settings["options"]["max_trials"]
    rows = []
    for agent, ideal in results.ideal.items():
        times = results.times(agent)
        _, low, high = statistics.median(times, 0.999)
        expected = ideal.quantile(0.5)
        distance, p_value = statistics.goodness_of_fit(times, limit, ideal)
        inside = "too few runs" if len(times) < 11 else "yes" if min(low, limit) <= expected <= high else "no"
        rows.append(
            [
                agent,
                f"{expected:,} ({'exact' if ideal.exact else 'approximate'})",
                show_interval(low, high, limit),
                inside,
                f"{ideal.mean:,.1f}" if ideal.mean < 1000 else f"{ideal.mean:,.0f}",
                round(float(times.mean())) if np.isfinite(times).all() else "censored",
                f"D = {distance:.3f}, " + (f"p = {p_value:.3f}" if p_value >= 0.001 else "p < 0.001"),
            ]
        )
    header = ["agent", "median in theory", "simulated median, 99.9% interval", "theory inside it"]
    return [*header, "mean in theory (exact)", "simulated mean", "goodness of fit"], rows
