"""Studies, their grids, and what a sweep's folder accepts."""

import json
import shutil

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import wampimuk
from wampimuk.agents.rl.policy import Policy, write_policy
from wampimuk.engine.features import FEATURES
from wampimuk.experiments.sweep import grid as sweeping
from wampimuk.experiments.sweep import plots as sweep_plots
from wampimuk.experiments.sweep import study as studies

STUDY = """\
world = "scenes.csv"
agents = ["passive", "optimal"]
coverage = [0.5, 1]
runs = 5
"""
SCENES = "scene,object,count\nkitchen,cup,9\nkitchen,pan,3\npark,cup,1\npark,tree,6\npark,kite,1\n"


@pytest.fixture(autouse=True)
def no_report(monkeypatch, request):
    """Drawing takes longer than these sweeps."""
    if "drawn" not in request.node.name:
        monkeypatch.setattr(sweeping, "try_to_publish", lambda *_, **__: None)
        monkeypatch.setattr("wampimuk.experiments.sweep.report.write_sweep_report", lambda *_: None)


@pytest.fixture
def study(tmp_path):
    (tmp_path / "scenes.csv").write_text(SCENES)
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def grid(**settings):
    return [cell["values"] for cell in studies.expand(studies.read_study(None, settings))]


def test_each_cell_is_what_simulate_gives(tmp_path):
    agents, settings = ["passive", "optimal"], {"runs": 8, "seed": 3, "chatter": 1}
    swept = {"words": np.array([8, 20]), "scene_size": range(1, 3), "learner": ("fast", "eliminative")}
    sweep = wampimuk.sweep(world="permuted:words={words},situations=4", agent=agents, out=tmp_path, **swept, **settings)
    summary, runs = sweep.summary(), sweep.runs
    assert len(summary) == 16 and len(runs) == 16 * 8
    for (words, size, learner), rows in summary.groupby(["words", "scene_size", "learner"]):
        world = f"permuted:words={words},situations=4"
        alone = wampimuk.simulate(world, agents, learner=learner, scene_size=int(size), **settings)
        expected = alone.summary().drop(columns="agent")
        assert_frame_equal(rows[expected.columns].reset_index(drop=True), expected)
        for cell, agent in zip(rows["cell"], rows["agent"], strict=True):
            assert runs.loc[runs["cell"] == cell, "trials"].to_list() == alone.rows("runs", agent)["trials"].to_list()
            assert_frame_equal(sweep.results(cell).tables["curves"], alone.rows("curves", agent).reset_index(drop=True))


def test_a_sweep_can_record(study):
    keeping = {"acquisitions": True, "forced_choice": 2}
    sweep = wampimuk.sweep(study, coverage=1, **keeping)
    alone = wampimuk.simulate(study.with_name("scenes.csv"), ["passive", "optimal"], runs=5, **keeping).tables
    assert sweep.table("acquisitions")["trial"].equals(alone["acquisitions"]["trial"])
    assert sweep.table("forced_choice")["accuracy"].equals(alone["forced_choice"]["accuracy"])


def test_theory_is_given_where_it_applies(tmp_path):
    settings = {"learner": ["fast", "referential"], "agent": ["passive", "online"], "labels": [1, 2], "scene_size": 2}
    summary = wampimuk.sweep(world="uniform:words=3", runs=2, out=tmp_path, **settings).summary()
    known = summary[summary["theory"].notna()]
    # Three equally likely words are all heard in 4 trials with chance 4/9, and in 5 with chance 50/81.
    assert known[["learner", "agent", "labels", "theory", "theory_kind"]].to_numpy().tolist() == [
        ["fast", "passive", 1, 5, "exact"],
        ["referential", "passive", 1, 5, "bound"],
    ]


def test_speed_ups_are_over_the_first_agent(study):
    sweep = wampimuk.sweep(study, agent=["optimal", "passive"], coverage=1, runs=41)
    summary = sweep.summary()
    assert sweep.baseline == "optimal" and summary["median"].nunique() == 2
    assert summary["speed_up"].to_list() == [1, summary["median"][0] / summary["median"][1]]


def test_a_setting_does_not_repeat_the_cells_that_it_does_not_touch():
    cells = grid(world="zipf", agent=["passive", "a:B:k={k}"], k=[1, 2.5, 3])
    assert [(cell["agent"], cell["k"]) for cell in cells] == [
        ("passive", None),
        ("a:B:k=1", 1),
        ("a:B:k=2.5", 2.5),
        ("a:B:k=3", 3),
    ]
    cells = grid(world=["zipf", "a.csv"], min_count=[1, 5])
    assert [(cell["world"], cell["min_count"]) for cell in cells] == [("zipf", None), ("a.csv", 1), ("a.csv", 5)]


def test_labels_can_follow_the_scene_and_never_outnumber_it(caplog):
    def pairs(labels):
        return [(cell["scene_size"], cell["labels"]) for cell in grid(world="zipf", scene_size=[1, 3], labels=labels)]

    assert pairs("{scene_size}") == [(1, 1), (3, 3)] and not caplog.text
    assert pairs([1, 2]) == [(1, 1), (3, 1), (3, 2)] and "left out" in caplog.text


