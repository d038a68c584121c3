"""The judge of a learner that sees only regions, and what such a learner is shown."""

from itertools import combinations, product

import numpy as np
import pytest

import wampimuk
from wampimuk.engine.held_out import HeldOutJudge
from wampimuk.engine.lifetime import Lifetime
from wampimuk.worlds.grounding import HeldOut
from wampimuk.worlds.options import Options

CREATURES = "creatures:words=12,situations=2,seed_words=8,images=4,projector=ridge"


class Table:
    def __init__(self, scores):
        self.scores = scores

    def score(self, words, regions):
        return self.scores[words]


class Spy:
    """It knows its first `knows` words from the start, by looking at the judge's own views."""

    def __init__(self, world, knows=0, told=False):
        self.traits = wampimuk.LearnerTraits(regions=True, told=told, choice="strongest")
        self.views = world.grounding.held_out
        self.knows = knows

    def reset(self, setting, rng):
        self.seen = []

    def learn(self, trials):
        self.seen.append(trials)

    def score(self, words, regions):
        kinds = np.repeat(np.arange(len(self.views.start) - 1), np.diff(self.views.start))
        return (kinds == words[:, None]) & (words[:, None] < self.knows)


@pytest.mark.parametrize("alternatives", [2, 4, 5])
@pytest.mark.parametrize("levels", [3, 1000], ids=["ties", "no ties"])
def test_accuracy_is_that_of_every_possible_test(alternatives, levels):
    start = np.array([0, 2, 2, 5, 6, 9, 11])
    scores = np.random.default_rng(0).integers(levels, size=(6, 11)).astype(float)
    scores[5] = 7
    judge = HeldOutJudge(HeldOut(np.zeros((11, 1)), start), 0.6)
    views = {word: range(start[word], start[word + 1]) for word in (0, 2, 3, 4, 5)}

    def share(word, shown):
        offered = scores[word, list(shown)]
        return (offered[0] == offered.max()) / (offered == offered.max()).sum()

    def accuracy(word):
        sets = combinations([views[other] for other in views if other != word], alternatives - 1)
        return np.mean([np.mean([share(word, shown) for shown in product(views[word], *each)]) for each in sets])

    assert judge.words.tolist() == list(views)
    assert judge.accuracies(Table(scores), alternatives) == pytest.approx(list(map(accuracy, views)), abs=1e-6)


def test_a_word_is_known_while_it_passes():
    world = wampimuk.load_world(CREATURES)
    given = {"trials": 30, "runs": 1, "forced_choice": 4}
    results = wampimuk.simulate(world, learner=Spy(world, knows=5), **given)
    assert results.runs["known"].tolist() == [5]
    assert results.summary()["accuracy"][0] == pytest.approx((5 + 7 / 4) / 12)
    assert wampimuk.simulate(world, learner=Spy(world), pass_mark=0.25, **given).runs["known"].tolist() == [12]


def test_it_is_shown_no_identity_and_no_held_out_image():
    world = wampimuk.load_world(CREATURES)
    spy = Spy(world, told=True)
    wampimuk.simulate(world, learner=spy, trials=300, runs=1, scene_size=3)
    trials = wampimuk.Trials(*map(np.concatenate, zip(*spy.seen, strict=True)))
    assert (trials.objects == np.arange(3)[: trials.objects.shape[1]])[trials.images >= 0].all()
    grounding = world.grounding
    kinds = np.empty(len(grounding.percepts.images), int)
    kinds[grounding.image_rows] = np.repeat(np.arange(12), np.diff(grounding.image_start))
    assert (kinds[np.take_along_axis(trials.images, trials.referents, 1)] == trials.words).all()
    assert len(np.unique(trials.referents)) == 3
    assert (grounding.percepts.images @ grounding.held_out.features.T).max() < 0.999


def test_an_agent_s_experience_does_not_show_the_judge_s_marks():
    world = wampimuk.load_world(CREATURES)
    features = []
    for knows in (0, 8):
        lifetime = Lifetime(world, Spy(world, knows), Options(scene_size=3), "experience")
        lifetime.reset(np.random.default_rng(0), np.random.default_rng(1))
        lifetime.visit(world.uniform_mix, 60)
        features.append(lifetime.features.copy())
        assert lifetime.known == knows
    assert np.array_equal(*features)


def test_by_default_a_run_stops_at_half_the_words_and_says_what_it_reached():
    world = wampimuk.load_world(CREATURES)
    reached = wampimuk.simulate(world, learner=Spy(world, knows=6), runs=2)
    assert reached.runs["trials"].tolist() == [1, 1] and not reached.ideal and reached.floor is None
    short = wampimuk.simulate(world, learner=Spy(world, knows=3), runs=1)
    assert short.runs["censored"].all() and short.runs["trials"][0] == 4800 and "3.0 (25%)" in short.text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--asker", "uncertain"], "which object is which"), (["--forced-choice", 4, "--choice", 1], "strongest")],
)
def test_refusals(refusal, flags, cause):
    assert cause in refusal("simulate", CREATURES, "--learner", "prototype", *flags)
