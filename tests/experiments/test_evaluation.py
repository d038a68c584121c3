"""`evaluate`, `load_policy`, and agents that are told their reward."""

import runpy
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import wampimuk
from wampimuk.envs.gym.tasks import LADDER

EXPLORE, ROOT = "wampimuk/Explore-v0", Path(__file__).parents[2]


def hopeful(observation):
    features = observation.reshape(-1, 3)
    return (features[:, 0] + features[:, 1]).argmax()


def most_lacking(observation):
    return observation[4::5].argmax()


def model_of(name, **settings):
    import sb3_contrib
    import stable_baselines3

    algorithm = getattr(sb3_contrib if name == "MaskablePPO" else stable_baselines3, name)
    brief = {"buffer_size": 200, "learning_starts": 32} if name == "DQN" else {"n_steps": 64, "n_epochs": 1}
    return algorithm("MlpPolicy", gym.make(EXPLORE, **settings), seed=0, device="cpu", **brief).learn(64)


@pytest.mark.parametrize("name", LADDER)
def test_the_normalisations_hold_and_a_baseline_with_the_same_observation_beats_passive(name):
    few = "Thousand" in name
    passive, planner, baseline = (
        wampimuk.evaluate(policy, name, episodes=8 if few else episodes)
        for policy, episodes in [
            ("passive", 150),
            ("planner", 30),
            (most_lacking if "Leave" in name else "curious", 150),
        ]
    )
    assert passive.low - 0.02 < 0 < passive.high + 0.02
    assert planner.low - 0.02 < 1 < planner.high + 0.02
    assert baseline.low > max(passive.high, 0.2)


def test_asking_is_scored_from_random_to_the_teacher():
    for asker, score in (("random", 0), ("teacher", 1)):
        found = wampimuk.evaluate(asker, "Asking-v0", episodes=100)
        assert found.low - 0.02 < score < found.high + 0.02


def test_a_functions_score_is_the_median_of_the_environments_own_on_held_out_seeds():
    env, scores = gym.make(EXPLORE), []
    for episode in range(9):
        observation, info = env.reset(seed=2**64 + episode)
        while "score" not in info:
            observation, *_, info = env.step(hopeful(observation))
        scores.append(info["score"])
    found = wampimuk.evaluate(hopeful, EXPLORE, episodes=9)
    assert [found.low, found.score, found.high] == [sorted(scores)[rank] for rank in (1, 4, 7)]
    assert wampimuk.evaluate(hopeful, "explore", episodes=9, seed=1).score != found.score


def test_a_policy_that_never_finishes_gets_the_least_score():
    found = wampimuk.evaluate(lambda observation: 0, EXPLORE, episodes=6)
    assert found.low == found.score == found.high == found.floor == -4 * 7640 / (7640 - 3360)
    assert (found.median, str(found)) == (np.inf, "-7.14, 6 cut off")


@pytest.mark.parametrize("name", ["PPO", "DQN", "MaskablePPO"])
def test_a_model_scores_as_its_own_predictions_do(name):
    pad = {"pad": 12} if name == "MaskablePPO" else {}
    model = model_of(name, **pad)

    def predict(observation, action_masks):
        action, _ = model.predict(observation, deterministic=True, **{"action_masks": action_masks} if pad else {})
        assert action < 10
        return action

    found = wampimuk.evaluate(model, EXPLORE, episodes=1, deterministic=True, **pad)
    assert found.times.tolist() == wampimuk.evaluate(predict, EXPLORE, episodes=1, **pad).times.tolist()
    if name != "DQN":  # it has learned nothing, and so draws as `random` does
        drawn, again = (wampimuk.evaluate(model, EXPLORE, episodes=30, **pad) for _ in range(2))
        assert drawn == again and drawn.low < -0.2 < drawn.high and not drawn.censored


def test_a_masked_model_never_picks_the_padding(monkeypatch):
    from wampimuk.envs.gym.tasks import TaskVectorEnv

    chosen, step = [], TaskVectorEnv.step
    monkeypatch.setattr(TaskVectorEnv, "step", lambda envs, actions: chosen.extend(actions) or step(envs, actions))
    wampimuk.evaluate(model_of("MaskablePPO", pad=20), EXPLORE, episodes=3, pad=20)
    assert set(chosen) == set(range(10))


