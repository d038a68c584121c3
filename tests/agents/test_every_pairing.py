"""Every built-in learner with every built-in agent, and no other option."""

import pytest

import wampimuk
from wampimuk import registry

PLAIN = "permuted:words=30,situations=4"
GROUNDED = "creatures:words=12,situations=2,seed_words=8,images=4,projector=ridge"
NEED_IMAGES = "crossmodal", "shuffled", "prototype"
FALLIBLE = "uncertainty", "integrated"  # one can settle on a wrong object for good, and the other keeps forgetting


@pytest.mark.parametrize("learner", [name for name in registry.LEARNERS if name != "prototype"])
def test_it_finishes_a_small_world_with_each_agent(learner):
    world = GROUNDED if learner in NEED_IMAGES else PLAIN
    summary = wampimuk.simulate(world, list(registry.AGENTS), learner=learner, runs=9).summary().set_index("agent")
    assert summary.index.tolist() == list(registry.AGENTS)
    allowed = 3 if learner in FALLIBLE else 0
    assert summary.index[summary["censored"] > allowed].tolist() == []


def test_prototype_beats_chance_with_each_agent():
    """Some of its words never pass, so it is not asked to finish."""
    world = GROUNDED.replace("images=4", "images=12")
    results = wampimuk.simulate(world, list(registry.AGENTS), learner="prototype", trials=400, forced_choice=4, runs=1)
    assert (results.summary()["accuracy"] > 0.4).all()


@pytest.mark.parametrize("learner", NEED_IMAGES)
@pytest.mark.parametrize("agent", registry.AGENTS)
def test_or_is_refused_with_the_cause(refusal, learner, agent):
    assert "needs a world with images" in refusal("simulate", PLAIN, "--learner", learner, "--agent", agent)
