"""A sparse word-by-object table of strengths, for compiled learners."""

from typing import NamedTuple

import numpy as np

from wampimuk.base import limits
from wampimuk.base.compiled import inline, kernel
from wampimuk.envs.learner import NO_ANSWER

LINK = np.dtype([("strength", "f8"), ("word", "i4"), ("object", "i4")])
ROW = np.dtype([("total", "f8"), ("top", "f8"), ("best", "i8")])
"""A word's summed and greatest strength, and the one object that has the greatest, or NO_ANSWER in a tie."""

EMPTY = -1


class Associations(NamedTuple):
    """An open-addressed hash table of the pairs met so far."""

    links: np.ndarray  # (a power of two,) LINK
    rows: np.ndarray  # (words,) ROW
    used: np.ndarray  # (1,) filled links
    per_trial: int  # the most links that one trial can add


def empty_associations(words: int, per_trial: int) -> Associations:
    rows = np.zeros(words, ROW)
    rows["best"] = NO_ANSWER
    return Associations(_empty_links(1024), rows, np.zeros(1, np.int64), per_trial)


def grown(table: Associations) -> Associations:
    """The same strengths, with twice the room."""
    larger = table._replace(links=_empty_links(2 * len(table.links)))
    _move(table.links, larger.links)
    return larger


def _empty_links(count: int) -> np.ndarray:
    limits.check_limit("word-object associations", count // 2, limits.CELLS)
    links = np.zeros(count, LINK)
    links["word"] = EMPTY
    return links


@kernel
def _move(old: np.ndarray, new: np.ndarray) -> None:
    for k in range(len(old)):
        if old[k]["word"] != EMPTY:
            new[locate(new, old[k]["word"], old[k]["object"])] = old[k]


@inline
def fits_a_trial(table: Associations) -> bool:
    return 10 * (table.used[0] + table.per_trial) <= 7 * len(table.links)


@inline
def locate(links: np.ndarray, word: int, thing: int) -> int:
    """Where this pair's link is, or the empty place, of strength 0, where it would go."""
    mixed = (np.uint64(word) << np.uint64(32) | np.uint64(thing)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    mask = len(links) - 1
    place = int(np.int64(mixed >> np.uint64(32))) & mask
    while links[place]["word"] != EMPTY and (links[place]["word"] != word or links[place]["object"] != thing):
        place = (place + 1) & mask
    return place


@inline
def strengthen(table: Associations, word: int, thing: int, amount: float) -> None:
    """Add a positive amount to one pair, keeping the word's row up to date."""
    link, row = table.links[locate(table.links, word, thing)], table.rows[word]
    if link["word"] == EMPTY:
        link["word"], link["object"] = word, thing
        table.used[0] += 1
    link["strength"] += amount
    row["total"] += amount
    if link["strength"] > row["top"]:
        row["top"], row["best"] = link["strength"], thing
    elif link["strength"] == row["top"] and row["best"] != thing:
        row["best"] = NO_ANSWER
