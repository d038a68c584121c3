"""The stopwatch and the memory gauge that the areas share."""

import subprocess
import sys
import time


def race(*works, rounds=7):
    """Each work's least CPU seconds. They take turns, so all meet the same conditions, after a round to compile."""
    best = [float("inf")] * len(works)
    for round_number in range(rounds + 1):
        for k, work in enumerate(works):
            start = time.process_time()
            work()
            if round_number:
                best[k] = min(best[k], time.process_time() - start)
    return best


def peak_gigabytes(program):
    """The most memory that a fresh process holds while it runs this Python program."""
    # A process inherits its parent's peak, so a small one stands in between.
    gauge = (
        "import resource, subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", gauge, program]))
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9
