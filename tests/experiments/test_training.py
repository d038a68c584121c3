import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import wampimuk
from wampimuk.agents.rl.policy import read_policy
from wampimuk.agents.rl.trainer import UPDATE, Trainer
from wampimuk.experiments.train.worlds import TrainingWorlds

WORLD = "permuted:words=100,situations=8"
FAMILY = f"{WORLD},seed=fresh"
STORED = Path(__file__).parents[1] / "stored"


def train(out, updates=2, **settings):
    return wampimuk.train(FAMILY, out, **{"steps": updates * UPDATE, "evaluations": 0} | settings)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("trained"), evaluations=2, runs=3)


def test_another_seed_gives_another_policy(trained, tmp_path):
    other = np.load(train(tmp_path, seed=1).policy)
    assert not np.allclose(other["direct"], np.load(trained.policy)["direct"])


def test_the_same_seed_gives_the_same_bytes_even_if_interrupted(trained, tmp_path, monkeypatch):
    update = Trainer.update

    def interrupted(trainer):
        update(trainer)
        if trainer.steps > UPDATE:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "update", interrupted)
        train(tmp_path, evaluations=2, runs=3)
    assert (tmp_path / "policy.npz").read_bytes() != trained.policy.read_bytes()
    resumed = train(tmp_path, evaluations=2, runs=3, resume=True)
    assert resumed.policy.read_bytes() == trained.policy.read_bytes()
    assert resumed.evaluations.equals(trained.evaluations)


def test_it_is_judged_against_baselines_as_it_goes(trained):
    assert trained.evaluations["agent"].tolist() == ["passive", "optimal", "curious", "rl", "rl"]
    assert trained.evaluations["steps"].tolist()[-2:] == [UPDATE, 2 * UPDATE]
    assert "never met" in trained.report.read_text()
    assert (trained.report.parent / "figures/learning-curve-1.png").exists()


def test_it_is_judged_on_the_world_that_its_name_gives(trained):
    passive = trained.evaluations.iloc[0]
    simulated = wampimuk.simulate(passive["world"], runs=3, dwell=10, dwell_growth=0.25)
    assert passive["world"] == WORLD and passive["median"] == np.median(simulated.times("passive"))


def test_every_judged_world_has_a_name_of_its_own():
    def made(rng):
        return wampimuk.load_world(f"permuted:words=9,situations=2,seed={rng.integers(2**40)}")

    (name, world), *tables = TrainingWorlds([made, np.eye(2), np.ones((2, 2))], {}).judged.items()
    assert wampimuk.load_world(name).digest == world.digest
    assert [name for name, _ in tables] == ["table (2)", "table (3)"]


def test_it_says_whether_the_policy_beats_passive(cli, tmp_path):
    """One table has a rich situation among barren ones. In the other all are alike, so no agent can gain."""
    rich = np.c_[np.ones(30), np.tile(np.eye(30, 1), 7)]
    won = wampimuk.train(rich, tmp_path / "rich", steps=5 * UPDATE, evaluations=1)
    assert list(won.beats_passive.values()) == [True]
    assert "The policy beats passive" in won.report.read_text()
    (tmp_path / "alike.csv").write_text("word,home,park\n" + "".join(f"{word},1,1\n" for word in "abcdef"))
    said = cli("train", tmp_path / "alike.csv", "--out", tmp_path / "alike", "--steps", 1, "--runs", 6).out
    assert "does not clearly beat passive" in said and "No built-in blind agent" in said


def test_a_short_training_beats_optimal_in_a_larger_world(cli, tmp_path):
    arguments = "--out", tmp_path, "--steps", 20_000, "--observe", "informed", "--evaluations", 0, "--json"
    agent = cli("train", FAMILY, *arguments).json()["agent"]
    world = wampimuk.load_world("permuted:words=300,situations=30,seed=5")
    median = np.median(wampimuk.simulate(world, agent, observe="informed").times(agent))
    assert median < 0.9 * wampimuk.theory(world, "optimal").quantile


def test_a_mix_can_be_trained_with_another_learner_and_resumed(tmp_path):
    settings = {"action": "mix", "learner": "eliminative", "scene_size": 2, "reward": "time"}
    whole = train(tmp_path / "whole", **settings)
    train(tmp_path / "halves", 1, **settings)
    assert train(tmp_path / "halves", resume=True, **settings).policy.read_bytes() == whole.policy.read_bytes()


def test_a_resumed_training_keeps_its_scene_size(tmp_path):
    def size_of(training):
        return read_policy(training.policy).training["scene_size"]

    settings = {"learner": "eliminative", "steps": UPDATE, "evaluations": 0}
    assert size_of(train(tmp_path / "usual", **settings)) == 4
    train(tmp_path / "single", scene_size=1, **settings)
    assert size_of(train(tmp_path / "single", resume=True, **settings | {"steps": 2 * UPDATE})) == 1


@pytest.mark.parametrize("task", [None, "Leave-v0"])
def test_it_trains_in_the_environment_that_gym_makes(cli, tmp_path, task):
    cli("train", *([task] if task else []), "--out", tmp_path, "--steps", 1, "--evaluations", 0)
    env = gym.make(f"wampimuk/{task or 'WordLearning-v0'}").unwrapped
    policy = read_policy(tmp_path)
    shared = env.options.plain() | {"reward": "progress"}
    assert {name: policy.training[name] for name in shared} == shared
    assert policy.scaled


def test_each_lifetime_gets_a_fresh_world_only_in_a_family():
    rng = np.random.default_rng(0)
    fresh, fixed = TrainingWorlds(FAMILY, {}), TrainingWorlds(WORLD, {})
    assert len({world.digest for world in (*(fresh(rng) for _ in range(5)), *fresh.judged.values())}) == 6
    assert fixed(rng) is fixed(rng)


def test_mistakes_are_refused(trained, tmp_path, refusal):
    done = trained.policy.parent
    assert "already exists" in refusal("train", WORLD, "--out", done)
    assert "seed 0, not 1" in refusal("train", FAMILY, "--out", done, "--resume", "--seed", 1)
    assert "no checkpoint" in refusal("train", WORLD, "--out", tmp_path, "--resume")
    assert "one situation" in refusal("train", "zipf:words=9", "--out", tmp_path)
    assert "same number of situations" in refusal("train", WORLD, "permuted", "--out", tmp_path)
    assert "takes no dwell" in refusal("train", "Explore-v0", "--dwell", 5, "--out", tmp_path)
    assert "trained on alone" in refusal("train", "Explore-v0", WORLD, "--out", tmp_path)
    assert "task to train on" in refusal("train", "Asking-v0", "--out", tmp_path)


def test_the_stored_checkpoint_still_resumes(tmp_path):
    shutil.copy(STORED / "checkpoint-1.npz", tmp_path / "checkpoint.npz")
    counts = np.array([[9, 1, 0], [3, 0, 0], [1, 0, 5], [0, 7, 1], [0, 0, 2], [0, 1, 0]])
    resumed = wampimuk.train(counts, tmp_path, steps=2 * UPDATE, evaluations=1, runs=3, resume=True)
    assert resumed.evaluations["steps"].tolist() == [0, 0, 0, 2 * UPDATE]  # none of another release's
