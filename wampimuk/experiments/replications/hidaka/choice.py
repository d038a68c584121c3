"""The paper's second half: what choosing situations gains."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from wampimuk.agents.agent import View, Visit
from wampimuk.agents.choosers import fixed
from wampimuk.agents.choosers.online import Online, estimate_world
from wampimuk.analysis import statistics
from wampimuk.analysis.results import Results
from wampimuk.base.numbers import show
from wampimuk.base.progress import log
from wampimuk.datasets.counts.matrix import Counts
from wampimuk.datasets.counts.tallies import finish
from wampimuk.experiments.plans import plan
from wampimuk.experiments.replications.hidaka.scene_tables import SUN, SceneTable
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


def scene_rows(table: SceneTable) -> Iterator[Row]:
    yield from _published_rows(table)
    yield from _time_rows(table.world, table.label)
    if table.counts:
        yield from _rare_object_rows(table.counts, table.label)


def _published_rows(table: SceneTable) -> Iterator[Row]:
    """The paper's figures for its table. On that table, each of ours should round to the paper's."""
    best = plan(table.world)
    figures = (  # name, the paper's, ours, and the format in which the paper prints it
        ("objects", 3458, len(table.world.words), "d"),
        ("scenes", 1111, len(table.world.situations), "d"),
        ("min(Pq), passive", 8.30e-9, best.p_min_passive, ".2e"),
        ("min(Pq), optimal", 1.95e-6, best.p_min_optimal, ".2e"),
        ("ratio of bounds", 235.3, best.ratio, ".1f"),
    )
    differing = []
    for name, paper, ours, printed in figures:
        if table.label != SUN:
            note = "the paper's table is SUN"
        elif format(ours, printed) == format(paper, printed):
            note = "agrees with the paper"
        else:
            note = "differs from the paper"
            differing.append(f"{name} {show(ours)}, not {show(paper)}")
        yield Row(f"{table.label}: {name}", paper, ours, note=note)
    if differing:
        log.warning("this SUN table does not give the paper's figures: %s", "; ".join(differing))


def _time_rows(world: World, label: str) -> Iterator[Row]:
    medians = {agent: LearningTime(p).quantile(0.5) for agent, p in marginals(world).items()}
    for agent, median in medians.items():
        yield Row(f"{label}: true median, {agent}", None, median)
    for agent in ("passive", "natural"):
        yield Row(f"{label}: ratio of medians, {agent} over optimal", None, medians[agent] / medians["optimal"])
    yield Row(f"{label}: floor under any agent's mean", None, floor(world))


def _rare_object_rows(counts: Counts, label: str) -> Iterator[Row]:
    for least in (5, 10):
        if counts.matrix.sum(axis=1).max() < least:
            break
        common = finish(counts, label, pooled=False, min_count=least, notes=[], drop_codes=False)
        ideal = {agent: LearningTime(p) for agent, p in marginals(World.from_counts(common, label)).items()}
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
