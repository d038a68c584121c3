"""What an editor, a type checker and `help()` see of the public names."""

import inspect
import re
from dataclasses import fields
from pathlib import Path

import pytest
from mypy import api

import wampimuk
from wampimuk.base.keywords import options_of
from wampimuk.worlds.options import Loading, Options, Settings

ROOT = Path(__file__).parent.parent
VALID = """
import wampimuk
results = wampimuk.simulate("permuted", ["passive"], dwell=3, max_trials=1e6, min_count=2, reward=lambda t, g, w: 1.0)
wampimuk.simulate("permuted", trials=1e3, forced_choice="all")
wampimuk.train("permuted", "policy", steps=1e5, dwell_growth=0.5)
wampimuk.childhood("permuted", scene_size=2, routine={"years": 1})
wampimuk.sweep(world="zipf:words={n}", n=[10, 100], seed=range(3), coverage=[0.5, 1], out="sweep")
version: str = wampimuk.__version__
"""
MISTAKES = {
    'wampimuk.simulate("permuted", dwel=3)': 'did you mean "dwell"',
    'wampimuk.simulate("permuted", dwell="3")': "incompatible type",
    'wampimuk.childhood("permuted", dwell=3)': "Unexpected keyword",
    'wampimuk.train("permuted", "policy", scenesize=3)': "Unexpected keyword",
    'wampimuk.theory("zipf", dwell=3)': '"theory"',
    'wampimuk.plan("zipf", sheets="a")': "Unexpected keyword",
    'wampimuk.load_world("a.csv", pooled="yes")': "incompatible type",
    "wampimuk.simulat": "has no attribute",
    "results.summry()": '"Results" has no attribute',
}


def test_a_type_checker_knows_every_name_and_option(tmp_path, monkeypatch):
    reveals = [f"reveal_type(wampimuk.{name})" for name in wampimuk.__all__]
    (tmp_path / "script.py").write_text("\n".join([*VALID.strip().splitlines(), *MISTAKES, *reveals]))
    # Following the libraries would take a minute, and says nothing about our own names.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nno_site_packages = True\nignore_missing_imports = True\nfollow_imports = silent\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    printed = api.run(["script.py"])[0]
    errors = re.findall(r"script.py:(\d+): error: (.*)", printed)
    errors = list(dict(errors).items())  # an overloaded function can get two for one line
    first = len(VALID.strip().splitlines()) + 1
    assert [int(line) for line, _ in errors] == list(range(first, first + len(MISTAKES))), printed
    for (_, message), cause in zip(errors, MISTAKES.values(), strict=True):
        assert cause in message
    assert printed.count('Revealed type is "') == len(reveals) and 'Revealed type is "Any"' not in printed


def test_every_public_name_loads():
    assert dir(wampimuk) == sorted([*wampimuk.__all__, "__version__"])
    assert [getattr(wampimuk, name).__name__ for name in wampimuk.__all__] == wampimuk.__all__


def test_each_keyword_is_a_checked_field_of_the_options():
    assert {field.name for field in fields(Options)} == options_of(Settings).keys() - options_of(Loading).keys()
    assert repr(Options(max_trials=1e3).max_trials) == "1000"
    for name in {field.name for field in fields(Options)} - {"asker"}:  # which the registry checks as it makes it
        with pytest.raises(wampimuk.InputError, match=name):
            Options(**{name: "nonsense"})


@pytest.mark.parametrize("name", ["simulate", "childhood", "train", "sweep", "theory", "plan", "load_world"])
def test_help_shows_the_options(name):
    function = getattr(wampimuk, name)
    assert inspect.signature(function).parameters["min_count"].default == 0
    assert "min_count: Drop words" in function.__doc__


def test_training_shows_its_own_defaults():
    assert [inspect.signature(each).parameters["reward"].default for each in (wampimuk.simulate, wampimuk.train)] == [
        "time",
        "progress",
    ]
