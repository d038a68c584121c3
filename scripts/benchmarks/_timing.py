"""The stopwatch that the areas share."""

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
