"""What every agent in the registry must do."""

from types import SimpleNamespace

import numpy as np
import pytest

import wampimuk
from wampimuk import registry
from wampimuk.agents.agent import Chooser, View
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.sources.drawn import Drawn, world_arrays
from wampimuk.experiments.replications.leaderboard import AGENTS
from wampimuk.worlds.options import Options

WORLD = wampimuk.load_world("permuted:words=30,situations=5,seed=3")
SPARSE = np.array([[9, 1, 0], [3, 0, 0], [1, 0, 5], [0, 7, 1], [0, 0, 2], [0, 1, 0]])

every_agent = pytest.mark.parametrize("agent", AGENTS)


def times(world, agent, **settings):
    return wampimuk.simulate(world, {"it": agent}, **{"runs": 4} | settings).times("it")


class Remembers:
    """A Python learner for scenes of one object."""

    def reset(self, setting, rng):
        pass

    def learn(self, trials):
        return trials.objects[:, :1]


def test_the_list_holds_the_whole_registry():
    assert {spec.partition(":")[0] for spec in AGENTS} == set(registry.AGENTS)


@every_agent
@pytest.mark.parametrize("world", [WORLD, SPARSE, "zipf:words=9", "zipf:words=1"], ids=["dense", "sparse", "9", "1"])
def test_it_finishes(agent, world):
    found = times(world, agent)
    assert np.isfinite(found).all()
    assert found.min() >= len(wampimuk.load_world(world).words)


@every_agent
def test_a_run_depends_on_the_seed_and_its_number_alone(agent):
    made = registry.make_agent(agent, WORLD, Options())
    first = times(WORLD, made, runs=6, seed=1)
    assert np.array_equal(times(WORLD, made, runs=3, seed=1), first[:3])
    assert not np.array_equal(times(WORLD, made, runs=6, seed=2), first)


@every_agent
@pytest.mark.parametrize("settings", [{}, {"dwell": 7}, {"scene_size": 3, "labels": 2, "chatter": 1, "coverage": 0.9}])
def test_the_environment_and_the_kernels_give_the_same_lifetimes(agent, settings):
    played = times(WORLD, agent, engine="kernel", **settings)
    assert np.array_equal(times(WORLD, agent, engine="env", **settings), played)
    quickest = wampimuk.simulate(WORLD, {"it": agent}, runs=4, **settings)
    if quickest.settings["agents"]["it"]["engine"] != "jump":
        assert np.array_equal(quickest.times("it"), played)


@every_agent
def test_it_is_censored_on_the_very_trial(agent):
    runs = wampimuk.simulate(WORLD, agent, runs=3, max_trials=25).runs
    assert runs["censored"].all()
    assert (runs["trials"] == 25).all()
    assert runs["known"].between(1, 25).all()


@every_agent
def test_it_runs_with_a_learner_written_in_python(agent):
    assert np.isfinite(times(SPARSE, agent, learner=Remembers(), scene_size=1)).all()


@pytest.mark.parametrize("agent", ["planner", "curious", "scout"])
@pytest.mark.parametrize(
    "learner", [name for name in registry.LEARNERS if name not in ("crossmodal", "shuffled", "prototype")]
)
def test_it_runs_with_each_learner(agent, learner):
    assert np.isfinite(times(WORLD, agent, learner=learner, scene_size=2, coverage=0.8, engine="kernel")).all()


def test_a_compiled_agent_keeps_its_visit_while_the_learner_grows():
    settings = {"world": "permuted:words=400,situations=5", "learner": "eliminative", "scene_size": 9, "coverage": 0.9}
    assert np.array_equal(times(agent="curious", **settings), times(agent="curious", engine="kernel", **settings))


def start(world, spec, source=None):
    agent = registry.make_agent(spec, world, Options())
    observe = Chooser(agent, Options()).observe
    lifetime = Lifetime(world, registry.make_learner("fast"), Options(), observe, counts=True, source=source)
    lifetime.reset(np.random.default_rng(len(world.words)), np.random.default_rng(0))
    if hasattr(agent, "reset"):
        agent.reset(np.random.default_rng(5))
    return agent, lifetime, View(lifetime, observe)


class Echo(Drawn):
    """Gives a dense world the trials that it watches in another."""

    def stages(self, trial, known):
        return None

    def see(self, block):
        self.block = block
        self.lifetime.run(len(block.words))

    def fill(self, block, start):
        cells = np.argsort(world_arrays(self._world).slots["word"].reshape(6, 170)) + 170 * np.arange(6)[:, None]
        for part, seen in zip(block[:3], self.block, strict=False):
            part[:] = seen
        block.cells[:] = cells[block.situations[:, None], block.words]
        return len(block.words)


def choices_in_twin_worlds(spec):
    """Live in one world, and replay each trial in another that has other probabilities, shares and further words."""
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 60, (150, 6)) ** 3 * (rng.random((150, 6)) < 0.5) + np.tile(np.eye(6), (25, 1))
    here, there = wampimuk.load_world(counts), wampimuk.load_world(rng.random((170, 6)) ** 4 * np.arange(1, 7))
    echo = Echo(there, Options())
    (agent, lifetime, view), (twin, replay, twin_view) = start(here, spec), start(there, spec, echo)
    lifetime.watchers, echo.lifetime, pairs = [echo], replay, []
    while lifetime.trials < 3000:
        visit, twin_visit = agent.act(view), twin.act(twin_view)
        pairs.append(np.array_equal(visit.choice, twin_visit.choice) and visit.trials == twin_visit.trials)
        lifetime.visit(visit.choice, min(visit.trials, 200))
        assert replay.trials == lifetime.trials
    return pairs


@pytest.mark.parametrize("agent", ["online", "curious", "scout", "rl:observe=experience"])
def test_the_same_experience_gives_the_same_choices(agent):
    pairs = choices_in_twin_worlds(agent)
    assert len(pairs) >= 15
    assert all(pairs)


@pytest.mark.parametrize("agent", ["natural", "optimal", "planner", "rl:observe=informed"])
def test_that_check_catches_an_agent_that_knows_more(agent):
    assert not all(choices_in_twin_worlds(agent))


def test_an_agent_of_experience_is_not_told_what_is_known():
    with pytest.raises(AttributeError, match="informed"):
        _ = start(WORLD, "curious")[2].known


@pytest.mark.parametrize(("observe", "cause"), [("experience", "until_change"), ("all", "unknown observe 'all'")])
def test_an_agent_that_asks_for_too_much_is_refused(observe, cause):
    agent = SimpleNamespace(observe=observe, act=lambda view: wampimuk.Visit(0, 10, until_change=True))
    with pytest.raises(wampimuk.InputError, match=cause):
        times(WORLD, agent)