def test_a_loaded_policy_is_a_function_and_an_agent(tmp_path):
    import torch

    model = model_of("PPO")
    with torch.no_grad():
        model.policy.action_net.weight *= 1e8  # so that its draws are its likeliest actions
    policy, env = wampimuk.load_policy(wampimuk.save_policy(model, tmp_path / "policy.npz")), gym.make(EXPLORE)
    plain = gym.make("wampimuk/WordLearning-v0", world=env.unwrapped.world, dwell=100)
    env.reset(seed=0)
    plain.reset(seed=0)
    chosen = set()
    for visit in range(20):
        scaled, unscaled = env.step(visit % 10)[0], plain.step(visit % 10)[0]
        chosen.add(action := int(model.predict(scaled, deterministic=True)[0]))
        assert policy(scaled) == action == policy.policy.scores(unscaled.reshape(10, 3)).argmax()
    assert len(chosen) > 1
    as_path, as_object = (wampimuk.evaluate(each, episodes=2) for each in (f"rl:{tmp_path / 'policy.npz'}", policy))
    assert as_path.times.tolist() == as_object.times.tolist()
    with pytest.raises(wampimuk.InputError, match="each of 10 situations"):
        policy(np.zeros(12))


@pytest.mark.parametrize(
    ("policy", "task", "cause"),
    [
        ("passive", "wampimuk/WordLearning-v0", "Explore-v0"),
        (3, EXPLORE, "a policy is a function"),
        (lambda observation: np.ones(10), EXPLORE, "must return one action"),
        (lambda observation: (np.array(1), None), EXPLORE, "must return one action"),
        (lambda observation: 10, EXPLORE, "from 0 to 9"),
    ],
)
def test_mistakes_are_named(policy, task, cause):
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.evaluate(policy, task)


def test_a_model_from_another_environment_is_refused():
    from stable_baselines3 import PPO

    for situations, cause in ((10, "unscaled"), (3, "shape")):
        env = gym.make("wampimuk/WordLearning-v0", world=f"permuted:words=20,situations={situations}")
        with pytest.raises(wampimuk.InputError, match=cause):
            wampimuk.evaluate(PPO("MlpPolicy", env, device="cpu"), EXPLORE)


def test_the_command_prints_and_draws_the_table(cli, refusal, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    own = "tests.experiments.test_evaluation:hopeful"
    given = "evaluate", "--task", "explore", "--agent", "bandit", "--agent", own, "--episodes", 6
    printed, expected = cli(*given, "--out", tmp_path / "page"), wampimuk.evaluate(hopeful, episodes=6)
    assert str(expected) in printed.out and "bandit knows its choices, and the reward 'words'" in printed.out
    assert (tmp_path / "page" / "report.html").exists() and list(tmp_path.rglob("scores.png"))
    assert cli(*given, "--json").json()["tasks"][EXPLORE][own]["score"] == expected.score
    assert "Explore-v0" in refusal("evaluate", "--task", "explor")


def per_word(trials, gained, words):
    return 1000 * gained - trials


class Accountant:
    traits = wampimuk.AgentTraits(observe="informed", reward=True)

    def reset(self, rng):
        pass

    def act(self, view):
        self.total = view.reward + (self.total if view.trials else 0)
        assert self.total == 1000 * view.known - view.trials
        return view.trials % 2


def test_an_agent_is_told_the_reward_that_a_module_gives_and_the_results_say_so(cli, refusal, monkeypatch):
    monkeypatch.chdir(ROOT)
    here, world = "tests.experiments.test_evaluation", "permuted:words=8,situations=2"
    given = "simulate", world, "--agent", f"{here}:Accountant", "--agent", "curious", "--runs", 2, "--dwell", 3
    agents = cli(*given, "--reward", f"{here}:per_word", "--json").json()["settings"]["agents"]
    assert [each["knows"] for each in agents.values()] == [
        "P and which words are known, and the reward 'per_word'",
        "its own experience",
    ]
    assert "has no nothing" in refusal(*given, "--reward", f"{here}:nothing")
    assert "must be a function of" in refusal(*given, "--reward", f"{here}:hopeful")


def test_the_bandit_follows_its_reward():
    world = np.array([[1, 1]] + [[0, 1]] * 40)  # one situation has a single word

    def time(**settings):
        return np.median(wampimuk.simulate(world, "bandit", runs=20, dwell=5, **settings).times("bandit"))

    assert 2 * time() < time(reward=lambda trials, gained, words: -gained)


def test_the_torch_script_learns(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train_with_torch.py", "--episodes", "100"])
    runpy.run_path(str(ROOT / "scripts/train_with_torch.py"), run_name="__main__")
    scores = {line.split()[0]: float(line.split()[1]) for line in capsys.readouterr().out.splitlines()}
    assert scores["actor"] > 0.3 > scores["random"]
