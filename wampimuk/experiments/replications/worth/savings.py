"""The time that each projector and agent saves, by theory and in played lifetimes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wampimuk.analysis import statistics
from wampimuk.analysis.results import Results
from wampimuk.experiments.simulate.simulation import simulate
from wampimuk.worlds.generators import zipf_law
from wampimuk.worlds.grounded.dial import lasting_shares, with_dial
from wampimuk.worlds.world import World

COVERAGE = 0.9
PASSIVE = "passive"
OPTIMAL = "optimal"
DIAL = "dial"
CEILING = "fast"
TRAINED = "trained"
SHUFFLED = "shuffled"

_BOTH = (PASSIVE, OPTIMAL)
# The agents at each fidelity. Planning costs more than all the rest, so `optimal` has fewer.
_AGENTS = {0.0: _BOTH, 0.15: (PASSIVE,), 0.3: _BOTH, 0.55: (PASSIVE,), 1.0: _BOTH}


class Condition(NamedTuple):
    scene_size: int
    exponent: float


class Point(NamedTuple):
    """Times are median trials. A saving is a share of the time that `passive` takes with a useless projector."""

    scene_size: int
    exponent: float
    agent: str
    projector: str  # DIAL, TRAINED or SHUFFLED; or CEILING, for the learner that is told the referent
    fidelity: float  # of the dial
    first_guess: float
    first_guess_low: float
    first_guess_high: float
    theory_median: float
    theory_error: float  # its standard error, as a share of it
    median: float
    median_low: float
    median_high: float
    censored: int
    theory_saving: float
    saving: float
    saving_low: float
    saving_high: float


class Study:
    """All its simulations have one seed, so that their lifetimes can be compared in pairs."""

    def __init__(self, world: World, runs: int, seed: int) -> None:
        assert world.grounding
        self.lasting = lasting_shares(world.grounding)
        self._world = world
        self._runs = runs
        self._seed = seed

    def dial(self, condition: Condition) -> Iterator[Point]:
        """The cross-modal learner at each fidelity, and then the ceiling."""
        world = with_spread(self._world, condition.exponent)
        found = {}
        for fidelity, agents in _AGENTS.items():
            dialled = with_dial(world, fidelity, self.lasting, self._seed)
            found[fidelity] = self._simulate(dialled, agents, "crossmodal", condition)
            yield from _points(condition, DIAL, found[fidelity], found[0], fidelity)
        yield from _points(condition, CEILING, self._simulate(world, _BOTH, "fast", condition), found[0])

    def own_projector(self, condition: Condition) -> Iterator[Point]:
        """The world's trained projector in the same scenes. Its baseline is its own control, and not the dial's."""
        world = with_spread(self._world, condition.exponent)
        control = self._simulate(world, [PASSIVE], "shuffled", condition)
        yield from _points(condition, SHUFFLED, control, control)
        yield from _points(condition, TRAINED, self._simulate(world, [PASSIVE], "crossmodal", condition), control)

    def _simulate(self, world: World, agents: Sequence[str], learner: str, condition: Condition) -> Results:
        size = condition.scene_size
        return simulate(
            world, agents, learner=learner, scene_size=size, coverage=COVERAGE, runs=self._runs, seed=self._seed
        )


def with_spread(world: World, exponent: float) -> World:
    """Each situation keeps its words and their order of frequency, and they follow Zipf's law with this exponent."""
    probabilities = world.probabilities.copy()
    for start, end in pairwise(probabilities.indptr):
        commonest_first = np.argsort(-probabilities.data[start:end], kind="stable")
        probabilities.data[start + commonest_first] = zipf_law(end - start, exponent)
    return replace(world, probabilities=probabilities, shares=None, recipe=None, photographs=None, whole=False)


def _points(
    condition: Condition, projector: str, results: Results, baseline: Results, fidelity: float = math.nan
) -> Iterator[Point]:
    limit = baseline.settings["options"]["max_trials"]
    for row in results.summary().to_dict("records"):
        agent = row["agent"]
        theory = results.theory_medians.get(agent, math.nan)
        share = statistics.speed_up(results.times(agent), baseline.times(PASSIVE), limit)
        yield Point(
            *condition,
            agent,
            projector,
            fidelity,
            first_guess=row.get("first_guess", math.nan),
            first_guess_low=row.get("first_guess_low", math.nan),
            first_guess_high=row.get("first_guess_high", math.nan),
            theory_median=theory,
            theory_error=math.nan if math.isnan(theory) else results.ideal[agent].error,
            median=row["median"],
            median_low=row["median_low"],
            median_high=row["median_high"],
            censored=row["censored"],
            theory_saving=1 - theory / baseline.theory_medians.get(PASSIVE, math.nan),
            saving=1 - share.value,
            saving_low=1 - share.high,
            saving_high=1 - share.low,
        )
