"""Learner objects, seeds, copies, rewards and render modes, set beside Gymnasium's own classes."""

import copy
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import wampimuk

ENV, SMALL = "wampimuk/WordLearning-v0", "sunlike:words=12,situations=3"


class Guesser:
    """Keeps a word's referent while it is in the scene, and otherwise picks another at random."""

    def reset(self, setting, rng):
        self.guesses, self.rng, self.trials = np.full(setting.words, -1), rng, 0

    def learn(self, trials):
        answers = np.empty_like(trials.words)
        for t, ((word,), scene) in enumerate(zip(trials.words, trials.objects, strict=True)):
            if self.guesses[word] not in scene[scene >= 0]:
                self.guesses[word] = self.rng.choice(scene[scene >= 0])
            answers[t], self.trials = self.guesses[word], self.trials + 1
        return answers


def eliminative():
    from wampimuk.registry import make_learner

    return make_learner("eliminative")


def steps(env, count=40):
    env.action_space.seed(0)
    return [env.step(env.action_space.sample()) for _ in range(count)]


def same(first, second):
    return data_equivalence(first, second, exact=True)


def native_and_loop(**settings):
    return [gym.make_vec(ENV, 3, vectorization_mode=mode, world=SMALL, **settings) for mode in (None, "sync")]


@pytest.mark.parametrize("make", [Guesser, eliminative])
def test_environments_given_one_learner_object_live_as_if_each_had_its_own(make):
    settings = {"world": SMALL, "scene_size": 2, "dwell": 10, "coverage": 0.7}
    shared = gym.make_vec(ENV, 3, "sync", learner=make(), **settings)
    apart = gym.vector.SyncVectorEnv([lambda: gym.make(ENV, learner=make(), **settings)] * 3)
    assert same(shared.reset(seed=1), apart.reset(seed=1))
    assert same(steps(shared), steps(apart))
    expected = steps(apart)
    assert sum(step[2].sum() for step in expected) > 3
    shared.envs = copy.deepcopy(shared.envs)
    assert same(steps(shared), expected)


def test_a_learner_object_holds_the_latest_lifetime_to_begin():
    learner = Guesser()
    first, second = (gym.make(ENV, world=SMALL, learner=learner) for _ in range(2))
    for env, count in (first, 3), (second, 5), (first, 2):
        env.reset(seed=0)
        steps(env, count)
        assert learner.trials == count
    steps(second, 4)
    assert (learner.trials, second.unwrapped.lifetime.learner.trials) == (2, 9)


def test_a_method_that_a_learner_keeps_acts_on_its_own_environments_lifetime():
    learner = Guesser()
    learner.learn = learner.learn
    envs = [gym.make(ENV, world=SMALL, learner=learner) for _ in range(2)]
    for env in envs:
        env.reset(seed=0)
    steps(envs[0], 5)
    assert [env.unwrapped.lifetime.learner.trials for env in envs] == [5, 0]


@pytest.mark.filterwarnings("ignore:.*copying the environment spec")
def test_a_learner_that_cannot_be_copied_still_serves_several_environments():
    learner = Guesser()
    learner.lock = threading.Lock()
    first, second = (gym.make(ENV, world=SMALL, learner=learner) for _ in range(2))
    first.reset()
    second.reset()
    steps(second, 3)
    assert learner.trials == 3
    steps(first, 2)
    assert (learner.trials, first.unwrapped.lifetime.learner.trials) == (3, 2)


@pytest.mark.parametrize("value", [None, np.nan, "1", [1, 2], np.ones(2)])
def test_a_reward_that_is_no_number_is_refused(value):
    for env in native_and_loop(reward=lambda *visit: value):
        env.reset()
        with pytest.raises(wampimuk.InputError, match=r"must return a number, but reward\(1, 1, 12\) gave"):
            steps(env, 1)


@pytest.mark.parametrize("value", [True, np.True_, np.float32(1), np.array(1.0)])
def test_any_kind_of_number_is_a_reward(value):
    for env in native_and_loop(reward=lambda *visit: value):
        env.reset()
        assert steps(env, 1)[0][1].tolist() == [1, 1, 1]


