"""What the planner's jumps and the compiled agents save."""

from benchmarks._timing import race

import wampimuk


def rows():
    world = wampimuk.load_world("sunlike")
    words = len(world.words)

    def run(agent, runs, **settings):
        return lambda: wampimuk.simulate(world, agent, runs=runs, **settings)

    jumped, played = race(run("planner", 10), run("planner", 10, engine="kernel"), rounds=3)
    detail = f"{jumped / 10 / words * 1e6:.1f} and {played / 10 / words * 1e6:.0f} microseconds a word"
    yield "`planner` on `sunlike`: speed of jumps over playing every trial", played / jumped, "none", detail
    for agent in ("curious", "rl"):
        ours, python = race(run(agent, 2, coverage=0.99), run(agent, 2, coverage=0.99, engine="kernel"), rounds=3)
        work = f"`{agent}` on `sunlike`: speed compiled over a Python call a visit"
        yield work, python / ours, "none", f"{ours / 2:.2f} s and {python / 2:.2f} s a lifetime"
