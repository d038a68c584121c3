"""Each rule on a case worked out on paper, and against a plain, dense version of it on random trials."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare, entropy

EXCLUSIVE = "eliminative:mutual_exclusivity=true"


def random_trials(count, words, objects, seed=0):
    """Word i tends to come with object i. Some scenes are empty, and some words are said twice."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        said = rng.integers(words, size=rng.integers(1, 4))
        seen = {*said[(said < objects) & (rng.random(len(said)) < 0.85)], *rng.integers(objects, size=rng.integers(4))}
        yield said.tolist(), rng.permutation(sorted(seen)).astype(int).tolist()


def single_best(table):
    return [int(row.argmax()) if (row == row.max()).sum() == 1 and row.max() > 0 else -1 for row in table]


def test_eliminative_intersects_and_starts_again(pupil):
    child = pupil("eliminative")
    assert child.hear([0], [0, 1, 2]).table[0].tolist() == [1, 1, 1, 0]
    assert child.hear([0], [2, 1, 3]).answers[0] == -1
    assert child.hear([0], [3, 2]).answers[0] == 2
    assert child.hear([0], [0, 3]).table[0].tolist() == [1, 0, 0, 1]
    assert child.answers[0] == -1


def test_exclusivity_cascades_and_lets_go(pupil):
    child = pupil(EXCLUSIVE).hear([0], [0, 1]).hear([1], [1, 2]).hear([2], [2, 3])
    assert child.answers == [-1, -1, -1, -1]
    assert child.hear([3], [3]).answers == [0, 1, 2, 3]
    assert child.hear([3], [0, 1]).answers == [0, 1, 2, -1]  # both are claimed, so it has no candidate
    assert child.hear([0], [1, 2, 3]).answers == [3, 1, 2, -1]


@pytest.mark.parametrize("exclusive", [False, True])
def test_eliminative_agrees_with_sets(pupil, exclusive):
    child, lists = pupil(EXCLUSIVE if exclusive else "eliminative", 12, 12), [set() for _ in range(12)]
    rng = np.random.default_rng(1)
    for _ in range(1500):
        word = int(rng.integers(12))
        scene = {*([word] if rng.random() < 0.7 else []), *rng.integers(12, size=rng.integers(6)).tolist()}
        lists[word] &= scene
        claimed = {min(each) for each in lists if len(each) == 1} if exclusive else set()
        lists[word] = lists[word] or scene - claimed
        child.hear([word], list(scene))
        # Of words that fall to the same last candidate at once either may keep it, so the learner says which.
        for _ in range(12 * exclusive):
            for own in np.flatnonzero(np.array(child.answers) >= 0):
                if len(lists[own]) == 1:
                    lists = [each if w == own else each - lists[own] for w, each in enumerate(lists)]
        assert [set(np.flatnonzero(row)) for row in child.table] == lists
        assert child.answers == [min(each) if len(each) == 1 else -1 for each in lists]


def test_cooccurrence_counts(pupil):
    child = pupil("cooccurrence").hear([0, 1], [0, 1]).hear([0, 2, 2], [0, 2])
    assert child.table.tolist() == [[2, 1, 1, 0], [1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 0]]
    assert child.answers == [0, -1, -1, -1]
    assert child.hear([0], [1]).answers[0] == -1


def test_the_table_survives_growing(pupil):
    child, counts = pupil("cooccurrence", 40, 40), np.zeros((40, 40))
    child.learner.memory = child.learner.memory._replace(table=child.learner.memory.table._replace(per_trial=1900))
    room = len(child.learner.memory.table.links)
    for words, objects in random_trials(1000, 40, 40):
        counts[np.ix_(words, objects)] += 1
        child.hear(words, objects)
    assert len(child.learner.memory.table.links) > room
    assert (child.table == counts).all()
    assert child.answers == single_best(counts)


