"""No command replaces its own input, even one that Wampimuk wrote."""

import shutil
from pathlib import Path

import pytest

import wampimuk

STORED = Path(__file__).parents[2] / "stored"
WORLD = "permuted:words=8,situations=3"
READ = "is read by this command"


@pytest.mark.parametrize("command", ["design", "fit"])
def test_trial_lists(tmp_path, refusal, command):
    folder = shutil.copytree(STORED / "design-1", tmp_path / "s")
    lists = wampimuk.export(folder, table="trials")
    before = lists.read_bytes()
    assert READ in refusal(command, folder / ".." / "s" / "trials.csv", "--out", folder, "--overwrite")
    assert lists.read_bytes() == before


def test_a_world_or_a_recording(tmp_path, refusal):
    wampimuk.save_results(wampimuk.simulate(WORLD, runs=2, record=True), tmp_path)
    table = wampimuk.export(tmp_path, table="marginals")
    for given in [table], [WORLD, "--replay", tmp_path]:
        assert READ in refusal("simulate", *given, "--out", tmp_path, "--overwrite")


def test_a_converted_table(tmp_path, cli, refusal):
    (source := tmp_path / "in.csv").write_text("word,count\ncup,1\ndog,2\n")
    assert cli("data", "convert", source, "--out", out := tmp_path / "out.csv").status == 0
    assert READ in refusal("data", "convert", out, "--out", out, "--min-count", 2, "--overwrite")
    assert "not known to be Wampimuk's" in refusal("data", "convert", out, "--out", source, "--overwrite")
    assert "cup" in out.read_text() and source.read_text().startswith("word,count")
