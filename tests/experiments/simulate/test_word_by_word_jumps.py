"""Lifetimes that play only the hearings that matter, against those that play every trial."""

import threading
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import wampimuk
from wampimuk import registry
from wampimuk.engine.lifetime import curve_points
from wampimuk.experiments.simulate.engine_choice import run_job
from wampimuk.experiments.simulate.gathering import complete_readings
from wampimuk.experiments.simulate.job import Job
from wampimuk.experiments.simulate.observers import Curve
from wampimuk.worlds.options import Options

WORLD = "permuted:words=60,situations=3"
WHOLE = "rooms:words=150,situations=5,photographs=600"


class WinStay:
    traits = wampimuk.LearnerTraits(word_by_word=True, steady=True)

    def reset(self, setting, rng):
        self.guesses = np.full(setting.words, -1)
        self.rng = rng

    def learn(self, trials):
        answers = []
        picks = self.rng.integers(trials.objects.shape[1], size=len(trials.words)).tolist()
        for [word], scene, pick in zip(trials.words.tolist(), trials.objects.tolist(), picks, strict=True):
            if self.guesses[word] not in scene:
                self.guesses[word] = scene[pick]
            answers.append([self.guesses[word]])
        return answers


def lifetimes(world, learner, engine, runs, **options):
    agent = wampimuk.FixedMix(np.arange(1, len(world.situations) + 1))
    job = Job(world, agent, registry.make_learner(learner), Options(**options), seed=1, engine=engine)
    outcomes = list(run_job(job, range(runs)))
    assert outcomes[0].engine == engine.replace("auto", "jump") and not any(each.censored for each in outcomes)
    return np.array([each.trials for each in outcomes])


@pytest.mark.parametrize(
    ("learner", "scenes", "chatter"),
    [
        ("propose-verify", "drawn", 0),
        ("propose-verify", "whole", 0),
        ("propose-verify:alpha=1", "drawn", 0),
        ("eliminative", "drawn", 0),
        ("cooccurrence", "drawn", 1),
        ("fazly", "drawn", 0),
        ("fazly", "whole", 0),
    ],
)
def test_jumps_agree_with_played_trials(learner, scenes, chatter):
    world = wampimuk.load_world(WHOLE if scenes == "whole" else WORLD, scenes=scenes)
    options = {"coverage": 0.7, "learnable": True, "scene_size": 1 if world.whole else 3, "chatter": chatter}
    runs = 2000 if world.whole else 900
    jumped, played = (np.log(lifetimes(world, learner, engine, runs, **options)) for engine in ("auto", "kernel"))
    error = np.sqrt((jumped.var() + played.var()) / runs)
    assert abs(jumped.mean() - played.mean()) < 3 * error < 0.04
    assert stats.ks_2samp(jumped, played).pvalue > 0.001


def test_a_user_s_learner_gets_jumps_and_theory():
    """It is guess-and-test, whose theory among equal words is exact."""
    exact = wampimuk.theory("uniform:words=30", learner="propose-verify:alpha=1", scene_size=3)
    results = wampimuk.simulate("uniform:words=30", learner=WinStay, scene_size=3, runs=500)
    assert results.settings["agents"]["passive"]["engine"] == "jump"
    assert results.times("passive").mean() == pytest.approx(exact.mean, rel=0.04)
    assert results.ideal["passive"].mean == pytest.approx(exact.mean, rel=0.04)


def test_a_false_promise_is_refused_before_it_is_used():
    class Impatient(WinStay):
        traits = WinStay.traits

        def learn(self, trials):
            answers = super().learn(trials)
            self.guesses[self.guesses != self.guesses[trials.words[-1, 0]]] = -1
            return answers

    with pytest.raises(wampimuk.InputError, match="claims to be"):
        wampimuk.simulate("uniform:words=5", learner=Impatient)


