"""Stored results: old ones open, writes survive interruption, and damage is named."""

import json
import os
import shutil
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import wampimuk
from wampimuk.experiments.results.folders import publish

STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(STORED / "results-1", tmp_path / "results"))


def test_results_of_format_1_open(tmp_path):
    results = wampimuk.load_results(STORED / "results-1")
    assert results.agents == ["passive", "optimal"]
    assert results.times("passive").tolist() == [34, 30, 26, float("inf"), float("inf")]
    assert results.summary()["censored"].to_list() == [2, 2]
    assert sorted(results.tables) == ["curves", "marginals", "mixes", "runs"]
    assert "permuted:words=8,situations=3" in wampimuk.report(results, tmp_path).read_text()


def test_a_sweep_of_format_1_opens(tmp_path, cli):
    sweep = wampimuk.load_results(STORED / "sweep-1")
    assert (sweep.swept, sweep.missing) == (["agent", "n"], [])
    assert sweep.summary()[["n", "agent", "median", "theory"]].to_numpy().tolist() == [
        [4, "passive", 9, 8],
        [4, "optimal", 9, 9],
        [8, "passive", 34, 37],
        [8, "optimal", 31, 43],
    ]
    assert sweep.tables["marginals"].groupby("cell")["probability"].sum().to_list() == pytest.approx([1] * 4)
    assert cli("report", STORED / "sweep-1", "--out", tmp_path).status == 0
    assert (tmp_path / "figures/time-by-n.png").exists()


def same(one, other):
    return one.settings == other.settings and (
        one.tables.keys() == other.tables.keys() and all(x.equals(other.tables[k]) for k, x in one.tables.items())
    )


def test_an_overwrite_cut_short_at_any_step_leaves_the_old_results_or_the_new(folder, tmp_path, monkeypatch):
    old, moments = wampimuk.load_results(folder), []
    tables = {"runs": old.runs.assign(trials=7), "mixes": old.tables["mixes"][:1], "extra": old.runs}
    new = wampimuk.Results(old.settings | {"seed": 99}, tables)
    publish(folder, lambda staged: (staged / "report.html").write_text("the old numbers"))
    (folder / "mine.parquet").write_text("not Wampimuk's")

    def after_a_copy(step):
        def call(*arguments, **options):
            moments.append(shutil.copytree(folder, tmp_path / str(len(moments))))  # what a SIGKILL now would leave
            return step(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "unlink", "rmdir", "fsync"):
            patch.setattr(os, name, after_a_copy(getattr(os, name)))
        wampimuk.save_results(new, folder, overwrite=True)

    found = [wampimuk.load_results(moment) for moment in moments]
    ages = ["old" if same(each, old) else "new" if same(each, new) else "mixed" for each in found]
    assert set(ages) == {"old", "new"} and ages == sorted(ages, reverse=True)
    for moment in moments:
        wampimuk.save_results(old, moment, overwrite=True)
        assert same(wampimuk.load_results(moment), old)
    assert {path.name for path in folder.iterdir()} == {"manifest.json", *(f"{x}.parquet" for x in [*tables, "mine"])}


def test_nothing_is_overwritten_unasked(folder):
    results = wampimuk.load_results(folder)
    with pytest.raises(wampimuk.InputError, match="already exists"):
        wampimuk.save_results(results, folder)
    wampimuk.save_results(results, folder / "copy")
    assert_frame_equal(wampimuk.load_results(folder / "copy").runs, results.runs)


def manifest(**changes):
    def edit(folder):
        path = folder / "manifest.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda x: (x / "manifest.json").unlink(), "it has no manifest.json"),
        (lambda x: (x / "manifest.json").write_text('{"format": '), "manifest.json cannot be read"),
        (lambda x: (x / "manifest.json").write_bytes(b"\xff\xfe\xfd"), "manifest.json cannot be read"),
        (lambda x: (x / "manifest.json").write_text("[]"), "is not a Wampimuk results"),
        (lambda x: (x / "runs.parquet").unlink(), "runs.parquet is missing"),
        (lambda x: (x / "curves.parquet").write_bytes(b"PAR1"), "curves.parquet has changed"),
        (lambda x: shutil.copy(x / "mixes.parquet", x / "runs.parquet"), "runs.parquet has changed"),
        (manifest(version=2), "upgrade Wampimuk"),
        (manifest(version="one"), "manifest.json cannot be read"),
        (manifest(format="wampimuk-policy"), "it is a wampimuk-policy file"),
        (manifest(format="wampimuk-sweep"), "lacks 'cells'"),
        (manifest(settings={}), "lacks 'world'"),
        (manifest(tables={}), "lacks 'runs'"),
        (manifest(tables=None), "manifest.json cannot be read"),
    ],
)
def test_damage_is_named(folder, refusal, harm, cause):
    harm(folder)
    assert cause in refusal("export", folder)


def test_a_file_in_place_of_the_folder(folder, refusal):
    assert "name the folder" in refusal("report", folder / "runs.parquet")
