import numpy as np
import pytest

import wampimuk
from wampimuk.agents.rl.agent import SHIPPED
from wampimuk.agents.rl.forecaster import Forecaster
from wampimuk.agents.rl.policy import read_policy

PATH = SHIPPED / "experience.npz"


def inputs_from(counts):
    """(situations, inputs), from the (words, situations) hearings."""
    heard = counts > 0
    own = heard & (heard.sum(axis=1) == 1)[:, None]
    names = 1 + counts.sum(axis=0)
    columns = [names, 1 + heard.sum(axis=0), np.where(heard, counts, names).min(axis=0), 1 + own.sum(axis=0)]
    singles = counts == 1
    columns += [1 + singles.sum(axis=0), 1 + (own & singles).sum(axis=0)]
    for fade, least in ((0.4, 0.001), (0.8, 0.01)):
        weights = fade ** (counts - 1.0) * (counts < 40)
        columns += [least + (weights * own).sum(axis=0), least + (weights * (heard & ~own)).sum(axis=0)]
    columns += [(1 + own.sum()) / (1 + heard.sum()), (1 + (own & singles).sum()) / (1 + singles.sum())]
    return np.log(np.column_stack(np.broadcast_arrays(*columns)))


class Checked(Forecaster):
    """Sets each choice that follows a review beside the network's, worked out from the raw counts."""

    checks = 0

    def act(self, view):
        super().act(view)  # so that the latest visit is surveyed before the review
        self._mind.next_review[0] = 0
        visit = super().act(view)
        counts = view.counts().toarray()
        inputs = inputs_from(counts)
        (hidden, out), (hidden_bias, out_bias) = self.policy.weights, self.policy.biases
        scores = np.tanh(inputs @ hidden.T + hidden_bias) @ out[0] + out_bias + inputs @ self.policy.direct
        size = np.exp(inputs[:, 0] - inputs[:, 2])
        promise = (np.exp(scores) + 1e-4 * (1 + size / size.mean())) / np.exp(inputs[:, 0])
        assert promise[visit.choice] == pytest.approx(promise.max(), rel=1e-4)
        self.checks += 1
        return visit


def test_each_choice_has_the_greatest_forecast():
    agent = Checked(read_policy(PATH))
    wampimuk.simulate("sunlike:words=100,situations=10,largest=600", agent, runs=1)
    assert agent.checks > 200


def test_it_beats_curious_in_a_sparse_world_and_passive_in_a_dense_one():
    for world, rival in (("sunlike:words=200,situations=30,largest=1000", "curious"), ("permuted", "passive")):
        results = wampimuk.simulate(world, ["rl", rival], runs=60)
        assert results.times("rl").mean() < results.times(rival).mean()


def test_a_situation_that_looks_exhausted_is_not_given_up():
    counts = np.zeros((52, 2))
    counts[:50, 0] = 1
    counts[50:, 1] = 5000, 1
    assert not wampimuk.simulate(counts, "rl", runs=20).runs["censored"].any()


def test_it_is_no_function_of_an_observation():
    with pytest.raises(wampimuk.InputError, match="run it as rl:"):
        wampimuk.load_policy(PATH)
