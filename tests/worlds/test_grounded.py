"""Grounded worlds from folders and from real photographs."""

import gzip
import itertools
import lzma
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import wampimuk
from wampimuk.datasets.images import ImageSet
from wampimuk.datasets.text.corpus import read_lines
from wampimuk.worlds.creatures.drawing import draw
from wampimuk.worlds.creatures.kinds import invent_kinds
from wampimuk.worlds.creatures.speech import describe
from wampimuk.worlds.grounded import corpora, image_datasets
from wampimuk.worlds.loading import load_ungrounded

KINDS = invent_kinds(52, np.random.default_rng(5))
NOVEL, KNOWN = KINDS[:12], KINDS[12:]


def write_world(folder, novel=NOVEL, known=KNOWN[:6], images=2):
    rng, lines = np.random.default_rng(0), []
    for kind in [*known, *novel]:
        (folder / "images" / kind.name).mkdir(parents=True)
        for k in range(images):
            Image.fromarray(draw(kind, rng)).save(folder / "images" / kind.name / f"{k}.png")
        lines += describe(kind, 40, rng)
    (folder / "corpus.txt").write_text("\n".join(lines) + "\n")
    (folder / "seed_words.txt").write_text("".join(f"{kind.name}\n" for kind in known))
    rows = (f"{scene},{kind.name},{k + 1}\n" for scene in ("park", "lake") for k, kind in enumerate(novel))
    (folder / "scenes.csv").write_text("scene,object,count\n" + "".join(rows))
    return folder


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def folder(tmp_path):
    return write_world(tmp_path / "lab")


def test_a_folder_teaches_the_cross_modal_learner(tmp_path, cli):
    folder = write_world(tmp_path / "lab", known=KNOWN, images=5)
    found = cli("simulate", folder, "--learner", "crossmodal", "--scene-size", 4, "--runs", 40, "--json").json()
    passive = found["agents"]["passive"]
    assert found["settings"]["world"]["words"] == 12 and passive["censored"] == 0
    assert passive["first_guess_chance"] == 0.25 and passive["first_guess_low"] > 0.3


def test_a_folder_keeps_its_photographs_without_the_seed_words(folder):
    first, second, known = NOVEL[0].name, NOVEL[1].name, KNOWN[0].name
    rows = f"park,1,{first}\npark,1,{known}\npark,1,{second}\npark,2,{known}\nlake,3,{known}\n"
    (folder / "scenes.csv").write_text("scene,image,object\n" + rows)
    world = load_ungrounded(folder, scenes="whole")
    assert world.situations == ("park",) and world.photographs.counts.toarray().tolist() == [[1], [1]]
    append(folder / "scenes.csv", f"park,,{first}\n")
    with pytest.raises(wampimuk.InputError, match=r"line 7.*names no image"):
        load_ungrounded(f"grounded:folder={folder}", scenes="whole")


def test_nothing_of_a_novel_word_reaches_the_projector(tmp_path):
    """Not its images, even under a seed word's name; nor its sentences, even those that also mention a seed word."""
    loaded = []
    for name, swapped in (("first", KNOWN[-12:]), ("second", KNOWN[-24:-12])):
        novel = [type(kind)(kind.name, other.traits) for kind, other in zip(NOVEL, swapped, strict=True)]
        folder = write_world(tmp_path / name, novel)
        shutil.copy(folder / "images" / NOVEL[0].name / "0.png", folder / "images" / KNOWN[0].name / "copy.png")
        append(folder / "corpus.txt", f"A {KNOWN[1].name} sat. The {name} {KNOWN[1].name} saw a {NOVEL[1].name}.\n")
        loaded.append(wampimuk.load_world(folder).grounding.percepts)
    first, second = loaded
    assert set(first.texts) != set(second.texts) and not np.allclose(first.images, second.images)
    assert np.array_equal(first.seed.vectors, second.seed.vectors)
    assert np.array_equal(first.projector.predict(first.images), second.projector.predict(first.images))
    assert first.temperature == second.temperature and len(first.seed.images) == 12


def test_a_changed_file_is_noticed_and_a_changed_count_needs_no_new_build(folder, tmp_path):
    before = wampimuk.load_world(folder)
    append(folder / "scenes.csv", f"attic,{NOVEL[0].name},3\n")
    after = wampimuk.load_world(folder)
    assert len(after.situations) == 3 and len(list(tmp_path.glob("cache/worlds/*"))) == 1
    assert after.grounding.digest == before.grounding.digest
    append(folder / "corpus.txt", f"A quite new {NOVEL[0].name}.\n")
    assert f"A quite new {NOVEL[0].name}." in wampimuk.load_world(folder).grounding.percepts.texts


def test_a_world_is_identified_by_its_inputs_and_not_by_its_features(folder):
    world = wampimuk.load_world(folder)
    refitted = replace(world.grounding, percepts=replace(world.grounding.percepts, temperature=9.0))
    assert replace(world, grounding=refitted).digest == world.digest
    Image.new("RGB", (48, 48), "red").save(folder / "images" / KNOWN[0].name / "0.png")
    repainted = wampimuk.load_world(folder).digest
    append(folder / "corpus.txt", "The tree sat.\n")
    assert len({world.digest, repainted, wampimuk.load_world(folder).digest}) == 3


