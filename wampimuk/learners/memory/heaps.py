"""Each word's links in order of strength, for a learner that needs more than the strongest so far."""

from typing import NamedTuple

import numpy as np

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import below

SPAN = np.dtype([("start", "i8"), ("size", "i4"), ("room", "i4")])
END, WIDEST = range(2)


class Heaps(NamedTuple):
    """A binary heap of link numbers for each word, strongest first. One that fills up moves to twice the room."""

    spans: np.ndarray  # (words,) SPAN: where each heap lies in `arena`
    arena: np.ndarray  # int32
    places: np.ndarray  # (links,) each link's place in its heap
    sizes: np.ndarray  # (2,) the END of the arena's used part, and the WIDEST room


def empty_heaps(words: int, links: int) -> Heaps:
    arena = np.zeros(2 * links, np.int32)
    places = np.zeros(links, np.int32)
    return Heaps(np.zeros(words, SPAN), arena, places, np.array([0, 1]))


def doubled(array: np.ndarray) -> np.ndarray:
    larger = np.zeros(2 * len(array), array.dtype)
    larger[: len(array)] = array
    return larger


@inline
def fits(heaps: Heaps, words: int, links: int) -> bool:
    """Whether this many words can each gain this many links."""
    return heaps.sizes[END] + words * (2 * heaps.sizes[WIDEST] + 4 * (links - 1)) <= len(heaps.arena)


@inline
def append(heaps: Heaps, word: int, link: int) -> None:
    """Put a link of strength 0 at the bottom of a word's heap."""
    span = heaps.spans[word]
    if span["size"] == span["room"]:
        for k in range(span["size"]):
            heaps.arena[heaps.sizes[END] + k] = heaps.arena[span["start"] + k]
        span["start"], span["room"] = heaps.sizes[END], max(2, 2 * span["room"])
        heaps.sizes[END] += span["room"]
        heaps.sizes[WIDEST] = max(heaps.sizes[WIDEST], span["room"])
    heaps.arena[span["start"] + span["size"]] = link
    heaps.places[link] = span["size"]
    span["size"] += 1


@inline
def extent(heaps: Heaps, word: int) -> slice:
    span = heaps.spans[word]
    return slice(span["start"], span["start"] + span["size"])


@inline
def reorder(heaps: Heaps, links: np.ndarray, link: int) -> None:
    """Move a link whose strength has changed to its new place."""
    heap = heaps.arena[extent(heaps, links[link]["word"])]
    place = heaps.places[link]
    strength = links[link]["strength"]
    while True:
        to = (place - 1) // 2
        if place == 0 or links[heap[to]]["strength"] >= strength:
            to = 2 * place + 1
            if to + 1 < len(heap) and links[heap[to + 1]]["strength"] > links[heap[to]]["strength"]:
                to += 1
            if to >= len(heap) or links[heap[to]]["strength"] <= strength:
                return
        heap[place] = heap[to]
        heap[to] = link
        heaps.places[heap[place]] = place
        heaps.places[link] = to
        place = to


@inline
def is_tied(heap: np.ndarray, links: np.ndarray) -> bool:
    tied = False
    for k in range(1, min(3, len(heap))):
        tied |= links[heap[k]]["strength"] == links[heap[0]]["strength"]
    return tied


@inline
def strongest(heap: np.ndarray, links: np.ndarray, rng: np.ndarray) -> int:
    """The strongest link, or one at random of those that tie."""
    chosen = heap[0]
    ties = 1
    last = 2
    k = 1
    while k <= last and k < len(heap):
        if links[heap[k]]["strength"] == links[heap[0]]["strength"]:
            ties = ties + 1
            last = 2 * k + 2
            if below(rng, ties) == 0:
                chosen = heap[k]
        k += 1
    return chosen
