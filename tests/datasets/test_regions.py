"""Readers of boxes. Every object is a patch of one colour, so the pixels say whether its box was followed."""

import json
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.sources import read_counts
from wampimuk.datasets.public.downloads import fetch
from wampimuk.datasets.regions.annotated import read_annotated
from wampimuk.datasets.regions.miniplaces import read_miniplaces

COLOURS = {"ball": (250, 0, 0), "cup": (0, 0, 250)}
OBJECTS = ("ball", (4, 8, 24, 20)), ("cup", (48, 16, 72, 36))
SIZE = 80, 40
FORMATS = "coco", "voc", "labelme"


def picture(objects=OBJECTS, size=SIZE):
    image = Image.new("RGB", size, "white")
    for name, box in objects:
        image.paste(COLOURS[name], box)
    return image


def annotate(folder, form, photographs, size=SIZE):
    """Write {file name: [(label, pixel edges from 0)]} in one of the formats, and give the annotations' path."""
    if form == "coco":
        names = sorted({name for objects in photographs.values() for name, _ in objects})
        shape = {"width": size[0], "height": size[1]} if size else {}
        data = {
            "images": [{"id": at, "file_name": file} | shape for at, file in enumerate(photographs)],
            "categories": [{"id": at, "name": name} for at, name in enumerate(names)],
            "annotations": [
                {"image_id": at, "category_id": names.index(name), "bbox": [left, top, right - left, bottom - top]}
                for at, objects in enumerate(photographs.values())
                for name, (left, top, right, bottom) in objects
            ],
        }
        (folder / "boxes.json").write_text(json.dumps(data))
        return folder / "boxes.json"
    for file, objects in photographs.items():
        text = f"<filename>{file}</filename>"
        if size and form == "voc":
            text += "<size><width>{}</width><height>{}</height></size>".format(*size)
        elif size:
            text += "<imagesize><ncols>{}</ncols><nrows>{}</nrows></imagesize>".format(*size)
        for name, (left, top, right, bottom) in objects:
            x, y = left + 1, top + 1
            if form == "voc":
                box = f"<bndbox><xmin>{x}</xmin><ymin>{y}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox>"
            else:
                points = "".join(f"<pt><x>{a}</x><y>{b}</y></pt>" for a, b in ((x, y), (right, y), (x, bottom)))
                box = f"<polygon>{points}</polygon>"
            text += f"<object><name>{name}</name>{box}</object>"
        path = (folder / "xml" / file).with_suffix(".xml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"<annotation>{text}</annotation>")
    return folder / "xml"


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images").mkdir()
    picture().save(tmp_path / "images/good.png")
    return tmp_path / "images"


def read(images, form, objects=OBJECTS, size=SIZE, file="odd.png"):
    """The boxes of a sound photograph and of `file`, and the notes that name the second."""
    notes = []
    boxes = read_annotated(annotate(images.parent, form, {"good.png": OBJECTS, file: objects}, size), images, {}, notes)
    assert not any("good." in note for note in notes)
    return boxes, " ".join(note for note in notes if "odd." in note)


def assert_exact(boxes, count):
    """Each region is all of its colour, and holds all of that colour."""
    assert len(boxes.names) == count
    for name, owner, pixels in zip(boxes.names, boxes.owners, boxes.regions(np.arange(count)), strict=True):
        assert (pixels == COLOURS[name]).all()
        assert pixels.size == 3 * (boxes.photographs[owner] == COLOURS[name]).all(axis=2).sum()


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("size", [SIZE, (20, 10), (160, 80), (40, 40)])
def test_boxes_follow_a_resized_photograph(images, form, size):
    picture().resize(size, Image.Resampling.NEAREST).save(images / "ODD.PNG")
    boxes, said = read(images, form)
    assert_exact(pickle.loads(pickle.dumps(boxes)), 4)
    assert not said


def test_a_reshaped_photograph_is_named(images):
    picture().resize((40, 40)).save(images / "odd.png")
    assert "stretched" in read(images, "coco")[1]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_boxes_drawn_before_an_exif_turn_are_turned_or_left_out(images, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture().save(images / "odd.png", exif=exif)
    boxes, said = read(images, "voc")
    assert_exact(boxes, 4 if orientation >= 5 else 2)
    assert "EXIF" in said


@pytest.mark.parametrize("suffix", ["png", "tiff"])
def test_boxes_drawn_on_the_upright_photograph_stay(images, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture().transpose(Image.Transpose.ROTATE_90).save(images / f"odd.{suffix}", exif=exif)
    boxes, said = read(images, "coco")
    assert_exact(boxes, 4)
    assert not said


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("fault", ["turned", "not in", "cannot be read", "smaller than their boxes"])
def test_a_photograph_that_cannot_be_used_is_left_out_and_named(images, form, fault):
    if fault == "turned":
        picture().transpose(Image.Transpose.ROTATE_90).save(images / "odd.png")
    elif fault == "cannot be read":
        (images / "odd.png").write_bytes((images / "good.png").read_bytes()[:80])
    elif fault != "not in":
        picture().resize((40, 20)).save(images / "odd.png")
    boxes, said = read(images, form, size=None if "smaller" in fault else SIZE)
    assert_exact(boxes, 2)
    assert fault in said


@pytest.mark.parametrize("form", FORMATS)
def test_bad_boxes_are_cut_or_left_out(images, form):
    picture([OBJECTS[0], ("cup", (60, 30, 80, 40))]).save(images / "odd.png")
    empty = (9, 9, 9, 20) if form == "coco" else (9, 9, 10, 20)  # in XML, xmin equals xmax
    objects = [OBJECTS[0], ("cup", (60, 30, 99, 55)), ("cup", (90, 0, 99, 9)), ("ball", empty)]
    boxes, said = read(images, form, objects)
    assert_exact(boxes, 4)
    assert "no size" in said and "outside" in said and "cut boxes" in said


def test_a_box_dragged_backwards_is_the_same_box(images):
    picture().save(images / "odd.png")
    assert_exact(read(images, "coco", [("ball", (24, 20, 4, 8))])[0], 3)


@pytest.mark.parametrize("form", ["coco", "voc"])
def test_a_name_that_recurs_is_found_in_its_own_folder_only(tmp_path, form):
    photographs = {"home/1.png": OBJECTS[:1], "park/1.png": OBJECTS[1:], "home/2.png": OBJECTS}
    with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
        for file, objects in (*list(photographs.items())[:2], ("park/2.png", ())):
            with archive.open(f"photos/{file}", "w") as member:
                picture(objects).save(member, "PNG")
    notes = []
    boxes = read_annotated(annotate(tmp_path, form, photographs), tmp_path / "images.zip", {}, notes)
    assert_exact(boxes, 2)
    assert boxes.places == ("home", "park") and "home/2." in notes[-1]


def test_names_are_those_of_the_counts(images):
    picture().save(images / "odd.png")
    objects = [("Balls", OBJECTS[0][1]), ("", OBJECTS[1][1])]
    path = annotate(images.parent, "voc", {"good.png": OBJECTS, "odd.png": objects})
    reading = {"fold_case": True, "lemmatise": "en", "min_count": 2, "pooled": True}
    boxes, counts = read_annotated(path, images, reading, []), read_counts(path, **reading)
    assert boxes.names == 2 * counts.words == ("ball", "ball") and boxes.places == 2 * counts.situations


def test_boxes_in_shares_are_refused(images):
    path = annotate(images.parent, "coco", {"good.png": [("ball", (0.1, 0.1, 0.5, 0.9))]})
    with pytest.raises(InputError, match="must be in pixels"):
        read_annotated(path, images, {}, [])


def test_miniplaces_reads_alike_unpacked_packed_and_fetched(tmp_path):
    folder = tmp_path / "miniplaces"
    for name in ("kit", "images/train/b/bakery/shop", "objects/train/b/bakery/shop"):
        (folder / name).mkdir(parents=True)
    (kinds := folder / "kit/object_categories.txt").write_text("cup 0\r\nball 1\r\n")
    text = "<filename>9.jpg</filename><folder>/b/bakery/shop</folder><class>7</class>"
    for name, (left, top, right, bottom) in OBJECTS:
        box = f"<xmin>{left + 1}</xmin><xmax>{right}</xmax><ymin>{top + 1}</ymin><ymax>{bottom}</ymax>"
        text += f"<objects><class>{int(name == 'ball')}</class><polygon></polygon><bndbox>{box}</bndbox></objects>"
    (folder / "objects/train/b/bakery/shop/1.xml").write_text(text)
    for number in (1, 2):
        picture(size=(128, 128)).save(folder / f"images/train/b/bakery/shop/{number}.jpg", "PNG")
    with tarfile.open(folder / "data.tar.gz", "w:gz") as archive:
        for part in ("images", "objects"):
            archive.add(folder / part, part)
    fetched = fetch("miniplaces", tmp_path, mirror=tmp_path.as_uri())  # both downloads are in place already
    assert len(zipfile.ZipFile(fetched[0]).namelist()) == 2
    for files in ((folder, kinds), (folder / "data.tar.gz", kinds), fetched):
        boxes = read_miniplaces(*files)
        assert_exact(boxes, 2)
        assert boxes.places == ("bakery/shop",)
    (folder / "images/train/b/bakery/shop/1.jpg").unlink()
    with pytest.raises(InputError, match=r"shop/1\.jpg is missing"):
        read_miniplaces(folder, kinds)


def test_the_real_miniplaces(real):
    boxes = read_miniplaces(real("miniplaces/data.zip"), real("miniplaces/object_categories.txt"))
    assert (len(boxes.places), len(set(boxes.places))) == (3873 - 8, 97)
    assert (len(boxes.names), len(set(boxes.names))) == (53_860, 173)
