from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

import wampimuk
from wampimuk.engine.sources import layout
from wampimuk.spaces.projectors import Projector
from wampimuk.spaces.visual.sift import resize
from wampimuk.worlds.creatures import world as building
from wampimuk.worlds.creatures.drawing import draw
from wampimuk.worlds.creatures.kinds import ATTRIBUTES, Kind, invent_kinds

TINY = "creatures:words=6,situations=2,seed_words=8,images=4"


def test_nothing_of_a_novel_word_reaches_any_projectors_training(monkeypatch):
    """Give the novel words other creatures' images and sentences: every fit must get the very same numbers."""
    fit, examples = Projector.fit, building.examples

    def build(swap):
        trained = []

        def spy(self, source, target):
            trained.append((source.tobytes(), target.tobytes()))
            return fit(self, source, target)

        def other_examples(kinds, *rest):
            if swap and len(kinds) == 6:
                others = invent_kinds(6, np.random.default_rng(99))
                kinds = [replace(other, name=kind.name) for kind, other in zip(kinds, others, strict=True)]
            return examples(kinds, *rest)

        monkeypatch.setattr(Projector, "fit", spy)
        monkeypatch.setattr(building, "examples", other_examples)
        percepts = building.build_creatures(6, 2, 8, 4, 0).grounding.percepts
        percepts.seed.shuffled(np.random.default_rng(0)).train(percepts.projector)  # the control
        return percepts, trained

    (first, trained), (second, trained_again) = build(False), build(True)
    assert set(first.texts) != set(second.texts) and not np.allclose(first.images, second.images)
    assert len(trained) >= 3 and trained == trained_again
    assert first.temperature == second.temperature
    assert set(first.words).isdisjoint(first.seed.words)


def test_the_world_is_built_once_and_again_if_its_copy_is_damaged(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path))
    builds, build = [], building.build_creatures
    monkeypatch.setattr(building, "build_creatures", lambda *sizes: builds.append(build(*sizes)) or builds[-1])
    first = wampimuk.load_world(TINY)
    assert wampimuk.load_world(TINY).digest == first.digest == builds[0].digest and len(builds) == 1
    (stored,) = tmp_path.glob("worlds/*/world.npz")
    stored.write_bytes(stored.read_bytes()[:1000])
    assert wampimuk.load_world(TINY).digest == first.digest and len(builds) == 2
    assert "building the world again" in caplog.text
    assert wampimuk.load_world(TINY + ",seed=1").digest != first.digest


def test_rows_say_nothing_about_words():
    grounding = wampimuk.load_world("creatures").grounding
    for start, rows in (
        (grounding.image_start, grounding.image_rows),
        (grounding.sentence_start, grounding.sentence_rows),
    ):
        owners = np.repeat(np.arange(len(start) - 1), np.diff(start))
        assert abs(np.corrcoef(owners, rows)[0, 1]) < 4 / np.sqrt(len(rows))
    percepts = grounding.percepts
    assert all(percepts.words[i] in percepts.texts[row] for i, row in zip(owners, rows, strict=True))


def test_every_attribute_shows_and_examples_vary():
    def picture(traits, seed=0):
        return draw(Kind("wug", traits), np.random.default_rng(seed)).tobytes()

    usual = {name: values[0] for name, values in ATTRIBUTES.items()}
    for name, values in ATTRIBUTES.items():
        assert len({picture(usual | {name: value}) for value in values}) == len(values)
    assert picture(usual) != picture(usual, seed=1)


def test_the_rendered_scene_shows_its_objects_images():
    env = gym.make("wampimuk/WordLearning-v0", world="creatures", scene_size=4, render_mode="rgb_array")
    env.reset(seed=0)
    world = env.unwrapped.world
    env.step(int(np.diff(world.probabilities.indptr).argmax()))
    frame, grounding = env.render(), world.grounding
    for k, thing in enumerate(env.unwrapped.lifetime.life.trial[layout.THINGS, :4]):
        tile = frame[48:144, 12 + 104 * k : 108 + 104 * k]
        own = grounding.image_rows[grounding.image_start[thing] : grounding.image_start[thing + 1]]
        assert any((resize(grounding.percepts.pictures[row], 96) == tile)[4:-4, 4:-4].all() for row in own)


@pytest.mark.parametrize("option", ["words=1", "words=1000000", "seed_words=3", "images=0", "legs=2"])
def test_bad_options_are_refused(refusal, option):
    assert option.partition("=")[0] in refusal("theory", f"creatures:{option}")


def test_theory_sees_the_same_scenes_without_the_grounding():
    spec = "creatures:words=6,situations=2,seed_words=8,images=4"
    assert wampimuk.theory(spec).mean == wampimuk.theory(wampimuk.load_world(spec)).mean
    assert wampimuk.plan(spec) == wampimuk.plan(wampimuk.load_world(spec))
