"""The generated grounding whose projector is a dial."""

import numpy as np
import pytest
from scipy import special, stats

import wampimuk
from wampimuk.spaces.matrices import unit
from wampimuk.worlds.grounded.dial import Lasting, lasting_shares, with_dial

LASTING = Lasting(pictures=0.85, sentences=0.14)


@pytest.fixture(scope="module")
def world():
    return wampimuk.load_world("uniform:words=400")


def best_of(size, shift):
    """The chance that a normal variable with this mean beats `size - 1` standard ones."""
    return stats.norm(shift).expect(lambda score: special.ndtr(score) ** (size - 1))


@pytest.mark.parametrize("fidelity", [0, 0.3, 1])
def test_first_guesses_are_as_right_as_signal_detection_says(world, fidelity):
    dialled = with_dial(world, fidelity, LASTING)
    results = wampimuk.simulate(lambda _: dialled, learner="crossmodal", scene_size=4, coverage=0.9, runs=25)
    expected = best_of(4, fidelity * np.sqrt(0.85 * 0.14 * 128))
    assert results.summary()["first_guess"].item() == pytest.approx(expected, abs=0.02)


def test_at_the_top_of_the_dial_one_hearing_is_all_but_enough(world):
    best = wampimuk.theory(with_dial(world, 1, LASTING), learner="crossmodal", scene_size=4, coverage=0.9)
    assert best.quantile == pytest.approx(400 * np.log(10), rel=0.03)  # when a tenth of equal words are unheard


def test_the_lasting_shares_are_those_asked_for(world):
    assert lasting_shares(with_dial(world, 0.4, LASTING).grounding) == pytest.approx(LASTING, rel=0.03)


def test_no_other_temperature_makes_the_referents_likelier(world):
    grounding = with_dial(world, 0.4, LASTING).grounding
    percepts = grounding.percepts
    rng = np.random.default_rng(0)
    scenes = (rng.integers(400, size=(8000, 1)) + np.arange(4)) % 400
    pictures = percepts.projected[grounding.image_rows[9 * scenes + rng.integers(9, size=scenes.shape)]]
    said = unit(percepts.sentences[grounding.sentence_rows[30 * scenes[:, 0] + rng.integers(30, size=8000)]])
    cosines = np.einsum("sod,sd->so", pictures, said) / percepts.temperature
    fits = [special.log_softmax(cosines * scale, axis=1)[:, 0].mean() for scale in (0.8, 1, 1.25)]
    assert np.argmax(fits) == 1


def test_only_the_pictures_change_with_the_dial(world):
    useless, good = with_dial(world, 0, LASTING), with_dial(world, 0.5, LASTING)
    assert np.array_equal(useless.grounding.percepts.sentences, good.grounding.percepts.sentences)
    assert useless.digest != good.digest


@pytest.mark.parametrize(("fidelity", "lasting"), [(1.1, LASTING), (0.5, Lasting(0.8, 0))])
def test_impossible_settings_are_refused(world, fidelity, lasting):
    with pytest.raises(wampimuk.InputError):
        with_dial(world, fidelity, lasting)
