"""Generated photographs, each of several creatures of one habitat, with their boxes.

Only integer and uniform draws decide who is where, so that every processor makes the same scenes.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.sparse import csc_array, csr_array

from wampimuk.datasets.images import ImageSet
from wampimuk.datasets.regions.boxes import Boxes
from wampimuk.worlds.creatures.kinds import Kind
from wampimuk.worlds.grounded.region_scenes import FEWEST_HELD_OUT, Split
from wampimuk.worlds.world import World

_CELL = 64  # pixels; a creature stands somewhere in a cell of its own
_ACROSS, _DOWN = 3, 2
_SMALLEST = 40
_MOST_BYSTANDERS = 3
_TOGETHER = 0.7  # the chance that a creature brings its usual companion


def photograph_creatures(
    habitats: World, kinds: Sequence[Kind], images: int, rng: np.random.Generator
) -> tuple[Boxes, Split]:
    """Four albums, of which the last is held out. In each, every kind is the subject of a quarter of `images`.

    A subject may bring its usual companion, and bystanders come by their frequency in its habitat.
    """
    subjects = np.repeat(np.arange(len(kinds)), max(FEWEST_HELD_OUT, -(-images // 4))).tolist()
    companions = _companions(habitats, rng)
    places: list[str] = []
    owners, cast, edges, loaders = [], [], [], []
    for _ in range(4):
        outings = [(kind, _pick(habitats.by_word, kind, rng)) for kind in subjects]
        unvisited = sorted(set(range(len(habitats.situations))) - {habitat for _, habitat in outings})
        outings += [(_pick(habitats.probabilities, habitat, rng), habitat) for habitat in unvisited]
        for subject, habitat in outings:
            present = [subject]
            if companions[subject] != subject and rng.random() < _TOGETHER:
                present.append(companions[subject])
            bystanders = rng.integers(1, _MOST_BYSTANDERS + 1)
            present += [_pick(habitats.probabilities, habitat, rng) for _ in range(bystanders)]
            boxes = _arrange(len(present), rng)
            owners += [len(places)] * len(present)
            cast += present
            edges.append(boxes)
            places.append(habitats.situations[habitat])
            loaders.append(partial(_draw, [kinds[kind] for kind in present], boxes, int(rng.integers(2**63))))
        held_out = np.arange(len(places)) >= len(places) - len(outings)
    files = tuple(f"{number:07d}" for number in range(len(places)))
    photographs = ImageSet(files, ((),) * len(files), tuple(loaders))
    corners = np.concatenate(edges) / np.tile([_ACROSS * _CELL, _DOWN * _CELL], 2)
    names = tuple(kinds[kind].name for kind in cast)
    return Boxes(photographs, tuple(places), np.array(owners), names, corners), Split(~held_out, held_out)


def _companions(habitats: World, rng: np.random.Generator) -> list[int]:
    """Each kind's usual companion, which is from one of its habitats and most likely common there."""
    homes = [_pick(habitats.by_word, kind, rng) for kind in range(len(habitats.words))]
    return [_pick(habitats.probabilities, home, rng) for home in homes]


def _pick(matrix: csr_array | csc_array, line: int, rng: np.random.Generator) -> int:
    """An entry of a row of P, or of a column if it is stored by column, in proportion to its probability."""
    entries = slice(matrix.indptr[line], matrix.indptr[line + 1])
    ladder = np.cumsum(matrix.data[entries])
    return int(matrix.indices[entries][ladder.searchsorted(rng.random() * ladder[-1])])


def _arrange(count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, 4) the left, top, right and bottom pixels of squares that do not overlap."""
    down, across = np.divmod(rng.permutation(_ACROSS * _DOWN)[:count], _ACROSS)
    sides = rng.integers(_SMALLEST, _CELL + 1, (count, 1))
    starts = _CELL * np.column_stack([across, down]) + rng.integers(_CELL - sides + 1, size=(count, 2))
    return np.hstack([starts, starts + sides])


def _draw(kinds: Sequence[Kind], boxes: np.ndarray, seed: int) -> np.ndarray:
    from wampimuk.spaces.visual.sift import resize
    from wampimuk.worlds.creatures.drawing import draw, pale

    rng = np.random.default_rng(seed)
    background = pale(rng)
    photograph = np.full((_DOWN * _CELL, _ACROSS * _CELL, 3), background, np.uint8)
    for kind, (left, top, right, bottom) in zip(kinds, boxes, strict=True):
        photograph[top:bottom, left:right] = resize(draw(kind, rng, background), right - left)
    return photograph
