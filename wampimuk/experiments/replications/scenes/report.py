"""The report of `replicate scenes`."""

from collections import Counter
from pathlib import Path

import numpy as np

from wampimuk.analysis.reports.page import COLOURS, Page
from wampimuk.analysis.reports.simulation import bounds_section, medians_section
from wampimuk.analysis.reports.summaries import describe
from wampimuk.datasets.tables.columns import listed
from wampimuk.experiments.replications.rows import table
from wampimuk.experiments.replications.scenes.findings import AGENTS, Findings
from wampimuk.worlds.identifiability import held_back_by_twins
from wampimuk.worlds.options import Options

_SHOWN = 10


def write_report(found: Findings, folder: Path) -> Path:
    world = found.world
    page = Page(folder, f"Learning by elimination in whole scenes: {world.name}")
    page.paragraph(
        "On each trial the learner sees every kind of object in one photograph, and hears the name of one. It knows a "
        "word once only one object has been there every time (Blythe, Smith and Smith 2010). "
        + ("This world is generated." if world.generated else "This world is read from data.")
    )
    _hidden(page, found)
    page.heading("Each agent against the bounds")
    page.paragraph(
        f"{describe(found.lifetimes)} The mix that is optimal for hearing is that of Hidaka et al. (2017), which makes "
        "the rarest word likeliest. The one for pairs does so for the rarest sight of a word without one of its rivals."
    )
    for agent in AGENTS:
        if lost := found.never_taught(agent):
            page.paragraph(
                f"The mix that is {agent} never finishes. It hears every word, but for {lost:,} of the learnable ones "
                "it never goes where they are seen apart from some other object."
            )
    medians_section(page, found.lifetimes)
    bounds_section(page, found.lifetimes)
    _drawn(page, found)
    return page.write()


def _hidden(page: Page, found: Findings) -> None:
    theory, photographs = found.theory, found.scenes.sign().sum(axis=1).astype(int)
    page.heading("Which words are hidden, and by what")
    page.paragraph(
        "A word is hidden if another object, its companion, is in every photograph with its own. Of the "
        f"{theory.words:,} words, {theory.learnable:,} can be learned. Mutual exclusivity rules out a companion whose "
        f"own name is known, and brings that to {theory.learnable_with_exclusivity:,}. "
        f"Of the {len(found.hidden):,} hidden words, {(photographs[found.hidden] == 1).sum():,} are in one photograph "
        "only, so these counts depend on how many photographs there are."
    )
    if theory.hidden:
        counts = dict(zip(found.world.words, photographs.tolist(), strict=True))
        rows = [[word, counts[word], listed(others, 3)] for word, others in list(theory.hidden.items())[:_SHOWN]]
        page.table(["word", "photographs", "always with"], rows, "The hidden words that are in the most photographs.")
        hiders = Counter(other for others in theory.hidden.values() for other in others).most_common(_SHOWN)
        page.table(["object", "words that it hides"], hiders, "The commonest companions. A word can have several.")
    caption = (
        "The share of words that can be learned, by the number of photographs that hold their object. Each point "
        "takes the words from that number up to the next point's."
    )
    cases = {
        "whole scenes": found.hidden,
        "with mutual exclusivity": held_back_by_twins(found.world, Options()),
        f"drawn scenes of {found.size}": found.hidden_if_drawn,
    }
    least, group = np.unique(2 ** np.floor(np.log2(photographs)), return_inverse=True)
    with page.figure("learnable", caption) as figure:
        axes = figure.subplots()
        for (label, hidden), marker, colour in zip(cases.items(), "os^", COLOURS[::2], strict=False):
            shares = 1 - np.bincount(group[hidden], minlength=len(least)) / np.bincount(group)
            axes.plot(least, shares, marker=marker, markersize=5, color=colour, label=label)
        axes.set(xscale="log", xlabel="Photographs", ylabel="Share that can be learned", ylim=(-0.03, 1.03))
        axes.legend(loc="lower right")


def _drawn(page: Page, found: Findings) -> None:
    page.heading("What drawing scenes independently gets wrong")
    page.paragraph(
        f"The mean photograph has {found.mean_size:.3g} kinds of object. Here the same table gives scenes of "
        f"{found.size}, drawn object by object. Every word is heard as often as before; only its company differs. That "
        "errs both ways: it parts objects that are never seen apart, and where a situation has few kinds of object "
        "it almost never leaves out a common one."
    )
    page.table(*table(found.drawn_rows, paper=False), "Intervals are at 95%.")
    caption = "Mean vocabulary under the natural mix. Dashed lines are the number of words that can be learned."
    with page.figure("drawn", caption) as figure:
        axes = figure.subplots()
        ceilings = found.hidden, found.hidden_if_drawn
        for (scenes, results), hidden, colour in zip(found.growth.items(), ceilings, COLOURS[::4], strict=True):
            curve = results.readings("curves", "natural").mean(axis=1)
            axes.plot(curve.index, curve, color=colour, linewidth=2, label=f"{scenes} scenes")
            axes.axhline(found.theory.words - len(hidden), color=colour, linestyle=(0, (4, 2)), linewidth=1)
        axes.set(xscale="log", xlabel="Trials", ylabel="Words known", ylim=(0, 1.03 * found.theory.words))
        axes.legend(loc="center left")
