"""A learner or agent that is given again is run too, and the flags for recording and for exact lengths."""

import pytest

import wampimuk

WORLD = "zipf:words=6"
COMMANDS = {"simulate": ["--runs", 3], "childhood": ["--runs", 2, "--years", 0.1]}
LEARNERS = {"fast": "fast", "propose-verify:d=0.9": "propose-verify-d=0.9"}
BOTH = [part for learner in LEARNERS for part in ("--learner", learner)]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_learner_is_run_and_stored(cli, refusal, tmp_path, command):
    common = command, WORLD, "--scene-size", 2, *COMMANDS[command]
    printed = cli(*common, *BOTH, "--json", "--out", tmp_path).json()
    learners = printed.pop("learners")
    assert list(learners) == list(LEARNERS) and list(printed) == ["report"]
    for learner, folder in LEARNERS.items():
        page = tmp_path / ("" if command == "simulate" else folder) / "report.html"
        assert learners[learner] == cli(*common, "--learner", learner, "--json").json() | {"report": str(page)}
        assert wampimuk.load_results(tmp_path / folder).settings["learner"] == learner
        assert learner in page.read_text()
    assert "--overwrite" in refusal(*common, *BOTH, "--out", tmp_path)
    alone = [cli(*common, "--learner", learner).out for learner in LEARNERS]
    assert cli(*common, *BOTH).out == "\n".join([*alone, ""])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("simulate zipf --learner fast --learner nobody", "unknown learner"),
        ("childhood zipf --learner fast --learner fast", "given twice"),
        ("train permuted --learner fast --learner pursuit", "one learner"),
    ],
)
def test_learners_are_checked_before_any_work(refusal, tmp_path, arguments, cause):
    assert cause in refusal(*arguments.split(), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_theory_for_each_agent(cli):
    alone = {agent: cli("theory", "permuted", "--agent", agent, "--json").json() for agent in ("passive", "optimal")}
    both = "theory", "permuted", "--agent", "passive", "--agent", "optimal"
    assert cli(*both, "--json").json() == alone["optimal"] | {"agents": alone}
    assert cli(*both).out.count("meaning") == 2


def test_a_report_that_failed_is_not_announced(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("wampimuk.analysis.results.Results.write_report", lambda *_: 1 / 0)
    arguments = "simulate", WORLD, "--runs", 3, "--out", tmp_path, "--overwrite"
    assert "passive" in (printed := cli(*arguments).out) and "Report" not in printed
    assert cli(*arguments, "--json").json()["report"] is None


def test_a_childhood_is_recorded_and_replayed(cli, refusal, tmp_path):
    arguments = "childhood", WORLD, "--runs", 2, "--years", 0.01, "--record"
    assert "--out" in refusal(*arguments)
    recorded = cli(*arguments, "--out", tmp_path, "--json").json()
    replayed = cli("childhood", WORLD, "--replay", tmp_path, "--seed", 5, "--json").json()
    assert replayed["agents"] == recorded["agents"] and replayed["settings"]["runs"] == 2


def test_a_study_takes_trials(cli, refusal, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(f'world = "{WORLD}"\ntrials = [1e1, 40]\nruns = 5\n')
    printed = cli("sweep", study, "--json").json()
    for cell, trials in zip(printed["cells"], (10, 40), strict=True):
        alone = cli("simulate", WORLD, "--trials", trials, "--runs", 5, "--json").json()
        assert (cell["trials"], cell["times"]) == (trials, alone["agents"]["passive"]["times"])
    assert printed["report"]
    assert "not both" in refusal("sweep", study, "--max-trials", 9, "--overwrite")
    assert wampimuk.load_results(tmp_path / "study").missing == []
