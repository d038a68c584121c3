"""What is measured at trial t comes from lifetimes played to t, and what is credited is known."""

import threading

import numpy as np
import pytest

import wampimuk
from wampimuk.analysis.reports.summaries import medians_table
from wampimuk.theories.distribution import expected_vocabulary

WORLD = "permuted:words=20,situations=3"
GUESSER = {"learner": "propose-verify:d=0", "scene_size": 2, "labels": 2}


def means(results, table="curves"):
    return results.tables[table].groupby("trial")[results.tables[table].columns[-1]].mean()


@pytest.mark.parametrize("length", ["--max-trials", "--trials"])
def test_forced_choice_is_not_inflated_by_stopping(cli, length):
    flags = [part for name, value in GUESSER.items() for part in (f"--{name.replace('_', '-')}", value)]
    found = cli("simulate", "uniform:words=6", *flags, length, 200, "--forced-choice", 2, "--runs", 300, "--json")
    curve = found.json()["agents"]["passive"]["forced_choice"]
    right = 0.474 / (0.474 + 0.37)  # the chances that a hearing rights a wrong guess, and wrongs a right one
    exact = right + (1 - right) * 0.8 / 2
    assert round(exact, 3) == 0.737
    assert curve["trials"][-1] == 200
    assert curve["low"][-1] < exact < curve["high"][-1] < curve["low"][-1] + 0.035


def test_the_curve_of_a_learner_that_loses_words_settles_where_theory_says():
    results = wampimuk.simulate("uniform:words=6", runs=1000, **GUESSER)
    curve = means(results)
    assert results.tables["curves"].groupby("trial").size().eq(1000).all()
    assert curve.index[-1] >= results.runs["trials"].max()
    assert curve[curve.index > 40].to_numpy() == pytest.approx(6 * 0.474 / 0.844, abs=0.15)


@pytest.mark.parametrize("engine", ["auto", "kernel", "env"])
def test_the_curve_goes_on_past_coverage(engine):
    results = wampimuk.simulate("zipf:words=60", coverage=0.3, max_trials=400, runs=200, engine=engine, dwell=50)
    curve = means(results).loc[10:]
    assert (curve.index[-1], results.runs["known"].max()) == (400, 18)
    assert curve.to_numpy() == pytest.approx(expected_vocabulary(results.marginal("passive"), curve.index), rel=0.03)


def test_a_huge_max_trials_is_only_a_safeguard_for_the_curve():
    results = wampimuk.simulate("uniform:words=6", runs=2, max_trials=10**15, **GUESSER)
    assert results.tables["curves"]["trial"].max() == 100_000


@pytest.mark.parametrize("agent", ["passive", "planner", "curious", "online:batch=9"])
def test_going_on_is_the_same_lifetime_as_running_for_that_long(agent):
    settings = {"learner": "propose-verify", "scene_size": 3, "coverage": 0.5, "runs": 8, "forced_choice": 3}
    stopped = wampimuk.simulate(WORLD, agent, max_trials=300, **settings)
    whole = wampimuk.simulate(WORLD, agent, trials=300, record=True, **settings)
    assert stopped.times(agent).tolist() == whole.times(agent).tolist()
    assert all(stopped.tables[table].equals(whole.tables[table]) for table in ("curves", "forced_choice"))
    assert whole.tables["trials"].groupby("run").size().eq(300).all()
    assert whole.runs["known"].tolist() == whole.tables["curves"].query("trial == 300")["known"].tolist()


def test_the_curves_do_not_depend_on_the_jobs():
    alone, shared = (wampimuk.simulate("uniform:words=6", runs=40, jobs=jobs, **GUESSER) for jobs in (1, 2))
    assert alone.tables["curves"].equals(shared.tables["curves"])


@pytest.mark.parametrize("coverage", [0.6, 1])
def test_forced_choice_does_not_change_the_planner(coverage):
    plain, tested = (wampimuk.simulate(WORLD, "planner", coverage=coverage, forced_choice=k) for k in (None, 4))
    assert plain.runs.equals(tested.runs)


class Recent:
    """Holds the latest few words, in scenes of one object, and says nothing of those that it drops."""

    def __init__(self, span=10):
        self.span = span

    def reset(self, setting, rng):
        self.held, self.shape, self.fed = {}, (setting.words, setting.objects), 0

    def hear(self, word, thing):
        self.fed += 1
        self.held.pop(word, None)
        self.held[word] = thing
        dropped = list(self.held)[: -self.span]
        self.held = {each: self.held[each] for each in list(self.held)[-self.span :]}
        return {word: thing} | dict.fromkeys(dropped, -1)

    def learn(self, trials):
        for word, thing in zip(trials.words[:, 0].tolist(), trials.objects[:, 0].tolist(), strict=True):
            self.hear(word, thing)
        return trials.objects[:, :1]


