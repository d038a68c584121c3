"""A sweep gives the same times wherever it runs, and whatever interrupts it."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

import wampimuk

STUDY = """
world = "permuted:words=12,situations=3"
agent = ["fragile:Wanderer:step={step}", "passive", "optimal"]
step = [1, 2]
seed = [0, 1, 2, 3, 4, 5]
runs = 4
"""
CELLS = 24

# Files beside this module make a process wait or die in the middle of a cell, so no test depends on timing.
AGENT = """
import os, signal, time
from pathlib import Path

HERE = Path(__file__).parent

class Wanderer:
    def __init__(self, step):
        self.step = step

    def reset(self, rng):
        self.rng = rng
        if self.step == 2:
            try:
                (HERE / "die").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            except FileNotFoundError:
                pass
        if self.step == 1 and rng.bit_generator.seed_seq.entropy == 0:  # the cell that runs last
            while (HERE / "hold").exists():
                time.sleep(0.02)

    def act(self, view):
        return int(self.rng.integers(3)) * self.step % 3
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "fragile.py").write_text(AGENT)
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


@pytest.fixture(scope="module", autouse=True)
def no_report():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wampimuk.experiments.sweep.grid.try_to_publish", lambda *_, **__: None)
        yield


@pytest.fixture(scope="module")
def unbroken(study, no_report):
    return wampimuk.sweep(study)


@pytest.fixture
def hold(study, unbroken):
    (path := study.with_name("hold")).touch()
    yield path
    path.unlink(missing_ok=True)


def assert_same(sweep, unbroken):
    assert not sweep.missing
    for name, table in unbroken.tables.items():
        assert_frame_equal(sweep.tables[name], table, check_exact=True)


def assert_readable_part(folder, unbroken, at_least):
    runs = wampimuk.load_results(folder).runs
    assert at_least <= runs["cell"].nunique() < CELLS
    expected = unbroken.runs[unbroken.runs["cell"].isin(runs["cell"])]
    assert_frame_equal(runs, expected.reset_index(drop=True))


def finished(folder):
    return len(list(folder.glob("cells/*/manifest.json")))


