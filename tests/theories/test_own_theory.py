"""A user's theory, which every command must pick up from the learner alone."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import wampimuk
from wampimuk.analysis.statistics import goodness_of_fit
from wampimuk.learners.fast import Fast
from wampimuk.learners.learnable import theory_of
from wampimuk.theories.elimination import Elimination
from wampimuk.theories.hearing import Hearing
from wampimuk.theories.stored import TabulatedTime, tabulate

WORLD = wampimuk.load_world(np.eye(2))  # each situation has one word
HEEDED = np.array([0.4, 0.1])  # the chance that a hearing of each word is heeded
PACKAGE = Path(wampimuk.__file__).parent


class Heeding(wampimuk.Theory):
    def time(self, conditions, mix):
        return wampimuk.LearningTime(HEEDED * conditions.marginal(mix), conditions.options.coverage)

    def jumps(self, conditions, mix):
        p = HEEDED * conditions.marginal(mix)

        def acquisitions(rng):
            first = int(rng.random() < p[1] / p.sum())
            trials = np.full(2, rng.geometric(p.sum()))
            trials[1 - first] += rng.geometric(p[1 - first])
            return trials

        return wampimuk.Jumps(acquisitions)

    def best_mix(self, conditions, median):
        return np.array([0.25, 0.75])

    def trial_limit(self, world, usual):
        return 10 * usual


class Inattentive:
    def __init__(self, theory=None):
        self.traits = wampimuk.LearnerTraits(told=True, theory=theory or Heeding())

    def reset(self, setting, rng):
        self.rng = rng
        self.known = [-1, -1]

    def learn(self, trials):
        answers = []
        for [word], [referent] in zip(trials.words.tolist(), trials.referents.tolist(), strict=True):
            if self.rng.random() < HEEDED[word]:
                self.known[word] = referent
            answers.append([self.known[word]])
        return answers


def exact_median(mix):
    a, b = HEEDED * mix
    trials = np.arange(1, 500)
    return trials[1 - (1 - a) ** trials - (1 - b) ** trials + (1 - a - b) ** trials >= 0.5][0]


def test_theory_plan_and_optimal_use_it():
    found = wampimuk.theory(WORLD, learner=Inattentive())
    assert found.mean == pytest.approx(1 / 0.2 + 1 / 0.05 - 1 / 0.25)
    assert found.quantile == exact_median([0.5, 0.5])
    assert found.estimate is None  # the paper's formulas are for the ideal learner
    assert wampimuk.theory(WORLD, "optimal", learner=Inattentive()).quantile == exact_median([0.25, 0.75])
    plan = wampimuk.plan(WORLD, learner=Inattentive(), minimise="median")
    assert list(plan.mix.values()) == [0.25, 0.75]
    assert (plan.median, plan.median_passive) == (exact_median([0.25, 0.75]), exact_median([0.5, 0.5]))


def test_simulate_jumps_by_it_and_stored_results_draw_it(tmp_path):
    jumped = wampimuk.simulate(WORLD, "optimal", learner=Inattentive(), runs=4000, out=tmp_path / "out")
    played = wampimuk.simulate(WORLD, "optimal", learner=Inattentive(), runs=300, engine="kernel")
    assert jumped.settings["agents"]["optimal"]["engine"] == "jump"
    assert jumped.rows("mixes", "optimal")["share"].tolist() == [0.25, 0.75]
    usual = wampimuk.simulate(WORLD, runs=1).settings["options"]["max_trials"]
    assert jumped.settings["options"]["max_trials"] == 10 * usual
    assert stats.ks_2samp(jumped.times("optimal"), played.times("optimal")).pvalue > 0.01
    stored = wampimuk.load_results(tmp_path / "out")
    time = stored.ideal["optimal"]
    assert stored.theory_applies
    assert time.mean == pytest.approx(1 / 0.1 + 1 / 0.075 - 1 / 0.175)
    assert stored.theory_medians["optimal"] == pytest.approx(exact_median([0.25, 0.75]), abs=1)
    assert time.expected_known([10]) == pytest.approx(2 - 0.9**10 - 0.925**10)
    assert goodness_of_fit(stored.times("optimal"), 10 * usual, time)[1] > 0.01


def test_it_is_not_used_where_it_does_not_apply():
    results = wampimuk.simulate(WORLD, learner=Inattentive(), runs=2, absent=0.1)
    assert results.settings["agents"]["passive"]["engine"] == "kernel"
    assert not results.theory_applies

    class WholeOnly(Heeding):
        def applies(self, world, options):
            return world.whole

    for command in (wampimuk.theory, wampimuk.plan):
        with pytest.raises(wampimuk.InputError, match="does not apply"):
            command(WORLD, learner=Inattentive(WholeOnly()))


def test_a_theory_may_give_only_bounds_or_only_hidden_words():
    class Bounded(wampimuk.Theory):
        def bounds(self, conditions, mix):
            return wampimuk.TimeBounds(lambda epsilon: (2, 100 / epsilon))

    class Deaf(wampimuk.Theory):
        def unlearnable(self, world, options):
            return [1]

    found = wampimuk.theory(WORLD, learner=Inattentive(Bounded()))
    assert (found.lower, found.upper) == (2, 200)
    assert wampimuk.plan(WORLD, learner=Inattentive(Bounded())).speed_up_upper == 100
    results = wampimuk.simulate(WORLD, learner=Inattentive(Bounded()), runs=1)
    assert results.pair_bounds["passive"].loc[0.5].tolist() == [2, 200]
    assert wampimuk.theory(WORLD, learner=Inattentive(Deaf())).learnable == 1
    with pytest.raises(wampimuk.InputError, match="can never learn 1 of the 2 words"):
        wampimuk.simulate(WORLD, learner=Inattentive(Deaf()))
    with pytest.raises(wampimuk.InputError, match="no theory of Inattentive's time"):
        wampimuk.plan(WORLD, learner=Inattentive(Deaf()))


def test_a_named_theory_comes_before_those_that_promises_imply():
    def theory(**traits):
        learner = Fast()
        learner.traits = wampimuk.LearnerTraits(**traits)
        return theory_of(learner)

    assert theory() is None
    assert isinstance(theory(ideal=True), Hearing)
    assert isinstance(theory(eliminates=True), Elimination)
    assert isinstance(theory(ideal=True, theory=Heeding()), Heeding)
    with pytest.raises(wampimuk.InputError, match="must be an instance"):
        theory(theory=Heeding)


@pytest.mark.parametrize("coverage", [0.5, 1])
def test_a_table_keeps_a_distribution(coverage):
    time = wampimuk.theory("zipf:words=300", learner="accumulator:hits=3", coverage=coverage).distribution
    kept = TabulatedTime(tabulate(time, [1, 1000]))
    for share in (0.001, 0.1, 0.5, 0.9, 0.999):
        assert kept.quantile(share) == pytest.approx(time.quantile(share), rel=1e-3)
    assert (kept.mean, kept.sd) == pytest.approx((time.mean, time.sd))


def test_the_accumulator_s_theory_is_in_two_files():
    users = {path.name for path in PACKAGE.rglob("*.py") if re.search("accrual", path.read_text("utf-8"), re.I)}
    # The package's docstring lists its theories, and `ages.py` fits this one's formula to children.
    assert users == {"accrual.py", "accumulator.py", "__init__.py", "ages.py"}
