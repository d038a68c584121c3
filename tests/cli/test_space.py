"""`wampimuk space`, from generated pictures and sentences to a named photo."""

import inspect
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

import wampimuk
from wampimuk.cli import space as commands
from wampimuk.datasets.images import ImageSet

STORED = Path(__file__).parent.parent / "stored" / "space-1"
COLOURS = {"red": (220, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 220)}
ANGLES = {"upright": 0, "slanted": np.pi / 4, "flat": np.pi / 2}
KINDS = {f"{colour[0]}{angle[0]}dax": (colour, angle) for colour in COLOURS for angle in ANGLES}
NEW = "bfdax"  # blue and flat: it is talked about, and never shown


def stripes(colour, angle, rng):
    y, x = np.mgrid[:32, :32]
    wave = np.sin(x * np.cos(angle) + y * np.sin(angle) + rng.uniform(0, 7))
    pixels = (0.7 + 0.3 * wave[..., None]) * colour + rng.normal(0, 25, (32, 32, 3))
    return np.clip(pixels, 0, 255).astype(np.uint8)


def picture(kind, seed):
    colour, angle = KINDS[kind]
    return stripes(COLOURS[colour], ANGLES[angle], np.random.default_rng(seed))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("WAMPIMUK_DATA", raising=False)
    Path("corpus.txt").write_text("".join(f"The {kind} is {word}.\n" for kind in KINDS for word in KINDS[kind]) * 5)
    for number, kind in enumerate(KINDS):
        Image.fromarray(picture(kind, 1000 + number)).save(f"{kind}.png")
        for seed in range(8 * (kind != NEW)):
            Path("images", kind).mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture(kind, [number, seed])).save(f"images/{kind}/{seed}.png")
    return tmp_path


def test_a_photo_gets_a_name_that_was_never_pictured(folder, cli, caplog):
    Path("images/rudax/broken.jpg").write_text("not an image")
    Path("men.txt").write_text("rudax rsdax 9\nrudax gfdax 1\nbsdax bfdax 8\nbsdax gudax 2\nrudax yeti 5\n")
    text = cli("space", "text", "corpus.txt", "--no-lemmatise", "--men", "men.txt", "--json").json()
    assert (text["words"], text["men_pairs"]) == (15, 4) and text["men"] > 0.5
    seen = cli("space", "images", "images", "--words", 24, "--regions", 1, "--json").json()
    assert (seen["images"], seen["unreadable"], seen["concepts"]) == (64, 1, 8)
    assert "rudax/broken.jpg" in caplog.text
    assert cli("space", "fit", "images", "--json").json()["held_out_seen"] > 0.9
    named = cli("space", "name", *(f"{kind}.png" for kind in KINDS), "--json").json()["photos"]
    assert [photo["names"][0]["word"] for photo in named[:-1]] == list(KINDS)[:-1]
    assert NEW in [name["word"] for name in named[-1]["names"]]
    assert NEW in cli("space", "name", f"{NEW}.png", "--labels", f"rudax,gsdax,{NEW}", "--count", 1).out
    near = cli("space", "neighbours", "wug", "--sentence", "A red, flat wug.", "--method", "counts", "--json").json()
    assert near["neighbours"][0] == {"word": "rfdax", "cosine": pytest.approx(1, abs=1e-3)}


def test_the_commands_and_the_functions_default_to_the_best_recipe():
    for command, function, recipe in [
        (commands.text, wampimuk.build_text_space, {"weighting": "ppmi", "power": 0.5, "centre": True}),
        (commands.images, wampimuk.VisualSpace, {"colour": True, "root": True, "weighting": "root"}),
    ]:
        for each in command, function:
            assert {name: inspect.signature(each).parameters[name].default for name in recipe} == recipe


def test_the_stored_space_still_names_photos(tmp_path, monkeypatch):
    monkeypatch.setenv("WAMPIMUK_CACHE", str(tmp_path))
    namer = wampimuk.Namer.load(STORED)
    names = namer.name([picture(kind, 7) for kind in KINDS if kind != NEW], count=1)
    assert [word for ((word, _),) in names] == list(KINDS)[:-1]
    assert namer.text.neighbours(namer.text.embed("wug", ["red flat wug"], "counts"), 1)[0][0] == "rfdax"


def test_captions_tag_the_images(folder, cli):
    shutil.copytree(STORED, "space")
    lines = [
        f"{path.parent.name}/{path.name},A {' '.join(KINDS[path.parent.name])} one" for path in folder.glob("*/*/*.png")
    ]
    Path("captions.txt").write_text("\n".join(lines))
    assert cli("space", "fit", "images", "--captions", "captions.txt", "--overwrite", "--json").json()["concepts"] == 6
    assert "green" in cli("space", "name", "gudax.png", "--labels", "red,green,blue", "--count", 1).out