def test_other_spellings_and_packings_give_the_same_grounding(folder):
    before = wampimuk.load_world(folder).grounding.digest
    shutil.make_archive(folder / "images", "zip", folder / "images")
    shutil.rmtree(folder / "images")
    (folder / "corpus.txt.gz").write_bytes(gzip.compress((folder / "corpus.txt").read_bytes()))
    (folder / "corpus.txt").unlink()
    words = "".join(f" {kind.name.title()} \r\n\r\n" for kind in [*KNOWN[5::-1], KNOWN[0]])
    (folder / "seed_words.txt").write_text("# known\r\n" + words, encoding="utf-8-sig")
    assert wampimuk.load_world(f"grounded:folder={folder}").grounding.digest == before


def test_seed_words_in_the_table_are_left_out_with_a_notice(folder, caplog):
    append(folder / "scenes.csv", f"attic,{KNOWN[0].name},3\npark,{KNOWN[0].name},50\n")
    world = wampimuk.load_world(folder, min_count=3)
    assert world.situations == ("lake", "park") and set(world.words) == {kind.name for kind in NOVEL[1:]}
    assert world.probabilities.max() == pytest.approx(12 / 77) and KNOWN[0].name in caplog.text


def test_a_label_of_two_words_finds_its_folder_and_its_sentences(folder):
    name = NOVEL[0].name
    (folder / "images" / name).rename(folder / "images" / "oak_tree")
    for file, spelling in (("scenes.csv", "Oak tree"), ("corpus.txt", "oak trees")):
        (folder / file).write_text((folder / file).read_text().replace(name, spelling))
    world = wampimuk.load_world(folder)
    assert np.diff(world.grounding.sentence_start)[world.words.index("Oak tree")] == 40


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / "corpus.txt").unlink(), "has no corpus.txt"),
        (lambda f: (f / "scenes.csv").unlink(), "has no scenes.csv"),
        (lambda f: (f / "images.zip").touch(), "has both images and images.zip"),
        (lambda f: (f / "seed_words.txt").write_text("a, b, c, d, e"), "one on each line"),
        (lambda f: append(f / "seed_words.txt", "wug\n"), "images for 'wug', of seed_words.txt"),
        (lambda f: append(f / "scenes.csv", "park,wug,1\n"), "images for 'wug', of scenes.csv"),
        (lambda f: append(f / "scenes.csv", "park,oak tree,1\npark,oak-tree,1\n"), "one word in a corpus"),
        (lambda f: append(f / "seed_words.txt", "\n".join(kind.name for kind in NOVEL)), "nothing to learn"),
        (lambda f: (f / "corpus.txt").write_text("Nothing here."), "no sentence of"),
        (lambda f: (f / "corpus.txt").write_text(" ".join(kind.name for kind in KINDS)), "free of the words to learn"),
    ],
)
def test_a_faulty_folder_is_refused(folder, damage, cause):
    damage(folder)
    with pytest.raises(wampimuk.InputError, match=cause):
        wampimuk.load_world(folder)


def test_missing_data_and_bad_options_are_refused(refusal, tmp_path):
    assert "wampimuk data fetch simplewiki" in refusal("simulate", f"flickr8k:data={tmp_path}")
    assert "unknown encoder" in refusal("simulate", "cifar100:encoder=clip")
    assert "grounded:folder=PATH" in refusal("simulate", "grounded")


def test_situations_are_clusters_of_photos():
    rng = np.random.default_rng(0)
    looks = rng.integers(0, 256, (2, 32, 32, 3), np.uint8)
    photos = ImageSet(("",) * 8, ((),) * 8, tuple(looks[k % 2].copy for k in range(8)))
    counts = image_datasets.cluster_counts(photos, {"even": [0, 2, 4], "both": [0, 1, 3, 5, 7]}, 2, "random", rng)
    assert sorted(counts.matrix.toarray().T.tolist()) == [[0, 4], [3, 1]]


@pytest.mark.parametrize("name", ["flickr8k", "cifar100"])
def test_a_slice_of_the_real_data_makes_a_world(name, real, tmp_path, monkeypatch):
    for part in ("simplewiki", "norms", name):
        (tmp_path / part).mkdir()
    for file in ("norms/concreteness.tsv", *["flickr8k/Flickr8k.lemma.token.txt"] * (name == "flickr8k")):
        shutil.copy(real(file), tmp_path / file)

    text = "\n".join(itertools.islice(read_lines(real("simplewiki/simplewiki.txt.xz")), 4000))
    (tmp_path / "simplewiki/simplewiki.txt.xz").write_bytes(lzma.compress(text.encode(), preset=0))
    with (
        zipfile.ZipFile(real(f"{name}/images.zip")) as whole,
        zipfile.ZipFile(tmp_path / name / "images.zip", "w") as part,
    ):
        for file in whole.namelist()[:: len(whole.namelist()) // 270]:
            part.writestr(file, whole.read(file))
    given, ground = [], corpora.ground
    monkeypatch.setattr(corpora, "ground", lambda *parts: given.extend(parts) or ground(*parts))

    world = wampimuk.load_world(f"{name}:words=6,situations=2,encoder=random,data={tmp_path}")
    novel, known, text = given[:3]
    assert tuple(novel.pictured) == world.words and len(world.words) == 6 and not world.generated
    assert set().union(*novel.pictured.values()).isdisjoint(set().union(*known.pictured.values()))
    assert set(world.words).isdisjoint([*known.pictured, *text.words])
    summary = wampimuk.simulate(world, learner="crossmodal", scene_size=2, runs=5, coverage=0.5).summary()
    assert summary["censored"][0] == 0
