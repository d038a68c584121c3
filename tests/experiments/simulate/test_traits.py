"""What a part declares decides its engine and its theory, and nothing else about it does."""

import numpy as np
import pytest
from scipy.sparse import coo_array

import wampimuk
from wampimuk.agents.choosers.curious import Curious
from wampimuk.agents.choosers.planner import Planner
from wampimuk.learners.fast import Fast

WORLD, MIX = "permuted:words=20,situations=3", [0.5, 0.3, 0.2]


def run(agent="passive", **settings):
    return wampimuk.simulate(WORLD, {"it": agent}, runs=4, **settings)


def engine(results):
    return results.settings["agents"]["it"]["engine"]


class Rounds:
    def act(self, view):
        return view.trials % 3


class WithMix(Rounds):
    mix = (1, 0, 0)


class WithObserve(Rounds):
    def observe(self, observation):
        raise AssertionError("nothing asked for this")


class WithTraits(Rounds):
    traits = ("bold", "curious")


class Declared:
    traits = wampimuk.AgentTraits(mix=[5, 3, 2])

    def act(self, view):
        return MIX


class Named(wampimuk.FixedMix):
    name = "mine"


@pytest.mark.parametrize("kind", [WithMix, WithObserve, WithTraits])
def test_an_agents_other_attributes_mean_nothing(kind):
    results = run(kind())
    assert results.runs.equals(run(Rounds()).runs) and not results.runs["censored"].any()
    assert (engine(results), results.ideal, len(results.tables["mixes"])) == ("kernel", {}, 0)
    assert results.settings["agents"]["it"]["knows"] == "its own experience"
    with pytest.raises(wampimuk.InputError, match="only for a fixed mix"):
        wampimuk.theory(WORLD, kind())


@pytest.mark.parametrize("agent", [Named(MIX), Declared()])
def test_a_subclass_or_a_declared_mix_gets_the_same_engine_and_theory(agent):
    results, built_in = run(agent), run(wampimuk.FixedMix(MIX))
    assert engine(results) == "jump"
    assert all(results.tables[name].equals(table) for name, table in built_in.tables.items())
    assert results.ideal["it"].mean == wampimuk.theory(WORLD, agent).mean == built_in.ideal["it"].mean


@pytest.mark.parametrize(("kind", "used"), [(Planner, "jump"), (Curious, "kernel")])
def test_a_subclass_of_an_active_agent_runs_as_that_does(kind, used):
    results = run(type("Mine", (kind,), {})())
    assert engine(results) == used and results.runs.equals(run(kind()).runs)


@pytest.mark.parametrize("parent", [Planner(), Curious(), wampimuk.FixedMix(MIX)])
def test_a_subclass_with_a_rule_of_its_own_is_run_by_that_rule(parent):
    agent = object.__new__(type("Mine", (type(parent),), {"act": Rounds.act}))
    vars(agent).update(vars(parent))
    results = run(agent)
    assert results.runs.equals(run(Rounds()).runs) and not results.ideal


class OneLook:
    """Ideal in scenes of one object, and says nothing of it."""

    def reset(self, setting, rng):
        pass

    def learn(self, trials):
        return trials.objects


class Told(OneLook):
    traits = wampimuk.LearnerTraits(told=True, ideal=True)

    def learn(self, trials):
        return trials.referents


class Quick(Fast):
    pass


@pytest.mark.parametrize(("asked", "used"), [("auto", "jump"), ("kernel", "kernel")])
@pytest.mark.parametrize("kind", [Quick, Told])
def test_an_ideal_learner_of_any_class_gets_the_same_engine_and_theory(kind, asked, used):
    results, built_in = (run(learner=each, engine=asked, scene_size=3) for each in (kind(), "fast"))
    assert engine(results) == used and results.theory_applies and results.runs.equals(built_in.runs)


def test_a_learner_that_declares_nothing_is_played_and_gets_no_theory():
    results = run(learner=OneLook(), scene_size=1)
    assert engine(results) == "kernel" and not results.theory_applies
    assert results.runs.equals(run(engine="kernel").runs)


class Tally:
    """`cooccurrence`, whose table of counts is whatever `table` makes of the pairs that it has met."""

    def __init__(self, table):
        self.table = table

    def reset(self, setting, rng):
        self.counts, self.pairs = np.zeros((setting.words, setting.objects)), []

    def learn(self, trials):
        answers = np.empty_like(trials.words)
        for t, ((word,), scene) in enumerate(zip(trials.words, trials.objects, strict=True)):
            self.counts[word, scene] += 1
            self.pairs += [(word, thing) for thing in scene]
            best = np.flatnonzero(self.counts[word] == self.counts[word].max())
            answers[t] = best[0] if len(best) == 1 else -1
        return answers

    def associations(self):
        return self.table(self)


@pytest.mark.parametrize("shift", [1, 1000])
def test_signed_strengths_are_ordinary(shift, caplog):
    settings = {"scene_size": 3, "forced_choice": 4, "choice": "strongest", "trials": 60}
    own, built_in = (run(learner=each, **settings) for each in (Tally(lambda t: t.counts - shift), "cooccurrence"))
    assert own.runs.equals(built_in.runs) and not caplog.text
    assert own.tables["forced_choice"]["accuracy"].tolist() == pytest.approx(
        built_in.tables["forced_choice"]["accuracy"]
    )


@pytest.mark.parametrize("table", [lambda self: self.counts + np.inf, lambda self: {"pairs": self.pairs}])
def test_only_what_reads_strengths_needs_a_table_of_numbers(table, caplog):
    played = run(learner="cooccurrence", scene_size=3, engine="kernel")
    assert run(learner=Tally(table), scene_size=3).runs.equals(played.runs)
    assert "taken on trust" in caplog.text
    with pytest.raises(wampimuk.InputError, match="of finite numbers"):
        run(learner=Tally(table), scene_size=3, forced_choice=2)


def test_the_repeated_entries_of_a_sparse_table_add_up():
    learner = Tally(lambda self: coo_array((np.ones(len(self.pairs)), np.transpose(self.pairs)), self.counts.shape))
    own, built_in = (run(learner=each, scene_size=3, forced_choice=4, trials=60) for each in (learner, "cooccurrence"))
    assert own.tables["forced_choice"].equals(built_in.tables["forced_choice"])