def test_uncertainty_on_paper(pupil):
    child = pupil("uncertainty:X=1,B=1,C=0.5", 2, 3).hear([0], [0, 1]).hear([0], [0, 2])
    # Trial 1 leaves 0.005 + 0.5 on both. On trial 2 the entropies cancel, so X is split 0.505 to 0.01.
    row = np.array([0.2525 + 0.505 / 0.515, 0.2525, 0.005 + 0.01 / 0.515])
    assert child.table[0] == pytest.approx(row / row[0])
    # Word 1 starts level, so its attention goes by the columns' entropies alone.
    columns = [entropy([row[k], 0.01], base=2) for k in (0, 2)]
    gains = np.exp(columns) / np.exp(columns).sum()
    row = np.array([0.005 + gains[0], 0.005, 0.005 + gains[1]])
    assert child.hear([1], [0, 2]).table[1] == pytest.approx(row / row.max())
    assert child.answers == [0, 2]


@pytest.mark.parametrize(("x", "b", "c", "gamma"), [(0.04, 2, 0.96, 1), (3, 0.5, 0.7, 0.4), (0.001, 6, 1, 2)])
def test_uncertainty_agrees_with_the_plain_rule(pupil, x, b, c, gamma):
    child, m = pupil(f"uncertainty:X={x},B={b},C={c},gamma={gamma}", 14, 12), np.zeros((14, 12))
    heard, seen = np.zeros(14, bool), np.zeros(12, bool)
    for said, objects in random_trials(120, 14, 12):
        words = sorted(set(said))
        heard[words], seen[objects] = True, True
        for part in (np.ix_(words, seen), np.ix_(heard, objects)):
            m[part] = np.where(m[part] == 0, 0.01, m[part])
        cells = np.ix_(words, objects)
        g = m[cells] ** gamma
        if objects:
            g *= np.exp(b * (entropy(m[words], base=2, axis=1)[:, None] + entropy(m[:, objects], base=2)))
        m *= c
        m[cells] += x * g / g.sum()
        scaled = m / np.maximum(m.max(axis=1, keepdims=True), 1e-300)
        np.testing.assert_allclose(child.hear(said, objects).table, scaled, rtol=1e-8)
    assert child.answers == single_best(m)


def test_uncertainty_keeps_a_word_that_floating_point_would_lose(pupil):
    child = pupil("uncertainty:C=0.1").hear([0], [0, 1]).hear([0], [0]).hear([1], [1])
    for _ in range(400):
        child.hear([1], [1])
    assert child.answers[:2] == [0, 1]
    assert child.hear([0], [0, 1]).answers[0] == 0


def test_fazly_on_paper(pupil):
    child = pupil("fazly:lambda=0.5,beta=4").hear([0, 1], [0])
    first = 0.251 / 0.51
    assert child.table[:2, 0] == pytest.approx([first, first])
    old, new = (first + 0.5) / (first + 2), 0.5 / (first + 2)
    child.hear([0, 2], [0, 1])
    assert child.table[0, :2] == pytest.approx([first + (old + 0.001) / (old + 0.26), (new + 0.001) / (new + 0.26)])
    assert child.table[2, :2] == pytest.approx([0.251 / (old + 0.26), 0.251 / (new + 0.26)])
    assert child.answers == [0, 0, 1, -1]  # word 0 explains object 0 away


def test_fazly_agrees_with_the_plain_rule(pupil):
    child, a, p = pupil("fazly:lambda=0.02,beta=30", 14, 12), np.zeros((14, 12)), np.full((14, 12), 1 / 30)
    for said, objects in random_trials(200, 14, 12):
        words = sorted(set(said))
        cells = np.ix_(words, objects)
        a[cells] += (p[cells] + 0.001) / (p[cells].sum(axis=0) + 0.01)
        p[words] = (a[words] + 0.02) / (a[words].sum(axis=1, keepdims=True) + 30 * 0.02)
        child.hear(said, objects)
    np.testing.assert_allclose(child.table, a)
    assert child.answers == single_best(a)


def test_propose_verify_on_paper(pupil):
    child = pupil("propose-verify:alpha=1,d=0.25").hear([0], [2]).hear([0], [1, 2, 3])
    assert child.table[0].tolist() == [0, 0, 1.25, 0]
    assert child.hear([0], [1]).table[0].tolist() == [0, 1, 0, 0]
    assert child.hear([0], []).answers[0] == -1