def wait_for(condition, process=None):
    deadline = time.monotonic() + 300
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def started(*arguments, **options):
    """A Python module in a process group of its own, of which nothing outlives the block."""
    environment = os.environ | {"PYTHONPATH": str(Path(wampimuk.__file__).parent.parent)}
    command = [sys.executable, "-m", *map(str, arguments)]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen(command, env=environment, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_two_jobs_and_a_killed_worker(study, unbroken, tmp_path, cli):
    study.with_name("die").touch()
    result = cli("sweep", study, "--out", tmp_path, "--jobs", 2)
    assert result.status == 2
    assert "a worker process died" in result.err and "the same command resumes" in result.err
    assert finished(tmp_path) < CELLS
    assert_same(wampimuk.sweep(study, out=tmp_path, jobs=2), unbroken)
    assert_same(wampimuk.sweep(study, out=tmp_path, jobs=2, overwrite=True), unbroken)


def test_dask_and_a_killed_worker(study, unbroken, tmp_path):
    distributed = pytest.importorskip("distributed")
    quiet = {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        process = stack.enter_context(
            started("dask", "scheduler", *local, "--port", 0, "--scheduler-file", file, **quiet)
        )
        wait_for(lambda: file.exists() and file.read_text().endswith("}"), process)
        address = json.loads(file.read_text())["address"]
        command = ["dask", "worker", address, *local, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
        workers = [stack.enter_context(started(*command, **quiet)) for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
            assert_same(wampimuk.sweep(study, out=tmp_path / "whole", scheduler=address), unbroken)
            assert all(client.run(lambda: "wampimuk.experiments.sweep.workers" in sys.modules).values())

        study.with_name("die").touch()
        assert_same(wampimuk.sweep(study, out=tmp_path / "hurt", scheduler=address), unbroken)
        assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}


def test_sigkill_at_random_moments(study, unbroken, hold, tmp_path):
    chance = random.Random(0)
    for jobs, goal in [(1, 5), (2, 13)]:
        with started("wampimuk", "sweep", study, "--out", tmp_path, "--jobs", jobs) as process:
            before = finished(tmp_path)
            wait_for(lambda: finished(tmp_path) >= min(max(goal, before + 1), CELLS - 1), process)  # noqa: B023
            time.sleep(chance.uniform(0, 0.05))
            children = psutil.Process(process.pid).children()
            process.kill()
            wait_for(lambda: not any(map(alive, children)))  # noqa: B023
        assert_readable_part(tmp_path, unbroken, goal)
    hold.unlink()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cells/*/runs.parquet")}
    assert_same(wampimuk.sweep(study, out=tmp_path), unbroken)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_ctrl_c(study, unbroken, hold, tmp_path):
    # A shell's background job would pass on that it ignores the signal.
    heed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
    with started("wampimuk", "sweep", study, "--out", tmp_path, "--jobs", 2, **heed) as process:
        wait_for(lambda: finished(tmp_path) == CELLS - 1, process)
        os.killpg(process.pid, signal.SIGINT)
        _, said = process.communicate()
    assert process.returncode == 130
    assert "the same command resumes the rest" in said and "Traceback" not in said
    assert_readable_part(tmp_path, unbroken, CELLS - 1)
    hold.unlink()
    assert_same(wampimuk.sweep(study, out=tmp_path), unbroken)


def test_a_full_disk(study, unbroken, tmp_path):
    """The disk is a real one of 200 kB, which only the sweep's process sees."""
    (disk := tmp_path / "disk").mkdir()
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=200k tmpfs "$0"'
    if sys.platform != "linux" or subprocess.run([*mounted, mount, disk], capture_output=True).returncode:
        pytest.skip("needs leave to mount a small tmpfs in a namespace of its own")
    script = f'{mount}; "$1" -m wampimuk sweep "$2" --out "$0/out"; status=$?; cp -r "$0/out" "$3"; exit $status'
    root = Path(wampimuk.__file__).parent.parent
    arguments = [disk, sys.executable, study, tmp_path / "out"]
    result = subprocess.run([*mounted, script, *arguments], capture_output=True, text=True, cwd=root)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
    assert "No space left on device" in result.stderr and "the same command resumes" in result.stderr
    assert_readable_part(tmp_path / "out", unbroken, 2)
    assert_same(wampimuk.sweep(study, out=tmp_path / "out"), unbroken)


def test_a_disk_that_fills_at_any_write(study, unbroken, tmp_path, monkeypatch, refusal):
    """As above, where nothing can be mounted: each of a cell's files in turn is the one that does not fit."""
    for room in range(6, 12):
        writes = iter(range(room))

        def sync(_, writes=writes):
            if next(writes, None) is None:
                raise OSError(28, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync)
            assert "No space left on device" in refusal("sweep", study, "--out", tmp_path)
        assert_readable_part(tmp_path, unbroken, room - 5)
    assert not list(tmp_path.rglob(".partial*"))
    assert_same(wampimuk.sweep(study, out=tmp_path), unbroken)


def test_mistakes_about_where_to_run(study, tmp_path, refusal):
    assert "not both" in refusal("sweep", study, "--jobs", 2, "--scheduler", "tcp://127.0.0.1:0")
    pytest.importorskip("distributed")
    assert "cannot reach a Dask scheduler" in refusal("sweep", study, "--out", tmp_path, "--scheduler", "no://address")


@pytest.mark.parametrize("port", ["closed", "silent", "web"])
def test_an_address_without_a_scheduler_costs_no_earlier_sweep(tmp_path, port):
    dask, _ = pytest.importorskip("dask"), pytest.importorskip("distributed")
    old = shutil.copytree(Path(__file__).parents[2] / "stored/sweep-1", tmp_path / "old")

    def answer():
        with server.accept()[0] as caller:
            caller.recv(999)
            caller.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.socket() as server, dask.config.set({"distributed.comm.timeouts.connect": "500ms"}):
        server.bind(("127.0.0.1", 0))
        if port != "closed":
            server.listen()
        if port == "web":
            threading.Thread(target=answer, daemon=True).start()
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(wampimuk.InputError, match="cannot reach a Dask scheduler"):
            wampimuk.sweep(world="zipf:words=5", out=old, scheduler=address, overwrite=True)
    assert len(wampimuk.load_results(old).summary()) == 4