def test_mistakes(folder, cli, refusal):
    assert "wampimuk space text" in refusal("space", "name", "rudax.png")
    assert "give a corpus" in refusal("space", "text")
    assert "should be a folder" in refusal("space", "text", "corpus.txt", "--space", "corpus.txt")
    shutil.copytree(STORED, "space")
    assert "already exists" in refusal("space", "text", "corpus.txt")
    assert "did you mean 'rudax'" in refusal("space", "neighbours", "rudaxx")
    assert "not a readable image" in refusal("space", "name", "corpus.txt")
    assert "unknown projector" in refusal("space", "fit", "images", "--projector", "lasso", "--overwrite")
    assert "unknown encoder" in refusal("space", "images", "images", "--encoder", "surf", "--overwrite")
    assert cli("space", "text", "corpus.txt", "--weighting", "ppmi", "--no-lemmatise", "--overwrite").status == 0
    assert "newer than its projector" in refusal("space", "name", "rudax.png")


def wampimuks_found(seed):
    """Half of 36 kinds are known. For each of the others: does one sentence pick its photo from among theirs?"""
    rng = np.random.default_rng(seed)
    colours = COLOURS | {"yellow": (220, 220, 30), "purple": (200, 30, 200), "teal": (30, 200, 200)}
    angles = {word: k * np.pi / 6 for k, word in enumerate(["upright", "steep", "low", "flat", "shallow", "sheer"])}
    known, novel = {}, []
    for row, colour in enumerate(rng.permutation(list(colours))):
        for column, angle in enumerate(angles):
            if (row + column) % 6 < 3:  # three of each colour, and three of each angle
                known[f"{colour}{angle}"] = colour, angle
            else:
                novel.append((colour, angle))

    def photo(colour, angle):
        return stripes(colours[colour], angles[angle], rng)

    corpus = [f"The {kind} is {word}." for kind, looks in known.items() for word in looks] * 5
    text = wampimuk.build_text_space(corpus, lemmatise=False, seed=seed)
    labels = list(known) * 4
    loaders = [photo(*known[label]).copy for label in labels]
    images = ImageSet(tuple(labels), tuple((label,) for label in labels), tuple(loaders))
    visual = wampimuk.VisualSpace(words=48, regions=1, seed=seed, cache=False).fit(images)
    namer = wampimuk.fit_namer(text, visual, images, seed=seed)
    photos = [photo(*looks) for looks in novel]
    for right, (colour, angle) in enumerate(novel):
        best, _ = namer.find("wampimuk", photos, [f"A {colour}, {angle} wampimuk."])[0]
        yield best == right


def test_is_this_a_wampimuk():
    """Chance is one in 18. Over many seeds about one in four is found, and the test needs 12 of 72."""
    found = [hit for seed in range(4) for hit in wampimuks_found(seed)]
    assert binomtest(sum(found), len(found), 1 / 18, alternative="greater").pvalue < 0.001


def test_a_stored_space_finds_and_names_new_words(folder, cli, refusal):
    """No image of a blue, flat thing was ever shown, and the words are in no corpus."""
    shutil.copytree(STORED, "space")
    photos = [f"{kind}.png" for kind in KINDS]
    found = cli("space", "find", "wampimuk", *photos, "--sentence", "A blue, flat wampimuk.", "--json").json()["photos"]
    ranked = [each["path"] for each in found]
    assert sorted(ranked) == sorted(photos)
    assert {name[:2] for name in ranked[5:]} == {"ru", "rs", "gu", "gs"}  # neither blue nor flat
    namer, pictures = wampimuk.Namer.load("space"), [picture(kind, 3) for kind in KINDS]
    said = ["A {}, {} wampimuk.".format(*looks) for looks in KINDS.values()]
    assert [namer.find("wampimuk", pictures, [each])[0][0] for each in said[:-1]] == list(range(8))
    assert cli("space", "find", "gsdax", *photos, "--json").json()["photos"][0]["path"] == "gsdax.png"
    said = "A blue, flat Wampimuk.", "The wug is red.", "Two upright wugs.", "One green slanted fep"
    asking = "--new", "wampimuk,wug", "--new", "fep", *(part for each in said for part in ("--sentence", each))
    named = cli("space", "name", f"{NEW}.png", "rudax.png", "gsdax.png", *asking, "--json").json()["photos"]
    assert [photo["names"][0]["word"] for photo in named] == ["wampimuk", "wug", "fep"]
    assert len(named[0]["names"]) == 3
    name = "space", "name", "rudax.png"
    assert "'fep' needs a sentence" in refusal(*name, "--new", "wug,fep", "--sentence", "A red wug.")
    assert "uses none of the new words" in refusal(*name, "--sentence", "A red wug.")
    assert "nothing to go on" in refusal(*name, "--new", "wug", "--sentence", "A fuzzy wug.")
