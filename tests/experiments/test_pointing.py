"""`lexicon` on captioned photographs: what is heard, what is asked, and what is kept from the learner."""

import shutil
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

import wampimuk
from tests.captioned import drawn, write
from wampimuk.analysis.pointing import Pointing
from wampimuk.experiments.talk.pointing import pointing_task


@pytest.fixture(autouse=True)
def no_real_data(monkeypatch, tmp_path):
    monkeypatch.setenv("WAMPIMUK_DATA", str(tmp_path / "data"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return drawn(tmp_path_factory.mktemp("captioned"), 60)


class Listener:
    """Keeps what it is given, and has no preference."""

    traits: ClassVar = wampimuk.LearnerTraits(regions=True)

    def reset(self, setting, rng):
        self.percepts = setting.percepts
        self.heard = []

    def learn(self, trials):
        for row, words in enumerate(trials.words):
            said = [self.percepts.words[word] for word in words if word >= 0]
            self.heard.append((said, trials.images[row].copy(), trials.referents[row].copy()))

    def score(self, words, features):
        return np.zeros((len(words), len(features)))


class ToldListener(Listener):
    traits: ClassVar = wampimuk.LearnerTraits(regions=True, told=True)


def test_the_default_learner_points_and_its_result_is_stored(tmp_path, cli):
    out = tmp_path / "out"
    assert cli("lexicon", drawn(tmp_path / "set", 24), "--encoder", "sift", "--out", out).status == 0
    stored = wampimuk.load_results(out)
    found = stored.json()["learners"]["prototype"]
    assert found["pointing"] > 0.5  # on so few captions, a word may settle on a frequent companion
    told = wampimuk.lexicon(tmp_path / "set", "prototype:told=true", encoder="sift")
    assert told.summary()["pointing"].tolist() == [1]
    assert (found["chance"], found["questions"]) == (pytest.approx(1 / 3), 18)
    assert "largest box" in stored.text()
    assert (out / "figures/pointing-by-hearings.png").exists()
    assert pd.read_csv(wampimuk.export(out))["pointing"].tolist() == [found["pointing"]]


def test_random_features_are_at_chance(folder, tmp_path, cli):
    others = drawn(tmp_path / "others", 200, seed=1)
    learners = "--learner", "prototype", "--learner", "prototype:told=true"
    found = cli("lexicon", folder, *learners, "--test", others, "--encoder", "random", "--json").json()
    for learner in found["learners"].values():
        assert learner["questions"] == 600
        assert learner["pointing"] == pytest.approx(1 / 3, abs=0.06)


def test_nothing_of_the_test_photographs_reaches_the_lesson(folder, tmp_path):
    task = pointing_task(folder, encoder="random")
    changed = shutil.copytree(folder, tmp_path / "changed")
    tested = set(task.questions["photograph"])
    for name in tested:
        Image.open(changed / name).rotate(180).save(changed / name)
        path = changed / "Sentences" / f"{name.removeprefix('images/')[:4]}.txt"
        path.write_text(path.read_text().replace("Look at", "Giraffes admire"))
    again = pointing_task(changed, encoder="random")
    assert len(tested) == 15
    assert again.lesson.utterances == task.lesson.utterances
    for name in ("images", "vectors", "sentences"):
        assert np.array_equal(getattr(again.lesson.percepts, name), getattr(task.lesson.percepts, name))
    assert not np.allclose(again.features, task.features)

    developed = pointing_task(folder, encoder="random", develop=True)
    assert tested.isdisjoint(developed.questions["photograph"])
    assert (developed.about["corpus"]["photographs"], developed.about["test"]["photographs"]) == (34, 11)


def test_a_sample_of_the_captions_is_all_that_is_heard_and_counted(folder):
    task = pointing_task(folder, encoder="random", captions=5)
    learner = Listener()
    next(task.runs(learner))
    said = [word for words, _, _ in learner.heard for word in words]
    assert (len(learner.heard), len(task.questions)) == (5, 45)
    assert task.questions["heard"].tolist() == [said.count(word) for word in task.questions["word"]]


def test_a_photograph_in_both_folders_is_not_heard(folder, tmp_path, caplog):
    copies = drawn(tmp_path / "copies", 2)
    Image.open(copies / "images/1000_abc.png").resize((48, 24)).save(copies / "images/1000_abc.png")
    assert pointing_task(folder, test=copies, encoder="random").about["corpus"]["photographs"] == 58
    assert "1000_abc.png" in caplog.text


@pytest.fixture
def small(tmp_path):
    """Two photographs to hear, and two to test on."""
    rng = np.random.default_rng(0)
    boxes = [([1], (1, 1, 20, 48)), ([2], (41, 1, 70, 48))]
    sentences = {
        "heard/1": "[/EN#1/other A dog] sees [/EN#2/other a dog] and [/EN#2/other its big paws] .",
        "heard/2": "Dogs run fast .",
        "test/3": "[/EN#1/other The dogs] , [/EN#2/other a paw] , [/EN#2/other a cat] and [/EN#7/scene the sky]",
    }
    for name, sentence in sentences.items():
        write(tmp_path / name[:-2], name[-1], boxes, [sentence], rng.integers(0, 255, (48, 96, 3), np.uint8))
    write(tmp_path / "test", "4", boxes[:1], ["[/EN#1/other A dog] alone"])
    return pointing_task(tmp_path / "heard", test=tmp_path / "test", encoder="random")


def test_questions_are_last_words_where_there_is_a_choice_and_ties_are_shared(small):
    rows = small.questions[["word", "heard", "chance", "largest_box"]].to_numpy().tolist()
    assert rows == [["dog", 3, 0.5, 0], ["paw", 1, 0.5, 1], ["cat", 0, 0.5, 1]]
    learner = Listener()
    assert next(small.runs(learner)).tolist() == [0.5] * 3
    assert sorted(" ".join(said) for said, _, _ in learner.heard) == ["a dog see a dog and its big paw", "dog run fast"]
    assert not any(referents.size for _, _, referents in learner.heard)


def test_a_told_learner_gets_the_box_of_every_phrase(small):
    learner = ToldListener()
    next(small.runs(learner))
    told = []
    for said, images, referents in learner.heard:
        for word, place in zip(said, referents, strict=False):
            if place >= 0:
                told.append((word, learner.percepts.pictures[images[place]].shape[1]))
    assert sorted(told) == [("dog", 20), ("dog", 30), ("paw", 30)]
    assert sum(len(said) for said, _, _ in learner.heard) == 12


def test_intervals_take_photographs_as_their_units():
    rng = np.random.default_rng(0)
    one, other = rng.integers(0, 2, (2, 30)).astype(float)
    questions = pd.DataFrame({"photograph": np.arange(30).repeat(10), "heard": 1, "chance": 0.5, "largest_box": 0.0})
    credit = {"one": one.repeat(10)[None], "other": other.repeat(10)[None]}
    result = Pointing.of({}, questions, credit)
    ends = result.summary().loc[0, ["pointing_low", "pointing_high"]].tolist()
    assert ends == pytest.approx(stats.ttest_1samp(one, 0).confidence_interval())
    lead = result.tables["differences"].set_index(["other", "heard"]).loc[("other", "once or never")]
    paired = stats.ttest_rel(one, other).confidence_interval()
    assert [lead["difference_low"], lead["difference_high"]] == pytest.approx(paired)


def test_refusals(folder, tmp_path, refusal):
    talk = tmp_path / "talk.csv"
    talk.write_text("utterance,objects\nthe dog,dog ball\n")
    assert "which object is which" in refusal("lexicon", folder, "--learner", "pursuit")
    assert "--tune is for utterances" in refusal("lexicon", folder, "--tune")
    assert "needs captioned photographs" in refusal("lexicon", talk, "--learner", "prototype")
    assert "--develop needs captioned photographs" in refusal("lexicon", talk, "--develop")
    assert "none to learn from" in refusal("lexicon", folder, "--test", folder)
    assert "data fetch entities" in refusal("lexicon", "entities")
    assert "at least 4" in refusal("lexicon", drawn(tmp_path / "few", 3))
