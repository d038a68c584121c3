import numpy as np
import pytest
from scipy.stats import rankdata

from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.retrieval import Retrieval, choose_hidden, choose_settings, harmonic_mean, ranks


def test_ranks_share_ties_so_that_knowing_nothing_is_chance():
    scores = np.random.default_rng(0).integers(4, size=(20, 34))
    np.testing.assert_array_equal(ranks(scores, np.arange(20)), np.diag(rankdata(-scores, axis=1)))
    assert ranks(np.zeros((1, 34)), np.array([0])) == 17.5
    assert (harmonic_mean(0.6, 0.3), harmonic_mean(0, 0)) == (pytest.approx(0.4), 0)


def test_scores_rank_as_csls_and_lower_only_seen_labels():
    rng = np.random.default_rng(0)
    training, queries, labels = (unit(rng.normal(1, size=(rows, 5))) for rows in (40, 6, 15))
    identity = Projector("linear").fit(training, training)
    cosines = queries @ labels.T
    csls = 2 * cosines - np.sort(training @ labels.T, axis=0)[-10:].mean(0) - np.sort(cosines)[:, -10:].mean(1)[:, None]
    scores = Retrieval(csls=True).scores(identity, queries, labels, training)
    np.testing.assert_array_equal(scores.argsort(), csls.argsort())
    seen = np.arange(15) < 4
    lowered = Retrieval(calibration=0.2).scores(identity, queries, labels, training, seen)
    np.testing.assert_allclose(lowered, cosines - 0.2 * seen, atol=1e-5)


def test_settings_chosen_on_seen_concepts_carry_over_to_unseen_ones():
    rng = np.random.default_rng(0)
    words, labels = unit(rng.normal(size=(90, 40))), np.repeat(np.arange(90), 24)
    looks = np.hstack([words, 0.3 * rng.normal(size=(90, 40))])[labels] + 0.15 * rng.normal(size=(len(labels), 80))
    known = labels < 60
    useless = Projector("svd", rank=1)
    choice = choose_settings(looks[known], labels[known], words, [useless, Projector()])
    assert choice.projector is not useless
    projector = choice.projector.fit(looks[known], words[labels[known]])

    def accuracy(retrieval):
        scores = retrieval.scores(projector, looks[~known], words, looks[known], np.arange(90) < 60)
        return (scores.argmax(axis=1) == labels[~known]).mean()

    assert accuracy(choice.retrieval) > accuracy(Retrieval()) + 0.15


def test_the_hidden_size_follows_the_ratings():
    vectors = unit(np.random.default_rng(0).normal(size=(80, 6)))
    words = [f"w{i}" for i in range(80)]
    pairs = [(words[i], words[i - 1], vectors[i] @ vectors[i - 1]) for i in range(80)]
    assert choose_hidden(vectors, vectors, words, pairs, sizes=(1, 8, 2)) == 8
