"""A program written against release 0.1.0 (commit 84eb43b), where it passes too.

stored/interface-1.json holds what that release had: each public name with its arguments and methods, each command's
flags, and the keys that COMMANDS printed. More may be added. Its manual showed no import but `import wampimuk`.
Four attributes of `Crossmodal` that it did not describe, and that are now `traits`, are left out.
"""

import inspect
import json
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import wampimuk

RELEASED = json.loads((Path(__file__).parent / "stored" / "interface-1.json").read_text())
NEW_DEFAULTS = {
    "VisualSpace": {"colour": True, "root": True, "weighting": "root"},
    "build_text_space": {"weighting": "ppmi", "power": 0.5, "centre": True},
}
WORLD = "permuted:words=30,situations=4"
FILES = {
    "scenes.csv": "scene,object,count\nhome,cup,3\nhome,dog,1\npark,dog,2\npark,duck,2\n",
    "study.toml": 'world = "zipf:words=10"\nruns = 3\ncoverage = [0.5, 1]\n',
    "people/training.csv": "condition,trial,words,objects\na,1,dax wug,wug dax\na,2,dax,dax\nb,1,1,1 2 3\n",
    "people/accuracy.csv": "condition,participants,word,accuracy\na,30,dax,0.6\na,30,wug,0.5\nb,10,1,0.9\n",
}
COMMANDS = [
    "theory zipf:words=100 --epsilon 0.1 --pace 100",
    "plan scenes.csv --minimise median",
    "simulate scenes.csv --agent passive --agent optimal --runs 9 --forced-choice 2 --record --out first",
    "simulate scenes.csv --learner eliminative --replay first --coverage 0.5",
    "export first",
    "sweep study.toml",
    "childhood scenes.csv --years 0.01 --runs 2",
    "fit people --learner cooccurrence --folds 2",
    "data list",
    "data convert scenes.csv --out tidy.csv",
]


def keys(value, path=""):
    if isinstance(value, dict):
        return {found for key, each in value.items() for found in (f"{path}{key}", *keys(each, f"{path}{key}."))}
    return {found for each in value for found in keys(each, path)} if isinstance(value, list) else set()


def flags(text):
    """Those that start a line of the help, and not those that a description mentions."""
    return {flag for start in re.findall(r"^\W{0,8}?((?:-[a-z-]+ +)+)", text, re.MULTILINE) for flag in start.split()}


def call(function):
    """The arguments that can be given by place, in order, and the plain defaults."""
    arguments = inspect.signature(function).parameters.values()
    plain = (bool, int, float, str, type(None))
    return {
        "by_place": [each.name for each in arguments if each.kind == each.POSITIONAL_OR_KEYWORD],
        "by_name": {
            each.name: each.default if isinstance(each.default, plain) else "..."
            for each in arguments
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        },
    }


def test_the_thirty_names_take_the_same_arguments():
    assert len(RELEASED["names"]) == 30 and set(RELEASED["names"]) <= set(wampimuk.__all__)
    for path, then in RELEASED["calls"].items():
        name, _, method = path.partition(".")
        now = call(getattr(getattr(wampimuk, name), method) if method else getattr(wampimuk, name))
        assert now["by_place"][: len(then["by_place"])] == then["by_place"], path
        defaults = then["by_name"] | NEW_DEFAULTS.get(path, {})
        assert all(now["by_name"][name] in (default, None) for name, default in defaults.items()), path
    for name, attributes in RELEASED["names"].items():
        assert set(attributes) <= set(dir(getattr(wampimuk, name))), name


def test_a_childhood_has_the_same_defaults():
    assert wampimuk.childhood(WORLD, years=0.003).tables["runs"]["agent"].tolist() == ["passive"] * 10


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_command_has_its_flags(cli, monkeypatch, command):
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 300)
    assert set(RELEASED["flags"][command].split()) <= flags(cli(*command.split(), "--help").out)


def test_the_commands_print_their_keys(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    for command in COMMANDS:
        assert set(RELEASED["keys"][command].split()) <= keys(cli(*command.split(), "--json").json()), command


class Novelty:
    observe, wants_counts = "informed", True

    def reset(self, rng):
        self.rng = rng

    def act(self, view):
        assert view.counts().sum() == view.trials and view.known < 30 and view.closed is None
        choice = view.feature("novelty").argmax() if self.rng.random() < 0.5 else self.rng.integers(4)
        return wampimuk.Visit(choice, trials=10, until_change=True)


class WinStay:
    def reset(self, setting, rng):
        self.guesses, self.rng = np.full(setting.words, -1), rng

    def learn(self, trials):
        answers = np.full(trials.words.shape, -1)
        for t, ((word,), scene) in enumerate(zip(trials.words, trials.objects, strict=True)):
            if self.guesses[word] not in scene:
                self.guesses[word] = self.rng.choice(scene)
            answers[t] = self.guesses[word]
        return answers


@pytest.mark.parametrize(
    ("agent", "settings", "times"),
    [
        ("passive", {}, [218, 184, 145]),
        ("planner", {}, [306, 341, 189]),
        ("curious", {}, [661, 450, 315]),
        ("passive", {"learner": "eliminative", "scene_size": 3}, [661, 718, 484]),
        (Novelty(), {}, [169, 317, 491]),
        ("passive", {"learner": WinStay(), "scene_size": 3}, [1259, 978, 1388]),
    ],
)
def test_a_seed_gives_the_same_lifetimes(agent, settings, times):
    assert wampimuk.simulate(WORLD, agent, runs=3, **settings).runs["trials"].tolist() == times


def test_the_environment_is_used_as_the_manual_showed():
    env = gym.make("wampimuk/WordLearning-v0", world=WORLD, dwell=10, observe="informed")
    (observation, info), over, total = env.reset(seed=0), False, 0
    assert len(env.unwrapped.world.situations) == env.action_space.n
    while not over:
        action = observation.reshape(4, -1)[:, env.unwrapped.feature_names.index("advantage")].argmax()
        observation, reward, over, _, info = env.step(action)
        total += reward
    assert info == {"trials": 138, "known": 30} and total == pytest.approx(-info["trials"] / 30)
