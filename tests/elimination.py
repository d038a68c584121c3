"""Small worlds of photographs, and an eliminative learner's time in them by enumeration."""

import itertools

import numpy as np
from scipy.sparse import csc_array

from wampimuk.datasets.counts.matrix import Counts, Photographs
from wampimuk.worlds.world import World

# The pillow is never without the bed. The lamp is best heard in the bedroom, and parted from the bed only elsewhere.
HOUSE = {
    "bedroom": [{"bed": 2, "pillow": 3, "lamp": 4}, {"bed": 1, "lamp": 3, "cup": 1}, {"bed": 1}],
    "kitchen": [{"cup": 6, "pan": 1}, {"cup": 1, "pan": 2, "bed": 1}],
    "shop": [{"lamp": 1, "pan": 9, "cup": 2}, {"pan": 3, "bed": 1}],
}
WORDS = ("bed", "cup", "lamp", "pan", "pillow")


def photographed(album):
    words = sorted({word for photographs in album.values() for each in photographs for word in each})
    places = np.repeat(np.arange(len(album)), [len(each) for each in album.values()])
    counts = np.array([[each.get(word, 0) for each in itertools.chain(*album.values())] for word in words], float)
    table = csc_array(counts @ np.eye(len(album))[places])
    found = Counts(table, tuple(words), tuple(album), Photographs(csc_array(counts), places))
    return World.from_counts(found, "house").with_scenes("whole")


def whole_trials(album, mix):
    """Every trial, as (its chance, the target, the scene)."""
    return [
        (share * count / sum(sum(each.values()) for each in photographs), word, frozenset(photograph))
        for share, photographs in zip(mix, album.values(), strict=True)
        for photograph in photographs
        for word, count in photograph.items()
    ]


def drawn_trials(counts, size, mix):
    """The same, for scenes that are drawn object by object."""
    trials = []
    for share, column in zip(mix, (counts / counts.sum(axis=0)).T, strict=True):
        there = np.flatnonzero(column).tolist()
        for order in itertools.permutations(there, min(size, len(there))):
            left = [sum(column[each] for each in there if each not in order[:k]) for k in range(len(order))]
            trials.append((share * np.prod(column[list(order)] / left), order[0], frozenset(order)))
    return trials


def pair_rate(trials, word, rival):
    return sum(chance for chance, target, scene in trials if target == word and rival not in scene)


def finished_by(trials, goal, steps=1500):
    """The chance of knowing `goal` words after 0, 1, ... trials, from the Markov chain on every word's candidates."""
    words = sorted({word for _, word, _ in trials})
    states, moves = {tuple(frozenset([*words, None]) for _ in words): 0}, []
    queue = list(states)
    for state in queue:
        for chance, word, scene in trials:
            after = tuple(left & scene if word == each else left for each, left in zip(words, state, strict=True))
            if after not in states:
                states[after] = len(states)
                queue.append(after)
            moves.append((chance, states[after], states[state]))
    chances, *cells = zip(*moves, strict=True)
    step, mass = csc_array((chances, cells), shape=(len(states),) * 2), np.eye(1, len(states))[0]
    done, curve = np.array([sum(len(left) == 1 for left in state) >= goal for state in states]), []
    for _ in range(steps):
        curve.append(mass[done].sum())
        mass = step @ mass
    return np.array(curve)