def test_propose_verify_recalls_by_strength(pupil):
    words = 8000
    child = pupil("propose-verify:alpha=0.3,d=0.4", words, 4)
    for scene in ([0], [0, 1], [0, 2, 3]):
        for some in np.arange(words).reshape(-1, 40):
            child.hear(some, scene)
    # After two trials: confirmed 0.3, guessed anew 0.35, wrong 0.35. Then 0.21 are confirmed twice, and 0.105 once.
    found = Counter(np.round(child.table[:, 0], 6))
    expected = np.array([0.21, 0.105, 0.685 / 3, 0.685 * 2 / 3])
    assert chisquare([found[1.1], found[0.7], found[0.3], found[0]], words * expected).pvalue > 0.001


def test_pursuit_on_paper(pupil):
    child = pupil("pursuit:gamma=0.5,theta=0.7,lambda=0.05")
    assert child.hear([0], [0]).answers[0] == 0
    assert child.hear([1], [0, 1]).table[1].tolist() == [0, 0.5, 0, 0]  # object 0 is taken
    assert child.hear([0], [0, 2]).table[0].tolist() == [0.75, 0, 0, 0]
    assert child.hear([0], [3]).table[0].tolist() == [0.375, 0, 0, 0.5]
    assert child.answers[0] == 3  # though its share, 0.55 / 1.075, is under theta
    assert child.hear([2], [1, 0, 3]).table[2].tolist() == [0.5, 0, 0, 0]  # its strongest link has fallen to 0.375


def test_every_step_of_pursuit_is_one_that_the_rule_allows(pupil):
    gamma, child = 0.2, pupil("pursuit:gamma=0.2", 60, 30)
    child.learner.memory = child.learner.memory._replace(table=child.learner.memory.table._replace(per_trial=200))
    before = child.table
    for said, objects in random_trials(2500, 60, 30):
        word, old = said[0], before[said[0]]
        after, unit, allowed = child.hear([word], objects).table, np.eye(30), []
        if not old.any():
            claims = before.max(axis=0)
            allowed = [gamma * unit[o] for o in objects if claims[o] == claims[objects].min()] or [old]
        for best in np.flatnonzero((old == old.max()) & (old > 0)):
            fallen = old * (1 - gamma * unit[best])
            if best in objects:
                allowed.append(old + gamma * (1 - old) * unit[best])
            else:
                allowed += [fallen + gamma * (1 - old) * unit[o] for o in objects] or [fallen]
        assert np.abs(np.array(allowed) - after[word]).max(axis=1).min() < 1e-12
        assert child.answers[word] == single_best(after[[word]])[0]
        before = after
    assert len(child.learner.memory.table.links) > 256


def test_pursuit_hears_each_token_as_it_would_a_trial_of_its_own(pupil):
    together, apart = (pupil("pursuit", 40, 200) for _ in range(2))
    rng = np.random.default_rng(0)
    for _ in range(60):
        said, objects = rng.integers(3, size=40), rng.choice(200, 30, replace=False)
        together.hear(said, objects)
        for word in said:
            apart.hear([word], objects)
        assert np.array_equal(together.table, apart.table)
    assert np.count_nonzero(together.table) > 256  # so its memory has had to grow


def test_pursuit_breaks_ties_evenly(pupil):
    firsts, seconds = Counter(), Counter()
    for seed in range(1500):
        child = pupil("pursuit:gamma=0.5", seed=seed)
        firsts[child.hear([0], [3, 0, 1]).table[0].argmax()] += 1
        # Worked on paper, these trials leave objects 0 and 1 level at 0.25, and the next lowers one of them.
        child.hear([1], [0]).hear([1], [1]).hear([1], []).hear([1], [])
        seconds[tuple(child.table[1, :2])] += 1
    assert chisquare([firsts[0], firsts[1], firsts[3]]).pvalue > 0.001
    assert set(seconds) == {(0.125, 0.25), (0.25, 0.125)}
    assert abs(seconds[0.125, 0.25] - 750) < 3.3 * math.sqrt(375)
