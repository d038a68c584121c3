"""A world whose parts disagree is refused as it is made."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csc_array, csr_array

import wampimuk

P = np.array([[0.5, 0], [0.25, 0.5], [0.25, 0.5]])
PARTS = {"probabilities": csc_array(P), "words": ("a", "b", "c"), "situations": ("home", "park")}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"words": ("a", "b")}, "3 by 2, with 2 words"),
        ({"words": ("a", "b", "c", "d")}, "with 4 words"),
        ({"situations": ("home",)}, "1 situations"),
        ({"words": ("a", "b", "a")}, "named 'a'"),
        ({"words": 3}, "list of names"),
        ({"probabilities": P.T}, "2 by 3"),
        ({"probabilities": P[:, 0]}, "table of words by situations"),
        ({"probabilities": "P"}, "table of words by situations"),
        ({"probabilities": csc_array(([1.0, 1.0], [0, 99], [0, 1, 2]), (3, 2))}, "table of words by situations"),
        ({"probabilities": P * np.nan}, "finite"),
        ({"probabilities": [[1.5, 0], [-1, 0.5], [0.5, 0.5]]}, "none negative"),
        ({"probabilities": P * 4}, "'home' sum to 4"),
        ({"probabilities": P / 2}, "'home' sum to 0.5"),
        ({"probabilities": P * [1, 0]}, "'park' sum to 0"),
        ({"probabilities": [[1, 0], [0, 1], [0, 0]]}, "'c' has no probability"),
        ({"shares": [1.0]}, "shares"),
        ({"shares": [2.0, -1.0]}, "shares"),
        ({"whole": True}, "which objects are seen together"),
    ],
)
def test_parts_that_disagree(change, cause):
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.World(**PARTS | change)


def test_another_worlds_photographs_or_grounding():
    rooms, creatures = map(wampimuk.load_world, ["rooms", "creatures:words=6,situations=2,seed_words=8,images=4"])
    with pytest.raises(wampimuk.InputError, match="photographs"):
        wampimuk.World(**PARTS, photographs=rooms.photographs)
    with pytest.raises(wampimuk.InputError, match="photographs"):
        replace(rooms, probabilities=rooms.probabilities[::-1])
    with pytest.raises(wampimuk.InputError, match="grounding"):
        wampimuk.World(**PARTS, grounding=creatures.grounding)


UNTIDY = csc_array(([0.25, 0.25, 0.25, 0.25, 0.5, 0, 0.5], [2, 0, 1, 0, 1, 0, 2], [0, 4, 7]), (3, 2))


@pytest.mark.parametrize("table", [P, P.tolist(), csr_array(P.astype(np.float32)), UNTIDY])
def test_any_form_of_the_table_is_the_same_world(table):
    assert wampimuk.World(table, ["a", "b", "c"], ["home", "park"]).digest == wampimuk.World(**PARTS).digest
