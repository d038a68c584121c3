"""Where a learner that sees regions looked: the table, the report's figure and the rendered scene."""

import io

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import wampimuk
from wampimuk.engine.sources import layout
from wampimuk.experiments.simulate.gazes import Gazes
from wampimuk.learners.prototype import Prototype

CREATURES = "creatures:words=12,situations=2,seed_words=8,images=4,projector=ridge"


@pytest.fixture(scope="module")
def world():
    return wampimuk.load_world(CREATURES, scenes="whole")


class Diarist(Prototype):
    """It notes each trial's images and their scores just before it learns from that trial."""

    traits = Prototype.traits

    def reset(self, setting, rng):
        super().reset(setting, rng)
        self.diary = []

    def learn(self, trials):
        for row, (words, images) in enumerate(zip(trials.words, trials.images, strict=True)):
            images = images[images >= 0]
            self.diary.append((words[0], images, self.score(words, self.percepts.images[images])[0]))
            super().learn(wampimuk.Trials(*(part[row : row + 1] for part in trials)))


def test_the_table_has_the_scores_from_before_each_trial_and_that_trial_s_photograph(world):
    learner = Diarist()
    gazes = wampimuk.simulate(world, learner=learner, trials=400, runs=1).tables["gazes"]
    regions = world.grounding.regions
    rights = []
    for trial, scene in gazes.groupby("trial"):
        word, images, scores = learner.diary[trial - 1]
        assert set(scene["word"]) == {world.words[word]}
        assert scene["score"].to_numpy() == pytest.approx(scores, abs=1e-6)
        assert np.array_equal(scene[["left", "top", "right", "bottom"]], regions.corners[images])
        pixels = np.array(Image.open(io.BytesIO(scene["png"].iloc[0])))
        assert np.array_equal(pixels, regions.photographs[regions.owners[images[0]]])
        rights.append(scene["object"].iloc[scores.argmax()] == world.words[word])
    assert len(rights) == 8 and 0 < sum(rights) < 8
    stages = gazes.groupby("stage")["trial"]
    assert stages.max()["early"] < stages.min()["late"]


def test_keeping_them_changes_no_lifetime(world, monkeypatch):
    given = {"learner": "prototype", "trials": 300, "runs": 2, "forced_choice": 4}
    kept = wampimuk.simulate(world, ["passive", "online"], **given).tables
    monkeypatch.setattr(Gazes, "wants_previews", False)
    plain = wampimuk.simulate(world, ["passive", "online"], **given).tables
    assert plain["gazes"].empty and set(kept["gazes"]["agent"]) == {"passive", "online"}
    for name in ("runs", "curves", "forced_choice"):
        pd.testing.assert_frame_equal(kept[name], plain[name])


def test_a_stored_run_without_photographs_draws_the_scene_s_images(tmp_path):
    wampimuk.simulate(CREATURES, learner="prototype", trials=60, runs=1, scene_size=3, chatter=1, out=tmp_path / "a")
    stored = wampimuk.load_results(tmp_path / "a")
    assert (stored.tables["gazes"].groupby("trial").size() == 3).all()
    assert "Where the learner looked" in stored.write_report(tmp_path / "b").read_text()


def test_render_shows_the_photograph_and_frames_what_was_named(world):
    env = gym.make("wampimuk/WordLearning-v0", world=world, learner="prototype", render_mode="rgb_array")
    env.reset(seed=0)
    empty = env.render()
    env.step(0)
    frame = env.render()
    trial = env.unwrapped.lifetime.life.trial
    regions = world.grounding.regions
    named = trial[layout.IMAGES, trial[layout.THINGS].tolist().index(trial[layout.WORDS, 0])]
    photograph = np.array(Image.fromarray(regions.photographs[regions.owners[named]]).resize((576, 384)))
    same = (frame[48:432, 12:588] == photograph).all(axis=2)
    left, _, right, bottom = (regions.corners[named] * [575, 383, 575, 383]).astype(int)
    assert frame.shape == empty.shape and same.mean() > 0.9
    assert not same[bottom - 3, left:right].any()
