"""Words that only looks can teach: those whose objects are always seen with some other."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from wampimuk.analysis import statistics
from wampimuk.analysis.reports.page import Page
from wampimuk.base.errors import InputError, check_choice, check_whole
from wampimuk.base.progress import log
from wampimuk.base.storage import data_folder
from wampimuk.datasets.images import read_images
from wampimuk.datasets.people.norms import read_concreteness
from wampimuk.datasets.public.downloads import DATASETS
from wampimuk.datasets.text.captions import read_captions
from wampimuk.engine.sources.captioned import Captioned
from wampimuk.experiments.replications.photographed import photographed
from wampimuk.experiments.replications.rows import Row, table
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.experiments.simulate.simulation import simulate
from wampimuk.worlds.identifiability import accompanied
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World

_LEARNERS = {
    "cross-modal": "crossmodal",
    "shuffled": "shuffled",
    "mutual exclusivity": "eliminative:mutual_exclusivity=true",
}
_CAPTIONED = "simplewiki", "flickr8k", "concreteness"

Counted = dict[str, np.ndarray]
"""For each learner, how many hidden words each lifetime ends up naming correctly."""


def replicate(
    data: Path | None,
    out: Path | None,
    world: Any = None,
    trials: float = 2e6,
    encoder: str = "dinov2",
    runs: int = 10,
    seed: int = 0,
    overwrite: bool = False,
) -> list[Row]:
    """With generated looks on a world's whole scenes, and on Flickr8k if it is there. With `out`, also a report."""
    check_choice("encoder", encoder, ("sift", "dinov2", "random"))
    running = {"runs": check_whole("runs", runs, 2), "seed": check_whole("seed", seed, 0)}
    with claim(out, "a report", overwrite):
        scenes = photographed(data, world)
        looks = "its own looks" if scenes.grounding else "generated looks and sentences"
        scenes = scenes if scenes.grounding else load_world(scenes, ground="creatures")
        title = f"{scenes.name} ({'generated' if scenes.generated else 'real'} scenes, {looks})"
        found = {title: _count(scenes, scenes, agents="natural", trials=trials, **running)}
        if world is None and (source := _flickr8k(data_folder(data), encoder, seed)):
            title = "Flickr8k (real photographs and captions)"
            found[title] = _count(source, source.world, trials=len(source), **running)
        rows = [row for title, each in found.items() for row in _rows(title, *each)]
        try_to_publish(out, partial(_write_report, found, rows))
    return rows


def _flickr8k(folder: Path, encoder: str, seed: int) -> Captioned | None:
    if missing := [name for name in _CAPTIONED if not DATASETS[name].present(folder)]:
        log.warning("Flickr8k is left out, for want of %s: see `wampimuk data list`", ", ".join(missing))
        return None
    corpus, captions, photos, norms = (folder / file for name in _CAPTIONED for file in DATASETS[name].files)
    given = read_images(photos), read_captions(captions), read_concreteness(norms)
    return Captioned(*given, corpus, encoder, np.random.default_rng(seed))


def _count(given: Any, world: World, **running: Any) -> tuple[int, int, Counted]:
    """The number of words, the number that are hidden, and the learners' counts."""
    if not len(hidden := accompanied(world, Options())):
        raise InputError(f"no word of {world.name} is always seen with some other object")
    counts = {}
    for name, learner in _LEARNERS.items():
        known = simulate(given, learner=learner, acquisitions=True, **running).tables["acquisitions"]["trial"].notna()
        counts[name] = known.to_numpy().reshape(-1, len(world.words))[:, hidden].sum(axis=1)
    return len(world.words), len(hidden), counts


def _rows(title: str, words: int, hidden: int, counts: Counted) -> Iterator[Row]:
    yield Row(f"{title}: hidden words", None, hidden, note=f"of {words:,}")
    for name, each in counts.items():
        yield Row(f"{title}: right by {name}", None, *(end.item() for end in statistics.mean(each[None])))
    ratio = statistics.ratio(counts["cross-modal"], counts["shuffled"])
    yield Row(f"{title}: cross-modal over shuffled", None, *ratio)


def _write_report(found: dict[str, tuple[int, int, Counted]], rows: list[Row], folder: Path) -> Path:
    page = Page(folder, "Words that only looks can teach")
    page.paragraph(
        "A word is hidden if some other object is in every scene that holds its own, so that no count of "
        "co-occurrences can single it out. The shuffled learner breaks such ties at random. Mutual exclusivity rules "
        "out a companion once that has a name, and so fails only where two objects are never seen apart."
    )
    caption = "The share of the hidden words named correctly at the end, with 95% intervals over lifetimes."
    with page.figure("hidden", caption, (7.5, 1.8 * len(found))) as figure:
        grid = figure.subplots(len(found), squeeze=False, sharex=True)[:, 0]
        for axes, (title, (_, hidden, counts)) in zip(grid, found.items(), strict=True):
            middle, low, _ = statistics.mean(np.array(list(counts.values())) / hidden)
            axes.barh(list(counts), middle, xerr=middle - low)
            axes.set(xlim=(0, 1), ylim=(len(counts) - 0.5, -0.5))
            axes.set_title(title, loc="left", fontsize=10)
        axes.set_xlabel("Share of the hidden words")
    page.table(*table(rows, paper=False), "Intervals are at 95%.")
    return page.write()
