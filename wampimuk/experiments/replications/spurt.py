"""Whether a projector that grows makes a vocabulary spurt, beyond the spread of difficulty (McMurray 2007)."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk.analysis import statistics
from wampimuk.analysis.reports.first_guesses import draw_by_order
from wampimuk.analysis.reports.page import COLOURS, Page
from wampimuk.analysis.results import Results
from wampimuk.base.errors import InputError
from wampimuk.experiments.replications.rows import Row, table
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.experiments.simulate.simulation import simulate
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.options import words_needed

_LOOKING = {"growing": "crossmodal:retrain=true", "frozen": "crossmodal:seeds=5", "shuffled": "shuffled:retrain=true"}
_IDEAL, _AGENT, _COVERAGE, _SCENE = "one hearing", "passive", 0.9, 5
_THIRDS = "first", "middle", "last"


def replicate(
    out: Path | None,
    world: Any = "creatures",
    absent: float = 0.0,
    runs: int = 100,
    seed: int = 0,
    overwrite: bool = False,
) -> list[Row]:
    """The figures for a grounded `world`. With `out`, also a report."""
    with claim(out, "a report", overwrite):
        run = partial(simulate, load_world(world), scene_size=_SCENE, coverage=_COVERAGE, absent=absent, seed=seed)
        specs = _LOOKING | {_IDEAL: "fast"}
        found = {name: run(learner=spec, runs=runs, acquisitions=True) for name, spec in specs.items()}
        rows = [*_guess_rows(found), *_time_rows(found)]
        try_to_publish(out, partial(_write_report, found, rows))
    return rows


def _ladder(results: Results) -> np.ndarray:
    """(runs, goal + 1): the trial by which each lifetime had k of the words that it ended with."""
    words = results.settings["world"]["words"]
    if results.runs["censored"].any() or (goal := words_needed(_COVERAGE, words)) < len(_THIRDS):
        raise InputError(f"a spurt needs a few words, and lifetimes that reach {_COVERAGE:.0%} of them")
    trials = results.tables["acquisitions"]["trial"].to_numpy(float, na_value=np.inf).reshape(-1, words)
    return np.pad(np.sort(trials)[:, :goal], ((0, 0), (1, 0)))


def _late_accuracy(results: Results) -> np.ndarray:
    """Each lifetime's, over the last third of the words that it heard."""
    guesses = results.tables["word_guesses"]
    late = guesses[guesses.groupby("run")["trial"].rank(pct=True) > 2 / 3]
    return late.groupby("run")["right"].mean().to_numpy()


def _guess_rows(found: dict[str, Results]) -> Iterator[Row]:
    late = {name: _late_accuracy(found[name]) for name in _LOOKING}
    for name, values in (late | {"growing less frozen": late["growing"] - late["frozen"]}).items():
        mean = (each.item() for each in statistics.mean(values[None]))
        yield Row(f"{name}: first guesses right, last third of the words", None, *mean)


def _time_rows(found: dict[str, Results]) -> Iterator[Row]:
    ladders = {name: _ladder(results) for name, results in found.items()}
    ends = np.linspace(0, ladders[_IDEAL].shape[1] - 1, len(_THIRDS) + 1).round().astype(int)
    spans = {name: np.diff(ladder[:, ends]) for name, ladder in ladders.items()}
    for name, ladder in ladders.items():
        yield Row(f"{name}: median trials to {_COVERAGE:.0%}", None, *statistics.median(ladder[:, -1]))
        for k, third in enumerate(_THIRDS):
            yield Row(f"{name}: median trials for the {third} third", None, *statistics.median(spans[name][:, k]))
    for other in ("frozen", "shuffled"):
        ratio = statistics.speed_up(ladders["growing"][:, -1], ladders[other][:, -1], np.inf)
        yield Row(f"growing over {other}: trials to {_COVERAGE:.0%}", None, *ratio)
        for k, third in enumerate(_THIRDS):
            ratio = statistics.speed_up(spans["growing"][:, k], spans[other][:, k], np.inf)
            yield Row(f"growing over {other}: trials for the {third} third", None, *ratio)


def _write_report(found: dict[str, Results], rows: list[Row], folder: Path) -> Path:
    settings = found["growing"].settings
    world = settings["world"]
    page = Page(folder, f"Does a projector that grows make a vocabulary spurt? {world['name']}")
    page.paragraph(
        f"Three learners start from five seed words, and meet the same scenes of {_SCENE}. One refits its projector on "
        "the words that it believes it knows, one keeps it frozen, and one refits it on shuffled pairs. A spurt would "
        "be a later third of the words that takes fewer trials than an earlier one. McMurray (2007) showed that the "
        "spread of word difficulty can make one by itself, so a learner that needs just one hearing stands beside "
        "them. That spread is the same for all, and what growing adds is its ratio to the frozen learner. "
        + ("This world is generated." if world["generated"] else "This world is read from data.")
    )
    caption = (
        f"The median trial by which k words were known for good, over {settings['runs']:,} lifetimes. On the left a "
        "spurt would bend upwards. On the right, the same with the trials on a logarithmic scale."
    )
    with page.figure("vocabulary", caption) as figure:
        for axes, scale in zip(figure.subplots(1, 2, sharey=True), ("linear", "log"), strict=True):
            for (name, results), colour in zip(found.items(), COLOURS, strict=False):
                trials = np.median(_ladder(results), axis=0)[1:]
                axes.plot(trials, range(1, len(trials) + 1), "--" if name == _IDEAL else "-", color=colour, label=name)
            axes.set(xscale=scale, xlabel="Trials", ylabel="Words known")
            axes.label_outer()
        axes.legend()
    caption = "First guesses, by the projector's scores alone, for each tenth of the words in the order first heard."
    with page.figure("first-guesses", f"{caption} Bands are 95% intervals.") as figure:
        draw_by_order(figure.subplots(), {name: found[name].rows("word_guesses", _AGENT) for name in _LOOKING})
    page.table(*table(rows, paper=False), "Intervals are at 95%. A ratio under 1 is a saving.")
    return page.write()
