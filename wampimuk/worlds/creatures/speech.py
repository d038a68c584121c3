"""Sentences about a creature: a few words for its attributes, not always true, among Zipfian filler."""

import numpy as np

from wampimuk.worlds.creatures.kinds import ATTRIBUTES, Kind
from wampimuk.worlds.generators import zipf_law

_ADJECTIVES = {
    "round": "round plump", "tall": "tall lanky", "wide": "wide squat", "pointed": "pointed tapering",
    "square": "square boxy", "spiky": "spiky prickly",
    "red": "red scarlet", "orange": "orange ginger", "yellow": "yellow golden", "green": "green leafy",
    "teal": "teal turquoise", "blue": "blue navy", "purple": "purple violet", "pink": "pink rosy",
    "plain": "plain smooth", "striped": "striped streaky", "banded": "banded ringed", "spotted": "spotted dotty",
    "chequered": "chequered patchy",
    "none": "legless slithering", "legs": "striding hopping", "many legs": "leggy scuttling",
    "tentacles": "tentacled wriggling", "wings": "winged fluttering",
    "bald": "bald hornless", "horns": "horned antlered", "antennae": "antennaed whiskered", "ears": "eared floppy",
    "one": "cyclopean monocular", "two": "binocular bespectacled", "three": "trinocular goggling",
}  # fmt: skip
_FILLER = {
    "mood": "little old young hungry sleepy shy noisy wild lonely curious gentle clumsy proud muddy nervous cheerful",
    "verb": "sat waited slept hid played ate rested sang drank stood appeared sneezed dug listened yawned nested",
    "link": "near behind under beside beyond above",
    "place": "tree river rock house hill road garden bridge pond fence cave barn well gate mill hedge tower marsh "
    "orchard harbour ditch meadow quarry chapel",
    "time": "today yesterday earlier overnight lately tonight afterwards meanwhile",
}
_MISTAKES = 0.15  # the share of attribute words that are drawn at random


def describe(kind: Kind, count: int, rng: np.random.Generator) -> list[str]:
    """`count` sentences, each with one to three attribute words."""
    filler = {
        role: rng.choice(words, count, p=zipf_law(len(words), 1))
        for role, words in ((role, text.split()) for role, text in _FILLER.items())
    }
    attributes, sentences = list(ATTRIBUTES), []
    for k in range(count):
        adjectives = [filler["mood"][k]] * (rng.random() < 0.5)
        for index in rng.permutation(len(attributes))[: rng.integers(1, 4)]:
            values = ATTRIBUTES[attributes[index]]
            value = values[rng.integers(len(values))] if rng.random() < _MISTAKES else kind.traits[attributes[index]]
            adjectives.append(_ADJECTIVES[value].split()[rng.random() < 0.3])
        rest = "{} {} the {} {}".format(*(filler[role][k] for role in ("verb", "link", "place", "time")))
        sentences.append(f"The {' '.join(adjectives)} {kind.name} {rest}.")
    return sentences
