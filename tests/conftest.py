import gc
import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

pytest_plugins = ["tests.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# The tests run two at a time, so threads inside each would only compete.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Compiling and importing make millions of objects that last, which the collector would otherwise scan again and again.
gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def real():
    """real("ade20k/scene_object.csv") is that file's path; the test is skipped where the file is absent."""

    def find(name):
        folder = os.environ.get("WAMPIMUK_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"needs the real data file {name} under WAMPIMUK_DATA")
        return Path(folder) / name

    return find


@pytest.fixture
def cli(capsys):
    """cli("theory", "zipf") runs a command and gives its status, out, err and json()."""
    from wampimuk.cli.main import run

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return call


@pytest.fixture
def refusal(cli):
    """refusal(...) runs a command that must fail with one line and status 2, and gives that line."""

    def call(*arguments):
        result = cli(*arguments)
        assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1), result.err
        return result.err

    return call