def test_every_option_is_a_setting_and_a_flag(study, cli):
    flags = ["--coverage", 1, "--scene-size", 2, "--max-trials", "2e1", "--min-count", 2, "--runs", 9, "--seed", 4]
    cells = cli("sweep", study, *flags, "--json").json()["cells"]
    alone = cli("simulate", study.with_name("scenes.csv"), "--agent", "optimal", *flags, "--json").json()
    assert [cell["agent"] for cell in cells] == ["passive", "optimal"]
    assert cells[1]["times"] == alone["agents"]["optimal"]["times"]
    assert cli("sweep", study, "--max-trials", 1, "--overwrite", "--json").json()["cells"][0]["times"] == [None] * 5


@pytest.mark.parametrize(
    "typed",
    [
        b"\xef\xbb\xbf" + STUDY.encode(),
        STUDY.replace("\n", "\r\n").encode(),
        STUDY.replace("agents", "agent").replace('world = "scenes.csv"', "worlds = ['scenes.csv']").encode(),
        f"# caf\u00e9\nchatter-words = 1000\n{STUDY}".replace("runs = 5", "runs = 5.0").encode(),
        "\n".join(reversed(STUDY.splitlines())).encode(),
    ],
)
def test_the_same_study_typed_otherwise_resumes(study, typed):
    first = wampimuk.sweep(study)
    study.write_bytes(typed)
    assert_frame_equal(wampimuk.sweep(study).runs, first.runs)
    assert wampimuk.sweep(study, overwrite=True).runs["trials"].equals(first.runs["trials"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("scene_sise = [1, 2]", "did you mean 'scene_size'"),
        ("words = [10, 20]", "write {words} in a world"),
        ('scene_size = "1, 2"', "scene_size must be a number"),
        ("scene_size = [1, 2.5]", "scene_size must be a whole number"),
        ("scene_size = true", "scene_size must be a number"),
        ("scene_size = []", "empty list"),
        ("scene_size = [2, 2]", "value 2 twice"),
        ("scene_size = [[1, 2]]", "not a list"),
        ("scene_size = 1, 2", "line 5"),
        ("seed = 2024-01-01", "not a date"),
        ("seed = -1", "seed must be at least 0"),
        ("absent = nan", "absent must be a number"),
        ("labels = 3", "cannot be more than scene_size"),
        ('pooled = "no"', "pooled must be true or false"),
        ("forced_choice = 5", "forced_choice must be at most 4"),
        ("sheet = 1", "sheet must be text"),
        ("learner = 3", "learner must be text"),
        ("learner = fast", "straight quotes"),
        ('learner = ["fast", "elimnative"]', "did you mean 'eliminative'"),
        ('learner = "fast:rate={rate}"', "{rate} has no value"),
        ('learner = "fast:rate={run}"\nrun = 1', "cannot be a placeholder"),
        ('engine = "quick"', "unknown engine"),
        ('agent = "passive"', "gives agent twice"),
        ("jobs = 2", "as --jobs"),
        ("[environment]\ndwell = 2", "no sections"),
        ('learner = "eliminative"\nscene_size = [1, 3]', "can never learn"),
        (f"seed = {list(range(400))}\ndwell = {list(range(1, 400))}", "too many cells"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_before_anything_is_written(study, refusal, line, cause):
    study.write_text(STUDY + line)
    assert cause in refusal("sweep", study)
    assert not study.with_suffix("").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "names no world"),
        (STUDY.encode("utf-16"), "save it as UTF-8"),
        (b'world = "absent.csv"', "no such file"),
        (b'world = "zipf"\nruns = [1, 2]', "runs cannot be swept"),
        (b'world = "zipf"\nmin_count = 2', "only to a world that is read from a table"),
    ],
)
def test_a_file_that_is_no_study(study, refusal, content, cause):
    study.write_bytes(content)
    assert cause in refusal("sweep", study)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("study.toml", "runs = 5", "runs = 6", "runs was 5 and is now 6"),
        ("study.toml", "0.5, 1", "0.5, 0.75, 1", "coverage was [0.5, 1] and is now [0.5, 0.75, 1]"),
        ("study.toml", "runs = 5", "runs = 5\ndwell = 2", "dwell was 1 and is now 2"),
        ("study.toml", "coverage = [0.5, 1]", "", "and is now 1.0"),
        ("scenes.csv", "kite,1", "kite,2", "the world scenes.csv has changed"),
    ],
)
def test_a_changed_study_is_refused(study, refusal, name, old, new, cause):
    folder = wampimuk.sweep(study).folder
    before, changed = snapshot(folder), study.with_name(name)
    changed.write_text(changed.read_text().replace(old, new))
    assert cause in refusal("sweep", study)
    assert snapshot(folder) == before
    fresh = wampimuk.sweep(study, overwrite=True)
    assert_frame_equal(fresh.runs, wampimuk.sweep(study, out=study.with_name("other")).runs)
    assert len(list((folder / "cells").iterdir())) == len(fresh.summary())


