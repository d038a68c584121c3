"""Runs calls on worker processes, which end when the process that started them does."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor
from typing import TypeVar

import joblib

T = TypeVar("T")


def in_parallel(calls: Iterable[Callable[[], T]], jobs: int, *, ordered: bool = True) -> Generator[T, None, None]:
    """Yield the result of each call: in the order of the calls, or if not `ordered`, in the order that they finish.

    With one job the calls run in this process. With more they are pickled, and each worker uses one thread.
    """
    if jobs == 1:
        yield from (call() for call in calls)
        return
    return_as = "generator" if ordered else "generator_unordered"
    with joblib.parallel_config("loky", inner_max_num_threads=1, initializer=_follow, initargs=(os.getpid(),)):
        # No memory-mapping: it would hand the kernels read-only arrays.
        parallel = joblib.Parallel(jobs, return_as=return_as, batch_size=1, max_nbytes=None)
    results = parallel(joblib.delayed(call)() for call in calls)
    try:
        for result in results:  # noqa: UP028, since `yield from` would close `results` before the filter below is set
            yield result
    except BrokenExecutor as error:
        raise ChildProcessError("a worker process died, perhaps for lack of memory") from error
    finally:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # said on leaving early
            results.close()


def _follow(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
