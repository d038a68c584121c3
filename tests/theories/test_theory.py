"""Closed forms against published values, enumeration and quadrature."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import wampimuk
from wampimuk import LearningTime
from wampimuk.theories import closed_forms as theory
from wampimuk.theories.distribution import expected_vocabulary
from wampimuk.worlds.generators import zipf_law
from wampimuk.worlds.time_bounds import bound, independent_root, log_all_heard, log_miss

W = 60_000
THREE = np.array([0.5, 0.3, 0.2])


def chain_cdf(p, goal, trials):
    """P(T <= t) for t up to `trials`, from the Markov chain on sets of heard words."""
    sets = np.arange(2 ** len(p))
    done = np.array([each.bit_count() >= goal for each in sets.tolist()])
    mass, found = (sets == 0).astype(float), [0.0]
    for _ in range(trials):
        moved = [np.bincount(sets | 1 << i, mass * chance, len(sets)) for i, chance in enumerate(p)]
        mass = sum(moved) + mass * (1 - sum(p))
        found.append(mass[done].sum())
    return np.array(found)


def test_uniform_words():
    assert theory.blythe_estimate(W) == pytest.approx(660_125.99, abs=0.01)
    assert wampimuk.theory("uniform").mean == pytest.approx(694_759.43, abs=0.01)
    for epsilon, value in ((0.01, 936_127.15), (0.5, 682_111.43)):
        found = wampimuk.theory("uniform", epsilon=epsilon)
        assert [found.lower, found.estimate, found.upper] == pytest.approx([value] * 3, abs=0.01)


def test_zipfian_words():
    found = wampimuk.theory("zipf", epsilon=0.01)
    assert found.p_min == pytest.approx(1.439347e-6, abs=1e-12)
    assert [found.upper, found.estimate, found.mean] == pytest.approx([10_839_801.9, 8_968_337.6, 6_381_120], abs=0.1)
    assert wampimuk.theory("zipf").estimate == pytest.approx(6_243_554.8, abs=0.1)
    assert theory.trials_an_hour(found.upper) == pytest.approx(206.24, abs=0.005)
    assert theory.years_needed(found.upper, 206.24) == pytest.approx(18, abs=0.001)


def test_the_papers_childes_bounds():
    assert [bound(1.089e-7, 51_446, each) for each in (0.01, 0.5)] == pytest.approx([1.41859e8, 1.02983e8], abs=500)


def test_three_words():
    assert LearningTime(THREE).mean == pytest.approx(6.654762, abs=1e-6)
    assert LearningTime(THREE).cdf(5) == pytest.approx(0.507, abs=1e-12)
    assert math.exp(log_all_heard(5 * log_miss(THREE))) == pytest.approx(0.541844, abs=1e-6)


def test_f_does_not_bound_the_true_median():
    found = wampimuk.theory("uniform:words=10")
    assert (round(found.upper, 2), found.quantile) == (25.66, 27)


def test_ade20k(real):
    world = wampimuk.load_world(real("ade20k/scene_object.csv"))
    passive, best = wampimuk.theory(world), wampimuk.plan(world)
    assert (passive.words, passive.situations) == (2565, 1072)
    assert [passive.p_min, best.p_min_passive] == pytest.approx([1.550617e-8] * 2, abs=1e-14)
    assert [best.p_min_optimal, best.dual_bound] == pytest.approx([3.330158e-6] * 2, abs=1e-12)
    assert best.ratio == pytest.approx(214.763, abs=0.0005)
    assert passive.estimate == pytest.approx(3.01041e8, abs=500)
    assert wampimuk.theory(world, "natural").estimate == pytest.approx(2.84018e6, abs=5)
    assert passive.floor == pytest.approx(945_342, abs=0.5)


@pytest.mark.parametrize(
    ("p", "goal"), [(THREE, 3), (THREE, 2), (THREE / 2, 1), (zipf_law(8, 1), 8), (zipf_law(8, 1), 5)]
)
def test_small_vocabularies_are_exact(p, goal):
    expected, time = chain_cdf(p, goal, 800), LearningTime(p, goal / len(p))
    assert [time.cdf(t) for t in range(801)] == pytest.approx(expected, abs=1e-10)
    assert time.mean == pytest.approx((1 - expected).sum(), rel=1e-7)
    assert time.sd**2 + time.mean**2 == pytest.approx((1 - expected) @ (2 * np.arange(801) + 1), rel=1e-6)
    for level in (0.01, 0.55, 0.99):
        assert time.quantile(level) == np.searchsorted(expected, level)


@pytest.mark.parametrize(("words", "coverage"), [(17, 1), (30, 0.5), (200, 1), (200, 0.9), (5000, 0.5)])
def test_larger_vocabularies_against_the_occupancy_chain(words, coverage):
    """With equally frequent words, the number heard is itself a Markov chain."""
    time, heard = LearningTime(np.full(words, 1 / words), coverage), np.arange(words + 1)
    mass, expected = (heard == 0).astype(float), [0.0]
    while expected[-1] < 1 - 1e-11:
        mass = mass * heard / words + np.append(0, (mass * (1 - heard / words))[:-1])
        expected.append(mass[time.goal :].sum())
    assert not time.exact
    assert time.mean == pytest.approx(len(expected) - sum(expected), rel=1e-5)
    for level in (0.01, 0.5, 0.99):
        true = np.searchsorted(expected, level)
        assert time.quantile(level) == pytest.approx(true, rel=0.01, abs=2 if words < 100 else 0)


@given(st.lists(st.floats(1e-9, 1), min_size=2, max_size=9), st.floats(0.01, 0.99))
def test_the_root_lies_between_its_bounds_and_under_the_true_quantile(weights, epsilon):
    p = np.array(weights) / sum(weights)
    root = independent_root(p, epsilon)
    assert bound(p.max(), len(p), epsilon) <= root * (1 + 1e-9)
    assert root <= bound(p.min(), len(p), epsilon) * (1 + 1e-9)
    assert root <= LearningTime(p).quantile(1 - epsilon) * (1 + 1e-9)


def test_the_mean_of_widely_spread_probabilities():
    p = np.geomspace(1e-12, 0.5, 12)
    subsets = (each for size in range(1, 13) for each in itertools.combinations(p, size))
    assert LearningTime(p).mean == pytest.approx(sum(-((-1) ** len(each)) / sum(each) for each in subsets), rel=1e-8)


def test_expected_vocabulary_by_enumeration():
    lives = list(itertools.product(range(3), repeat=4))
    expected = sum(len(set(life)) * THREE[list(life)].prod() for life in lives)
    assert expected_vocabulary(THREE, np.array([0, 4])) == pytest.approx([0, expected])


def test_sensitivity_is_the_slope_of_the_bound():
    low, high = (math.log(bound(zipf_law(1000, 1.2 + step).min(), 1000, 0.5)) for step in (-1e-5, 1e-5))
    assert theory.zipf_sensitivity(1000, 1.2) == pytest.approx((high - low) / 2e-5, rel=1e-6)


def test_the_floor_counts_only_exclusive_words():
    world = wampimuk.load_world(np.array([[1, 0], [1, 0], [2, 9], [0, 1]]))
    assert theory.floor(world) == pytest.approx((4 + 4 - 2) + 10)


def test_the_simplex_average_lies_under_the_uniform_mix():
    world = wampimuk.load_world(np.array([[9, 2], [1, 8]]))
    expected = integrate.quad(lambda q: world.marginal(np.array([q, 1 - q])).min(), 0, 1)[0]
    mean, error = theory.simplex_average(world, np.random.default_rng(0), 4000)
    assert stats.norm.sf(abs(mean - expected) / error) > 1e-4
    assert error < 0.01 * mean < 0.01 * world.marginal(world.uniform_mix).min()


def test_one_word_takes_one_trial():
    found = wampimuk.theory("uniform:words=1")
    assert (found.estimate, found.quantile, found.mean, found.sd) == pytest.approx((1, 1, 1, 0), abs=1e-3)
