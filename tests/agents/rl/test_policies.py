"""Conversion, the stored format, the compiled forward pass and the shipped policies."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from scipy.special import softmax
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

import wampimuk
from wampimuk.agents.rl.agent import SHIPPED, agent_for
from wampimuk.agents.rl.network import SharedPolicy
from wampimuk.agents.rl.policy import read_policy, write_policy

ID, WORLD = "wampimuk/WordLearning-v0", "permuted:words=40,situations=6"
STORED = Path(__file__).parents[2] / "stored/policy-1.npz"


def observation(env):
    env.reset(seed=0)
    env.action_space.seed(0)
    return [env.step(env.action_space.sample())[0] for _ in range(8)][-1]


@pytest.mark.parametrize("action", ["situation", "mix"])
@pytest.mark.parametrize(
    ("algorithm", "network", "observe", "extra"),
    [
        (PPO, SharedPolicy, "experience", {}),
        (PPO, SharedPolicy, "informed", {}),
        (PPO, "MlpPolicy", "informed", {}),
        (A2C, "MlpPolicy", "experience", {"activation_fn": torch.nn.ReLU, "net_arch": [8]}),
    ],
)
def test_a_converted_policy_acts_as_the_model_does(tmp_path, algorithm, network, observe, extra, action):
    env = gym.make(ID, world=WORLD, observe=observe, action=action, dwell=3)
    model = algorithm(network, env, policy_kwargs=extra, seed=0, device="cpu")
    for parameter in model.policy.parameters():
        torch.nn.init.normal_(parameter, 0, 0.4)
    policy = read_policy(wampimuk.save_policy(model, tmp_path / "policy.npz"))
    seen = observation(env)
    with torch.no_grad():
        theirs = model.policy.get_distribution(torch.tensor(seen)[None]).distribution
    scores = policy.scores(seen.reshape(6, -1))
    if action == "mix":
        assert scores == pytest.approx(theirs.mean[0].numpy(), abs=1e-4)
        assert np.broadcast_to(policy.spread, 6) == pytest.approx(theirs.stddev[0].numpy())
    else:
        assert softmax(scores) == pytest.approx(theirs.probs[0].numpy(), abs=1e-5)
    assert (policy.observe, policy.dwell) == (observe, 3)
    runs = wampimuk.simulate(WORLD, f"rl:{tmp_path}", runs=2, observe=observe, max_trials=60).runs
    assert runs["known"].min() > 5


@pytest.mark.parametrize("offset", [0, 2000, -2000])
def test_choices_follow_the_softmax_as_the_features_change(offset):
    policy = replace(read_policy(STORED), direct=np.array([-0.5, 0.5, 0.2]))
    policy = replace(policy, biases=(policy.biases[0], policy.biases[1] + offset))
    agent, rng = agent_for(policy), np.random.default_rng(0)
    agent.reset(rng)
    view = SimpleNamespace(observation=rng.uniform(0.1, 1, (4, 3)).astype(np.float32), trials=400, closed=None)
    for changed in (0, 2):
        view.observation[changed, 1] *= 0.1
        visits = [agent.act(view) for _ in range(20_000)]
        shares = np.bincount([visit.choice for visit in visits], minlength=4) / len(visits)
        assert shares == pytest.approx(softmax(policy.scores(view.observation)), abs=0.01)
    assert visits[0].trials == 0.25 * 400 / 4


def test_a_shared_policy_acts_alike_on_scaled_and_plain_observations(tmp_path):
    chances = []
    actions = []
    for scaled in (False, True):
        env = gym.make(ID, world=WORLD, observe="informed", scaled=scaled)
        model = PPO(SharedPolicy, env, seed=0, device="cpu")
        torch.nn.init.normal_(model.policy.mlp_extractor.direct, 0, 2)
        seen = observation(env)
        chances.append(model.policy.get_distribution(torch.tensor(seen)[None]).distribution.probs.detach().numpy())
        act = wampimuk.load_policy(wampimuk.save_policy(model, tmp_path / f"{scaled}.npz"))
        actions.append([act(seen) for _ in range(200)])
    assert chances[0] == pytest.approx(chances[1], abs=1e-4)
    assert actions[0] == actions[1]
    assert len(set(actions[0])) > 1


def test_the_stored_policy_still_opens_and_runs_on_any_number_of_situations():
    policy = read_policy(STORED)
    assert policy.scores(np.array([[1, 0, 0], [0.1, 0.5, 0.7]], np.float32)) == pytest.approx(
        [-0.083438, -0.947193], abs=1e-5
    )
    for situations in (1, 2, 40):
        results = wampimuk.simulate(f"permuted:words=30,situations={situations}", f"rl:{STORED}", runs=2)
        assert not results.runs["censored"].any()


def test_the_wrong_observation_mode_is_refused(refusal):
    message = refusal("simulate", WORLD, "--agent", f"rl:{STORED}", "--observe", "informed")
    assert "trained on experience observations" in message
    assert "--observe informed" in refusal("simulate", WORLD, "--agent", f"rl:{SHIPPED / 'informed.npz'}")


def test_what_cannot_be_converted_or_run_is_refused(tmp_path, refusal):
    env, path = gym.make(ID, world=WORLD), tmp_path / "flat.npz"
    model = PPO("MlpPolicy", env, device="cpu")
    wampimuk.save_policy(model, path)
    assert "only worlds of 6 situations" in refusal("simulate", "permuted", "--agent", f"rl:{path}")
    model.save(tmp_path / "model.zip")
    assert "save_policy" in refusal("simulate", WORLD, "--agent", f"rl:{tmp_path / 'model.zip'}")
    assert "no such file" in refusal("simulate", WORLD, "--agent", f"rl:{tmp_path / 'absent.npz'}")
    with pytest.raises(wampimuk.InputError, match="already exists"):
        wampimuk.save_policy(model, path)
    with pytest.raises(wampimuk.InputError, match="PPO or A2C"):
        wampimuk.save_policy(DQN("MlpPolicy", env, buffer_size=10, device="cpu"), tmp_path / "dqn.npz")
    scaled = VecNormalize(wampimuk.to_sb3(gym.make_vec(ID, 2, world=WORLD)))
    with pytest.raises(wampimuk.InputError, match="norm_obs"):
        wampimuk.save_policy(PPO("MlpPolicy", scaled, device="cpu"), tmp_path / "scaled.npz")


@pytest.mark.parametrize(
    "damage", [{"direct": np.zeros(2)}, {"direct": np.full(3, np.nan)}, {"dwell": 0}, {"activation": "elu"}, None]
)
def test_a_damaged_file_is_refused(tmp_path, refusal, damage):
    path = tmp_path / "policy.npz"
    if damage:
        write_policy(replace(read_policy(STORED), **damage), path)
    else:
        path.write_bytes(STORED.read_bytes()[:900])
    assert "damaged" in refusal("simulate", WORLD, "--agent", f"rl:{path}")


@pytest.mark.parametrize("mode", ["experience", "informed"])
def test_shipped_policies_are_small_and_were_trained_on_generated_worlds(mode):
    path = SHIPPED / f"{mode}.npz"
    policy = read_policy(path)
    assert (policy.observe, policy.situations, policy.training["seed"]) == (mode, None, 0)
    generators = {name.partition(":")[0] for name in policy.training["worlds"]}
    assert generators <= {"permuted", "sunlike", "corpus", "furnished"}
    assert path.stat().st_size < 10_000


def test_the_informed_policy_beats_optimal_on_an_unseen_world():
    world = wampimuk.load_world("permuted:seed=1001")
    median = np.median(wampimuk.simulate(world, "rl", observe="informed", runs=40).times("rl"))
    assert median <= 0.65 * wampimuk.theory(world, "optimal").quantile


def test_the_experience_policy_carries_over_to_ade20k(real):
    world = wampimuk.load_world(real("ade20k/scene_object.csv"))
    median = np.median(wampimuk.simulate(world, "rl", coverage=0.99, runs=3).times("rl"))
    assert median <= wampimuk.theory(world, coverage=0.99).quantile / 20
