"""The paper's second half: what choosing situations gains."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from wampimuk.agents.agent import View, Visit
from wampimuk.agents.choosers import fixed
from wampimuk.agents.choosers.online import Online, estimate_world
from wampimuk.analysis import statistics
from wampimuk.analysis.results import Results
from wampimuk.experiments.plans import plan
from wampimuk.experiments.replications.rows import Row
from wampimuk.experiments.simulate.simulation import simulate
from wampimuk.theories.closed_forms import floor, simplex_average
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.mixes.maximin_mix import solve, solve_iterated
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.time_bounds import bound
from wampimuk.worlds.world import World

WORLD, BATCH, MAX_TRIALS = "permuted", 1000, 100_000


def marginals(world: World) -> dict[str, np.ndarray]:
    return {agent.__name__: world.marginal(agent(world).mix) for agent in (fixed.passive, fixed.optimal, fixed.natural)}


def scene_rows(world: World, label: str) -> Iterator[Row]:
    best, note = plan(world), "the paper's table is SUN"
    yield Row(f"{label}: objects", 3458, len(world.words), note=note)
    yield Row(f"{label}: scenes", 1111, len(world.situations), note=note)
    yield Row(f"{label}: min(Pq), passive", 8.30e-9, best.p_min_passive, note=note)
    yield Row(f"{label}: min(Pq), optimal", 1.95e-6, best.p_min_optimal, note=note)
    yield Row(f"{label}: ratio of bounds", 235.3, best.ratio, note=note)
    medians = {agent: LearningTime(p).quantile(0.5) for agent, p in marginals(world).items()}
    for agent, median in medians.items():
        yield Row(f"{label}: true median, {agent}", None, median)
    for agent in ("passive", "natural"):
        yield Row(f"{label}: ratio of medians, {agent} over optimal", None, medians[agent] / medians["optimal"])
    yield Row(f"{label}: floor under any agent's mean", None, floor(world))


def rare_object_rows(table: Path, label: str) -> Iterator[Row]:
    for least in (5, 10):
        ideal = {agent: LearningTime(p) for agent, p in marginals(load_world(table, min_count=least)).items()}
        name = f"{label}: ratio of medians, objects counted at least {least} times"
        yield Row(name, None, ideal["passive"].quantile(0.5) / ideal["optimal"].quantile(0.5))


class Literal:
    """The paper's online learner read to the letter: words not yet met stay in the programme, as rows of zeros.

    Every mix then scores 0 until the lifetime is over, so the solver's tie-break decides, and that is a corner.
    """

    observe = "experience"
    wants_counts = True

    def act(self, view: View) -> Visit:
        estimate = estimate_world(view)
        words, situations = estimate.shape
        if not view.trials:
            return Visit(np.ones(situations), BATCH)
        rows, total = sparse.hstack([-estimate, np.ones((words, 1))]), np.append(np.ones(situations), 0)[None]
        return Visit(linprog(total[0] - 1, rows, np.zeros(words), total, [1]).x[:-1], BATCH)


def online_lifetimes(runs: int, seed: int) -> Results:
    """Figure 4's simulation: uniform at first, the programme solved again after each batch, and no exploration."""
    agents = {"passive": "passive", "optimal": "optimal", "online": Online(BATCH, growth=0, explore=0)}
    return simulate(WORLD, agents, runs=runs, seed=seed, max_trials=MAX_TRIALS)


def bounds(results: Results) -> dict[str, float]:
    """What the paper draws as the "median estimate" of each fixed mix."""
    known = ((agent, results.marginal(agent)) for agent in results.agents)
    return {agent: bound(p.min(), len(p), 0.5) for agent, p in known if p is not None}


def online_rows(results: Results) -> Iterator[Row]:
    world = load_world(WORLD)
    for agent, value in bounds(results).items():
        yield Row(f"permuted: upper bound, {agent}", None, value, note="Figure 4's vertical line")
        yield Row(f"permuted: true median, {agent}", None, results.ideal[agent].quantile(0.5))
    online = results.times("online")
    for agent in results.agents:
        yield Row(f"permuted: simulated median, {agent}", None, *statistics.median(results.times(agent)))
    for agent in ("passive", "optimal"):
        ratio = statistics.speed_up(results.times(agent), online, MAX_TRIALS)
        yield Row(f"permuted: online's speed-up over {agent}", None, *ratio, note="under 1 is slower")
    yield Row("permuted: online lifetimes censored", None, int(np.isinf(online).sum()))
    runs, seed = -(-len(online) // 5), results.settings["seed"]
    literal = simulate(world, {"online, to the letter": Literal()}, runs=runs, seed=seed, max_trials=MAX_TRIALS)
    median = statistics.median(literal.times(literal.agents[0]))
    note = f"{runs} lifetimes; depends on how the solver breaks ties"
    yield Row("permuted: simulated median, online with unmet words left in", None, *median, note)

    average, error = simplex_average(world, np.random.default_rng(seed))
    yield Row("permuted: min(Pq) at the uniform mix", None, world.marginal(world.uniform_mix).min())
    note = "the paper says at least the row above"
    yield Row("permuted: its mean over all mixes", None, average, average - 1.96 * error, average + 1.96 * error, note)
    yield Row("permuted: min(Pq), direct programme", None, solve(world.by_word).value)
    yield Row("permuted: min(Pq), the appendix's iteration", None, solve_iterated(world.by_word).value)
