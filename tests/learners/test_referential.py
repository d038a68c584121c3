"""The referential learner against its definition, summed utterance by utterance."""

import math

import numpy as np
import pytest

import wampimuk


def plain_scores(history, word, epsilon):
    """`history` has each utterance's words, and every object's weight."""
    there = np.array([weights for _, weights in history])
    own = there[[word in words for words, _ in history]]
    with np.errstate(divide="ignore", invalid="ignore"):
        hit = np.log((1 - epsilon) / there.mean(axis=0) + epsilon)
        scores = (own * hit + (1 - own) * math.log(epsilon)).sum(axis=0)
    return np.where(own.any(axis=0), scores, -np.inf)


def test_on_paper(pupil):
    child = pupil("referential:epsilon=0.5,cut=0.5").hear([0, 1], [0, 1]).hear([1], [1]).hear([], [2])
    assert child.answers == [-1, -1, -1, -1]
    child.hear([0, 1], [0])
    # Objects 0 and 1 were each there half of the time, so a hearing adds log 1.5 with one, and log 0.5 without.
    scores = child.learner.traits.scores(child.learner).toarray()
    assert np.exp(scores) == pytest.approx(np.array([[2.25, 0.75], [1.125, 1.125]]))
    assert child.answers == [0, -1, -1, -1]
    assert child.table[0] == pytest.approx([8, 2, 0, 0])  # odds of 9 to 3 to 1


@pytest.mark.parametrize(("epsilon", "cut", "cued"), [(0.2, 3, False), (0.7, -50, False), (0.05, -2, True)])
def test_it_agrees_with_the_plain_rule(pupil, epsilon, cut, cued):
    rng, history, answers = np.random.default_rng(0), [], []
    child = pupil(f"referential:epsilon={epsilon},cut={cut}", 40, 30, cued=cued)
    for _ in range(500):
        said = (40 * rng.random(rng.integers(5)) ** 2).astype(int)
        meant = said[(said < 20) & (rng.random(len(said)) < 0.85)]
        seen = rng.permutation(np.union1d(meant, (30 * rng.random(rng.integers(7)) ** 3).astype(int)))
        weights = np.zeros(30)
        weights[seen] = rng.choice([0, 0.25, 0.5, 1], len(seen)) if cued else 1
        weights[seen[:1]] = 1
        history.append((said, weights))
        child.hear(said, seen, weights[seen])
        for word in said:
            scores = plain_scores(history, word, epsilon)
            best = np.flatnonzero((scores > scores.max() - 1e-9) & (scores > cut))
            answers.append(best[0] if len(best) == 1 else -1)
            assert child.answers[word] == answers[-1]
    assert 0 < answers.count(-1) < 0.9 * len(answers)
    found = child.learner.traits.scores(child.learner)
    expected = np.array([plain_scores(history, word, epsilon) for word in range(40)])
    assert found.nnz == np.isfinite(expected).sum()
    np.testing.assert_allclose(found.data, expected[found.coords], atol=1e-9)


def test_its_memory_grows_and_its_odds_stay_finite(pupil):
    child, rng = pupil("referential", 2, 3000), np.random.default_rng(0)
    child.learner.memory = child.learner.memory._replace(table=child.learner.memory.table._replace(per_trial=8000))
    room = len(child.learner.memory.table.links)
    for _ in range(400):
        child.hear([0], [0, *rng.choice(2999, 20, replace=False) + 1]).hear(
            [1], rng.choice(2999, 20, replace=False) + 1
        )
    assert len(child.learner.memory.table.links) > room and child.answers == [0, -1]
    assert np.isfinite(child.table.sum()) and child.table[0].argmax() == 0


class Chatter(wampimuk.Observer):
    def look(self, glimpse):
        return (glimpse.answers[len(glimpse.referents) :] >= 0).sum()


def test_it_learns_the_names_and_gives_chatter_no_meaning():
    settings = {"scene_size": 4, "chatter": 3, "chatter_words": 50, "absent": 0.1, "runs": 3, "trials": 4000}
    for learner, wrong in (("referential", range(1)), ("cooccurrence", range(25, 51))):
        found = wampimuk.simulate("uniform:words=30", learner=learner, observers={"chatter": Chatter()}, **settings)
        assert found.runs["known"].tolist() == [30] * 3
        assert set(found.tables["chatter"].query("trial == 4000")["value"]) <= set(wrong)
