import numpy as np
import pytest
import torch
from scipy import linalg
from scipy.spatial import distance
from sklearn.linear_model import LogisticRegression, Ridge

from wampimuk.base.errors import InputError
from wampimuk.spaces import mappings
from wampimuk.spaces.matrices import unit
from wampimuk.spaces.projectors import METHODS, Projector

RNG = np.random.default_rng(0)
V = RNG.normal(size=(200, 6))
W = V @ RNG.normal(size=(6, 4)) + 0.3 * RNG.normal(size=(200, 4))


def test_linear_is_equation_1():
    np.testing.assert_allclose(Projector("linear").fit(V, W).predict(V), V @ linalg.inv(V.T @ V) @ V.T @ W, atol=1e-4)


def test_cca_is_equation_2():
    v, w = V - V.mean(0), W - W.mean(0)
    cross = np.block([[np.zeros((6, 6)), v.T @ w], [w.T @ v, np.zeros((4, 4))]])
    directions = linalg.eigh(cross, linalg.block_diag(v.T @ v, w.T @ w))[1][:, -4:]
    expected = v @ directions[:6] @ linalg.inv(directions[6:]) + W.mean(0)
    np.testing.assert_allclose(Projector("cca", penalty=0).fit(V, W).predict(V), expected, atol=1e-4)


def test_svd_is_equation_3():
    z = np.linalg.svd(np.hstack([V, W]))[2][:3].T
    expected = (np.hstack([V, np.zeros_like(W)]) @ z @ z.T)[:, 6:]
    np.testing.assert_allclose(Projector("svd", rank=3).fit(V, W).predict(V), expected, atol=1e-4)


def test_ridge_is_scikit_learns():
    expected = Ridge(alpha=0.5 * len(V) * V.var(axis=0).mean()).fit(V, W + 3).predict(V)
    np.testing.assert_allclose(Projector(penalty=0.5, centre=False).fit(V, W + 3).predict(V), expected, atol=1e-4)


def test_the_networks_loss_is_equations_5_and_6():
    parts = [np.random.default_rng(1).normal(size=shape) for shape in [(6, 3), (3,), (3, 4), (4,)]]
    output = np.tanh(np.tanh(V @ parts[0] + parts[1]) @ parts[2] + parts[3])
    loss = mappings.network_loss([*map(torch.tensor, parts)], torch.tensor(V), torch.tensor(unit(W)), 0, 0)
    assert loss.item() == pytest.approx(np.mean([*map(distance.cosine, output, W)]) / 2)


def test_ranking_among_orthogonal_labels_is_scikit_learns_logistic_regression():
    standard = (V - V.mean(axis=0)) / (V - V.mean(axis=0)).std()
    expected = LogisticRegression(C=1 / (0.1 * len(V)), fit_intercept=False, tol=1e-8).fit(standard, W.argmax(axis=1))
    found = Projector("ranking", penalty=0.1, centre=False).fit(V, np.eye(4)[W.argmax(axis=1)])
    np.testing.assert_allclose(found.predict(V), expected.decision_function(standard), atol=5e-3)


def test_the_network_learns_what_no_linear_map_can_and_sparsity_quietens_it():
    plane = V[:, :2] + 5
    words = np.linalg.qr(np.random.default_rng(0).normal(size=(30, 2)))[0].T
    target = words[(V[:, 0] * V[:, 1] > 0).astype(int)]
    fitted = {s: Projector("network", sparsity=s, iterations=200).fit(plane, target) for s in (0, 0.3)}
    assert np.diag(fitted[0].cosines(plane, target)).mean() > 0.95
    assert np.diag(Projector().fit(plane, target).cosines(plane, target)).mean() < 0.8
    assert fitted[0.3].activations(plane).mean() < fitted[0].activations(plane).mean() - 0.5


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("reverse", [False, True])
def test_unseen_concepts_are_found_in_both_directions_from_singular_data(method, reverse, tmp_path):
    rng = np.random.default_rng(2)
    meanings = unit(rng.normal(size=(50, 5)))
    words, looks = (meanings @ np.linalg.qr(rng.normal(size=(size, 5)))[0].T for size in (60, 70))
    source, target = (words, looks) if reverse else (looks, words)
    projector = Projector(method, centre=True).fit(np.tile(source[:40], (3, 1)), np.tile(target[:40], (3, 1)))
    projector.save(tmp_path / "p.npz")
    cosines = Projector.load(tmp_path / "p.npz").cosines(source[40:], target[40:])
    np.testing.assert_array_equal(cosines, projector.cosines(source[40:], target[40:]))
    assert cosines.argmax(axis=1).tolist() == list(range(10))


def test_refusals():
    for call, cause in {
        lambda: Projector("lasso").fit(V, W): "unknown projector",
        lambda: Projector().fit(V, W[:5]): "200 sources and 5 targets",
        lambda: Projector().fit(V * np.nan, W): "finite",
        lambda: Projector(penalty=-1).fit(V, W): "penalty",
        lambda: Projector().predict(V): "not been fitted",
        lambda: Projector().fit(V, W).predict(W): "6 dimensions, not 4",
    }.items():
        with pytest.raises(InputError, match=cause):
            call()


def test_the_default_is_ridge_on_centred_targets():
    target = (W + 3) / np.linalg.norm(W + 3, axis=1, keepdims=True)
    target -= target.mean(axis=0)
    target /= np.linalg.norm(target, axis=1, keepdims=True)
    expected = Projector("ridge", centre=False).fit(V, target).predict(V)
    np.testing.assert_allclose(Projector().fit(V, W + 3).predict(V), expected, atol=1e-4)
