"""A long sweep on two jobs against one, in wall time, as the whole command: start-up, storing and the report count."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import wampimuk

STUDY = """
world = "permuted:words=1000,situations=100"
agent = ["passive", "optimal"]
learner = "eliminative"
scene_size = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
"""
RUNS = 1000


def seconds(study, out, jobs, runs):
    flags = ["--out", str(out), "--jobs", str(jobs), "--runs", str(runs)]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "wampimuk", "sweep", study, *flags], check=True, capture_output=True)
    return time.perf_counter() - start


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (study := folder / "study.toml").write_text(STUDY)
        seconds(study, folder / "compile", 1, 1)
        one, two = (seconds(study, folder / str(jobs), jobs, RUNS) for jobs in (1, 2))
        first, second = (wampimuk.load_results(folder / str(jobs)).runs for jobs in (1, 2))
    assert first.equals(second)
    detail = f"{one:.0f} s on one job, {two:.0f} s on two; {first['cell'].nunique()} cells of {RUNS:,} lifetimes"
    yield "A sweep on two jobs, over one job", one / two, "at least 1.7", detail