def test_a_changed_agent_is_refused(study):
    module = study.with_name("homebody.py")
    module.write_text("class Agent:\n    def act(self, view):\n        return 1\n")
    study.write_text(STUDY.replace('"optimal"', '"homebody:Agent"'))
    wampimuk.sweep(study, coverage=0.5)
    module.write_text(module.read_text().replace("1", "0"))
    with pytest.raises(wampimuk.InputError, match="the file behind the agent homebody:Agent has changed"):
        wampimuk.sweep(study, coverage=0.5)


@pytest.mark.parametrize("path", ["trained", "trained/policy.npz"])
def test_a_changed_policy_is_refused(study, refusal, path):
    def write(bias):
        weights = (np.zeros((2, 2 * len(FEATURES["experience"]))),)
        policy = Policy(weights, (np.array([bias, 0.0]),), None, None, "tanh", "experience", 1, 0.0)
        write_policy(policy, study.parent / "trained/policy.npz")

    write(0.0)
    study.write_text(STUDY.replace("optimal", f"rl:{path}"))
    assert wampimuk.sweep(study).runs["agent"].unique().tolist() == ["passive", f"rl:{path}"]
    write(1.0)
    assert f"the file behind the agent rl:{path} has changed" in refusal("sweep", study)


def test_another_release_adds_no_cells_to_a_sweep(study, monkeypatch, caplog, refusal):
    first, began = wampimuk.sweep(study), wampimuk.__version__
    monkeypatch.setattr(wampimuk, "__version__", "99.0")
    assert_frame_equal(wampimuk.sweep(study).runs, first.runs)
    assert "that release's numbers" in caplog.text
    shutil.rmtree(min((first.folder / "cells").iterdir()))
    before = snapshot(first.folder)
    assert f"Wampimuk {began} began the sweep" in refusal("sweep", study)
    assert snapshot(first.folder) == before


def test_only_lost_and_damaged_cells_run_again(study, caplog):
    first = wampimuk.sweep(study)
    lost, damaged, *kept = sorted((first.folder / "cells").iterdir())
    shutil.rmtree(lost)
    unfinished = wampimuk.load_results(first.folder)
    assert unfinished.missing == [0] and "1 of the 4 cells" in caplog.text
    assert unfinished.summary()["speed_up"].isna().to_list() == [True, False, False]  # the lost cell was a baseline
    (damaged / "curves.parquet").write_bytes(b"")
    with pytest.raises(wampimuk.InputError, match="is damaged"):
        wampimuk.load_results(first.folder)
    files = [(cell / "runs.parquet").stat().st_ino for cell in kept]
    assert_frame_equal(wampimuk.sweep(study).runs, first.runs)
    assert files == [(cell / "runs.parquet").stat().st_ino for cell in kept]


def test_a_cell_that_cannot_run_does_not_stop_the_others(study):
    study.with_name("lopsided.py").write_text("import wampimuk\nagent = lambda: wampimuk.FixedMix([1, 0])\n")
    study.write_text(STUDY.replace('"optimal"', '"lopsided:agent"'))
    with pytest.raises(wampimuk.InputError, match=r"1 of the 4 cells cannot run .*coverage 1.*can never meet"):
        wampimuk.sweep(study)
    assert wampimuk.load_results(study.with_suffix("")).missing == [3]


def test_other_peoples_folders_are_left_alone(study, tmp_path, refusal):
    (out := tmp_path / "thesis").mkdir()
    (out / "notes.txt").write_text("mine")
    assert "holds other files" in refusal("sweep", study, "--out", out)
    assert "is a file" in refusal("sweep", study, "--out", out / "notes.txt")
    (out / "cells").mkdir()
    assert "cells is not known to be Wampimuk's" in refusal("sweep", study, "--out", out, "--overwrite")
    (out / "manifest.json").write_text(json.dumps({"name": "a web app"}))
    assert "manifest.json is not known" in refusal("sweep", study, "--out", out, "--overwrite")
    assert sorted(path.name for path in out.iterdir()) == ["cells", "manifest.json", "notes.txt"]


def test_what_is_drawn_is_the_summary(study, cli, monkeypatch):
    lines, draw = {}, sweep_plots.draw

    def spy(panels, grid, measure):
        draw(panels, grid, measure)
        lines[measure] = [line.get_xydata().tolist() for line in panels[0].lines]

    monkeypatch.setattr(sweep_plots, "draw", spy)
    assert "speed-up over passive" in cli("sweep", study, "--coverage", 1, "--overwrite").out
    summary = wampimuk.sweep(study, coverage=[1, 0.5], overwrite=True).summary().sort_values("coverage")
    for agent, rows in summary.groupby("agent"):
        assert rows[["coverage", "median"]].to_numpy().tolist() in lines["median"]
        assert rows[["coverage", "theory"]].to_numpy().tolist() in lines["median"]
        assert (rows[["coverage", "speed_up"]].to_numpy().tolist() in lines["speed_up"]) == (agent == "optimal")
    figures = sorted(path.name for path in study.with_suffix("").glob("figures/*.pdf"))
    assert figures == ["speed-up-by-coverage.pdf", "time-by-coverage.pdf"]
