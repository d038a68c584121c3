"""With WAMPIMUK_CHECK_INDICES=1, an index out of range in the package's own compiled code raises IndexError."""

import os

import gymnasium as gym
import numpy as np
import pytest

import wampimuk
from wampimuk.base.sampling import SLOT, fill_slots
from wampimuk.engine.lifetime import Lifetime
from wampimuk.registry import make_learner
from wampimuk.worlds.options import Options

pytestmark = pytest.mark.skipif(
    os.environ.get("WAMPIMUK_CHECK_INDICES") != "1", reason="needs WAMPIMUK_CHECK_INDICES=1, as make test sets it"
)

WORLD = wampimuk.load_world("permuted:words=30,situations=4")


@pytest.fixture
def shown(monkeypatch):
    """The errors that compiled code printed."""
    errors = []
    monkeypatch.setattr("sys.unraisablehook", lambda each: errors.append(str(each.exc_value)))
    return errors


def begin(learner):
    lifetime = Lifetime(WORLD, make_learner(learner), Options(scene_size=2))
    lifetime.reset(np.random.default_rng(0), np.random.default_rng(1))
    return lifetime


def test_in_a_kernel_that_python_calls():
    slots = np.zeros(4, SLOT)
    with pytest.raises(IndexError):
        fill_slots(np.ones(4), slots[:3])
    assert slots[3]["cut"] == 0


def test_in_a_closure_that_the_loop_calls_it_stops_the_loop_at_once(shown):
    lifetime = begin("fast")
    with pytest.raises(IndexError, match=r"scenes\.show") as caught:
        lifetime.run(100, situation=len(WORLD.situations))
    assert "run_trials" in str(caught.value)
    assert shown == ["index is out of bounds", "a closure that it called has failed"]
    assert not lifetime.life.words["acquired"].any()


def test_in_a_built_in_learners_rule_and_the_next_lifetime_is_sound(shown):
    lifetime = begin("eliminative")
    memory = lifetime.learner.memory
    lifetime.learner.memory = memory._replace(counts=memory.counts[:1])
    with pytest.raises(IndexError, match=r"Eliminative\.hear") as caught:
        lifetime.run(100)
    assert "scenes.show" not in str(caught.value)
    assert shown[0] == "index is out of bounds"
    lifetime.reset(np.random.default_rng(0), np.random.default_rng(1))
    lifetime.run(100)
    assert lifetime.known > 0


def test_in_a_piece_that_is_merged_into_its_caller(shown):
    lifetime = begin("fast")
    lifetime.drawn.rng = lifetime.drawn.rng[:5]  # only `sampling._bits_at` reads the sixth
    with pytest.raises(IndexError, match=r"scenes\.show"):
        lifetime.run(1)
    assert shown[0] == "index is out of bounds"


def test_a_users_mistake_is_still_an_input_error(shown):
    class Faulty(wampimuk.CompiledLearner):
        def reset(self, setting, rng):
            pass

        @staticmethod
        def hear(memory, beliefs, trial):
            wampimuk.believe(beliefs, trial.words[1], 0)

    with pytest.raises(wampimuk.InputError, match=r"Faulty\.hear failed"):
        wampimuk.simulate(WORLD, learner=Faulty(), scene_size=2, runs=1)
    assert shown == ["index is out of bounds"]


def test_a_childhood_stays_in_range():
    routine = {"years": 0.1, "travel_minutes": 10, "siblings": 2, "half_life_days": 3}
    runs = wampimuk.childhood(WORLD, ["passive", "curious"], routine=routine, runs=1).tables["runs"]
    assert (runs["known"] > 0).all()


def test_batched_lifetimes_stay_in_range_across_their_ends():
    envs = gym.make_vec("wampimuk/WordLearning-v0", 5, world=WORLD, dwell=50, scene_size=2, coverage=0.5)
    envs.reset(seed=0)
    ended = [envs.step(np.full(5, step % 4))[2].sum() for step in range(30)]
    assert sum(ended) > 5
