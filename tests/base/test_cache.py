"""The cache of compiled code, as new processes meet it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wampimuk
from wampimuk.spaces.cache import cached_features
from wampimuk.worlds.grounded.store import cached_world

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "wampimuk", "simulate", "zipf:words=20", "--engine", "kernel", "--runs", "3", "--json"]
OWN = """
import wampimuk
from wampimuk.base.compiled import kernel

@kernel
def first(numbers):
    return numbers[0]

class Own(wampimuk.CompiledLearner):
    def reset(self, setting, rng):
        self.memory = ()

    @staticmethod
    def hear(memory, beliefs, trial):
        wampimuk.believe(beliefs, first(trial.words), first(trial.objects))
"""


def start(folder, *arguments, package=ROOT, **variables):
    kept = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    environment = kept | {name: str(value) for name, value in (variables | {"PYTHONPATH": package}).items()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *arguments], cwd=folder, env=environment, **pipes)


def times(process, note=""):
    out, err = process.communicate()
    assert process.returncode == 0 and note in err, err
    return json.loads(out)["agents"]["passive"]["times"]


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def install(folder):
    return shutil.copytree(ROOT / "wampimuk", folder / "wampimuk", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture(scope="module")
def right():
    return wampimuk.simulate("zipf:words=20", engine="kernel", runs=3).runs["trials"].tolist()


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """A cache that four processes filled at once, and their answers."""
    cache = tmp_path_factory.mktemp("cache")
    processes = [start(cache, WAMPIMUK_CACHE=cache) for _ in range(4)]
    return cache, list(map(times, processes))


def test_four_processes_started_at_once_on_an_empty_cache_are_all_right(crowd, right):
    cache, answers = crowd
    assert answers == [right] * 4 and list(cache.rglob("*.nbc"))


def test_a_users_rule_is_never_cached_so_an_edit_takes_effect(crowd, right, tmp_path):
    cache, before = crowd[0], contents(crowd[0])
    for answer, expected in ("first(trial.objects)", right), ("-1", [None] * 3):
        (tmp_path / "own.py").write_text(OWN.replace("first(trial.objects)", answer))
        assert times(start(tmp_path, "--learner", "own:Own", "--scene-size", "1", WAMPIMUK_CACHE=cache)) == expected
    assert contents(cache) == before
    assert not list(tmp_path.rglob("*.nb?"))


def test_a_damaged_cache_heals(crowd, right, tmp_path):
    cache = shutil.copytree(crowd[0], tmp_path / "cache")
    index, code = min(cache.rglob("*.nbi")), max(cache.rglob("*.nbc"))
    sound = code.read_bytes()
    damage = {index: b"", code: sound[:500] + bytes(len(sound) // 2) + sound[500 + len(sound) // 2 :]}
    for path, damaged in damage.items():
        path.write_bytes(damaged)
    assert times(start(tmp_path, WAMPIMUK_CACHE=cache)) == right
    healed = contents(cache)
    assert all(healed[path][1] != damaged for path, damaged in damage.items())
    assert times(start(tmp_path, WAMPIMUK_CACHE=cache)) == right and contents(cache) == healed


def test_without_the_compiler_there_is_one_line(tmp_path):
    process = start(tmp_path, NUMBA_DISABLE_JIT=1)
    (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 2 and "NUMBA_DISABLE_JIT" in line


def test_an_edit_to_a_function_that_a_kernel_calls_takes_effect(crowd, tmp_path):
    path, cache = install(tmp_path) / "learners/interface.py", shutil.copytree(crowd[0], tmp_path / "cache")
    path.write_text(path.read_text().replace('belief["answer"] = referent', 'belief["answer"] = -1'))
    assert times(start(tmp_path, package=tmp_path, WAMPIMUK_CACHE=cache)) == [None] * 3


def test_a_read_only_install_with_an_unwritable_home_is_right(right, tmp_path):
    # Permissions do not bind root, but nobody can make a folder where there is a plain file.
    for module in [*install(tmp_path).rglob("__init__.py")]:
        (module.parent / "__pycache__").touch()
    (tmp_path / "home").touch()
    before = contents(tmp_path)
    assert times(start(tmp_path, package=tmp_path, HOME=tmp_path / "home"), note="set WAMPIMUK_CACHE") == right
    assert contents(tmp_path) == before


def test_worlds_and_features_are_built_without_a_cache(tmp_path, monkeypatch):
    world = wampimuk.load_world("creatures:words=6,situations=2,seed_words=8,images=4")
    (tmp_path / "file").touch()
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path / "file" / "cache"))
    again = cached_world("creatures", 0, lambda: world)
    assert np.array_equal(again.grounding.percepts.images, world.grounding.percepts.images)
    image = np.full((2, 2, 3), 7, np.uint8)
    assert next(cached_features([image], lambda images: images, "pixels", np.uint8, 1)).tolist() == [7] * 12
