"""One command at a time owns an output folder, and replaces only what Wampimuk wrote."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wampimuk
from wampimuk.agents.rl.trainer import UPDATE, Trainer
from wampimuk.analysis.reports import simulation as report
from wampimuk.analysis.reports.page import Page
from wampimuk.experiments.results.stored import keeping
from wampimuk.experiments.simulate import simulation
from wampimuk.experiments.sweep import report as sweep_report

STORED = Path(__file__).parents[2] / "stored"
WORLD = "permuted:words=8,situations=3"
SIMULATE = ["simulate", WORLD, "--runs", 2]
TRAIN = ["train", WORLD, "--steps", 1]


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    """One small figure, named after the seed."""

    def draw(folder, name):
        page = Page(folder, name)
        with page.figure(name, "", (1, 1)) as figure:
            figure.text(0, 0, name)
        return page.write()

    monkeypatch.setattr(report, "write_report", lambda each, folder: draw(folder, f"seed{each[0].settings['seed']}"))
    monkeypatch.setattr(sweep_report, "write_sweep_report", lambda _, folder: draw(folder, "time-by-n"))


@pytest.fixture
def study(tmp_path):
    (tmp_path / "s.toml").write_text(f'world = "{WORLD}"\nruns = 2')
    return tmp_path / "s.toml"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text('{"name": "mine"}')
    return dict.fromkeys(names, b'{"name": "mine"}')


def commands(study):
    simple = [
        SIMULATE,
        TRAIN,
        ["sweep", study],
        ["demo"],
        ["report", STORED / "results-1"],
        ["childhood", WORLD],
        ["fit"],
    ]
    return simple + [["replicate", name] for name in ("hidaka", "wampimuk", "leaderboard")]


def test_no_command_enters_a_folder_in_use(study, out, refusal):
    shutil.copytree(STORED / "results-1", out)
    with keeping(out, True):
        for command in commands(study):
            assert "in use by another command" in refusal(*command, "--out", out, "--overwrite"), command
        assert "in use" in refusal("export", out)
        with pytest.raises(wampimuk.InputError, match="in use"):
            wampimuk.save_results(wampimuk.load_results(STORED / "results-1"), out, overwrite=True)
    assert files(out) == files(STORED / "results-1")


def test_an_unusable_folder_is_found_at_the_start(study, refusal, monkeypatch):
    monkeypatch.setattr(simulation, "load_world", None)
    for command in commands(study):
        assert "cannot write in" in refusal(*command, "--out", study / "out", "--overwrite"), command
    assert "is a file" in refusal("export", STORED / "results-1", "--out", study / "runs.csv")


def test_a_killed_command_lets_go(out, cli, refusal):
    script = "import sys, filelock; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, out / ".wampimuk.lock"], **pipes) as process:
        process.stdout.readline()
        assert "in use" in refusal(*SIMULATE, "--out", out)
        process.kill()
    put(out, ".partial-0123abcd/runs.parquet")
    assert cli(*SIMULATE, "--out", out).status == 0
    assert [path.name for path in out.glob(".*")] == [".wampimuk.json"]


def test_results_copied_in_meanwhile_stay(out):
    with pytest.raises(wampimuk.InputError, match="meanwhile"), keeping(out, False) as keep:
        shutil.copytree(STORED / "results-1", out, dirs_exist_ok=True)
        keep(wampimuk.load_results(STORED / "recording-1"))
    assert files(out) == files(STORED / "results-1")


@pytest.mark.parametrize(
    ("command", "name"),
    [(SIMULATE, "manifest.json"), (SIMULATE, "runs.parquet"), (SIMULATE, "report.html"), (TRAIN, "checkpoint.npz")],
)
def test_a_users_file_is_never_replaced(out, refusal, command, name):
    mine = put(out, name)
    assert f"{name} is not known to be Wampimuk's" in refusal(*command, "--out", out, "--overwrite")
    assert files(out) == mine


def test_one_kind_of_work_does_not_replace_another(out, refusal):
    shutil.copytree(STORED / "sweep-1", out)
    for command in SIMULATE, TRAIN, ["demo"], ["report", STORED / "results-1"]:
        assert "holds a sweep" in refusal(*command, "--out", out, "--overwrite")
    assert files(out) == files(STORED / "sweep-1")


def test_overwriting_takes_the_old_figures_and_exports_and_nothing_else(out, cli, caplog):
    cli(*SIMULATE, "--out", out, "--record")
    cli("export", out, "--table", "trials")
    cli("export", out)
    mine = put(out, "runs.csv", "notes.txt", "figures/mine.png", "figures/mine.pdf", "figures/seed1.pdf")
    assert cli(*SIMULATE, "--out", out, "--seed", 1, "--overwrite").status == 0
    left = files(out)
    assert mine.items() <= left.items() and "figures/seed1.png" in left
    assert not {"figures/seed0.png", "figures/seed0.pdf", "trials.parquet", "trials.csv"} & left.keys()
    assert "may describe the earlier work: runs.csv" in caplog.text


def test_a_report_that_no_record_lists_is_the_users(out, cli, refusal):
    cli(*SIMULATE, "--out", out)
    (out / ".wampimuk.json").unlink()
    before = files(out)
    assert "report.html is not known to be Wampimuk's" in refusal(*SIMULATE, "--out", out, "--overwrite")
    assert files(out) == before


def test_overwriting_a_sweep_keeps_the_users_files(study, out):
    shutil.copytree(STORED / "sweep-1", out)
    mine = put(out, "figures/accuracy-by-age.png", "cells/notes.txt", "cells/0-0162f6d2/notes.txt")
    wampimuk.report(out / "cells/1-0162f6d2")
    wampimuk.sweep(study, out=out, overwrite=True)
    left = files(out)
    assert mine.items() <= left.items() and sum("0162f6d2" in name for name in left) == 1


@pytest.mark.parametrize("length", [0, 500])
@pytest.mark.parametrize("kind", ["results-1", "sweep-1"])
def test_without_a_whole_manifest_nothing_is_replaced(study, out, refusal, kind, length):
    shutil.copytree(STORED / kind, out)
    (out / "manifest.json").write_bytes((out / "manifest.json").read_bytes()[:length])
    command = [*(SIMULATE if kind == "results-1" else ["sweep", study]), "--out", out]
    before = files(out)
    assert "manifest.json is not known to be Wampimuk's" in refusal(*command, "--overwrite")
    assert files(out) == before


def test_a_cell_without_a_whole_manifest_is_named_before_any_is_run(study, out, refusal):
    wampimuk.sweep(study, out=out)
    (cell,) = out.glob("cells/*")
    (cell / "manifest.json").write_text("{")
    assert "Remove that folder" in refusal("sweep", study, "--out", out)
    shutil.rmtree(cell)
    assert wampimuk.sweep(study, out=out).missing == []


def test_a_report_that_fails_takes_nothing_with_it(study, tmp_path, cli, refusal, caplog, monkeypatch):
    monkeypatch.setattr(Page, "write", lambda _: 1 / 0)
    for command in SIMULATE, ["sweep", study], [*TRAIN, "--runs", 2]:
        out = tmp_path / command[0]
        done = cli(*command, "--out", out)
        assert done.status == 0 and "median" in done.out
        assert caplog.messages[-1] == f"no report could be written in {out}: division by zero"
        assert not [name for name in files(out) if name.endswith((".png", ".html"))]
    assert len(wampimuk.load_results(tmp_path / "simulate").runs) == 2
    assert "no report could be written" in refusal("report", tmp_path / "simulate")


def test_a_trainings_report_lasts_as_long_as_its_policy(out, monkeypatch):
    wampimuk.train(WORLD, out, steps=1, runs=2)
    before = files(out)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Trainer, "update", lambda _: 1 / 0)
        wampimuk.train(WORLD, out, overwrite=True)
    assert files(out) == before and "report.html" in before
    assert wampimuk.train(WORLD, out, steps=2 * UPDATE, evaluations=0, resume=True).report is None
    assert sorted(path.name for path in out.glob("[!.]*")) == ["checkpoint.npz", "policy.npz"]
