"""Calls on worker processes."""

import os
import subprocess
import sys
from functools import partial

import pytest

from wampimuk.base.parallel import in_parallel

ORPHANS = """
import functools, os, time
from wampimuk.base.parallel import in_parallel

def work():
    print(os.getpid(), flush=True)
    time.sleep(600)

list(in_parallel([work, work], 2))
"""


def test_one_job_runs_in_this_process():
    assert list(in_parallel([os.getpid], 1)) == [os.getpid()]


def test_workers_give_their_results_in_order():
    assert list(in_parallel((partial(pow, n, 2) for n in range(9)), 2)) == [n * n for n in range(9)]


def test_a_worker_that_dies_is_named_as_the_cause():
    with pytest.raises(ChildProcessError, match="a worker process died"):
        list(in_parallel([partial(os._exit, 1)], 2))


def test_workers_end_when_their_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", ORPHANS], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline() and parent.stdout.readline()
        parent.kill()
        parent.communicate(timeout=60)  # the pipe stays open for as long as any worker lives
