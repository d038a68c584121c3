"""A user's compiled learner: the example, and the mistakes that one can make."""

import re
from pathlib import Path

import numpy as np
import pytest

import wampimuk
from scripts.own_learner import Counter

ROOT = Path(__file__).parents[2]
WORLD = "permuted:words=30,situations=4"


def test_the_example_is_short_and_uses_only_public_names():
    text = (ROOT / "scripts/own_learner.py").read_text()
    assert len(text.splitlines()) < 60 and "from wampimuk" not in text
    assert set(re.findall(r"wampimuk\.(\w+)", text)) <= set(wampimuk.__all__)


@pytest.mark.parametrize("noise", [{}, {"labels": 2, "chatter": 3, "chatter_words": 4, "absent": 0.3}])
def test_the_example_learns_as_cooccurrence_does(noise):
    settings = {"scene_size": 3, "runs": 3, "forced_choice": 4, "acquisitions": True, **noise}
    own, built_in = (wampimuk.simulate(WORLD, learner=each, **settings) for each in (Counter(), "cooccurrence"))
    assert not own.runs["censored"].any()
    assert built_in.tables.keys() - own.tables.keys() <= {"pair_bounds"}  # theory, which needs a trait
    assert all(built_in.tables[name].equals(table) for name, table in own.tables.items())


def test_the_example_runs_as_module_and_class(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    command = "simulate", WORLD, "--scene-size", 3, "--runs", 3, "--engine", "kernel", "--json"
    own, built_in = (
        cli(*command, "--learner", each).json()["agents"]["passive"]["times"]
        for each in ("scripts.own_learner:Counter", "cooccurrence")
    )
    assert own == built_in


def test_its_memory_is_left_as_the_last_lifetime_ended():
    learner = Counter()
    results = wampimuk.simulate(
        "zipf:words=30", ["curious", "passive"], learner=learner, scene_size=1, runs=5, coverage=0.5
    )
    counts, last = learner.associations(), results.runs["trials"].iloc[-1]
    assert results.tables["curves"]["trial"].max() > last
    assert (counts.sum(), np.count_nonzero(counts)) == (last, 15)


def misspelt(memory, beliefs, trial):
    wampimuk.believe(beliefs, trial.wrds[0], 0)


def overwriting(memory, beliefs, trial):
    trial.words[0] = 10**9


def outside(memory, beliefs, trial):
    memory[1][10**9] = 1


def no_such_word(memory, beliefs, trial):
    wampimuk.believe(beliefs, 30, 0)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"hear": staticmethod(misspelt)}, r"compile the rule: Unknown attribute 'wrds'.*own_learner.py\", line \d+$"),
        ({"hear": staticmethod(overwriting)}, "compile the rule: .*readonly"),
        ({"hear": lambda self, memory, beliefs, trial: None}, "must each be a @staticmethod"),
        ({"reset": lambda self, setting, rng: setattr(self, "memory", [])}, "not a list"),
    ],
)
def test_a_rule_that_cannot_run_gets_one_line(parts, cause):
    with pytest.raises(wampimuk.InputError, match=cause) as raised:
        wampimuk.simulate(WORLD, "curious", learner=type("Faulty", (Counter,), parts))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(("rule", "cause"), [(outside, "out of bounds"), (no_such_word, "does not exist")])
def test_an_error_in_hear_is_shown_and_stops_the_run(rule, cause, monkeypatch):
    shown = []
    monkeypatch.setattr("sys.unraisablehook", lambda each: shown.append(str(each.exc_value)))
    with pytest.raises(wampimuk.InputError, match=r"Faulty\.hear failed"):
        wampimuk.simulate(WORLD, learner=type("Faulty", (Counter,), {"hear": staticmethod(rule)}))
    assert len(shown) == 1 and cause in shown[0]
