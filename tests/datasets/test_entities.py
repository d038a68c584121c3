"""Flickr30k Entities: boxes and phrases, and files that are not as they should be."""

import shutil

import numpy as np
import pytest
from PIL import Image

from tests.captioned import write
from wampimuk import InputError
from wampimuk.datasets.regions.entities import Phrase, is_entities, read_entities

BOXES = [([1], (1, 1, 10, 10)), ([1, 2], (49, 25, 96, 48)), ([3], (1, 1, 24, 48))]
SENTENCES = [
    "[/EN#1/people Two girls] on [/EN#3/other/scene a Wall] , [/EN#0/notvisual today] .",
    "",
    "[/EN#2/people Girls] in [/EN#9/scene the sun]",
]
CORNERS = [[0, 0, 0.25, 1], [0.5, 0.5, 1, 1]]


@pytest.fixture
def folder(tmp_path):
    for name in ("11", "22"):
        write(tmp_path / "set", name, BOXES, SENTENCES)
    return tmp_path / "set"


def test_each_chain_has_its_largest_box_and_chains_share_one(folder):
    entities = read_entities(folder)
    assert entities.boxes.corners.tolist() == CORNERS * 2
    assert entities.boxes.owners.tolist() == [0, 0, 1, 1]
    assert entities.boxes.names == ("wall", "girls") * 2
    first, second = entities.captions[2:]
    assert (first.photograph, first.text) == (1, "Two girls on a Wall , today .")
    assert first.phrases[:2] == (Phrase("Two girls", 3, 0, ("people",)), Phrase("a Wall", 2, 13, ("other", "scene")))
    assert [phrase.box for phrase in (first.phrases[2], *second.phrases)] == [-1, 3, -1]


def test_zips_and_windows_text_give_the_same(folder, tmp_path):
    expected = read_entities(folder)
    for path in (*folder.glob("Sentences/*"), *folder.glob("Annotations/*")):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    shutil.make_archive(tmp_path / "zipped/images", "zip", folder / "images")
    shutil.rmtree(folder / "images")
    shutil.make_archive(tmp_path / "zipped/annotations", "zip", folder)
    assert is_entities(tmp_path / "zipped")
    for found in (read_entities(tmp_path / "zipped"), read_entities(folder, tmp_path / "zipped/images.zip")):
        assert found.captions == expected.captions
        assert found.boxes.corners.tolist() == CORNERS * 2


def tagged(path, size, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.new("RGB", size).save(path, exif=exif)


@pytest.mark.parametrize(
    ("harm", "notice"),
    [
        (lambda path: path.unlink(), "no photograph"),
        (lambda path: path.write_text("not a picture"), "cannot be read"),
        (lambda path: path.write_bytes(path.read_bytes()[:50]), "cannot be read"),
        (lambda path: Image.new("RGB", (24, 48)).save(path), "turned"),
        (lambda path: tagged(path, (96, 48), 6), "turns"),
        (lambda path: tagged(path, (96, 48), 3), "turns"),
        (lambda path: (path.parents[1] / "Sentences/22.txt").unlink(), "no file of sentences"),
    ],
)
def test_a_photograph_that_cannot_be_used_is_left_out_and_named(folder, caplog, harm, notice):
    harm(folder / "images/22_abc.png")
    assert read_entities(folder).boxes.photographs.names == ("images/11_abc.png",)
    assert notice in caplog.text and "/22" in caplog.text


@pytest.mark.parametrize(
    ("size", "orientation", "noted"),
    [((48, 24), 1, False), ((40, 40), 1, False), ((48, 96), 6, False), ((60, 48), 1, True)],
)
def test_boxes_follow_a_resized_photograph(folder, caplog, size, orientation, noted):
    tagged(folder / "images/22_abc.png", size, orientation)
    boxes = read_entities(folder).boxes
    height, width, _ = boxes.photographs[1].shape
    assert width >= height
    assert boxes.regions(np.array([3]))[0].shape == (height // 2, width // 2, 3)
    assert ("22_abc.png" in caplog.text) == noted


@pytest.mark.parametrize(
    ("corners", "notice", "kept"),
    [
        ((5, 5, 5, 20), "no size", []),
        ((20, 5, 10, 20), "no size", []),
        ((100, 5, 120, 20), "outside", []),
        ((73, -9, 200, 24), "cut", [[0.75, 0, 1, 0.5]]),
    ],
)
def test_a_bad_box_is_named(tmp_path, caplog, corners, notice, kept):
    write(tmp_path, "11", [*BOXES, ([9], corners)], SENTENCES)
    assert read_entities(tmp_path).boxes.corners.tolist() == CORNERS + kept
    assert notice in caplog.text and "11.xml" in caplog.text


def test_a_caption_with_no_marked_phrase_is_kept_and_named(tmp_path, caplog):
    write(tmp_path, "11", BOXES, ["What a day ."])
    assert read_entities(tmp_path).captions == ((0, "What a day .", ()),)
    assert "11.txt" in caplog.text


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("Annotations/22.xml", "<annotation>", "22.xml is not well-formed"),
        ("Annotations/22.xml", "<annotation/>", "22.xml needs a number in <width>"),
        ("Sentences/22.txt", "Fine .\n[/EN#1/people A girl runs .", "22.txt, line 2"),
        ("22.txt", "Another .", "22.txt are for the same photograph"),
    ],
)
def test_a_broken_annotation_is_refused(folder, file, content, message):
    (folder / file).write_text(content)
    with pytest.raises(InputError, match=message):
        read_entities(folder)
