"""A sweep on two jobs against one, in wall time, as the whole command: start-up, storing and the report count."""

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
        for runs in (1000, 4000):
            one, two = (seconds(study, folder / f"{runs}-{jobs}", jobs, runs) for jobs in (1, 2))
            first, second = (wampimuk.load_results(folder / f"{runs}-{jobs}").runs for jobs in (1, 2))
            assert first.equals(second)
            work = f"A sweep of {first['cell'].nunique()} cells of {runs:,} lifetimes: speed on two jobs over one"
            yield work, one / two, "at least 1.7", f"{two:.0f} s, {one:.0f} s"