@pytest.mark.parametrize("settings", [{}, {"dwell_growth": 1.0, "reward": lambda trials, *_: trials}])
@pytest.mark.parametrize("limit", [-1, 1, 5])
def test_masks_step_limits_and_partial_seeds_work_as_in_gymnasiums_own_loop(limit, settings):
    def session(envs):
        seen = [envs.reset(seed=1), envs.np_random_seed, steps(envs), envs.reset(seed=[5, None, 2])]
        for k in range(12):
            mask = np.array([k % 2 == 0, k % 3 == 0, k % 2 == 1])
            seen += [steps(envs, k), envs.reset(seed=[None, k, None], options={"reset_mask": mask})]
        return [*seen, envs.np_random_seed]

    assert same(*map(session, native_and_loop(max_episode_steps=limit, dwell=4, coverage=0.5, **settings)))


def test_an_unseeded_run_repeats_from_its_np_random_seed():
    envs, again = native_and_loop()
    envs.reset()
    again.reset(seed=list(envs.np_random_seed))
    assert same(steps(envs), steps(again))
    with pytest.raises(wampimuk.InputError, match="3 booleans"):
        envs.reset(options={"reset_mask": [0, 2]})


@pytest.mark.parametrize("make", [gym.make, lambda name, **settings: gym.make_vec(name, 2, **settings)])
@pytest.mark.parametrize("learner", ["fast", "propose-verify", Guesser])
def test_a_copy_with_a_new_generator_owes_nothing_to_the_true_future(make, learner):
    def future(env, seed=None):
        twin = copy.deepcopy(env)
        if seed is not None:
            twin.np_random = np.random.default_rng(seed)
        return steps(twin)

    env, other = (make(ENV, world="uniform:words=30", learner=learner, scene_size=2) for _ in range(2))
    env.reset(seed=0)
    other.reset(seed=1)  # differs in its generators and in the numbering of its objects, which no result depends on
    assert same(future(env, 7), future(other, 7))
    assert not same(future(env, 7), future(env, 8))
    assert same(future(env), steps(env))


def test_a_generator_set_before_a_reset_acts_as_its_seed():
    env, seeded = gym.make(ENV, world=SMALL), gym.make(ENV, world=SMALL)
    env.reset(seed=0)
    env.np_random = np.random.default_rng(4)
    assert same((env.reset(), steps(env)), (seeded.reset(seed=4), steps(seeded)))
    assert same(steps(pickle.loads(pickle.dumps(env))), steps(seeded))


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_list_modes_collect_as_gymnasiums_own_wrapper_does(mode):
    def session(envs):
        envs.reset(seed=0)
        return [(steps(envs, count), envs.render()) for count in (2, 0, 1, 3)]

    settings = {"max_episode_steps": 4}
    theirs = native_and_loop(render_mode=mode, **settings)[1]
    theirs.envs = [gym.wrappers.RenderCollection(env) for env in theirs.envs]
    expected = session(theirs)
    assert [len(frames[0]) for _, frames in expected] == [3, 0, 1, 2]
    for envs in native_and_loop(render_mode=f"{mode}_list", **settings):
        assert same(session(envs), expected)


def test_the_human_mode_prints_every_frame(capsys):
    def session(envs):
        envs.reset(seed=0)
        steps(envs, 2)
        return envs.render()

    frames = session(native_and_loop(render_mode="ansi_list")[0])
    for envs in native_and_loop(render_mode="human"):
        assert session(envs) == (None,) * 3
        assert capsys.readouterr().out == "".join(f"{each[t]}\n" for t in range(3) for each in frames)


def test_names_in_other_scripts_are_drawn_with_their_own_letters(tmp_path):
    def picture(name):
        (tmp_path / "scenes.csv").write_text(f"scene,object,count\nhome,{name},1\n", encoding="utf-8")
        env = gym.make(ENV, world=tmp_path / "scenes.csv", render_mode="rgb_array")
        env.reset(seed=0)
        env.step(0)
        return env.render().tobytes()

    names = ["кот", "дом", "גדי", "כלב", "قطة", "كلب", "ხმა", "ცხა"]
    assert len(set(map(picture, names))) == len(names)
