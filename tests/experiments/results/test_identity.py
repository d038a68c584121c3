"""Stored work is taken up on any processor, and only with the same world and learner.

`avx512-1` and `avx2-1` were stored by release 0.1.0 with and without AVX-512: one is foreign to any machine.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import wampimuk
from wampimuk.agents.rl.trainer import UPDATE
from wampimuk.experiments.results.identity import describe_world, same_world
from wampimuk.experiments.sweep import grid as sweeping
from wampimuk.learners.fast import Fast
from wampimuk.worlds import generators

STORED = Path(__file__).parents[2] / "stored"
PERMUTED = "permuted:words=40,situations=4,seed=77"
CREATURES = "creatures:words=6,situations=2,seed_words=8,images=4"


@pytest.fixture(params=["avx512-1", "avx2-1"])
def old(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / "old")


def impostor(spec, name):
    return replace(wampimuk.load_world(spec), name=name)


@pytest.mark.parametrize(
    ("folder", "same", "others"),
    [
        ("permuted", "permuted:seed=77,situations=4,words=40", [PERMUTED.replace("77", "78")]),
        ("creatures", CREATURES, [f"{CREATURES},seed=1"]),
    ],
)
def test_old_recordings_replay_in_their_world_alone(old, folder, same, others):
    recorded = wampimuk.load_results(old / folder)
    assert wampimuk.simulate(same, replay=old / folder).runs["trials"].equals(recorded.runs["trials"])
    for other in others:
        with pytest.raises(wampimuk.InputError, match="another world"):
            wampimuk.simulate(impostor(other, recorded.settings["world"]["name"]), replay=old / folder)


def test_an_old_unfinished_sweep_opens_and_is_replaced_but_not_resumed(old, tmp_path, monkeypatch):
    monkeypatch.setattr(sweeping, "try_to_publish", lambda *_: None)
    study, earlier = (
        {"world": PERMUTED, "agent": ["passive", "optimal"], "runs": 3},
        wampimuk.load_results(old / "sweep"),
    )
    with pytest.raises(wampimuk.InputError, match=r"Wampimuk 0\.1\.0 began .* 1 finished cells of 2"):
        wampimuk.sweep(out=old / "sweep", **study)
    assert wampimuk.load_results(old / "sweep").runs.equals(earlier.runs)
    redone = wampimuk.sweep(out=old / "sweep", overwrite=True, **study)
    assert redone.runs.equals(wampimuk.sweep(out=tmp_path / "new", **study).runs)
    assert {redone.results(cell).settings["versions"]["wampimuk"] for cell in (0, 1)} == {wampimuk.__version__}


def test_an_old_checkpoint_resumes_in_its_world_alone(old):
    fresh, settings = "permuted:words=40,situations=4", {"steps": 2 * UPDATE, "evaluations": 0, "resume": True}
    with pytest.raises(wampimuk.InputError, match="another version of this world"):
        wampimuk.train([impostor(f"{fresh},seed=78", PERMUTED), fresh], old / "training", **settings)
    assert wampimuk.train([PERMUTED, fresh], old / "training", **settings).steps == 2 * UPDATE
    assert wampimuk.train([PERMUTED, fresh], old / "training", **settings).steps == 2 * UPDATE  # as now stored


@pytest.mark.parametrize("spec", [PERMUTED, "zipf:words=50,exponent=1.3"])
def test_the_hash_ignores_how_powers_round_and_nothing_else(spec, monkeypatch):
    here, law = wampimuk.load_world(spec), generators.zipf_law
    monkeypatch.setattr(generators, "zipf_law", lambda *given: np.nextafter(law(*given), 1))
    there = wampimuk.load_world(spec)
    assert here.bits != there.bits and here.digest == there.digest
    assert wampimuk.load_world(spec + "1").digest != here.digest
    assert replace(here, probabilities=here.probabilities[::-1].tocsc()).digest != here.digest


def refitted(world, **changes):
    percepts = world.grounding.percepts
    percepts = replace(percepts, **{"images": -percepts.images, "temperature": 9.0} | changes)
    return replace(world, grounding=replace(world.grounding, percepts=percepts))


def test_the_hash_of_creatures_ignores_their_features():
    world = wampimuk.load_world(CREATURES)
    assert refitted(world).digest == world.digest != refitted(world, texts=world.grounding.percepts.texts[::-1]).digest


def test_old_work_on_real_images_is_judged_by_its_tables(caplog):
    world = replace(wampimuk.load_world(CREATURES), generated=False, name="photos")
    tables = wampimuk.simulate(world, learner="crossmodal", scene_size=2, runs=1).tables
    stored, there = {"name": "photos", "sha256": world.bits}, refitted(world)
    assert same_world(stored, there, [tables]) and "too little to check" in caplog.text
    assert not same_world(stored, there) and not same_world(describe_world(world), there, [tables])
    assert not same_world(stored, refitted(world, pictures=255 - world.grounding.percepts.pictures), [tables])
    counts = world.probabilities.copy()
    counts.data[0] *= 1 + 1e-8
    assert not same_world(stored, replace(there, probabilities=counts), [tables])


class Mine(Fast):
    def __init__(self, gamma):
        super().__init__()
        self.gamma = gamma


def test_training_resumes_only_with_the_same_parameters_of_a_learner(tmp_path):
    def train(gamma, **more):
        return wampimuk.train(PERMUTED, tmp_path, evaluations=0, learner=Mine(gamma), **more)

    train(0.1, steps=1)
    with pytest.raises(wampimuk.InputError, match="another learner called Mine"):
        train(0.2, resume=True)
    assert train(0.1, steps=UPDATE + 1, resume=True).steps == 2 * UPDATE
