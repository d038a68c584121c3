"""`evaluate`, `load_policy`, and agents that are told their reward."""

import runpy
import sys
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import wampimuk
from wampimuk.agents.agent import Chooser
from wampimuk.agents.choosers.baselines import GoodUcb
from wampimuk.agents.choosers.whole_visits import WholeVisits
from wampimuk.analysis.interquartile import over_tasks
from wampimuk.envs.gym.tasks import LADDER
from wampimuk.worlds.options import Options

EXPLORE, ROOT = "wampimuk/Explore-v0", Path(__file__).parents[2]


def hopeful(observation):
    features = observation.reshape(-1, 3)
    return (features[:, 0] + features[:, 1]).argmax()


def model_of(name, **settings):
    import sb3_contrib
    import stable_baselines3

    algorithm = getattr(sb3_contrib if name == "MaskablePPO" else stable_baselines3, name)
    brief = {"buffer_size": 200, "learning_starts": 32} if name == "DQN" else {"n_steps": 64, "n_epochs": 1}
    return algorithm("MlpPolicy", gym.make(EXPLORE, **settings), seed=0, device="cpu", **brief).learn(64)


@pytest.mark.parametrize("name", [name for name in LADDER if "Thousand" not in name])
def test_the_stored_times_hold(name):
    """The table's script checks every agent, and more closely."""
    best = "planner" if "Correlated" in name else "lookahead"
    passive, informed = wampimuk.evaluate({"passive": "passive", best: best}, name, episodes=40).evaluations
    assert passive.low - 0.03 < 0 < passive.high + 0.03
    assert informed.low - 0.03 < 1 < informed.high + 0.05


def test_a_memorised_list_pays_in_one_world_and_not_in_a_family():
    in_family = wampimuk.evaluate("memorised", EXPLORE)
    in_one = wampimuk.evaluate("memorised", EXPLORE, world=LADDER[EXPLORE].worlds.world(0))
    assert in_family.score < 0.15 and in_one.low > 0.7


class Restless:
    """It asks for one trial at a time, and notes when it is asked."""

    def reset(self, rng):
        self.asked = []

    def act(self, view):
        self.asked.append(view.trials)
        return wampimuk.Visit(np.eye(10)[len(self.asked) % 10], 1)


def test_an_agent_cannot_shorten_a_visit():
    agent = Restless()
    time = wampimuk.evaluate(agent, EXPLORE, episodes=1).times[0]
    assert agent.asked == list(range(0, int(time), 100))


def test_a_mix_is_played_by_turns():
    agent = WholeVisits(Chooser(wampimuk.FixedMix([0.5, 0.3, 0.2, 0]), Options()))
    agent.reset(np.random.default_rng(0))
    views = (SimpleNamespace(observation=np.zeros(4), trials=trials, dwell=1) for trials in range(20))
    visits = [agent.act(view) for view in views]
    assert np.bincount(visits[:10]).tolist() == np.bincount(visits[10:]).tolist() == [5, 3, 2]


def test_good_ucb_takes_the_papers_index():
    trials, singles = np.array([100, 400, 1600]), np.array([1, 12, 56])
    features = {"untried": 1 / (trials + 1), "novelty": singles / (trials + 1)}
    view = SimpleNamespace(feature=features.get, trials=2100)
    choices = []
    for c in (0, 0.1, 0.5):
        choices.append(GoodUcb(c).act(view))
        assert choices[-1] == np.argmax(singles / trials + c * np.sqrt(np.log(4 * 2100) / trials))
    assert choices == [2, 1, 0]


def test_runs_and_tasks_give_the_interquartile_mean():
    runs = ["random", "passive", "curious", hopeful]
    found = wampimuk.evaluate({"explore": runs, "NewWorld-v0": runs}, episodes=6)
    alone = [wampimuk.evaluate(run, task, episodes=6).score for task in ("explore", "newworld") for run in runs]
    assert found.table("runs").score.tolist() == alone
    assert found.overall["policy"].value == pytest.approx(stats.trim_mean(alone, 0.25))
    assert found.evaluations[0].score == pytest.approx(stats.trim_mean(alone[:4], 0.25))
    with pytest.raises(wampimuk.InputError, match="4 runs on Explore-v0 and 1 on Leave-v0"):
        wampimuk.evaluate({"explore": runs, "leave": "passive"})


def test_the_bootstrap_is_stratified_by_task():
    first, second = [0.1, 0.2, 0.6], [0.5, 0.9, 1.0]
    every = [stats.trim_mean(a + b, 0.25) for a in product(first, repeat=3) for b in product(second, repeat=3)]
    found = over_tasks([np.array(first)[:, None], np.array(second)[:, None]])
    assert found[1:] == pytest.approx(np.quantile(every, [0.025, 0.975]), abs=0.015)
    # One run's episodes are resampled: 1.96 standard errors of the median of 401 uniform scores.
    assert over_tasks([np.linspace(0, 1, 401)[None]]) == pytest.approx((0.5, 0.451, 0.549), abs=0.004)


def test_a_world_that_gives_no_scale_is_refused():
    with pytest.raises(wampimuk.InputError, match="choosing gains too little in zipf"):
        wampimuk.evaluate("curious", world="zipf:words=20")


def test_asking_is_scored_from_random_to_the_teacher():
    for asker, score in (("random", 0), ("teacher", 1)):
        found = wampimuk.evaluate(asker, "Asking-v0", episodes=100)
        assert found.low - 0.02 < score < found.high + 0.02


def test_a_functions_score_is_the_median_of_the_environments_own_on_held_out_seeds():
    task = LADDER[EXPLORE]
    env, scores = gym.make(EXPLORE, task=task._replace(worlds=task.held_out)), []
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
    assert found.score == found.floor < -4
    assert (found.median, str(found)) == (np.inf, f"{found.floor:.2f}, 6 cut off")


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
        assert drawn == again and drawn.low < -0.3 < drawn.high and not drawn.censored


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
        model.policy.mlp_extractor.policy_net[0].weight *= 30  # so that its actions vary
        model.policy.action_net.weight *= 1e8  # so that its draws are its likeliest actions
    policy, env = wampimuk.load_policy(wampimuk.save_policy(model, tmp_path / "policy.npz")), gym.make(EXPLORE)
    env.reset(seed=0)
    chosen = set()
    for visit in range(20):
        scaled = env.step(visit % 10)[0]
        unscaled = np.expm1(scaled * np.log(10_001)) / 10_000
        chosen.add(action := int(model.predict(scaled, deterministic=True)[0]))
        assert policy(scaled) == action == policy.policy.scores(unscaled.reshape(10, 3)).argmax()
    assert len(chosen) > 1
    as_path, as_object = (wampimuk.evaluate(each, episodes=2) for each in (f"rl:{tmp_path / 'policy.npz'}", policy))
    assert as_path.times.tolist() == as_object.times.tolist()
    for run in "ab":
        wampimuk.save_policy(model, tmp_path / f"Explore-v0-{run}.npz")
    runs = wampimuk.evaluate(f"rl:{tmp_path}/{{task}}-*.npz", episodes=2).evaluations[0].runs
    assert runs == (as_path.score, as_path.score)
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
    monkeypatch.setattr(sys, "argv", ["train_with_torch.py", "--updates", "200", "--episodes", "30"])
    runpy.run_path(str(ROOT / "scripts/train_with_torch.py"), run_name="__main__")
    scores = {line.split()[0]: float(line.split()[1]) for line in capsys.readouterr().out.splitlines()}
    assert scores["actor"] > 0.3 > scores["random"]
