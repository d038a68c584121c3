"""Whole scenes: how they are shown, and which words they hide."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csc_array

import wampimuk
from wampimuk import registry
from wampimuk.datasets.counts.matrix import Counts, Photographs

WORDS, PLACES = ("bed", "lamp", "pillow", "tap", "sink"), ("bedroom", "hall")
PHOTOGRAPHS = [
    (0, {"bed": 1, "pillow": 3}),
    (0, {"bed": 2, "lamp": 1}),
    (0, {"bed": 1, "lamp": 2, "pillow": 1}),
    (1, {"lamp": 1}),
    (1, {"tap": 2, "sink": 1, "lamp": 1}),
]
WHOLE = {"scenes": "whole", "learnable": True}


def make(photographs):
    counts = np.array([[objects.get(word, 0.0) for _, objects in photographs] for word in WORDS])
    places = np.array([place for place, _ in photographs])
    held = Photographs(csc_array(counts), places)
    return wampimuk.World.from_counts(Counts(csc_array(counts @ np.eye(2)[places]), WORDS, PLACES, held), "house")


@pytest.fixture(scope="module")
def house():
    return make(PHOTOGRAPHS)


def test_each_instance_is_as_likely_a_target_as_another_of_its_situation(house):
    trials = wampimuk.simulate(house, scenes="whole", trials=20_000, runs=1, record=True).tables["trials"]
    scenes = [frozenset(row) - {""} for row in trials.filter(like="object_").astype(object).fillna("").to_numpy()]
    seen = Counter(zip(trials["word_1"], scenes, strict=True))
    chances = {
        (word, frozenset(objects)): count / (11, 5)[place] / 2
        for place, objects in PHOTOGRAPHS
        for word, count in objects.items()
    }
    assert seen.keys() == chances.keys()
    assert stats.chisquare([seen[key] for key in chances], [20_000 * x for x in chances.values()]).pvalue > 0.001
    full = trials[trials["object_3"].notna()]
    assert (full["object_1"].astype(str) == full["word_1"].astype(str)).mean() == pytest.approx(1 / 3, abs=0.02)


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        ("fast", set(WORDS)),
        ("eliminative", {"bed", "lamp"}),
        ("propose-verify", {"bed", "lamp"}),
        ("eliminative:mutual_exclusivity=true", {"bed", "lamp", "pillow"}),
    ],
)
def test_coverage_among_the_learnable_words(house, learner, words):
    found = wampimuk.simulate(house, learner=learner, runs=20, acquisitions=True, **WHOLE)
    assert found.settings["world"]["learnable"] == len(words)
    acquired = found.tables["acquisitions"].dropna()
    assert acquired.groupby("run")["word"].apply(lambda each: set(each) == words).all()
    assert acquired.groupby("run")["trial"].max().tolist() == found.times("passive").tolist()


def test_a_coverage_out_of_reach_is_refused_with_its_cause(house):
    with pytest.raises(wampimuk.InputError, match=r"3 of the 5 words.*'tap': always with 'lamp'.*reach is 0\.4;"):
        wampimuk.simulate(house, learner="eliminative", scenes="whole")
    limited = wampimuk.simulate(house, learner="eliminative", scenes="whole", max_trials=300, runs=3)
    assert limited.runs[["censored", "known"]].to_numpy().tolist() == [[True, 2]] * 3


@pytest.mark.parametrize(
    "learner", [name for name in registry.LEARNERS if name not in ("crossmodal", "shuffled", "prototype")]
)
def test_every_learner_runs_alike_in_the_trial_loop_and_the_environment(house, learner):
    kernel, env = (
        wampimuk.simulate(house, learner=learner, runs=5, engine=engine, trials=50, labels=2, **WHOLE).runs
        for engine in ("kernel", "env")
    )
    assert kernel.equals(env) and kernel["known"].sum() >= 5


def test_every_agent_finishes(house):
    found = wampimuk.simulate(house, list(registry.AGENTS), learner="eliminative", runs=3, max_trials=1e5, **WHOLE)
    assert not found.runs["censored"].any()


def test_hidden_words_are_not_lacking_and_the_vector_environment_agrees(house):
    given = {"world": house, "learner": "eliminative", "observe": "informed", **WHOLE}
    one, many = gym.make("wampimuk/WordLearning-v0", **given), gym.make_vec("wampimuk/WordLearning-v0", 3, **given)
    observation, over, step = one.reset(seed=4)[0], False, 0
    assert observation.reshape(2, -1)[:, 3] == pytest.approx([7 / 11, 2 / 5])
    many.reset(seed=4)
    while not over:
        observation, reward, over, _, _ = one.step(step := 1 - step)
        observations, rewards, ended, _, _ = many.step(np.full(3, step))
        assert (observation.tolist(), reward, over) == (observations[0].tolist(), rewards[0], ended[0])
    assert (reward, observation.reshape(2, -1)[:, 3].tolist()) == (-1 / 2, [0, 0])


def test_photographs_are_part_of_a_world_only_when_they_are_shown(house):
    other = make([(0, {"bed": 4, "pillow": 4, "lamp": 3}), *PHOTOGRAPHS[3:]])
    assert house.digest == other.digest
    recorded = wampimuk.simulate(house, learner="eliminative", runs=2, record=True, **WHOLE)
    assert wampimuk.simulate(house, learner="cooccurrence", replay=recorded).runs.equals(recorded.runs)
    with pytest.raises(wampimuk.InputError, match="another world"):
        wampimuk.simulate(other, replay=recorded)


def test_what_whole_scenes_cannot_take(house, refusal):
    assert "which objects are seen together" in refusal("simulate", "permuted", "--scenes", "whole")
    with pytest.raises(wampimuk.InputError, match="takes no scene_size"):
        wampimuk.simulate(house, scenes="whole", scene_size=3)
