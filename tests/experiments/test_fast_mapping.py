"""`evaluate` on FastMapping-v0: its baselines, its intervals, and the models that it takes."""

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import wampimuk
from wampimuk.analysis.fast_mapping import Accuracy, accuracy_table

ID = "wampimuk/FastMapping-v0"


@pytest.fixture(scope="module")
def task():
    return gym.make(ID)


def like(task, **settings):
    return gym.make(ID, world=task.unwrapped.world, **settings)


def untrained(env, policy="MlpPolicy"):
    from stable_baselines3 import PPO

    return PPO(policy, env, n_steps=8, batch_size=8, seed=0, device="cpu")


def test_the_projector_knows_at_once_and_the_prototype_learns(task):
    random, projector = (wampimuk.evaluate(name, task) for name in ("random", "projector"))
    prototype = wampimuk.evaluate("prototype", task, episodes=30)
    assert random.low < random.chance == 1 / 3 < random.high
    assert random.over_projector.value == pytest.approx(random.score - projector.score)
    assert projector.first.low > 0.4
    assert projector.over_projector == (0, 0, 0)
    assert prototype.later.low > prototype.first.high
    assert f"{projector.score:.3f}" in accuracy_table({"projector": projector})


def test_the_projector_is_a_function_of_a_policys_observations(task):
    training = task.unwrapped.split.training
    words = [training.sentences[rows].mean(axis=0) for rows in training.mentions]
    images = training.images[np.concatenate(training.views)]
    projector = wampimuk.Projector().fit(images, np.repeat(words, list(map(len, training.views)), axis=0))

    def policy(observation):
        sentence, *regions = observation[6:].reshape(4, 8) / np.sqrt(8)
        return projector.cosines(np.array(regions), sentence).argmax()

    ours, theirs = (wampimuk.evaluate(each, ID, episodes=10).right for each in (policy, "projector"))
    assert np.array_equal(ours, theirs)


def test_a_function_with_a_memory_is_reset_for_each_episode(task):
    class Counting:
        lengths = ()

        def reset(self):
            self.lengths += (0,)

        def __call__(self, observation):
            self.lengths = (*self.lengths[:-1], self.lengths[-1] + 1)
            return 0

    policy = Counting()
    wampimuk.evaluate(policy, task, episodes=3)
    assert policy.lengths == (30, 30, 30)


def test_the_interval_is_over_kinds():
    """With equal trials for each kind, it is the t interval of the kinds' accuracies."""
    rng = np.random.default_rng(0)
    named = np.tile(np.arange(10), (20, 2))
    right, projector = rng.random((2, *named.shape)) < np.linspace(0.2, 0.9, 10)[named]
    found = Accuracy.of("policy", "world", 0.25, named, right, projector)
    by_kind, rival = (each.reshape(-1, 10).mean(axis=0) for each in (right, projector))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(by_kind, 0).confidence_interval())
    assert found.over_projector[1:] == pytest.approx(stats.ttest_rel(by_kind, rival).confidence_interval())
    assert (found.first.value, found.later.value) == pytest.approx((right[:, :10].mean(), right[:, 10:].mean()))


@pytest.mark.parametrize(("observe", "policy"), [("features", "MlpPolicy"), ("pixels", "MultiInputPolicy")])
def test_a_model_scores_as_its_own_predictions_do(task, observe, policy, tmp_path):
    env = like(task, observe=observe, trials=6)
    model = untrained(env, policy)
    model.save(tmp_path / "model")
    expected = wampimuk.evaluate(lambda seen: model.predict(seen, deterministic=True)[0], env, episodes=4)
    for each in (model, type(model).load(tmp_path / "model")):
        assert np.array_equal(wampimuk.evaluate(each, env, episodes=4, deterministic=True).right, expected.right)


def test_a_model_plays_behind_its_stack_of_frames(task):
    from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack

    model = untrained(VecFrameStack(DummyVecEnv([lambda: like(task)] * 2), 2))

    class Stacking:
        def reset(self):
            self.last = np.zeros(task.observation_space.shape)

        def __call__(self, observation):
            frames = np.r_[self.last, observation]
            self.last = observation
            return model.predict(frames, deterministic=True)[0]

    ours, theirs = (wampimuk.evaluate(each, task, episodes=3, deterministic=True) for each in (model, Stacking()))
    assert np.array_equal(ours.right, theirs.right)


@pytest.mark.parametrize(
    ("settings", "cause"), [({"kinds": "held-out"}, "trained on the held-out kinds"), ({"words": 5}, "words=5, not 6")]
)
def test_a_model_whose_score_would_mislead_is_refused(task, settings, cause):
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.evaluate(untrained(like(task, **settings)), task)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [("curious", "choose from random, projector, prototype"), ("prototype:told=true", "not told"), (3, "a policy is")],
)
def test_what_cannot_point_is_refused(task, policy, cause):
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.evaluate(policy, task, episodes=1)
