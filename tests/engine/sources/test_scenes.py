"""Trials as the kernels draw them, against the definitions worked out by enumeration."""

import itertools
from collections import Counter

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import wampimuk
from wampimuk.base import sampling
from wampimuk.engine.sources import scenes
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.worlds.options import Options

TRIALS = 200_000


def draw(weights, **options):
    """The scenes and utterances of many trials in one situation."""
    source = Drawn(wampimuk.load_world(np.array(weights)[:, None]), Options(**options))
    source.reset(0, np.random.default_rng(0))
    block = source.new_block(TRIALS)
    source.fill(block, 0)
    rows = zip(block.objects.tolist(), block.words.tolist(), strict=True)
    return [tuple(tuple(number for number in part if number >= 0) for part in row) for row in rows]


def assert_follows(seen, expected):
    counts = Counter(seen)
    assert set(counts) <= set(expected)
    common = [key for key, chance in expected.items() if chance * TRIALS > 5]
    terms = [(counts[key] - expected[key] * TRIALS) ** 2 / (expected[key] * TRIALS) for key in common]
    assert stats.chi2.sf(sum(terms), len(common) - 1) > 1e-3


def enumerate_trials(weights, scene_size, labels, absent):
    expected = Counter()
    for order in itertools.permutations(range(len(weights)), min(scene_size, len(weights))):
        chance = np.prod([weights[i] / np.delete(weights, order[:k]).sum() for k, i in enumerate(order)])
        others = itertools.combinations(order[1:], min(labels, len(order)) - 1)
        utterances = [each for named in others for each in itertools.permutations((order[0], *named))]
        for shown, share in ((order, 1 - absent), (order[1:], absent)):
            trials = list(itertools.product(itertools.permutations(shown), utterances)) if share else []
            expected.update({trial: chance * share / len(trials) for trial in trials})
    return expected


@pytest.mark.parametrize(
    ("weights", "scene_size", "labels", "absent"),
    [
        ([1, 5, 3, 2], 1, 1, 0),
        ([1, 5, 3, 2], 3, 1, 0),
        ([1, 5, 3, 2], 3, 2, 0.3),
        ([1, 5, 3], 5, 5, 0),
        ([1, 5, 3], 1, 1, 0.4),
        ([2, 1e12, 1, 3, 1e6], 4, 1, 0),
    ],
)
def test_trials_follow_the_definition(weights, scene_size, labels, absent):
    seen = draw(weights, scene_size=scene_size, labels=labels, absent=absent)
    assert_follows(seen, enumerate_trials(weights, scene_size, labels, absent))


def test_chatter_is_zipfian_and_hides_the_name_in_the_utterance():
    law = np.array([1, 1 / 4, 1 / 9]) / (49 / 36)
    expected = Counter()
    for first, second, place in itertools.product(range(3), repeat=3):
        words = [1 + first, 1 + second]
        words.insert(place, 0)
        expected[(0,), tuple(words)] += law[first] * law[second] / 3
    assert_follows(draw([1], chatter=2, chatter_words=3, chatter_exponent=2), expected)


def test_successive_trials_are_independent():
    words = [utterance for _, utterance in draw([1, 2, 3])]
    for lag in (1, 2, scenes.AHEAD):
        pairs = stats.contingency.crosstab(np.ravel(words[lag:]), np.ravel(words[:-lag])).count
        assert stats.chi2_contingency(pairs).pvalue > 1e-3


@given(st.lists(st.just(0.0) | st.floats(1e-9, 1e3), min_size=1, max_size=40).filter(any))
def test_alias_tables_hold_their_weights(weights):
    slots = np.zeros(len(weights), sampling.SLOT)
    sampling.fill_slots(np.array(weights), slots)
    kept = np.minimum(slots["cut"], 1)
    held = (kept + np.bincount(slots["alias"], 1 - kept, len(weights))) / len(weights)
    assert held == pytest.approx(np.array(weights) / sum(weights), abs=1e-13)
    assert not held[np.array(weights) == 0].any()


def test_the_kernels_generator_is_numpys_sfc64():
    theirs = np.random.SFC64(5)
    ours = theirs.state["state"]["state"].copy()
    uniform = numba.njit(sampling.uniform)
    assert [uniform(ours) for _ in range(20)] == np.random.Generator(theirs).random(20).tolist()
