"""The suite's tasks: their scores and masks, and their vector environments."""

import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import wampimuk
from wampimuk import registry
from wampimuk.engine.lifetime import Lifetime
from wampimuk.envs.gym.tasks import LADDER, TASKS

IDS = [name for name in gym.registry if name.startswith("wampimuk/")]
EXPLORE, PLAIN = "wampimuk/Explore-v0", "wampimuk/WordLearning-v0"
RELEASED = {
    "Explore-v0": "677.819 fast dwell=100,coverage=0.95,max_trials=38200 (7640, 3360)",
    "Leave-v0": "2927.85 fast dwell=100,observe=informed,max_trials=40600 (8120, 3430)",
    "Ambiguity-v0": "677.819 eliminative dwell=200,coverage=0.9,scene_size=4,max_trials=55500 (11100, 5660)",
    "Forgetting-v0": "677.819 propose-verify dwell=300,coverage=0.9,scene_size=2,max_trials=98000 (19600, 9200)",
    "Correlated-v0": "344.049 eliminative dwell=100,coverage=0.95,learnable=True,max_trials=53000 (10600, 1910)",
    "Thousand-v0": "3.90726e+07 fast dwell=100,coverage=0.6,max_trials=910000 (182000, 80400)",
    "NewWorld-v0": "432.188 fast dwell=100,coverage=0.95,max_trials=22500 (4500, 1800)",
    "Asking-v0": "2608.53 eliminative scene_size=4,max_trials=12000 (2400, 569)",
}


def steps(envs, count):
    envs.action_space.seed(0)
    return [envs.step(envs.action_space.sample()) for _ in range(count)]


@pytest.mark.parametrize("name", IDS)
def test_both_checkers_pass_on_every_id_without_a_warning(name):
    from stable_baselines3.common import env_checker

    with warnings.catch_warnings(action="error"):
        check_env(gym.make(name).unwrapped, skip_render_check=name not in (PLAIN, EXPLORE))
        env_checker.check_env(gym.make(name))


def test_no_released_task_has_changed():
    """Published scores depend on these. A change needs a new id, and so may a NumPy with other random numbers."""
    found = {}
    for name, task in TASKS.items():
        world = task.world()
        world = world(np.random.default_rng(0)) if callable(world) else world
        moment = np.arange(len(world.words)) @ world.probabilities @ np.arange(len(world.situations))
        settings = ",".join(f"{key}={value}" for key, value in task.settings.items() if key != "reward")
        found[name.removeprefix("wampimuk/")] = f"{moment:.6g} {task.learner} {settings} {tuple(task.normalisation)}"
    assert found == RELEASED
    assert set(IDS) == {PLAIN, "wampimuk/FastMapping-v0", *TASKS}


@pytest.mark.parametrize("name", ["wampimuk/Explore-v0", "wampimuk/Leave-v0", "wampimuk/Thousand-v0"])
def test_passives_time_is_the_one_that_theory_gives(name):
    task = LADDER[name]
    world = task.world()
    theory = wampimuk.LearningTime(world.marginal(world.uniform_mix), task.settings.get("coverage", 1))
    assert task.normalisation.passive == pytest.approx(theory.quantile(0.5), rel=0.01)


@pytest.mark.parametrize("name", [name for name in LADDER if "Thousand" not in name])
def test_an_episodes_rewards_add_up_to_its_score(name):
    env, total, ended = gym.make(name), 0, False
    _, info = env.reset(seed=1)
    env.action_space.seed(1)
    while not ended:
        assert "score" not in info
        _, reward, ended, truncated, info = env.step(env.action_space.sample())
        total += reward
        assert not truncated
    passive, planner = LADDER[name].normalisation
    assert total == pytest.approx(info["score"]) == (passive - info["trials"]) / (passive - planner)


def test_an_episode_that_is_cut_off_gets_the_least_score():
    least = (7640 - 5 * 7640) / (7640 - 3360)
    env, envs = gym.make(EXPLORE), wampimuk.to_sb3(gym.make_vec(EXPLORE, 1, max_episode_steps=1))
    env.reset(seed=0)
    *_, terminated, truncated, info = [env.step(0) for _ in range(382)][-1]
    assert (terminated, truncated, info["score"]) == (False, True, least)
    envs.reset()
    assert envs.step(np.array([0]))[3][0]["score"] == least


