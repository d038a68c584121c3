"""What ten times the words, situations or runs cost in time and in memory, from building the world to the results."""

import tracemalloc
from functools import partial

from benchmarks._timing import peak_gigabytes, race

import wampimuk

SMALL = {"words": 20_000, "situations": 300, "runs": 200}
LARGEST = "sunlike:words=600000,situations=10000"


def simulate(words, situations, runs):
    wampimuk.simulate(f"sunlike:words={words},situations={situations}", ["passive", "optimal"], runs=runs)


def peak(work):
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def rows():
    small = partial(simulate, **SMALL)
    for name, size in SMALL.items():
        large = partial(small, **{name: 10 * size})
        before, after = race(small, large, rounds=2)
        yield f"Ten times the {name}: time", after / before, "about 10 at most", f"{before:.2f} s, {after:.2f} s"
        before, after = peak(small) / 1e6, peak(large) / 1e6
        yield f"Ten times the {name}: memory", after / before, "about 10 at most", f"{before:.0f} MB, {after:.0f} MB"

    used = peak_gigabytes(
        f"import wampimuk; wampimuk.simulate({LARGEST!r}, ['passive', 'optimal']);"
        f"wampimuk.simulate({LARGEST!r}, engine='kernel', runs=1, max_trials=10**7)"
    )
    yield "600,000 words in 10,000 situations: peak memory over 2 GB", used / 2, "under 1", f"{used:.2f} GB"
