"""Results in words and tables, for the terminal and the report alike."""

import math
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis import statistics
from wampimuk.analysis.lifetimes import Lifetimes
from wampimuk.theories.distribution import LearningTime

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
            row.insert(2, _show_theory(results, agent) if agent in results.theories else "-")
    return header, rows


def _show_theory(results: Lifetimes, agent: str) -> str:
    return f"{results.theory_medians[agent]:,} ({results.theories[agent].label})"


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
    for agent, theory in results.theories.items():
        times = results.times(agent)
        _, low, high = statistics.median(times, 0.999)
        leeway = statistics.leeway(theory)
        inside = min(low, limit) / leeway <= results.theory_medians[agent] <= high * leeway
        distance, p_value = statistics.goodness_of_fit(times, limit, theory)
        rows.append(
            [
                agent,
                _show_theory(results, agent),
                show_interval(low, high, limit),
                "too few runs" if len(times) < 11 else "yes" if inside else "no",
                f"{theory.mean:,.1f}" if theory.mean < 1000 else f"{theory.mean:,.0f}",
                round(float(times.mean())) if np.isfinite(times).all() else "censored",
                f"D = {distance:.3f}, " + (f"p = {p_value:.3f}" if p_value >= 0.001 else "p < 0.001"),
            ]
        )
    header = ["agent", "median in theory", "simulated median, 99.9% interval", "theory inside it"]
    mean = "mean in theory (exact)" if all(map(has_exact_means, results.theories.values())) else "mean in theory"
    return [*header, mean, "simulated mean", "goodness of fit"], rows


def has_exact_means(theory: LearningTime) -> bool:
    """Whether its mean time and mean vocabulary are exact, as they can be where its quantiles are not."""
    return theory.exact_moments and not theory.error


def theory_methods(results: Lifetimes) -> str:
    """How each agent's theory was worked out, and to what error, if its method does not say."""
    agents_by_method: dict[str, list[str]] = {}
    for agent, theory in results.theories.items():
        agents_by_method.setdefault(theory.method, []).append(agent)
    sentences = [f"Theory for {', '.join(agents)}: {method}" for method, agents in agents_by_method.items()]
    errors = [
        f"{theory.error:.1%} for {agent}"
        for agent, theory in results.theories.items()
        if theory.error and "standard error" not in theory.method
    ]
    if errors:
        sentences.append(f"The standard error of its median is {', '.join(errors)}.")
    return " ".join(sentences)


def explain_lines(results: Lifetimes) -> str:
    """For the caption of a figure that draws theory and the floor."""
    sentences = []
    if results.theories:
        sentences.append(
            "A dashed line is the theory for the agent of its colour, whose own line is then wide and pale."
        )
    elif results.ideal:
        sentences.append(
            "A dotted line is the ideal learner, for whom one hearing is enough, under the fixed mix of its colour. "
            "It limits only that agent: another may be quicker."
        )
    if results.floor:
        sentences.append(explain_floor(results.floor.median))
    return " ".join(sentences) or "No theory is drawn: it needs a fixed mix of situations and one name a trial."


def explain_floor(median: int) -> str:
    return (
        "The grey line binds every agent, however it adapts, since a word must be heard to be known: no median is "
        f"under {median:,} trials, except by the luck of a sample. Even the best agent may take much longer."
    )
