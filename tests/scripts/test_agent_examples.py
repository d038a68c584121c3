import runpy
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def medians(table):
    header, *rows = (line.split() for line in table.splitlines())
    return {row[0]: float(row[header.index("median")]) for row in rows}


def test_own_agent_runs_as_a_script(capsys):
    runpy.run_path(str(ROOT / "scripts/own_agent.py"), run_name="__main__")
    found = medians(capsys.readouterr().out)
    assert found["Forager"] < found["passive"]


def test_own_agent_runs_as_module_and_class(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    spec = "scripts.own_agent:Forager:patience=3"
    result = cli("simulate", "permuted:words=30,situations=4", "--agent", spec, "--runs", 3, "--json").json()
    assert min(result["agents"][spec]["times"]) >= 30
    assert result["settings"]["agents"][spec]["knows"] == "its own experience"


def test_plain_stable_baselines3_trains_and_converts(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["train_with_sb3.py", str(tmp_path / "policy.npz"), "8000"])
    runpy.run_path(str(ROOT / "scripts/train_with_sb3.py"), run_name="__main__")
    found = medians(capsys.readouterr().out)
    assert found["PPO"] < found["passive"]
