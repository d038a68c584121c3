"""What holds for every learner in the registry. A new one is tested by being listed there."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array
from scipy.stats import ks_2samp

import wampimuk
from wampimuk import registry
from wampimuk.engine.lifetime import Lifetime
from wampimuk.learners.learnable import hidden_words
from wampimuk.worlds.options import Options

LEARNERS = [*registry.LEARNERS, "eliminative:mutual_exclusivity=true"]
GROUNDED = ("crossmodal", "shuffled", "prototype")
NOISY = {"scene_size": 4, "labels": 2, "chatter": 2, "chatter_words": 20, "absent": 0.2}

every_learner = pytest.mark.parametrize("spec", LEARNERS)


@pytest.fixture
def world(spec):
    grounded = "creatures:words=6,situations=2,seed_words=8,images=4"
    return wampimuk.load_world(grounded if spec in GROUNDED else "permuted:words=30,situations=4")


def begin(world, spec, seed=0, **options):
    lifetime = Lifetime(world, registry.make_learner(spec), Options(max_trials=10**6, **options))
    lifetime.reset(np.random.default_rng(seed), np.random.default_rng(seed + 1))
    return lifetime


def acquired(lifetime):
    return lifetime.life.words["acquired"].tolist()


@every_learner
def test_it_learns(spec, world):
    results = wampimuk.simulate(world, learner=spec, runs=2, scene_size=2, coverage=0.5)
    assert not results.runs["censored"].any()


@every_learner
def test_a_run_depends_on_its_seed_and_not_on_the_engine_or_earlier_runs(spec, world):
    settings = {"learner": spec, "max_trials": 300, "dwell": 7, **NOISY}
    curves = wampimuk.simulate(world, runs=2, **settings).tables["curves"]
    pd.testing.assert_frame_equal(wampimuk.simulate(world, runs=2, engine="env", **settings).tables["curves"], curves)
    assert not wampimuk.simulate(world, runs=2, seed=1, **settings).tables["curves"].equals(curves)

    used = begin(world, spec, 5, **NOISY)
    used.visit(world.uniform_mix, 300)
    used.reset(np.random.default_rng(0), np.random.default_rng(1))
    fresh = begin(world, spec, **NOISY)
    for lifetime in (used, fresh):
        lifetime.visit(world.uniform_mix, 100)
    assert acquired(used) == acquired(fresh)


@every_learner
def test_it_pickles_in_mid_life(spec, world):
    lifetime = begin(world, spec, **NOISY)
    lifetime.visit(world.uniform_mix, 20)
    twin = pickle.loads(pickle.dumps(lifetime))
    for each in (lifetime, twin):
        each.visit(world.uniform_mix, 200)
    assert acquired(lifetime) == acquired(twin)


@every_learner
@pytest.mark.parametrize("options", [NOISY, {"absent": 0.5}], ids=["noisy", "empty scenes"])
def test_an_answer_is_the_single_strongest_object(spec, world, options):
    lifetime = begin(world, spec, **options)
    words, learner = lifetime.life.words, lifetime.learner
    for _ in range(15):
        lifetime.visit(world.uniform_mix, 40)
        answers = lifetime.life.beliefs["answer"][: len(words)]
        assert lifetime.known == (answers == words["referent"]).sum() == np.count_nonzero(words["acquired"])
        if not (lifetime.traits.told or lifetime.traits.regions):
            found = coo_array(learner.associations())
            table = coo_array((found.data, found.coords), shape=(lifetime.setting.words, len(words))).toarray()
            assert np.isfinite(table).all()
            best = (table == table.max(axis=1, keepdims=True))[: len(words)][answers >= 0]
            assert (best == np.eye(len(words), dtype=bool)[answers[answers >= 0]]).all()


@every_learner
def test_renumbering_the_objects_changes_nothing(spec, world):
    """Not in distribution only: with the same seeds, the same words are known from the same trials."""
    count, found = len(world.words), []
    for numbers in (np.arange(count), np.arange(count)[::-1], np.random.default_rng(3).permutation(count)):
        lifetime = begin(world, spec, **NOISY)
        lifetime.life.words["referent"] = lifetime.life.numbers[:] = numbers
        lifetime.visit(world.uniform_mix, 1500)
        found.append(acquired(lifetime))
    assert found[0] == found[1] == found[2]
    assert any(found[0])


@pytest.mark.parametrize("spec", [spec for spec in LEARNERS if spec not in GROUNDED])
def test_the_order_of_a_worlds_rows_changes_nothing_in_distribution(spec):
    counts = np.array([[8, 0], [4, 1], [2, 2], [1, 4], [0, 8], [2, 2]])
    settings = {"learner": spec, "runs": 400, "scene_size": 2, "coverage": 0.6}
    first = wampimuk.simulate(counts, **settings).times("passive")
    second = wampimuk.simulate(counts[[3, 5, 0, 4, 2, 1]], seed=1, **settings).times("passive")
    assert ks_2samp(first, second, method="asymp").pvalue > 0.001


@pytest.mark.parametrize("spec", [spec for spec in LEARNERS if spec not in ("fast", "accumulator", *GROUNDED)])
def test_it_cannot_see_the_answer(spec):
    """Where four objects are always there together, no learner is right more often than a guess."""
    world, known = wampimuk.load_world("uniform:words=4"), []
    for seed in range(300):
        lifetime = begin(world, spec, 2 * seed, scene_size=4)
        lifetime.visit(0, 3)
        known.append(lifetime.known)
    heard = 4 * (1 - 0.75**3)
    assert np.mean(known) < heard / 4 + 0.13


@every_learner
def test_it_runs_with_every_agent(spec, world):
    agents = [name for name in registry.AGENTS if name != "rl"]
    results = wampimuk.simulate(world, agents, learner=spec, runs=1, max_trials=400, dwell=20, **NOISY)
    assert results.agents == agents
    assert (results.runs["trials"] > 0).all()
    assert results.runs["known"].sum() > 0


@pytest.mark.parametrize("spec", [spec for spec in LEARNERS if spec not in GROUNDED])
def test_words_called_unlearnable_are_never_known(spec):
    # a and b are twins; c is always with d; e is always with the twins; f and g are free.
    scenes = {"one": "ab", "two": "cd", "three": "dfg", "four": "abe", "five": "f", "six": "g"}
    rows = [(scene, thing, 1) for scene, things in scenes.items() for thing in things]
    world = wampimuk.load_world(pd.DataFrame(rows, columns=["scene", "object", "count"]))
    for labels, chatter, absent in itertools.product((1, 2), (0, 1), (0, 0.2)):
        lifetime = begin(world, spec, scene_size=3, labels=labels, chatter=chatter, absent=absent)
        stuck = hidden_words(lifetime.learner, world, lifetime.options)
        for _ in range(60):
            lifetime.visit(world.uniform_mix, 5)
            assert not lifetime.life.words["acquired"][stuck].any(), (labels, chatter, absent)
