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
from wampimuk.engine.sources.layout import IMAGES, WORDS
from wampimuk.envs.gym.tasks import LADDER, TASKS

IDS = [name for name in gym.registry if name.startswith("wampimuk/")]
EXPLORE, PLAIN = "wampimuk/Explore-v0", "wampimuk/WordLearning-v0"
GROUNDED = "wampimuk/Grounded-v0"
RELEASED = {
    "Explore-v0": "fast 100,0.95 427.51 (6465, 2148) 455.99 (4183, 1842)",
    "Leave-v0": "fast 100,informed 2148.7 (8437, 3037) 2277 (8614, 3758)",
    "Ambiguity-v0": "eliminative 200,0.9,4 537.48 (5554, 3003) 437.29 (6685, 3299)",
    "Forgetting-v0": "propose-verify 200,0.9,2 483.76 (15523, 7084) 515.42 (12743, 5804)",
    "Correlated-v0": "eliminative 100,0.95,True 252.66 (15996, 2094) 364.67 (9693, 1849)",
    "Thousand-v0": "fast 100,0.6 4.2589e+07 (171242, 60204) 4.1922e+07 (169334, 60202)",
    "NewWorld-v0": "fast 100,0.95 427.51 (6465, 2148) 5640.1 (7546, 2671)",
    "Grounded-v0": "crossmodal 100,0.95,4,grounded 488.97 (4977, 2610) 533.61 (4092, 1937)",
    "Asking-v0": "eliminative 4 2608.5 (2400, 569) 2608.5 (2400, 569)",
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
    """The stored times are those of these very worlds, which a NumPy with other random numbers would not make."""
    found = {}
    for name, task in TASKS.items():
        moments = []
        for family in (task.worlds, task.held_out):
            world = family(np.random.default_rng(0))
            moment = np.arange(len(world.words)) @ world.probabilities @ np.arange(len(world.situations))
            moments.append(f"{moment:.5g} {tuple(family.normalisation(world))}")
        rules = ",".join(map(str, task.rules.values()))
        found[name.removeprefix("wampimuk/")] = " ".join([task.learner, rules, *moments])
    assert found == RELEASED
    assert set(IDS) == {PLAIN, "wampimuk/FastMapping-v0", *TASKS}


@pytest.mark.parametrize("name", [EXPLORE, "wampimuk/Leave-v0", "wampimuk/NewWorld-v0"])
def test_passives_times_are_near_those_of_theory(name):
    """Theory draws a situation for each trial, and so is not exact for taking them in turn."""
    pool, coverage = LADDER[name].held_out, LADDER[name].rules.get("coverage", 1)
    ratios = []
    for world in map(pool.world, range(20)):
        theory = wampimuk.LearningTime(world.marginal(world.uniform_mix), coverage)
        ratios.append(pool.normalisation(world).passive / theory.quantile(0.5))
    assert np.mean(ratios) == pytest.approx(1, abs=0.04)


def test_training_never_draws_a_held_out_world():
    task = LADDER[EXPLORE]

    def spectra(pool):  # which no shuffling changes
        return {np.sort(pool.world(number).probabilities.data).tobytes() for number in range(pool.size)}

    training, held_out = spectra(task.worlds), spectra(task.held_out)
    assert (len(training), len(held_out)) == (task.worlds.size, task.held_out.size)
    assert not training & held_out
    env = gym.make(EXPLORE).unwrapped
    for seed in (0, 2**64, 2**65):  # the seeds of `evaluate` too
        env.reset(seed=seed)
        assert np.sort(env.world.probabilities.data).tobytes() in training


def test_the_grounded_task_holds_out_its_creatures():
    task, rng = LADDER[GROUNDED], np.random.default_rng(0)
    assert set(task.worlds(rng).words) == set(task.worlds(rng).words)
    assert not set(task.worlds(rng).words) & set(task.held_out(rng).words)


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
    passive, best = LADDER[name].worlds.normalisation(env.unwrapped.world)
    assert total == pytest.approx(info["score"]) == (passive - info["trials"]) / (passive - best)


def test_an_episode_that_is_cut_off_scores_as_the_limit_does():
    env, envs = gym.make(EXPLORE), wampimuk.to_sb3(gym.make_vec(EXPLORE, 1, max_episode_steps=1))
    env.reset(seed=0)
    limit = LADDER[EXPLORE].worlds.limit
    passive, best = env.unwrapped.normalisation
    least = (passive - limit) / (passive - best)
    *_, terminated, truncated, info = [env.step(0) for _ in range(0, limit, 100)][-1]
    assert (terminated, truncated, info["score"]) == (False, True, least)
    envs.seed(0)
    envs.reset()
    assert envs.get_attr("world")[0].situations == env.unwrapped.world.situations
    assert envs.step(np.array([0]))[3][0]["score"] == least


def test_actions_and_observations_follow_the_shuffled_world():
    """In `Leave-v0` a situation's words are its own, so what is known tells where the learner has been."""
    env, orders = gym.make("wampimuk/Leave-v0", pad=12).unwrapped, set()
    for action in range(12):
        env.reset(seed=action)
        seen = env.step(action)[0].reshape(12, 5)
        lacking = env.lifetime.glimpse().acquired == 0
        unknown = lacking @ env.world.probabilities
        assert np.flatnonzero(unknown < 0.5).tolist() == [action % 10]
        assert seen[:10, 3] == pytest.approx(np.log(1 + 1e4 * unknown) / np.log(10_001), abs=1e-5)
        orders.add(env.world.situations)
    assert len(orders) == 12


def test_grounded_features_are_those_of_the_trials_and_the_learners_table():
    env = gym.make(GROUNDED).unwrapped
    env.reset(seed=0)
    images = env.world.grounding.percepts.images[:, :3]
    looks = (images > np.median(images, axis=0)) @ [1, 2, 4]
    seen, heard_in = np.zeros((10, 8)), {}
    life = env.lifetime
    for trial in range(600):  # long enough for the learner's table to grow
        situation = trial % 10
        life.visit(situation, 1)
        np.add.at(seen[situation], looks[life.life.trial[IMAGES, :4]], 1)
        heard_in[life.life.trial[WORDS, 0]] = situation
    evidence = life.learner.associations().toarray()
    unsure = np.zeros(10)
    for word, situation in heard_in.items():
        unsure[situation] += (1 - evidence[word].max() / evidence[word].sum()) / 61
    assert life.features[:, 3] == pytest.approx(unsure, rel=1e-4) and unsure.all()
    assert life.features[:, 4:] == pytest.approx(seen / 240)
    with pytest.raises(wampimuk.InputError, match="need the learner crossmodal"):
        gym.make(PLAIN, world="zipf:words=9", observe="grounded")


def test_a_task_takes_no_mix():
    env = gym.make(EXPLORE).unwrapped
    env.reset(seed=0)
    with pytest.raises(wampimuk.InputError, match="one situation, from 0 to 9"):
        env.step(np.ones(10))


def test_a_task_takes_no_options():
    for make in (gym.make, gym.make_vec):
        with pytest.raises(wampimuk.InputError, match="takes no dwell"):
            make(EXPLORE, dwell=5)


@pytest.mark.parametrize("name", TASKS)
def test_the_vector_environment_is_gymnasiums_loop_over_single_ones(name):
    native, loop = (gym.make_vec(name, 2, mode) for mode in (None, "sync"))
    assert data_equivalence(native.reset(seed=5), loop.reset(seed=5), exact=True)
    assert data_equivalence(steps(native, 5), steps(loop, 5), exact=True)
    native, expected = pickle.loads(pickle.dumps(native)), steps(loop, 5 if "Thousand" in name else 150)
    assert data_equivalence(steps(native, len(expected)), expected, exact=True)
    assert any("score" in each[4] for each in expected) or name in ("wampimuk/Thousand-v0", "wampimuk/Asking-v0")


SMALL = {"world": "permuted:words=30,situations=4", "scene_size": 3}
PLAIN_LEARNERS = sorted(registry.LEARNERS.keys() - {"crossmodal", "shuffled", "prototype"})


@pytest.mark.parametrize(
    ("name", "settings"),
    [(name, {}) for name in (PLAIN, *TASKS) if name != GROUNDED]  # whose learner stops for more room
    + [(PLAIN, SMALL | {"learner": each, "dwell_growth": 0.5}) for each in PLAIN_LEARNERS]
    + [("wampimuk/Asking-v0", SMALL | {"learner": "propose-verify"})],
)
def test_a_vector_step_is_one_compiled_call(name, settings, monkeypatch):
    from wampimuk.engine.closure import Closure

    envs, calls, call = gym.make_vec(name, 2, **settings), [], Closure.__call__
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
