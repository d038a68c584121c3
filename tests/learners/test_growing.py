"""The projector that grows, the measured slip, and worlds that borrow creatures."""

from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

import wampimuk
from wampimuk.learners.crossmodal import Shuffled
from wampimuk.learners.memory import evidence

RUN = {"scene_size": 5, "coverage": 0.9}


@pytest.fixture(scope="module")
def creatures():
    return wampimuk.load_world("creatures")


def test_the_running_sums_give_a_refit_from_nothing_on_what_it_believes_and_has_met(creatures):
    learner = wampimuk.Crossmodal(retrain=True)
    env = gym.make("wampimuk/WordLearning-v0", world=creatures, learner=learner, scene_size=5, absent=0.3, dwell=50)
    env.reset(seed=0)
    for step in range(40):
        env.step(step % 20)
    learner._refit()
    memory, seed, truth = learner.memory, learner.seed, env.unwrapped.lifetime.glimpse().referents
    answers = memory.table.rows["best"]
    believed = np.flatnonzero((memory.hearings >= 3) & (answers >= 0))
    assert (answers != truth)[believed].any() and learner.stages[-1].words == 5 + len(believed)
    met = [(image, word) for word in believed for image in memory.album[answers[word]] if image >= 0]
    images = np.vstack([seed.images[seed.pairs[:, 0]], [learner.percepts.images[image] for image, _ in met]])
    targets = normalize(np.vstack([seed.vectors[seed.pairs[:, 1]], [memory.vectors[word] for _, word in met]]))
    ridge = Ridge(200 * images.var(axis=0).mean()).fit(images.astype(float), targets)
    expected = ridge.predict(learner.percepts.images) - targets.mean(axis=0)
    assert learner.projector.predict(learner.percepts.images) == pytest.approx(expected, abs=1e-4)


def test_nothing_of_the_other_seed_words_reaches_it(creatures):
    def live(world):
        learner = wampimuk.Crossmodal(retrain=True)
        return learner, wampimuk.simulate(world, learner=learner, runs=1, **RUN).tables["word_guesses"]

    (learner, first), percepts = live(creatures), creatures.grounding.percepts
    seed, own = percepts.seed, np.isin(percepts.seed.words, learner.seed.words)
    pictured = np.isin(np.arange(len(seed.images)), seed.pairs[own[seed.pairs[:, 1]], 0])
    kept = {"vectors": own, "images": pictured, "sentences": own[seed.spoken]}
    seed = replace(seed, **{key: np.where(rows[:, None], getattr(seed, key), np.nan) for key, rows in kept.items()})
    percepts = replace(
        percepts, seed=seed, temperature=np.nan, projector=wampimuk.Projector().fit(*percepts_noise(seed))
    )
    again, second = live(replace(creatures, grounding=replace(creatures.grounding, percepts=percepts)))
    assert own.sum() == 5 and first.equals(second) and learner.memory.temperature == again.memory.temperature


def percepts_noise(seed):
    rng = np.random.default_rng(0)
    return (rng.random((9, each.shape[1])) for each in (seed.images, seed.vectors))


def test_growing_guesses_better_and_finishes_sooner_than_its_controls(cli, tmp_path):
    found = cli("replicate", "spurt", "--runs", 40, "--out", tmp_path, "--json").json()
    rows = {row["name"]: row for row in found["rows"]}
    assert rows["growing less frozen: first guesses right, last third of the words"]["low"] > 0.08
    assert rows["shuffled: first guesses right, last third of the words"]["ours"] == pytest.approx(0.204, abs=0.025)
    assert all(rows[f"growing over {other}: trials to 90%"]["high"] < 1 for other in ("frozen", "shuffled"))
    frozen = wampimuk.simulate("creatures", learner="crossmodal:seeds=5", runs=40, **RUN)
    assert rows["frozen: median trials to 90%"]["ours"] == np.median(frozen.times("passive"))
    by_word = frozen.tables["word_guesses"]
    assert set(by_word["trained"]) == {5} and not by_word.duplicated(["run", "word"]).any()
    assert by_word.groupby("run")["right"].sum().to_numpy() == pytest.approx(frozen.tables["first_guesses"]["right"])


