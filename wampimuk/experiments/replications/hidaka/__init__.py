"""Hidaka, Torii and Kachergis (2017): Figures 1 to 4 and every number in the text."""

from pathlib import Path

from wampimuk.analysis.reports.page import Page
from wampimuk.base import limits
from wampimuk.base.errors import check_whole
from wampimuk.base.progress import log
from wampimuk.base.storage import data_folder
from wampimuk.experiments.replications.hidaka import choice, figures, frequencies, scene_tables
from wampimuk.experiments.replications.rows import Row, table
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World


def replicate(
    data: Path | None, out: Path | None, runs: int = 100, seed: int = 0, overwrite: bool = False
) -> list[Row]:
    """The paper's figures beside ours. With `out`, also a report."""
    runs, seed = check_whole("runs", runs, 1, limits.RUNS), check_whole("seed", seed, 0)
    with claim(out, "a report", overwrite):
        folder = data_folder(data)
        speech, speech_label = _speech(folder)
        tables = scene_tables.find(folder)
        lifetimes = choice.online_lifetimes(runs, seed)
        rows = [
            *frequencies.zipf_rows(),
            *frequencies.speech_rows(speech, speech_label),
            *(row for scenes in tables for row in choice.scene_rows(scenes)),
            *choice.online_rows(lifetimes),
        ]

        def draw(staged: Path) -> None:
            page = Page(staged, "Hidaka, Torii and Kachergis (2017), replicated")
            page.paragraph(
                "The paper asks how many trials a learner needs if one hearing of a word is enough, and how much "
                "choosing where to go helps. A trial is what the paper calls an episode."
            )
            figures.exponents(page)
            figures.speech(page, speech, speech_label)
            figures.scenes(page, tables[0])
            figures.online(page, lifetimes)
            page.heading("The paper's numbers and ours")
            page.table(*table(rows), "A dash means that the paper gives no such figure. Intervals are 95% intervals.")
            page.write()

        try_to_publish(out, draw)
    return rows


def _speech(folder: Path) -> tuple[World, str]:
    path = folder / "childes/childes_english.csv"
    if path.exists():
        return load_world(path), "CHILDES"
    stand_in = "zipf:words=51446"
    log.warning("%s is absent, so the generated world %s stands in: see `wampimuk data list`", path, stand_in)
    return load_world(stand_in), "generated stand-in for CHILDES"
