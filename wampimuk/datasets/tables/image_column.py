"""A table's column of images, as photographs. One is known by its situation and its name."""

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.matrix import Counts, Photographs
from wampimuk.datasets.counts.whole_scenes import collect, fingerprints
from wampimuk.datasets.tables.cells import Cells, key
from wampimuk.datasets.tables.columns import listed
from wampimuk.datasets.tables.headers import IMAGES, SITUATIONS
from wampimuk.datasets.tables.layouts import Layout

_NO_IMAGE = {
    r"(?i)|nan?|#?n/a|null|none|[-.?]": "names no image; name one on each row",
    r"(?i)(?:grand |sub ?)?totals?:?|\(?all\)?": "is a total, not an image; remove those rows",
    r"\d(?:[.,]\d+)?E\+\d\d": "was rounded by a spreadsheet; save the column as text",
}


def table_photographs(
    layout: Layout, body: Cells, counts: Counts, entries: tuple[np.ndarray, np.ndarray, np.ndarray], notes: list[str]
) -> Photographs:
    """The photographs, or a refusal. `entries` are each row's word and situation in `counts`, and its count."""
    assert layout.image is not None
    header = layout.header[layout.image]
    names = body.cells[:, layout.image]
    for pattern, problem in _NO_IMAGE.items():
        bad = body.like(pattern)[names]
        if bad.any():
            row = int(np.argmax(bad))
            raise InputError(f"{body.where(row)}: the {header!r} cell {body.row(row)[layout.image]!r} {problem}")
    situations = entries[1]
    images, pairs = pd.factorize(situations << 32 | names)  # a situation and a name, as one number
    _check_other_columns(layout, body, images)
    photographs = collect(len(counts.words), *entries, images)
    _check_shared(photographs, pairs & 0xFFFFFFFF, body, counts, notes)
    return photographs


def _check_other_columns(layout: Layout, body: Cells, images: np.ndarray) -> None:
    """Refuse photographs that another column of images, or an unused column of situations, would split."""
    keys = list(map(key, layout.header))
    scenes = [keys.index(name) for name in map(key, SITUATIONS) if name in keys][:1]
    rivals = [at for at, name in enumerate(keys) if name in map(key, IMAGES) and layout.hints.image is None]
    for at in (*scenes, *rivals):
        if at in (layout.image, layout.situation, layout.word):
            continue
        if len(pd.unique(images << 32 | body.cells[:, at])) > images.max() + 1:
            advice = "read that as the situations, with --pooled" if at in scenes else "choose with --image-column"
            raise layout.refuse(f"one image has several values of {layout.header[at]!r}: {advice}")


def _check_shared(photographs: Photographs, names: np.ndarray, body: Cells, counts: Counts, notes: list[str]) -> None:
    """A name in two situations is one photograph listed twice, numbers that restart, or one photograph cut in two."""
    places = photographs.situations
    shared = np.bincount(names)[names] > 1
    if not shared.any():
        return
    differs = pd.Series(fingerprints(photographs.counts)).groupby(names).transform("nunique").to_numpy() > 1
    name = names[np.argmax(differs if differs.any() else shared)]
    where = listed([counts.situations[at] for at in np.sort(places[names == name])], 2)
    example = f"the image {body.texts[name].as_py()!r} is in {where}"
    # Where numbers restart, the largest situation alone runs on past the others.
    largest = np.bincount(places).argmax()
    numbered = body.like(r".*\d.*")[names[differs]].all()
    restart = numbered and shared[places != largest].mean() > 0.5
    if not differs.any():
        notes.append(f"{example}, with the same objects: such a photograph is shown in each of its situations")
    elif restart:
        notes.append(f"{example}, with different objects: took each situation to number its own photographs")
    else:
        raise InputError(
            f"{body.source}: {example}, with different objects; if that is one photograph, list all its objects "
            "under one situation, and if not, give each its own name"
        )
