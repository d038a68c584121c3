"""Which captioned photographs are heard, and which are kept for the test."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log
from wampimuk.datasets.regions.entities import Caption, Entities
from wampimuk.datasets.tables.columns import listed
from wampimuk.spaces.cache import digest


class Part(NamedTuple):
    """Some of a folder's photographs."""

    entities: Entities
    photographs: np.ndarray  # in rising order

    @property
    def boxes(self) -> np.ndarray:
        """The rows of their boxes, in rising order."""
        return np.flatnonzero(np.isin(self.entities.boxes.owners, self.photographs))

    @property
    def captions(self) -> list[Caption]:
        chosen = set(self.photographs.tolist())
        return [caption for caption in self.entities.captions if caption.photograph in chosen]

    @property
    def names(self) -> list[str]:
        return [self.entities.boxes.photographs.names[photograph] for photograph in self.photographs]

    def boxes_by_photograph(self) -> dict[int, range]:
        owners = self.entities.boxes.owners
        starts = np.searchsorted(owners, self.photographs)
        ends = np.searchsorted(owners, self.photographs, "right")
        return dict(zip(self.photographs.tolist(), map(range, starts, ends), strict=True))


def whole(entities: Entities) -> Part:
    return Part(entities, np.arange(len(entities.boxes.photographs)))


def hold_out_quarter(part: Part) -> tuple[Part, Part]:
    """The photographs to hear, and the quarter to test on. Their names decide, so that no seed shows a test one."""
    count = len(part.photographs)
    if count < 4:
        raise InputError(f"a quarter of the photographs are held out, so at least 4 are needed, and there are {count}")
    order = np.argsort([digest(_stem(name)) for name in part.names], kind="stable")
    tested, heard = np.split(part.photographs[order], [count // 4])
    return Part(part.entities, np.sort(heard)), Part(part.entities, np.sort(tested))


def some_captions(part: Part, count: int) -> Part:
    """So many of the captions at random, and their photographs. A smaller sample lies inside a larger one."""
    captions = part.captions
    order = np.random.default_rng(0).permutation(len(captions))
    chosen = tuple(captions[number] for number in np.sort(order[:count]))
    return Part(replace(part.entities, captions=chosen), np.unique([caption.photograph for caption in chosen]))


def without(heard: Part, tested: Part) -> Part:
    """The photographs of `heard` that are not among those tested, even as copies of another size."""
    taken = set().union(*_fingerprints(tested))
    repeated = np.array([not taken.isdisjoint(own) for own in _fingerprints(heard)])
    if repeated.all():
        raise InputError("every photograph is in the test folder too, so there are none to learn from")
    if repeated.any():
        names = [name for name, is_repeated in zip(heard.names, repeated, strict=True) if is_repeated]
        log.warning("photographs that are in the test folder too are not heard: %s", listed(names))
    return Part(heard.entities, heard.photographs[~repeated])


def _fingerprints(part: Part) -> list[set[str]]:
    """For each photograph, a hash of its pixels and one of its annotations."""
    boxes = part.entities.boxes
    texts: dict[int, list[str]] = {photograph: [] for photograph in part.photographs.tolist()}
    for caption in part.captions:
        texts[caption.photograph].append(caption.text)
    fingerprints = []
    for photograph, rows in part.boxes_by_photograph().items():
        number = _stem(boxes.photographs.names[photograph]).partition("_")[0]
        annotations = digest(number, boxes.corners[rows], texts[photograph])
        fingerprints.append({digest(boxes.photographs[photograph]), annotations})
    return fingerprints


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()