class Tabled(Recent):
    def associations(self):
        table = np.zeros(self.shape)
        table[list(self.held), list(self.held.values())] = 1
        return table


class Frank(Recent):
    traits = wampimuk.LearnerTraits(revises=True)

    def learn(self, trials):
        return self.hear(trials.words[0, 0], trials.objects[0, 0])


@pytest.mark.parametrize("kind", [Tabled, Frank])
def test_a_learner_is_not_credited_with_words_that_it_has_lost(kind):
    results = wampimuk.simulate("uniform:words=50", learner=kind(), scene_size=1, runs=3, max_trials=700)
    assert results.runs["censored"].all()
    assert results.runs["known"].tolist() == [10] * 3
    assert results.tables["curves"]["known"].max() == 10
    children = wampimuk.childhood("uniform:words=50", learner=kind(), scene_size=1, runs=1, routine={"years": 0.002})
    assert children.tables["runs"]["known"].tolist() == [10]


@pytest.mark.parametrize("kind", [Recent, Tabled, Frank])
@pytest.mark.parametrize("coverage", [0.5, 1])
def test_a_learner_is_left_as_its_lifetime_ended(kind, coverage):
    learner = kind(span=99)
    results = wampimuk.simulate("zipf:words=30", learner=learner, scene_size=1, runs=5, coverage=coverage)
    assert (learner.fed, len(learner.held)) == (results.runs["trials"].iloc[-1], 30 * coverage)
    ideal = wampimuk.simulate("zipf:words=30", runs=5, coverage=coverage, engine="kernel")
    assert results.runs.equals(ideal.runs) and results.tables["curves"].equals(ideal.tables["curves"])


def test_curves_stop_short_for_a_learner_that_cannot_be_copied(caplog):
    learner = Recent(span=99)
    learner.lock = threading.Lock()
    results = wampimuk.simulate("zipf:words=30", learner=learner, runs=5, coverage=0.5)
    assert results.tables["curves"]["trial"].max() <= results.runs["trials"].min()
    assert "cannot be copied" in caplog.text


def test_an_objects_parameters_are_stored():
    class Steady:
        def __init__(self, place):
            self.place = place

        def act(self, view):
            return self.place

    settings = wampimuk.simulate(WORLD, Steady(2), learner=Recent(span=7), runs=1, max_trials=9).settings
    assert (settings["learner_parameters"], settings["agents"]["Steady"]["parameters"]) == ({"span": 7}, {"place": 2})


def test_a_yoked_learner_does_not_repeat_the_active_ones_draws():
    settings = {"learner": "propose-verify", "record": True, "acquisitions": True}
    active = wampimuk.simulate(WORLD, "planner", scene_size=3, runs=5, max_trials=60, **settings)
    yoked = wampimuk.simulate(WORLD, replay=active, **settings)
    again = wampimuk.simulate(WORLD, replay=yoked, **settings)
    assert yoked.tables["trials"].equals(active.tables["trials"])
    assert len({each.tables["acquisitions"].to_csv() for each in (active, yoked, again)}) == 3


def test_with_half_censored_the_median_is_not_said_to_be_over_the_limit():
    results = wampimuk.simulate("uniform:words=12", runs=2, max_trials=50)
    results.runs["trials"], results.runs["censored"] = [45, 50], [False, True]
    assert medians_table(results)[1][0][1] == "over 47"


def test_a_childhood_does_not_tell_an_agent_of_experience_what_was_judged():
    class Prying:
        def act(self, view):
            return wampimuk.Visit(0, 10, until_change=True)

    with pytest.raises(wampimuk.InputError, match="until_change"):
        wampimuk.childhood(WORLD, Prying(), years=0.01, runs=1)


@pytest.mark.parametrize("agent", ["passive", "optimal"])
def test_a_function_gives_each_run_its_own_world(agent):
    def world(rng):
        return wampimuk.load_world(f"uniform:words={rng.choice([2, 3])}")

    results = wampimuk.simulate(world, agent, runs=1500)
    times = results.runs.groupby("known")["trials"].mean()
    assert times.to_dict() == pytest.approx({2: 3, 3: 5.5}, rel=0.05)
    assert not results.ideal


def test_a_world_too_steep_to_finish_still_gets_its_report(cli, tmp_path):
    found = cli("simulate", "zipf:words=1000,exponent=7", "--runs", 5, "--out", tmp_path / "o")
    assert (found.status, (tmp_path / "o" / "report.html").exists()) == (0, True)
