"""The tables of objects by scene that are at hand: the paper's own, ADE20K's, or a generated one."""

from pathlib import Path
from typing import NamedTuple

from wampimuk.base.progress import log
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.sources import read_counts
from wampimuk.datasets.public.downloads import DATASETS
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World

SUN = "SUN"

_REAL = (  # label, data set and caption
    (SUN, "sun", "Real data: the authors' own table, from the SUN database (Xiao et al. 2010)."),
    ("ADE20K", "ade20k", "Real data: ADE20K (Zhou et al. 2017), in place of the paper's SUN table."),
)


class SceneTable(NamedTuple):
    label: str
    caption: str  # where the data comes from
    world: World
    counts: Counts | None = None  # None if the world is generated


def find(folder: Path) -> list[SceneTable]:
    """Every real table in the data folder, the paper's first; or else a generated one."""
    tables = []
    for label, name, caption in _REAL:
        path = folder / DATASETS[name].files[0]
        if path.exists():
            counts = read_counts(path)
            tables.append(SceneTable(label, caption, World.from_counts(counts, path.name), counts))
    if tables and tables[0].label == SUN:
        return tables
    stand_in = "ADE20K" if tables else "the generated world sunlike"
    log.warning("the paper's SUN table is not in %s, so %s stands in: `wampimuk data fetch sun`", folder, stand_in)
    caption = "This table of scenes is generated, because SUN's and ADE20K's were absent."
    return tables or [SceneTable("generated stand-in for ADE20K", caption, load_world("sunlike"))]
