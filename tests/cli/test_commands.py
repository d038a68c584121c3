"""`demo`, `theory`, `plan`, `simulate` and `report`, as a user types them."""

import base64
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import typer

import wampimuk
from wampimuk.cli.main import application


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "scenes.csv"
    path.write_text("scene,object,count\nkitchen,cup,3\nkitchen,pan,1\ngarden,cup,1\ngarden,rake,1\n")
    return path


def test_theory_and_plan_worked_out_on_paper(cli, table):
    found = cli("theory", table, "--json").json()
    assert [found[key] for key in ("words", "situations", "p_min", "p_max")] == [3, 2, 1 / 8, 5 / 8]
    assert found["lower"] < found["estimate"] < found["upper"]
    assert found["mean"] == pytest.approx(8 + 4 + 8 / 5 - 8 / 3 - 8 / 6 - 8 / 7 + 1)
    found = cli("plan", table, "--json").json()
    assert found["mix"] == pytest.approx({"kitchen": 2 / 3, "garden": 1 / 3})
    keys = "p_min_passive", "p_min_optimal", "dual_bound", "ratio"
    assert [found[key] for key in keys] == pytest.approx([1 / 8, 1 / 6, 1 / 6, 4 / 3])
    assert "kitchen" in cli("plan", table).out and "0.125" in cli("theory", table).out


def test_simulate_stores_what_it_prints(cli, refusal, table, tmp_path):
    arguments = "simulate", table, "--agent", "natural", "--runs", 21, "--max-trials", 9, "--out", tmp_path / "out"
    printed = cli(*arguments, "--json").json()["agents"]["natural"]
    stored = wampimuk.load_results(tmp_path / "out").times("natural")
    assert [time or float("inf") for time in printed["times"]] == stored.tolist()
    assert 0 < printed["censored"] == printed["times"].count(None)
    assert (printed["median"] or float("inf")) == sorted(stored)[10]
    assert "--overwrite" in refusal(*arguments)
    assert cli("report", tmp_path / "out", "--out", tmp_path / "again").status == 0
    assert (tmp_path / "again" / "report.html").read_text() == (tmp_path / "out" / "report.html").read_text()


def test_medians_on_ade20k_agree_with_theory(cli, real, tmp_path):
    agents = "--agent", "natural", "--agent", "optimal"
    assert cli("simulate", real("ade20k/scene_object.csv"), *agents, "--runs", 100, "--out", tmp_path).status == 0
    summary = wampimuk.load_results(tmp_path).summary(0.999)
    assert ((summary["median_low"] < [2.84018e6, 2.18e6]) & (summary["median_high"] > [2.84018e6, 2.18e6])).all()
    assert (tmp_path / "report.html").read_text().count(">yes<") == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("theory missing.csv", "no such file: missing.csv"),
        ("theory zipff", "no such generator"),
        ("theory zipf:wrods=5", "did you mean 'words'"),
        ("theory zipf:words=-5", "words must be at least 1"),
        ("theory zipf:words=1e9", "words must be at most"),
        ("theory permuted:words=1e6,situations=1e5", "too many cells"),
        ("theory zipf --epsilon 1", "epsilon must be above 0 and below 1"),
        ("theory permuted --agent online", "only for a fixed mix"),
        ("simulate permuted --agent pasive", "did you mean 'passive'"),
        ("simulate permuted --agent passive --agent passive", "given twice"),
        ("simulate permuted --agent online:bach=3", "did you mean 'batch'"),
        ("simulate permuted --learner nobody", "unknown learner"),
        ("simulate permuted --runs many", "--runs"),
        ("simulate permuted --runs 100000000", "runs must be at most"),
        ("simulate permuted --coverage 90", "coverage must be above 0 and at most 1"),
        ("simulate permuted --labels 2", "more than scene_size"),
        ("simulate permuted --speed 2", "--speed"),
        ("report missing", "no such folder"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(refusal, arguments, cause):
    assert cause in refusal(*arguments.split())


def test_a_word_that_a_mix_can_never_meet_is_named(table):
    world = wampimuk.load_world(table)
    with pytest.raises(wampimuk.InputError, match="never meet 'rake'"):
        wampimuk.simulate(world, wampimuk.FixedMix([name == "kitchen" for name in world.situations]))


@pytest.mark.parametrize("arguments", [["--help"], ["theory", "zipf:words=9"], ["theory", "creatures:seed=77"]])
def test_light_commands_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "wampimuk", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in loaded and not loaded & {"torch", "cv2", "matplotlib"}


def test_demo(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("wampimuk.experiments.demo._RUNS", 3)
    printed = cli("demo", "--out", tmp_path, "--json").json()
    assert list(printed["agents"]) == ["passive", "optimal", "online", "rl"]
    for world, learner in (("creatures", "crossmodal"), ("permuted", "fast")):
        stored = wampimuk.load_results(tmp_path / world)
        assert stored.settings["learner"] == learner
        assert stored.times("optimal").tolist() == printed["worlds"][world]["agents"]["optimal"]["times"]
    findings, _, evidence = (tmp_path / "report.html").read_text().partition("</ol>")
    first_figure = base64.b64decode(re.search(r'base64,([^"]+)', evidence)[1])
    assert first_figure == (tmp_path / "figures/cumulative-creatures.png").read_bytes()
    assert "<img" not in findings and findings.count("<li>") == 4
    assert f"about {printed['agents']['passive']['theory_median']:,} trials" in findings
    assert f"took {printed['agents']['passive']['median']:,.0f}" in findings
    assert f"{300 - printed['worlds']['rooms']['settings']['world']['learnable']} of 300" in findings
    assert printed["growing"]["settings"]["learner"] == "crossmodal:retrain=true"
    assert (tmp_path / "report.html").read_text().count("<img") == len(list(tmp_path.glob("figures/*.pdf"))) >= 5


def test_help_groups_the_commands_and_each_ends_with_an_example_that_parses(cli):
    def check(group, typed):
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                check(command, [*typed, name])
                continue
            example = shlex.split(command.epilog.removeprefix("Example: "))
            assert example[: len(typed) + 1] == [*typed, name]
            command.make_context(name, example[len(typed) + 1 :])

    check(typer.main.get_command(application()), ["wampimuk"])
    assert "Test against people" in cli("--help").out
    assert cli("theory", "--help").out.strip().endswith("wampimuk theory zipf:words=60000")


def test_the_demo_needs_only_its_own_requirements(tmp_path):
    """Every other dependency is made unimportable."""
    root = Path(__file__).parents[2]
    wanted = {
        re.match(r"[\w-]+", each)[0]
        for each in tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]
    }
    wanted -= {
        *(root / "requirements-demo.txt").read_text().split(),
        "llvmlite",
        "numpy",
        "pillow",
        "scipy",
        "threadpoolctl",
    }
    program = f"""
import sys
class Missing:
    def find_spec(self, name, *_):
        if name.replace("_", "-") in {wanted}:
            raise ModuleNotFoundError(name, name=name)
sys.meta_path.insert(0, Missing())
from wampimuk.cli.main import run
from wampimuk.experiments import demo
demo._RUNS = 2
assert run(["demo", "--out", {str(tmp_path)!r}]) == 0 and run(["childhood", "zipf"]) == 2
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0 and "needs the module simpy" in done.stderr, done.stderr
    assert "torch" in wanted and (tmp_path / "report.html").exists()
