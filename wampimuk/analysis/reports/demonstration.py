"""The demo's page: its findings in words, and then the evidence for each."""

from collections.abc import Sequence
from pathlib import Path

from wampimuk.analysis import statistics
from wampimuk.analysis.reports import plots
from wampimuk.analysis.reports.first_guesses import growth_figure, guess_section
from wampimuk.analysis.reports.page import Page
from wampimuk.analysis.reports.simulation import INTRODUCTION, bounds_section
from wampimuk.analysis.reports.summaries import (
    describe,
    explain_lines,
    knowledge,
    medians_table,
    show_interval,
    show_ratio,
    theory_methods,
)
from wampimuk.analysis.results import Results


def write_demo(studies: Sequence[Results], folder: Path) -> Path:
    creatures, permuted, sunlike, rooms, growing = studies
    page = Page(folder, "How long does it take to learn the words?")
    page.findings([_theory(creatures), _choosing(sunlike, permuted), _scenes(rooms), _growth(growing, creatures)])
    page.paragraph(f"All four are from generated worlds, with 95% intervals. {INTRODUCTION}")

    page.heading("1 and 2. Theory, and choosing where")
    _times_section(page, creatures)
    _times_section(page, permuted)
    page.paragraph(describe(sunlike))
    page.table(*medians_table(sunlike), knowledge(sunlike))

    page.heading("3. Scenes in which things go together")
    page.paragraph(describe(rooms))
    bounds_section(page, rooms)

    page.heading("4. A projector that grows")
    page.paragraph(describe(growing))
    growth_figure(page, growing, "")
    page.paragraph(f"With a projector that was trained once, on all the seed words: {describe(creatures)}")
    guess_section(page, creatures, "")
    page.paragraph("Each study's tables are in a folder beside this page, and `wampimuk report FOLDER` draws the rest.")
    return page.write()


def _times_section(page: Page, results: Results) -> None:
    page.paragraph(describe(results))
    caption = f"The share of lifetimes that have finished. Further left is quicker. {explain_lines(results)}"
    with page.figure(f"cumulative-{results.settings['world']['name'].partition(':')[0]}", caption) as figure:
        plots.cumulative(figure.subplots(), results)
    page.table(*medians_table(results), f"{knowledge(results)} {theory_methods(results)}")


def _theory(results: Results) -> tuple[str, str]:
    middle, low, high = statistics.median(results.times("passive"))
    return "Theory says how long it takes.", (
        f"A learner who matches each word's sentence to the looks of the objects in view, and goes everywhere alike, "
        f"should know {results.settings['options']['coverage']:.0%} of {results.settings['world']['words']:,} words "
        f"after a median of about {results.theory_medians['passive']:,} trials. "
        f"Simulated learners took {middle:,.0f} ({show_interval(low, high, results.least_median('passive'))})."
    )


def _choosing(sparse: Results, dense: Results) -> tuple[str, str]:
    return "Choosing where to go is quicker.", (
        f"Where rare things are in few places, the best fixed mix of situations is {_speed_up(sparse, 'optimal')} "
        f"times as quick. Where everything is everywhere, it is only {_speed_up(dense, 'optimal')} times, but a "
        f"trained policy that sees what the learner still lacks is {_speed_up(dense, 'rl')} times as quick."
    )


def _scenes(results: Results) -> tuple[str, str]:
    world = results.settings["world"]
    return "Things that go together hide words.", (
        f"In rooms where a pillow comes only with a bed, {world['words'] - world['learnable']:,} of {world['words']:,} "
        "words can never be singled out by ruling out rivals. For the rest, going where the rivals are absent is "
        f"{_speed_up(results, 'optimal')} times as quick."
    )


def _growth(growing: Results, trained: Results) -> tuple[str, str]:
    guesses = growing.tables["word_guesses"]
    order = guesses.groupby("run")["trial"].rank(pct=True)
    early, late = (guesses["right"][part].mean() for part in (order <= 0.1, order > 2 / 3))
    return "Known words help to guess new ones.", (
        f"From one sentence and the objects' looks, a learner who starts with five words picks out a new word's object "
        f"{early:.0%} of the time at first, and {late:.0%} over the last third of the words. Chance is "
        f"{guesses['chance'].mean():.0%}, and a learner who starts with all the seed words gets "
        f"{trained.first_guesses()['first_guess'][0]:.0%}."
    )


def _speed_up(results: Results, agent: str) -> str:
    row = results.summary().set_index("agent").loc[agent]
    return show_ratio(*(float(row[f"speed_up{end}"]) for end in ("", "_low", "_high")))
