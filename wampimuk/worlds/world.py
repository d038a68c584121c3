"""A world: word-object pairs, situations, and each pair's probability in each situation."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csc_array, csr_array

from wampimuk.base.errors import InputError, check_choice
from wampimuk.datasets.counts.matrix import Counts, Photographs
from wampimuk.worlds import consistency
from wampimuk.worlds.grounding import Grounding

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """Made by `load_world`. Word i names object i here; learners see the objects renumbered."""

    probabilities: csc_array  # P: (words, situations), each column sums to 1, no empty row
    words: tuple[str, ...]
    situations: tuple[str, ...]
    shares: np.ndarray | None = None  # (situations,) each one's share of all counts, if there were counts
    name: str = "world"
    generated: bool = False
    grounding: Grounding | None = None
    recipe: tuple[csc_array, str] | None = None  # a P whose last bits depend on the processor, and what it is made from
    photographs: Photographs | None = None
    whole: bool = False  # a trial shows one of the photographs, and not objects drawn one by one
    _derived: dict[Any, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        words = consistency.checked_names("words", self.words)
        situations = consistency.checked_names("situations", self.situations)
        probabilities = consistency.checked_probabilities(self.probabilities, words, situations)
        shares = None if self.shares is None else consistency.checked_shares(self.shares, len(situations))
        vars(self).update(probabilities=probabilities, words=words, situations=situations, shares=shares)
        if self.photographs:
            consistency.check_photographs(self.photographs, probabilities)
        elif self.whole:
            raise InputError(
                f"{self.name} does not say which objects are seen together: whole scenes need a table with an image "
                "column, annotations, or the generator rooms or creatures"
            )
        if self.grounding:
            consistency.check_grounding(self.grounding, len(words))

    @classmethod
    def from_counts(cls, counts: Counts, name: str, generated: bool = False) -> "World":
        matrix = csc_array(counts.matrix, dtype=np.float64, copy=True)
        matrix.sort_indices()
        totals = matrix.sum(axis=0)
        matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
        if not matrix.data.min() >= 1e-100:
            word = counts.words[matrix.indices[np.argmin(matrix.data)]]
            raise InputError(f"{word!r} has a probability under 1e-100 in one situation, too small to compute with")
        shares = totals / totals.sum()
        return cls(matrix, counts.words, counts.situations, shares, name, generated, photographs=counts.photographs)

    def __repr__(self) -> str:
        return f"World({self.name!r}, {len(self.words):,} words, {len(self.situations):,} situations)"

    @cached_property
    def by_word(self) -> csr_array:
        """P again, for reading row by row."""
        return csr_array(self.probabilities)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 hash of the names, probabilities, shares, whole scenes and grounding, the same on every machine."""
        intact = self.recipe and self.recipe[0] is self.probabilities
        values = self.recipe[1].encode() if self.recipe and intact else self.probabilities.data.tobytes()
        if self.whole and (held := self.photographs):
            parts = held.counts.indptr, held.counts.indices, held.counts.data, held.situations
            values += np.concatenate(parts, dtype=np.float64).tobytes()
        return self._hash(values, self.grounding.identify(self.generated) if self.grounding else b"")

    @cached_property
    def bits(self) -> str:
        """A hash of the numbers as this machine computed them, which is what release 0.1.0 stored."""
        return self._hash(self.probabilities.data.tobytes(), self.grounding.digest if self.grounding else b"")

    def _hash(self, values: bytes, grounding: bytes) -> str:
        matrix = self.probabilities
        digest = hashlib.sha256(json.dumps([self.words, self.situations]).encode())
        digest.update(matrix.indptr.astype(np.int64).tobytes() + matrix.indices.astype(np.int64).tobytes())
        for part in (values, b"" if self.shares is None else self.shares.tobytes(), grounding):
            digest.update(part)
        return digest.hexdigest()

    @property
    def uniform_mix(self) -> np.ndarray:
        return np.full(len(self.situations), 1 / len(self.situations))

    def marginal(self, mix: np.ndarray) -> np.ndarray:
        """Pq: each word's probability of being a trial's target under a mix of situations."""
        return self.probabilities @ mix

    def thinned(self, chances: np.ndarray) -> "World":
        """For theory alone: the world whose P counts only each word's `chances` of its hearings, and sums to less."""
        world = replace(self)
        vars(world)["probabilities"] = csc_array(self.probabilities.multiply(chances[:, None]))
        return world

    def reordered(self, order: np.ndarray) -> "World":
        """The same world, with its situation `order[j]` in place j."""
        photographs = self.photographs
        if photographs:
            photographs = replace(photographs, situations=np.argsort(order)[photographs.situations])
        return replace(
            self,
            probabilities=self.probabilities[:, order],
            situations=tuple(self.situations[j] for j in order),
            shares=None if self.shares is None else self.shares[order],
            photographs=photographs,
        )

    def with_scenes(self, scenes: str) -> "World":
        """The same world, with its scenes "drawn" or "whole"."""
        whole = check_choice("scenes", scenes, ("drawn", "whole")) == "whole"
        return self if whole == self.whole else self.derived(_switched)

    def derived(self, compute: Callable[..., T], *given: Any) -> T:
        """`compute(self, *given)`, worked out once for this world."""
        if (key := (compute, *given)) not in self._derived:
            self._derived[key] = compute(self, *given)
        return self._derived[key]


def _switched(world: World) -> World:
    return replace(world, whole=not world.whole)


WorldSource = World | Callable[[np.random.Generator], World]
"""A world, or a function that makes a new one for each lifetime, with the same number of situations unless padded."""


def first_world(source: WorldSource) -> World:
    """A world from which to take the sizes of the spaces."""
    return source if isinstance(source, World) else source(np.random.default_rng(0))
