import numpy as np
import pytest

import wampimuk
from wampimuk.agents.choosers.scout import Scout

SMALL = "sunlike:words=200,situations=30"


def medians(world, agents, **settings):
    results = wampimuk.simulate(world, agents, **settings)
    assert not results.runs["censored"].any()
    return [np.median(results.times(agent)) for agent in agents]


class Checked(Scout):
    """Sets each choice beside the documented formula, worked out for every situation from the raw counts."""

    checks = 0

    def act(self, view):
        counts = view.counts().toarray()
        n, own = 1 + counts.sum(axis=0), (counts > 0) & ((counts > 0).sum(axis=1) == 1)[:, None]
        least = np.where(counts > 0, counts, n).min(axis=0)
        unanswered = np.rint(view.feature("novelty") * n) - (own & (counts == 1)).sum(axis=0)
        size = n / least / np.mean(n / least)
        promise = ((own * 0.4 ** (counts - 1)).sum(axis=0) + 0.3 / least**3 + unanswered + 1e-4 * (1 + size)) / n
        visit = super().act(view)
        assert promise[visit.choice] == pytest.approx(promise.max(), rel=0.01)  # the others' sizes may be a little old
        assert visit.trials == pytest.approx(max(1, 0.1 * n[visit.choice]), abs=1.001)
        self.checks += 1
        return visit


@pytest.mark.parametrize("settings", [{}, {"learner": "eliminative", "scene_size": 2}])
def test_each_choice_has_the_greatest_promise(settings):
    agent = Checked()
    wampimuk.simulate(SMALL, agent, runs=1, coverage=0.8, **settings)
    assert agent.checks > 500


def test_a_situation_that_looks_exhausted_is_not_given_up():
    counts = np.zeros((52, 2))
    counts[:50, 0], counts[50:, 1] = 1, (5000, 1)
    passive, ours = medians(counts, ["passive", "scout"], runs=200)
    assert ours < 2.5 * passive


def test_it_hears_on_when_a_copy_plays_on_past_the_goal():
    steered, copied = (wampimuk.simulate(SMALL, "scout", runs=3, coverage=0.5, engine=e) for e in ("auto", "kernel"))
    assert steered.tables["curves"].equals(copied.tables["curves"])


def test_a_bad_option_is_refused(refusal):
    assert "fade must be" in refusal("simulate", "permuted", "--agent", "scout:fade=2")
