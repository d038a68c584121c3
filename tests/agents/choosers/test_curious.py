import numpy as np
import pytest

import wampimuk
from wampimuk.agents.choosers.curious import Curious


class Checked(Curious):
    """Sets each choice beside the documented formula, worked out for every situation from the raw counts."""

    wants_counts = True

    def act(self, view):
        counts = view.counts().toarray()
        n, types = 1 + counts.sum(axis=0), (counts > 0).sum(axis=0)
        if not view.trials:
            self.types, self.latest, self.checks = types, n, 0
        self.types, self.latest = types, np.where(types > self.types, n, self.latest)
        singletons = counts[counts.sum(axis=1) == 1].sum(axis=0)
        promise = (singletons + 0.3 * np.sqrt(1 + types) * (self.latest / n) ** 3 + 0.001) / n
        visit = super().act(view)
        assert promise[visit.choice] == pytest.approx(promise.max(), rel=1e-5)
        assert visit.trials == pytest.approx(max(1, 0.1 * n[visit.choice]), abs=1.001)
        self.checks += 1
        return visit


def test_each_choice_has_the_greatest_promise():
    agent = Checked()
    wampimuk.simulate("sunlike:words=200,situations=30", agent, runs=1, coverage=0.9)
    assert agent.checks > 500


def test_a_situation_that_looks_exhausted_is_not_given_up():
    counts = np.zeros((52, 2))
    counts[:50, 0], counts[50:, 1] = 1, (5000, 1)
    results = wampimuk.simulate(counts, ["passive", "curious"], runs=200)
    assert np.median(results.times("curious")) < 2 * np.median(results.times("passive"))
    assert not results.runs["censored"].any()


def test_it_keeps_up_with_passive_on_permuted():
    world = wampimuk.load_world("permuted:seed=1001")
    median = np.median(wampimuk.simulate(world, "curious", runs=300).times("curious"))
    assert median <= 1.1 * wampimuk.theory(world).quantile


def test_it_is_thirty_times_quicker_than_passive_on_ade20k(real):
    times = wampimuk.simulate(real("ade20k/scene_object.csv"), "curious", runs=5).times("curious")
    assert np.isfinite(times).all()
    assert np.median(times) < 3.01e8 / 30


def test_a_bad_option_is_refused(refusal):
    assert "hope must be at least 0" in refusal("simulate", "permuted", "--agent", "curious:hope=-1")
