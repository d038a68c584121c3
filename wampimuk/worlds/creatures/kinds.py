"""Invented kinds: a nonce name and hidden attributes, which run in families."""

from dataclasses import dataclass

import numpy as np

ATTRIBUTES = {
    "outline": ("round", "tall", "wide", "pointed", "square", "spiky"),
    "colour": ("red", "orange", "yellow", "green", "teal", "blue", "purple", "pink"),
    "texture": ("plain", "striped", "banded", "spotted", "chequered"),
    "limbs": ("none", "legs", "many legs", "tentacles", "wings"),
    "head": ("bald", "horns", "antennae", "ears"),
    "eyes": ("one", "two", "three"),
}

_FAMILY = 16  # kinds in a family, on average
_MUTATION = 0.4  # the chance that a kind draws an attribute afresh, rather than inheriting it
_ONSETS = ("b", "bl", "d", "dr", "f", "g", "gl", "j", "k", "kr", "l", "m", "n", "p", "sn", "t", "v", "w", "z")
_VOWELS = ("a", "e", "i", "o", "u")
_ENDINGS = ("ub", "ik", "ax", "ep", "oz", "uk", "af", "ib", "og", "uv")


@dataclass(frozen=True)
class Kind:
    name: str
    traits: dict[str, str]  # a value of each of ATTRIBUTES


def invent_kinds(count: int, rng: np.random.Generator) -> list[Kind]:
    """Kinds in random order. No two share a name or all their traits, and a name says nothing about its kind."""
    sizes = [len(values) for values in ATTRIBUTES.values()]
    ancestors = rng.integers(sizes, size=(-(-count // _FAMILY), len(sizes)))
    genomes: dict[tuple[int, ...], None] = {}
    while len(genomes) < count:
        genome = np.where(rng.random(len(sizes)) < _MUTATION, rng.integers(sizes), rng.choice(ancestors))
        genomes[tuple(genome)] = None
    names: dict[str, None] = {}
    while len(names) < count:
        names["".join(part[rng.integers(len(part))] for part in (_ONSETS, _VOWELS, _ONSETS, _ENDINGS))] = None
    traits = [{key: ATTRIBUTES[key][value] for key, value in zip(ATTRIBUTES, each, strict=True)} for each in genomes]
    return [Kind(name, traits[i]) for name, i in zip(names, rng.permutation(count), strict=True)]
