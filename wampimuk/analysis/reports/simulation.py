"""The report of one or more simulations."""

from collections.abc import Sequence
from pathlib import Path

from wampimuk.analysis.lifetimes import Lifetimes
from wampimuk.analysis.reports import plots
from wampimuk.analysis.reports.accuracy import accuracy_section
from wampimuk.analysis.reports.first_guesses import guess_section
from wampimuk.analysis.reports.gazes import gaze_section
from wampimuk.analysis.reports.page import Page
from wampimuk.analysis.reports.summaries import (
    bounds_table,
    describe,
    explain_floor,
    explain_lines,
    medians_table,
    paired_table,
    theory_methods,
    theory_table,
)

INTRODUCTION = (
    "A trial is one scene with one utterance, and a lifetime is one learner's run of trials from an empty lexicon. "
    "The agent chooses the situation that each scene comes from; the learner works out what the words mean. "
    "Some agents know P, the table of each word's chance in each situation."
)
_SHOWN_SITUATIONS = 8


def write_report(simulations: Sequence[Lifetimes], folder: Path) -> Path:
    page = Page(folder, "How long it takes to learn the words")
    page.paragraph(INTRODUCTION)
    for number, results in enumerate(simulations, 1):
        page.heading(f"{results.settings['world']['name']}, with the {results.settings['learner']} learner")
        page.paragraph(describe(results))
        prefix = f"{number}-" if len(simulations) > 1 else ""
        medians_section(page, results)
        bounds_section(page, results, prefix)
        _times(page, results, prefix)
        accuracy_section(page, results, prefix)
        guess_section(page, results, prefix)
        gaze_section(page, results, prefix)
        _mixes(page, results, prefix)
    versions = simulations[0].settings["versions"]
    page.paragraph("Simulated with " + ", ".join(f"{name} {version}" for name, version in versions.items()) + ".")
    return page.write()


def medians_section(page: Page, results: Lifetimes) -> None:
    header, rows = medians_table(results)
    knows = [agent["knows"] for agent in results.settings["agents"].values()]
    end = f"after {results.settings['options']['max_trials']:,} trials"
    if not results.same_limit:
        end += " or when its trials ran out"
    page.table(
        [*header, "knows"],
        [[*row, each] for row, each in zip(rows, knows, strict=True)],
        "Half of the lifetimes finish within the median. A speed-up of 2 means half as many trials as the baseline. "
        "Intervals are at 95%. A censored lifetime was stopped unfinished "
        f"{end}, and counts as longer than that.",
    )
    if "yoked" in results.tables:
        caption = "Median trials of the learner that chose, and of a partner that got the same trials without choosing."
        page.table(*paired_table(results), f"{caption} The 95% interval is from resampling pairs.")
    if results.theories:
        caption = (
            "Simulation against theory, which exists for agents that keep a fixed mix of situations. The goodness of "
            "fit is a Kolmogorov-Smirnov test of the whole distribution: a very small p would mean that they disagree. "
            f"{theory_methods(results)}"
        )
        if any(theory.error for theory in results.theories.values()):
            caption += " Both comparisons let the theory's times be out by as much as its own 99.9% interval."
        page.table(*theory_table(results), caption)


def bounds_section(page: Page, results: Lifetimes, prefix: str = "") -> None:
    if not results.pair_bounds:
        return
    page.table(
        *bounds_table(results),
        "To learn a word, this learner must hear it once without each rival, an object that can be seen with its own. "
        "The lower bound waits for each word's slowest rival, and the upper for all, as if they were independent. "
        "With only a few words, the true time can pass the upper bound by a few trials.",
    )
    caption = (
        "The share of lifetimes that have finished after each number of trials. For a fixed mix of situations, "
        "theory puts the true curve within the band of the same colour."
    )
    if results.floor and len(results.pair_bounds) < len(results.agents):
        caption += f" {explain_floor(results.floor.median)}"
    with page.figure(f"{prefix}pair-bounds", caption) as figure:
        plots.pair_bounds(figure.subplots(), results)


def _times(page: Page, results: Lifetimes, prefix: str) -> None:
    lines = f" {explain_lines(results)}"
    censored = bool(results.runs["censored"].any())

    caption = "How learning times vary from one lifetime to the next. Further left is quicker."
    if censored:
        caption += " Censored lifetimes have no bar."
    if results.theories:
        caption += " A dashed line is the theory for the agent of its colour."
    if results.floor:
        caption += f" {explain_floor(results.floor.median)}"
    with page.figure(f"{prefix}distributions", caption) as figure:
        plots.distributions(figure.subplots(), results)

    caption = (
        "The share of lifetimes that have finished after each number of trials. A curve crosses 0.5 at its median."
    )
    if censored and not results.same_limit:
        caption += " Some lifetimes ran out of trials early, so the true shares may be higher."
    caption += lines
    with page.figure(f"{prefix}cumulative", caption) as figure:
        plots.cumulative(figure.subplots(), results)

    caption = (
        f"Vocabulary growth: the mean of {results.tables['curves']['run'].nunique():,} lifetimes, in a band "
        "that holds the middle 90% of them. Every one was played to each trial shown, past its goal if need be."
    )
    with page.figure(f"{prefix}vocabulary", caption + lines) as figure:
        plots.vocabulary(figure.subplots(), results)


def _mixes(page: Page, results: Lifetimes, prefix: str) -> None:
    mixes = results.tables["mixes"]
    if mixes.empty:
        return
    caption = (
        "Each word's exact chance of being the target of a trial under each fixed mix, from the commonest word to the "
        "rarest. The rarest words, at the right, decide how long it takes to "
        + ("learn them all." if results.theory_applies else "hear them all.")
    )
    if "learnable" in results.settings["world"]:
        caption += " Only the learnable words are shown."
    with page.figure(f"{prefix}marginals", caption) as figure:
        plots.marginals(figure.subplots(), results)
    if results.settings["world"]["situations"] > 1:
        shares = {agent: results.rows("mixes", agent)["share"].to_numpy() for agent in mixes["agent"].unique()}
        names = results.rows("mixes", next(iter(shares)))["situation"].to_list()
        favourites = sorted(range(len(names)), key=lambda j: -sum(each[j] for each in shares.values()))
        rows = [
            [names[j], *(f"{100 * each[j]:.3g}%" for each in shares.values())] for j in favourites[:_SHOWN_SITUATIONS]
        ]
        page.table(
            ["situation", *shares], rows, "The situations that get the largest shares of the fixed mixes' trials."
        )
