"""Weights on a scene's objects: their way through the core, and what each rule makes of them."""

import numpy as np
import pytest
from scipy.stats import chisquare

import wampimuk
from wampimuk.engine.closure import Closure, invoke
from wampimuk.engine.driver import Driver
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.engine.sources.layout import CUED, HEAD, SCENE_LENGTH, THINGS, WEIGHTS, WORDS
from wampimuk.engine.sources.source import Checked, Listed
from wampimuk.experiments.simulate.recording import Recorder
from wampimuk.registry import LEARNERS, make_learner
from wampimuk.worlds.options import Options

SPECS = [
    *(name for name in LEARNERS if name not in ("fast", "accumulator", "shuffled", "prototype")),
    "eliminative:mutual_exclusivity=true",
]


def drawn(spec):
    """A source, and 300 of its trials."""
    name = "creatures:words=6,situations=2,seed_words=8,images=4" if spec == "crossmodal" else "permuted:words=12"
    source = Drawn(wampimuk.load_world(name), Options(scene_size=4, chatter=1, chatter_words=5, absent=0.2))
    source.reset(0, np.random.default_rng(0))
    source.fill(block := source.new_block(300), 0)
    return source, block


def outcome(spec, source, block):
    driver = Driver(Checked(Listed(source.gold, [block], source)), make_learner(spec))
    driver.reset(np.random.default_rng(1), np.random.default_rng(2))
    driver.run(len(block.words))
    glimpse = driver.glimpse()
    table = {(word, thing): value for word, thing, value in zip(*glimpse.strengths(), strict=True) if value}
    return glimpse.answers.tolist(), glimpse.acquired.tolist(), table


@pytest.mark.parametrize("spec", SPECS)
def test_equal_weights_are_no_cue(spec):
    source, block = drawn(spec)
    level = np.random.default_rng(0).choice([0, 0.3, 1, 70], (300, 1)) * np.ones(4)
    assert outcome(spec, source, block._replace(weights=level)) == outcome(spec, source, block)


@pytest.mark.parametrize("spec", [spec for spec in SPECS if spec != "uncertainty"])  # it still meets the object
def test_an_object_of_weight_0_might_as_well_be_absent(spec):
    source, block = drawn(spec)
    kept = (np.random.default_rng(0).random((300, 4)) < 0.5) & (block.objects >= 0)
    kept[:, 0] = True
    order = np.argsort(~kept, kind="stable")
    objects, images = (
        np.take_along_axis(np.where(kept, part, -1), order, 1) if part.size else part
        for part in (block.objects, block.images)
    )
    weighted = outcome(spec, source, block._replace(weights=kept * 5.0))
    assert weighted == outcome(spec, source, block._replace(objects=objects, images=images))
    assert weighted != outcome(spec, source, block)


def test_graded_weights_on_paper(pupil):
    def first(spec):
        return pupil(spec, cued=True).hear([0], [0, 1, 2], [4, 2, 0]).table[0]

    assert first("cooccurrence").tolist() == [1, 0.5, 0, 0]
    assert first("eliminative").tolist() == [1, 1, 0, 0]
    assert first("pursuit:gamma=0.5").tolist() == [0.5, 0, 0, 0]
    assert first("fazly:lambda=0.5,beta=4") == pytest.approx(np.array([1, 0.5, 0, 0]) * 0.251 / 0.26)
    row = np.array([0.005 + 2 / 3, 0.005 + 1 / 3, 0.005, 0])
    assert first("uncertainty:X=1,C=0.5") == pytest.approx(row / row[0])


@pytest.mark.parametrize("spec", ["propose-verify", "pursuit:gamma=0.5"])
def test_a_new_guess_follows_the_weights(pupil, spec):
    child = pupil(spec, 4000, 5, cued=True)
    for some in np.arange(4000).reshape(-1, 100):
        child.hear(some, [4], [1]).hear(some, [2, 0, 3, 1], [1, 5, 0, 2])
    counts = np.bincount(child.table[:, :4].argmax(axis=1), minlength=4)
    assert counts[3] == 0 and chisquare(counts[:3], [2500, 1000, 500]).pvalue > 0.001


class Noting:
    def __init__(self, told=False):
        self.traits, self.blocks = wampimuk.LearnerTraits(told=told), []

    def reset(self, setting, rng):
        pass

    def learn(self, trials):
        self.blocks.append(trials)
        return np.full(trials.words.shape, -1)


class Glance(wampimuk.Source):
    gold, scene_size, utterance_size, cued = wampimuk.Gold(["cup"], ["CUP", "PAN"], [0]), 3, 1, True

    def __init__(self, weights=(8, 2)):
        self.weights = weights

    def fill(self, block, start):
        block.words[:], block.objects[:], block.weights[:] = 0, (0, 1), self.weights
        return len(block.words)


@pytest.mark.parametrize("told", [False, True])
def test_a_python_learner_and_a_recording_get_a_sources_weights(told):
    results = wampimuk.simulate(Glance(), learner=(learner := Noting(told)), runs=1, trials=3, record=True)
    assert np.concatenate([each.weights for each in learner.blocks]).tolist() == [[1, 0.25, 0]] * 3
    assert {each.referents.shape[1] for each in learner.blocks} == {int(told)}
    assert results.tables["trials"][["weight_1", "weight_2"]].to_numpy().tolist() == [[1, 0.25]] * 3


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_impossible_weights_are_refused(weight):
    with pytest.raises(wampimuk.InputError, match="weights must be finite and not negative"):
        wampimuk.simulate(Glance((1, weight)), learner=Noting(), runs=1, trials=3)


def point(name, trial, place):
    invoke(name, place)
    weights, trial[HEAD, CUED] = trial[WEIGHTS].view(np.float32), 1
    for k in range(trial[HEAD, SCENE_LENGTH]):
        weights[k] = trial[THINGS, k] == trial[WORDS, 0]
    return 0


class Pointing(Drawn):
    def __init__(self, world, options):
        super().__init__(world, options)
        self.cued = True

    def stages(self, trial, known):
        show, name = super().stages(trial, known)
        return show, Closure(point, name, trial)


def test_a_compiled_stage_can_point_and_be_recorded_and_replayed():
    world, recorder = wampimuk.load_world("uniform:words=20"), Recorder()
    source = Pointing(world, Options(scene_size=4))
    driver = Driver(source, make_learner("eliminative"))
    driver.watchers = [recorder]
    recorder.reset(0, None)
    driver.reset(np.random.default_rng(0), np.random.default_rng(0))
    driver.run(30)
    kept = recorder.conclude(driver.glimpse())
    assert (kept.trials.weights == (kept.trials.objects == kept.trials.words)).all()
    words, firsts = np.unique(kept.trials.words, return_index=True)
    assert driver.glimpse().acquired[words].tolist() == (firsts + 1).tolist()

    recorded = wampimuk.simulate(world, learner="eliminative", scene_size=4, runs=1, trials=30, record=True)
    assert "weight_1" not in recorded.tables["trials"]
    recorded.tables.update(recorder.tables({"passive": [kept]}, source))
    replayed = wampimuk.simulate(world, learner="cooccurrence", replay=recorded, acquisitions=True)
    assert replayed.tables["acquisitions"]["trial"][words].tolist() == (firsts + 1).tolist()
