"""Every result has its tables, text and JSON, and a command prints just those."""

import json
from pathlib import Path

import pytest

import wampimuk

STORED = Path(__file__).parents[1] / "stored"
WORLD = "permuted:words=8,situations=3"


@pytest.mark.parametrize(
    "name", ["results", "recording", "sweep", "fit", "responses", "design", "childhood", "lexicon"]
)
def test_every_stored_kind_is_a_result(name):
    result = wampimuk.load_results(STORED / f"{name}-1")
    assert isinstance(result, wampimuk.Result)
    assert len(result.table("summary")) == len(result.summary()) > 0
    assert "─" in result.text() and "\x1b" not in result.text()
    assert json.loads(json.dumps(result.json(), allow_nan=False)) == result.json()
    assert result.json()["report"] is None


def test_a_command_prints_the_text_and_json_of_its_result(cli, tmp_path):
    printed = cli("simulate", WORLD, "--runs", 3, "--out", tmp_path).out
    assert printed == wampimuk.load_results(tmp_path).text() + "\n"
    assert printed.endswith(f"Report: {tmp_path / 'report.html'}\n")
    assert cli("simulate", WORLD, "--runs", 3, "--json").json() == wampimuk.simulate(WORLD, runs=3).json()


def test_a_report_is_not_put_beside_other_results(tmp_path):
    first, second = (wampimuk.load_results(STORED / name) for name in ("results-1", "recording-1"))
    wampimuk.save_results(first, tmp_path)
    loaded = wampimuk.load_results(tmp_path)
    wampimuk.save_results(second, tmp_path, overwrite=True)
    with pytest.raises(wampimuk.InputError, match="holds results"):
        wampimuk.report(loaded, tmp_path)


def test_a_sweep_cannot_be_saved_again(tmp_path):
    with pytest.raises(wampimuk.InputError, match="not a Sweep"):
        wampimuk.save_results(wampimuk.load_results(STORED / "sweep-1"), tmp_path)