def test_a_task_shows_the_plain_observations_on_a_logarithmic_scale():
    task, plain = gym.make(EXPLORE), gym.make(PLAIN, world="sunlike:words=100,situations=10", dwell=100)
    task.reset(seed=2)
    plain.reset(seed=2)
    for ours, theirs in zip(steps(task, 9), steps(plain, 9), strict=True):
        assert ours[0] == pytest.approx(np.log(1 + 1e4 * theirs[0].astype(float)) / np.log(10_001), abs=1e-6)


def test_each_episode_of_new_world_has_other_frequencies():
    env, spectra = gym.make("wampimuk/NewWorld-v0"), set()
    for seed in (0, None, None, 0):
        env.reset(seed=seed)
        spectra.add(np.sort(env.unwrapped.world.probabilities.data).tobytes())
    assert len(spectra) == 3


def test_a_task_takes_no_options():
    for make in (gym.make, gym.make_vec):
        with pytest.raises(wampimuk.InputError, match="takes no dwell"):
            make(EXPLORE, dwell=5)


@pytest.mark.parametrize("name", TASKS)
def test_the_vector_environment_is_gymnasiums_loop_over_single_ones(name):
    native, loop = (gym.make_vec(name, 6 - 4 * ("Thousand" in name), mode) for mode in (None, "sync"))
    assert data_equivalence(native.reset(seed=5), loop.reset(seed=5), exact=True)
    assert data_equivalence(steps(native, 5), steps(loop, 5), exact=True)
    native, expected = pickle.loads(pickle.dumps(native)), steps(loop, 5 if "Thousand" in name else 150)
    assert data_equivalence(steps(native, len(expected)), expected, exact=True)
    assert any("score" in each[4] for each in expected) or name in ("wampimuk/Thousand-v0", "wampimuk/Asking-v0")


SMALL = {"world": "permuted:words=30,situations=4", "scene_size": 3}
PLAIN_LEARNERS = sorted(registry.LEARNERS.keys() - {"crossmodal", "shuffled", "prototype"})


@pytest.mark.parametrize(
    ("name", "settings"),
    [(name, {}) for name in IDS if gym.spec(name).vector_entry_point]
    + [(PLAIN, SMALL | {"learner": each, "dwell_growth": 0.5}) for each in PLAIN_LEARNERS]
    + [("wampimuk/Asking-v0", SMALL | {"learner": "propose-verify"})],
)
def test_a_vector_step_is_one_compiled_call(name, settings, monkeypatch):
    from wampimuk.engine.closure import Closure

    envs, calls, call = gym.make_vec(name, 5, **settings), [], Closure.__call__
    envs.reset(seed=0)
    steps(envs, 1)
    monkeypatch.setattr(Lifetime, "visit", None)
    monkeypatch.setattr(Closure, "__call__", lambda *given: calls.append(1) or call(*given))
    assert (steps(envs, 3)[-1][4]["trials"] >= 4).all()
    assert len(calls) == 3


def any_size(rng):
    return f"permuted:words=8,situations={rng.integers(2, 6)}"


@pytest.mark.parametrize("action", ["situation", "mix"])
def test_padding_lets_worlds_of_different_sizes_share_the_spaces(action):
    settings = {"world": any_size, "pad": 6, "dwell": 20, "action": action}
    native, loop = (gym.make_vec(PLAIN, 4, mode, **settings) for mode in (None, "sync"))
    assert data_equivalence(native.reset(seed=0), loop.reset(seed=0), exact=True)
    sizes = set()
    for _ in range(20):
        actions = native.action_space.sample()
        step = native.step(actions)
        assert data_equivalence(step, loop.step(actions), exact=True)
        for seen, mask, env in zip(step[0].reshape(4, 6, 3), native.action_masks(), loop.envs, strict=True):
            size = len(env.unwrapped.world.situations)
            assert mask.tolist() == env.unwrapped.action_masks().tolist() == [True] * size + [False] * (6 - size)
            assert seen[:size, 0].all() and not seen[size:].any()
            sizes.add(size)
    assert len(sizes) > 1


def test_a_world_must_fit_its_padding():
    with pytest.raises(wampimuk.InputError, match="pad is 4, but"):
        gym.make(EXPLORE, pad=4)
