"""From boxes to whole scenes: which photographs are shown, which kinds are words, and which box stands for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.whole_scenes import collect, summed
from wampimuk.datasets.regions.boxes import Boxes
from wampimuk.worlds.world import World

FEWEST_HELD_OUT = 3  # regions of a kind, for it to be a word
MOST_HELD_OUT = 20  # the judge's cost grows with them


class Split(NamedTuple):
    """Two masks over the photographs. One that is in neither is not used at all."""

    shown: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True, eq=False)
class RegionScenes:
    """A whole-scene world without its grounding, and the boxes that its regions are."""

    world: World
    boxes: Boxes
    photographs: np.ndarray  # for each column of the world's `photographs.counts`, its place in `boxes.photographs`
    shown: np.ndarray  # for each entry of those counts, its box
    held_out: np.ndarray  # boxes in other photographs, word by word
    held_out_start: np.ndarray  # (words + 1,) each word's first


def split_photographs(names: Sequence[str], contents: Sequence[str], develop: bool, rng: np.random.Generator) -> Split:
    """Hold out a quarter. With `develop`, that quarter is thrown away, and a quarter of the rest is held out.

    Photographs with equal `contents` stay together. The order in which they are listed makes no difference.
    """
    numbers: dict[str, int] = {}
    for _, content in sorted(zip(names, contents, strict=True)):
        numbers.setdefault(content, len(numbers))
    ranks = rng.permutation(len(numbers))[[numbers[content] for content in contents]]
    first = len(numbers) // 4 if develop else 0
    end = first + (len(numbers) - first) // 4
    return Split(ranks >= end, (ranks >= first) & (ranks < end))


def region_scenes(boxes: Boxes, split: Split, rng: np.random.Generator, like: World | None = None) -> RegionScenes:
    """The words are the kinds that are shown and have enough held-out regions. Each kind's largest box is its region.

    Words and situations are in alphabetical order, or else in that of `like`, which must have them all.
    """
    files = boxes.photographs.names
    regions = sorted(boxes.largest().tolist(), key=lambda box: files[boxes.owners[box]])
    views: dict[str, list[int]] = {}
    for box in regions:
        if split.held_out[boxes.owners[box]]:
            views.setdefault(boxes.names[box], []).append(box)
    regions = [box for box in regions if split.shown[boxes.owners[box]]]
    regions = [box for box in regions if len(views.get(boxes.names[box], ())) >= FEWEST_HELD_OUT]
    kinds = {boxes.names[box] for box in regions}
    if len(kinds) < 2:
        most = Counter(boxes.names[box] for box in boxes.largest()).most_common(2)[-1][1]
        raise InputError(
            f"too few photographs: a quarter of the {len(files):,} are held out to test on, and two kinds of object "
            f"must each be in {FEWEST_HELD_OUT} of those and in one of the rest. That takes about "
            f"{4 * FEWEST_HELD_OUT} photographs of each, and two kinds here have {most:,}"
        )
    photographs = list(dict.fromkeys(boxes.owners[regions].tolist()))
    places = {boxes.places[photograph] for photograph in photographs}
    words = like.words if like else tuple(sorted(kinds))
    situations = like.situations if like else tuple(sorted(places))
    row_of, situation_of = _numbered(words), _numbered(situations)
    photographs.sort(key=lambda photograph: situation_of[boxes.places[photograph]])

    rows = np.array([row_of.get(name, -1) for name in boxes.names])
    column_of = np.full(len(files), -1)
    column_of[photographs] = np.arange(len(photographs))
    columns = column_of[boxes.owners]
    counted = np.flatnonzero((rows >= 0) & (columns >= 0))
    where = np.array([situation_of[boxes.places[photograph]] for photograph in photographs])
    entries = rows[counted], where[columns[counted]], np.ones(len(counted))
    matrix = summed(*entries, (len(words), len(situations)))
    counts = Counts(matrix, words, situations, collect(len(words), *entries, columns[counted]))
    world = replace(World.from_counts(counts, "photographs", generated=bool(like and like.generated)), whole=True)

    shown = np.array(regions)[np.lexsort((rows[regions], columns[regions]))]
    kept = [rng.permutation(views[word])[:MOST_HELD_OUT] for word in words]
    start = np.cumsum([0, *map(len, kept)])
    return RegionScenes(world, boxes, np.array(photographs), shown, np.concatenate(kept), start)


def _numbered(names: Sequence[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}
