"""An overwrite keeps what the user edited, and one that fails keeps everything."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import wampimuk
from wampimuk.agents.rl.trainer import UPDATE, Trainer
from wampimuk.analysis.designs import Designed
from wampimuk.analysis.reports import simulation as simulation_report
from wampimuk.base.storage import write_text
from wampimuk.experiments.results.folders import claim
from wampimuk.experiments.results.stored import keeping
from wampimuk.experiments.sweep import report as sweep_report
from wampimuk.experiments.train import training

STORED = Path(__file__).parents[2] / "stored"
WORLD = "permuted:words=8,situations=3"
EDITED = "not known to be Wampimuk's, or has been edited"


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    """Each report differs from the last, in a figure that they share and in one of its own."""
    numbers = itertools.count()

    def draw(folder):
        number = next(numbers)
        for name in ("figures/shared.png", f"figures/{number}.png", "report.html"):
            write_text(folder / name, f"report {number}")

    monkeypatch.setattr(simulation_report, "write_report", lambda _, folder: draw(folder))
    monkeypatch.setattr(sweep_report, "write_sweep_report", lambda _, folder: draw(folder))
    monkeypatch.setattr(training, "write_report", lambda folder, **_: draw(folder))
    monkeypatch.setattr(Designed, "write_report", lambda _, folder: draw(folder))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def design(rows):
    stored = wampimuk.load_results(STORED / "design-1")
    return Designed(stored.settings, stored.tables | {"trials": stored.tables["trials"][:rows]})


def keep_design(out, rows, overwrite=True):
    with keeping(out, overwrite, exports=["trials"]) as keep:
        keep(design(rows))


def on_a_disk_that_fills(command, monkeypatch):
    """Run `command` with room for no file, then for one, and so on. Yield after each failure, until it succeeds."""
    for room in itertools.count():
        left = iter(range(room))

        def sync(_, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync)
            try:
                command()
            except (OSError, wampimuk.InputError) as error:
                assert "No space left" in str(error)
            else:
                assert room > 2
                return
        yield


@pytest.mark.parametrize("name", ["trials.csv", "report.html"])
def test_an_edited_file_stops_an_overwrite_at_the_start(out, name):
    keep_design(out, 3)
    with (out / name).open("a") as file:
        file.write("a response")
    before = files(out)
    with pytest.raises(wampimuk.InputError, match=f"{name} is {EDITED}"), keeping(out, True, ["trials"]):
        pytest.fail("the work began")
    assert files(out) == before


def test_trial_lists_that_design_never_wrote_stay(out):
    out.mkdir()
    (out / "trials.csv").write_text("mine")
    with pytest.raises(wampimuk.InputError, match=EDITED):
        keep_design(out, 3)
    assert files(out) == {"trials.csv": b"mine"}


def test_trial_lists_that_are_edited_during_the_work_stay(out, caplog):
    keep_design(out, 3)
    with keeping(out, True, ["trials"]) as keep:
        (out / "trials.csv").write_text("mine")
        keep(design(5))
    assert (out / "trials.csv").read_text() == "mine" and "not replaced" in caplog.text


def test_an_edited_table_stays_and_a_damaged_one_is_replaced(out):
    keep_design(out, 3)
    pd.read_parquet(out / "trials.parquet").assign(note="mine").to_parquet(out / "trials.parquet")
    with pytest.raises(wampimuk.InputError, match=EDITED):
        keep_design(out, 5)
    (out / "trials.parquet").write_bytes((out / "trials.parquet").read_bytes()[:99])
    keep_design(out, 5)
    assert len(wampimuk.load_results(out).tables["trials"]) == 5


@pytest.mark.parametrize("place", ["out/mine.csv", "mine.csv"])
def test_an_export_replaces_only_an_unedited_export(out, tmp_path, place):
    keep_design(out, 3)
    path = wampimuk.export(out, tmp_path / place, table="trials")
    assert "accuracy" in wampimuk.export(out, path, table="predictions", overwrite=True).read_text()
    path.write_text("mine")
    with pytest.raises(wampimuk.InputError, match=EDITED):
        wampimuk.export(out, path, table="trials", overwrite=True)
    assert path.read_text() == "mine"


def test_a_report_does_not_replace_an_edited_one(out):
    keep_design(out, 3)
    (out / "report.html").write_text("mine")
    with pytest.raises(wampimuk.InputError, match=EDITED):
        wampimuk.report(out, overwrite=True)


def test_an_array_file_replaces_only_its_own_kind(tmp_path):
    folder, namer = shutil.copytree(STORED / "space-1", tmp_path / "space"), wampimuk.Namer.load(STORED / "space-1")
    (folder / "naming.npz").write_text("mine")
    before = files(folder)
    for part, name in (namer.text, "naming.npz"), (namer.visual, "text.npz"), (namer.projector, "text.npz"):
        with pytest.raises(wampimuk.InputError, match="is not replaced"):
            part.save(folder / name, overwrite=True)
    with pytest.raises(wampimuk.InputError, match="is not replaced"):
        namer.save(folder, overwrite=True)
    with pytest.raises(wampimuk.InputError, match="is not replaced"):
        wampimuk.save_policy(None, folder / "text.npz", overwrite=True)
    assert files(folder) == before


def test_training_does_not_replace_a_policy_that_it_did_not_write(out):
    out.mkdir()
    shutil.copy(STORED / "policy-1.npz", out / "policy.npz")
    with pytest.raises(wampimuk.InputError, match=EDITED):
        wampimuk.train(WORLD, out, overwrite=True)


def test_a_replay_does_not_replace_its_recording(out, refusal):
    wampimuk.simulate(WORLD, runs=2, record=True, out=out / "fast")
    both = "--learner", "fast", "--learner", "cooccurrence"
    assert "is read by" in refusal("simulate", WORLD, *both, "--replay", out / "fast", "--out", out, "--overwrite")


def test_results_can_be_kept_again_and_again_without_overwrite(out):
    with pytest.raises(ZeroDivisionError), keeping(out, False, ["trials"]) as keep:
        for rows in (1, 2, 0):
            keep(design(2 // rows))
    assert len(wampimuk.load_results(out).tables["trials"]) == len(pd.read_csv(out / "trials.csv")) == 1
    assert sorted(path.name for path in out.glob("figures/*")) == ["1.png", "shared.png"]


def test_a_full_disk_leaves_the_results_report_and_trial_lists(out, monkeypatch):
    keep_design(out, 3)
    before = files(out)
    for _ in on_a_disk_that_fills(lambda: keep_design(out, 5), monkeypatch):
        assert files(out) == before
    assert len(pd.read_csv(out / "trials.csv")) == 5
    before = files(out)
    for _ in on_a_disk_that_fills(lambda: wampimuk.report(out, overwrite=True), monkeypatch):
        assert files(out) == before


def test_a_full_disk_is_known_behind_another_error(out, monkeypatch):
    def write_report(*_):
        try:
            raise OSError(errno.ENOSPC, "No space left on device")
        finally:
            raise AttributeError("as matplotlib does on closing the PDF file")

    keep_design(out, 3)
    before = files(out)
    monkeypatch.setattr(Designed, "write_report", write_report)
    with pytest.raises(OSError, match="No space left"):
        keep_design(out, 5)
    assert files(out) == before


def test_a_kill_at_any_step_leaves_the_old_folder_or_the_new(out, tmp_path, monkeypatch):
    keep_design(out, 3)
    old, moments = files(out), []

    def after_a_copy(step):
        def call(*arguments, **options):
            moments.append(shutil.copytree(out, tmp_path / str(len(moments))))
            return step(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "unlink", "rmdir"):
            patch.setattr(os, name, after_a_copy(getattr(os, name)))
        keep_design(out, 5)
    for moment in moments:
        with claim(moment, "results", True):
            pass
        assert files(moment) in (old, files(out))


def test_a_failing_learner_leaves_every_learners_earlier_results(out, cli):
    command = "simulate", WORLD, "--runs", 2, "--learner", "fast", "--learner", "eliminative", "--out", out
    assert cli(*command).status == 0
    before = files(out)
    assert cli(*command, "--overwrite", "--scene-size", 8).status == 2  # which only `fast` can learn from
    assert files(out) == before
    assert cli(*command, "--overwrite", "--seed", 1).status == 0
    assert [wampimuk.load_results(out / name).settings["seed"] for name in ("fast", "eliminative")] == [1, 1]


def test_a_sweep_stays_whole_until_its_replacement_is_finished(out, monkeypatch):
    def sweep(runs, **more):
        return wampimuk.sweep(world=WORLD, seed=[0, 1], runs=runs, out=out, **more)

    sweep(2)
    wampimuk.export(out)
    before = files(out)
    for _ in on_a_disk_that_fills(lambda: sweep(3, overwrite=True), monkeypatch):
        assert before.items() <= files(out).items()
    assert len(wampimuk.load_results(out).runs) == 6 and len(list(out.glob("cells/*"))) == 2
    assert sorted(path.name for path in out.glob("[!.]*")) == ["cells", "figures", "manifest.json", "report.html"]

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sweep_report, "write_sweep_report", interrupt)
        sweep(4, overwrite=True)
    assert len(sweep(3).runs) == 6
    assert len(sweep(4).runs) == len(wampimuk.load_results(out).runs) == 8


def interrupt(*_):
    raise KeyboardInterrupt


def test_a_training_stays_whole_until_its_replacement_is_finished(out, tmp_path, monkeypatch):
    wampimuk.train(WORLD, out, steps=1, runs=2)
    before, update = files(out), Trainer.update
    settings = {"steps": 2 * UPDATE, "seed": 1, "evaluations": 2, "runs": 2}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "update", lambda trainer: interrupt() if trainer.steps else update(trainer))
        wampimuk.train(WORLD, out, overwrite=True, **settings)
    assert before.items() < files(out).items()
    resumed = wampimuk.train(WORLD, out, resume=True, **settings)
    unbroken = wampimuk.train(WORLD, tmp_path / "unbroken", **settings)
    assert resumed.policy.read_bytes() == unbroken.policy.read_bytes()
    assert resumed.report.read_bytes() != before["report.html"] and len(files(out)) == len(before)