def test_the_cost_follows_the_words_and_not_the_trials():
    """A word that comes once in 10^13 trials could never be waited for."""
    world = wampimuk.load_world(np.array([[1.0] * 8 + [8e-13]]).T)
    results = wampimuk.simulate(world, learner="propose-verify:alpha=1", scene_size=2, runs=400)
    hearings = 1 + 0.5 / (1 - (1 - (1 - 1 / 8) / 2))
    assert results.times("passive").mean() == pytest.approx(hearings * 1e13, rel=0.15)


def test_a_lifetime_is_the_same_whatever_is_kept_of_it():
    given = {"learner": "propose-verify", "coverage": 0.8, "runs": 6}
    plain = wampimuk.simulate(WORLD, **given)
    kept = wampimuk.simulate(WORLD, acquisitions=True, **given | {"runs": 3})
    assert kept.times("passive").tolist() == plain.times("passive")[:3].tolist()
    acquired = kept.tables["acquisitions"].groupby("run")["trial"]
    assert acquired.count().tolist() == [48] * 3 and acquired.max().tolist() == kept.times("passive").tolist()
    limit = int(np.median(plain.times("passive")))
    stopped = wampimuk.simulate(WORLD, max_trials=limit, **given)
    assert stopped.times("passive").tolist() == [each if each <= limit else np.inf for each in plain.times("passive")]


def test_a_fixed_length_ends_with_the_curve_s_last_reading():
    results = wampimuk.simulate(WORLD, learner="propose-verify", coverage=0.2, trials=3000, runs=200)
    curves = results.readings("curves", "passive")
    assert curves.loc[3000].tolist() == results.runs["known"].tolist()
    assert curves.loc[3000].mean() == pytest.approx(results.ideal["passive"].expected_known(3000)[0], rel=0.03)


def test_an_object_shows_its_lifetime_at_the_goal_and_is_played_if_its_counts_would_differ():
    given = {"coverage": 0.5, "scene_size": 3, "runs": 1}
    eliminative = wampimuk.Eliminative()
    assert wampimuk.simulate(WORLD, learner=eliminative, **given).summary()["engine"][0] == "jump"
    assert (eliminative.associations().sum(axis=1) == 1).sum() == 30
    counting = wampimuk.Cooccurrence()
    results = wampimuk.simulate(WORLD, learner=counting, **given)
    assert counting.associations().sum() == 3 * results.times("passive")[0]


@pytest.mark.parametrize("given", [{"absent": 0.1}, {"labels": 2}, {"forced_choice": 4}, {"record": True}])
def test_every_trial_is_played_where_jumps_would_not_do(given):
    results = wampimuk.simulate("uniform:words=8", learner="propose-verify", coverage=0.5, runs=1, **given)
    assert results.summary()["engine"][0] == "kernel"


def test_a_learner_that_cannot_be_copied_has_the_same_curves():
    """Short lifetimes are played again, to reach as far as the longest."""

    class Locked(WinStay):
        def __init__(self):
            self.lock = threading.Lock()

    world = wampimuk.load_world("zipf:words=100,exponent=1.5")

    def curves(learner):
        given = {"observers": {"curves": Curve()}, "observed": 12}
        job = Job(world, wampimuk.FixedMix([1]), learner, Options(coverage=0.01, scene_size=4), seed=0, **given)
        outcomes = list(run_job(job, range(12)))
        before = min(each.points for each in outcomes)
        outcomes[0].trials = 20 * curve_points(job.limit)[before]
        points = complete_readings(job, outcomes)
        assert points > before
        return [each.readings[0][:points].tolist() for each in outcomes]

    assert curves(Locked()) == curves(WinStay())


def test_words_that_never_settle_take_no_more_memory_in_a_longer_life():
    def peak(trials):
        tracemalloc.start()
        options = Options(scene_size=4, max_trials=trials)
        [outcome] = run_job(Job(world, wampimuk.FixedMix([1]), wampimuk.ProposeVerify(d=0), options, seed=0), [0])
        assert outcome.censored and outcome.engine == "jump"
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    world = wampimuk.load_world("uniform:words=50")
    lifetimes(world, "propose-verify", "auto", 1, scene_size=4)  # compiles
    assert peak(1_000_000) < 1.5 * peak(200_000)
