"""`replicate integrated` and `replicate looks`, and the parts of the ablation."""

from functools import partial

import numpy as np
import pytest

import wampimuk
from wampimuk.datasets.images import ImageSet
from wampimuk.engine.sources.captioned import Captioned
from wampimuk.experiments.likelihood.responses import Likelihood
from wampimuk.experiments.replications import integrated
from wampimuk.experiments.replications.lazaridou.gap import within_reach
from wampimuk.experiments.searching.parameter_space import make_space
from wampimuk.worlds.identifiability import accompanied
from wampimuk.worlds.options import Options


def test_the_integrated_learner_follows_the_papers_equations():
    space = make_space("integrated", {}, True)
    found = integrated._predict(
        Likelihood(integrated._sessions(), space, 1, 0), {"sigma": 0.6, "gamma": 1.2, "lambda": 0.2}
    )
    n, lag = np.array([2, 3, 4, 8])[:, None], np.array([1, 2, 4, 8])
    for kind, share in enumerate((0.6, 0.4 / (n - 1))):
        memory = 1.2 * share * lag**-0.2
        assert found[:, kind] == pytest.approx(memory + (1 - memory) / n)


def test_it_fits_people_better_than_either_half(cli, tmp_path):
    rows = cli("replicate", "integrated", "--out", tmp_path, "--json").json()["rows"]
    both, guess, accumulation = (row["ours"] for row in rows if row["paper"])
    assert both >= 0.9 > guess > accumulation and (tmp_path / "figures/cells.png").exists()


def test_looks_teach_hidden_words(cli, tmp_path):
    world = "rooms:words=60,situations=4"
    found = cli(
        "replicate", "looks", "--world", world, "--trials", 20_000, "--runs", 6, "--out", tmp_path, "--json"
    ).json()
    hidden, looking, shuffled, _, ratio = (row["ours"] for row in found["rows"])
    assert hidden == len(wampimuk.theory(world, learner="eliminative", scenes="whole").hidden)
    assert ratio == pytest.approx(looking / shuffled) and ratio > 1.5


def test_captions_are_heard_with_their_own_photographs_objects(tmp_path, monkeypatch):
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path))
    rng = np.random.default_rng(0)
    things = ["dog", "cat", "ball", "tree", "boat", "fish", "horse", "chair", "apple", "bird", "shoe", "hat"]
    held = [rng.choice(things, 4, replace=False) for _ in range(90)]
    captions = {f"{k}.png": [f"A big {a} near a {b}", f"The {c} sees a {d}"] for k, (a, b, c, d) in enumerate(held)}
    (tmp_path / "corpus.txt").write_text("".join(f"The big {word} sees a {word} near by.\n" for word in things) * 20)
    pixels = tuple(partial(np.full, (16, 16, 3), k, np.uint8) for k in range(90))
    photos = ImageSet(names=tuple(captions), tags=((),) * 90, loaders=pixels)
    source = Captioned(photos, captions, dict.fromkeys(things, 5), tmp_path / "corpus.txt", "random", rng)
    names, percepts = source.gold.words, source.percepts
    trials = wampimuk.simulate(source, learner="crossmodal", trials=len(source), runs=1, record=True).tables["trials"]
    scenes = {(text, frozenset(held[k]) & set(names)) for k in range(90) for text in captions[f"{k}.png"]}
    for _, trial in trials.iterrows():
        text, objects = percepts.texts[trial["sentence_1"]], trial.filter(like="object_").dropna()
        assert set(trial.filter(like="word_").dropna()) == set(text.split()) & set(names)
        assert (text, frozenset(objects)) in scenes
        for thing, image in zip(objects, trial.filter(like="image_"), strict=False):
            assert thing in held[percepts.pictures[image, 0, 0, 0]]
    assert not set(percepts.seed.words) & set(names) and not len(accompanied(source.world, Options()))


def test_within_reach():
    words = np.eye(90, 300)
    words[71:] = 0.6 * words[:19] + 0.8 * words[71:]
    assert within_reach(words) == pytest.approx(0.36)
