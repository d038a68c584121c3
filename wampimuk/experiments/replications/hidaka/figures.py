"""The paper's four figures, drawn afresh."""

import numpy as np

from wampimuk.analysis.reports import plots
from wampimuk.analysis.reports.page import COLOURS, Page
from wampimuk.analysis.reports.summaries import medians_table
from wampimuk.analysis.results import Results
from wampimuk.experiments.replications.hidaka import choice
from wampimuk.experiments.replications.hidaka.scene_tables import SceneTable
from wampimuk.worlds.generators import zipf_law
from wampimuk.worlds.time_bounds import independent_root
from wampimuk.worlds.world import World

_EXPONENTS = np.arange(0, 1.75, 0.25)


def exponents(page: Page) -> None:
    page.heading("Figure 1: the steeper the frequencies, the longer it takes")
    caption = (
        "Trials until a share of learners know every word, by the root of the paper's Eq. 2, which is approximate but "
        "very close at these sizes. An exponent of 0 makes all words equally frequent, and 1 is Zipf's law."
    )
    with page.figure("figure1", caption) as figure:
        axes = figure.subplots()
        for words, colour in zip((60_000, 10_000), COLOURS, strict=False):
            for epsilon, style in ((0.01, "--"), (0.5, "-o"), (0.99, ":")):
                roots = [independent_root(zipf_law(words, exponent), epsilon) for exponent in _EXPONENTS]
                label = f"{words:,} words, {1 - epsilon:.0%} of learners"
                axes.plot(_EXPONENTS, roots, style, color=colour, markersize=4, label=label)
        axes.set(yscale="log", xlabel="Zipf exponent", ylabel="Trials", xticks=_EXPONENTS)
        axes.legend()


def speech(page: Page, world: World, label: str) -> None:
    page.heading(f"Figure 2: word frequencies in speech to children ({label})")
    p = world.marginal(world.uniform_mix)
    source = (
        "These frequencies are generated, because the CHILDES counts were absent."
        if world.generated
        else "Real data: English speech in CHILDES (MacWhinney 2000) by everyone but the child, counted by Braginsky."
    )
    with page.figure("figure2", f"Each word's share of all the words spoken, commonest first. {source}") as figure:
        axes = figure.subplots()
        plots.rank_frequency(axes, p, label=label)
        plots.rank_frequency(axes, zipf_law(len(p), 1), linestyle="--", color="grey", label="Zipf's law")
        axes.set_ylabel("Share of the words spoken")
        axes.legend()


def scenes(page: Page, table: SceneTable) -> None:
    page.heading(f"Figure 3: what choosing scenes does for rare objects ({table.label})")
    caption = (
        "Each object's exact chance on a trial, commonest first. The passive learner visits all scenes equally, the "
        "optimal one lifts the rarest objects to a common level, and the natural one, which is not in the paper, "
        f"visits each scene in proportion to its counts. {table.caption}"
    )
    with page.figure("figure3", caption) as figure:
        axes = figure.subplots()
        for agent, p in choice.marginals(table.world).items():
            plots.rank_frequency(axes, p, label=agent)
        axes.set_xlabel("Object's rank")
        axes.legend()


def online(page: Page, results: Results) -> None:
    page.heading("Figure 4: the online learner, against bounds and against true times (generated world)")
    caption = (
        f"Learning times of {results.settings['runs']:,} lifetimes for each agent, with theory dashed. The paper "
        "compares the online learner's histogram only with the two vertical lines, which it calls median estimates. "
        "They are upper bounds: the histograms of the same colours show how long those two learners really take."
    )
    with page.figure("figure4", caption) as figure:
        axes = figure.subplots()
        plots.distributions(axes, results)
        colours, bounds = dict(plots.coloured(results.settings)), choice.bounds(results)
        for agent, trials in bounds.items():
            axes.axvline(trials, color=colours[agent])
            label, place = f"bound, {agent}", axes.get_xaxis_transform()
            axes.text(1.015 * trials, 0.99, label, color=colours[agent], rotation=90, va="top", transform=place)
        axes.set_xlim(right=max(axes.get_xlim()[1], 1.15 * max(bounds.values())))
    page.table(*medians_table(results), "The same lifetimes. A speed-up under 1 means slower than the passive learner.")