@pytest.mark.parametrize("absent", [0, 0.2])
def test_the_slip_follows_how_often_the_referent_is_absent(creatures, absent):
    learner = wampimuk.Crossmodal()
    wampimuk.simulate(creatures, learner=learner, absent=absent, scene_size=3, runs=1, trials=20_000)
    tallies = learner.memory.tallies
    assert tallies[evidence.MISSED] / tallies[evidence.TESTED] == pytest.approx(absent, abs=0.015)


def test_a_useless_projector_that_is_sure_of_itself_is_discounted(creatures):
    learner, given = Shuffled(temperature=0.02), {"absent": 0.2, "runs": 20, "max_trials": 1e5, **RUN}
    times = [wampimuk.simulate(creatures, learner=each, **given).times("passive") for each in (learner, "cooccurrence")]
    assert learner.memory.trust[0] < 0.2 and np.isfinite(times[0]).all() and np.median(times[0]) < np.median(times[1])


def test_looks_cannot_keep_a_wrong_answer_where_referents_are_always_present():
    """In so small a world, some rivals are in nearly every scene."""
    world = "creatures:words=12,situations=2,seed_words=8,images=4,projector=ridge"
    runs = wampimuk.simulate(world, "natural", learner=Shuffled(temperature=0.02), runs=10).runs
    assert not runs["censored"].any()


def test_engines_and_the_vector_environment_refit_alike(creatures):
    given = {"learner": "shuffled:retrain=true", "scene_size": 3, "coverage": 0.4}
    kernel, env = (wampimuk.simulate(creatures, runs=2, engine=each, **given).tables for each in ("kernel", "env"))
    assert kernel["word_guesses"].equals(env["word_guesses"]) and kernel["word_guesses"]["trained"].max() > 20
    given |= {"world": creatures, "dwell": 30}
    one, many = gym.make("wampimuk/WordLearning-v0", **given), gym.make_vec("wampimuk/WordLearning-v0", 2, **given)
    one.reset(seed=1), many.reset(seed=0)
    assert [one.step(j)[1] for j in range(12)] == [many.step(np.full(2, j))[1][1] for j in range(12)]


def test_a_table_keeps_its_scenes_and_names_when_creatures_play_its_objects(tmp_path):
    path = tmp_path / "scenes.csv"
    path.write_text("scene,image,object,count\nden,1,red bed,1\nden,1,pillow,2\nden,2,red bed,1\nyard,3,tree,1\n")
    given = {"scenes": "whole", "ground": "creatures"}
    plain, world = wampimuk.load_world(path, scenes="whole"), wampimuk.load_world(path, **given)
    assert (plain.probabilities != world.probabilities).nnz == 0 and world.whole and plain.digest != world.digest
    grounding = world.grounding
    for k, word in enumerate(plain.words):
        rows = grounding.sentence_rows[grounding.sentence_start[k] : grounding.sentence_start[k + 1]]
        assert all(f" {word} " in grounding.percepts.texts[row] for row in rows)
    found = wampimuk.simulate(path, learner="crossmodal", trials=50, runs=3, record=True, **given)
    again = wampimuk.simulate(world, learner="crossmodal", replay=found)
    assert set(found.tables["word_guesses"]["word"]) == set(plain.words)
    first, second = (each.tables["word_guesses"].drop(columns="control") for each in (found, again))
    assert first.equals(second)  # a replay shuffles the control's pairs anew


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--learner", "crossmodal:seeds=151"], "only 150 seed words"),
        (["--learner", "crossmodal:seeds=3"], "seeds must be at least 4"),
        (["--learner", "crossmodal:retrain=often"], "true or false"),
        (["--learner", "crossmodal:slip=small"], "slip must be"),
        (["--ground", "creatures"], "sentences already"),
    ],
)
def test_refusals(refusal, creatures, arguments, cause):
    assert cause in refusal("simulate", "creatures", *arguments)
