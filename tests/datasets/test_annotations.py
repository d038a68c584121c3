import json

import numpy as np
import pytest
from scipy.io import savemat

from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.labelme import sun_name
from wampimuk.datasets.counts.sources import read_counts


def annotate(path, *names):
    path.parent.mkdir(parents=True, exist_ok=True)
    objects = "".join(
        f"<object><name>\n{n.lstrip('~')}\n</name><deleted>\n{int('~' in n)}\n</deleted></object>" for n in names
    )
    path.write_text(f"<annotation><folder>a/abbey</folder>{objects}</annotation>")


def test_sun_folder(tmp_path, caplog):
    root = tmp_path / "s" / "sun" / "Annotations"
    annotate(root / "a/abbey/1.xml", "Door", "door occluded", "~door", "~ghost", "")
    annotate(root / "a/abbey/2.XML", "door crop occluded", "microwave")
    annotate(root / "a/arena/hockey/1.xml", "crop duster")
    annotate(root / "b/bar/1.xml", "door crop")
    (root / "b/bar/._1.xml").write_bytes(b"\0")
    counts = read_counts(root.parent)
    assert counts.words == ("crop duster", "door", "microwave")
    assert counts.situations == ("abbey", "arena/hockey", "bar")
    assert counts.matrix.toarray().tolist() == [[0, 1, 0], [3, 0, 1], [1, 0, 0]]
    assert "deleted objects: 2" in caplog.text
    assert read_counts(root / "a").situations == ("abbey", "arena/hockey")
    assert read_counts(root / "a/abbey/1.xml").situations == ("abbey",)


def test_plain_folders_and_faults(tmp_path):
    with pytest.raises(InputError, match="no XML annotations"):
        read_counts(tmp_path)
    annotate(tmp_path / "kitchen/1.xml", "cup")
    annotate(tmp_path / "park/1.xml", "dog")
    assert read_counts(tmp_path).situations == ("kitchen", "park")
    with pytest.raises(InputError, match="are for tables"):
        read_counts(tmp_path, word_column="name")
    (tmp_path / "park/2.xml").write_text("<annotation>\n<object>")
    with pytest.raises(InputError, match=r"2.xml is not well-formed XML.*line 2"):
        read_counts(tmp_path)


def test_real_labelme(real):
    assert read_counts(real("labelme/img1.xml")).words == ("license plate", "window")
    labels = json.loads(real("labelme/sun2012_label_strings.json").read_text())
    for label in labels:
        name = sun_name(label)
        assert "clud" not in name and "crop" not in name.split()
        if not any(part in label for part in ("clu", "ccl", "cro")):
            assert name == " ".join(label.split())
    assert {"acropolis", "autoclave", "cross", "crock", "binoculars"} <= set(map(sun_name, labels))


def test_generated_ade20k_index(tmp_path):
    folders = [
        "training/a/abbey",
        "validation/a/abbey",
        "training/misc",
        "training/outliers/bar",
        "training/w/well/dry",
    ]
    index = {
        "folder": np.array([f"ADE/images/{folder}" for folder in folders], object),
        "objectnames": np.array(["-", "door", "knob"], object),
        "objectPresence": [[1, 1, 1, 1, 1], [2, 3, 9, 1, 4], [2, 0, 0, 0, 0]],
        "objectIsPart": [[0, 0, 0, 0, 0], [0, 1, 0, 0, 0], [2, 0, 0, 0, 0]],
    }
    savemat(tmp_path / "index.mat", {"index": index})
    counts = read_counts(tmp_path / "index.mat")
    assert (counts.words, counts.situations) == (("door",), ("abbey", "outliers/bar", "well/dry"))
    assert counts.matrix.toarray().tolist() == [[4, 1, 4]]


def totals(counts):
    return dict(zip(counts.words, counts.matrix.sum(axis=1), strict=True))


def voc(*names, folder="images", filename="1.jpg"):
    objects = "".join(f"<object><name>{name}</name></object>" for name in names)
    return f"<annotation><folder>{folder}</folder><filename>{filename}</filename>{objects}</annotation>"


def test_labelmes_parts_are_not_objects(tmp_path, caplog):
    wholes = {"house": "", "door": "0", "knob": "\n1\n", "bush": " ", "gate": "-1"}
    objects = "".join(
        f"<object><name>{name}</name><id>{number}</id><parts><ispartof>{whole}</ispartof></parts></object>"
        for number, (name, whole) in enumerate(wholes.items())
    )
    (tmp_path / "1.xml").write_text(f"<annotation>{objects}</annotation>")
    assert totals(read_counts(tmp_path)) == {"house": 1, "bush": 1, "gate": 1}
    assert "parts of objects: 2" in caplog.text


def test_labels_stay_as_written_outside_sun(tmp_path):
    labels = "Q", "q", "q", "crop", "cover crop", "truncated", "artery occluded"
    for field in ("north", "south"):
        (folder := tmp_path / "c" / "crops" / field).mkdir(parents=True)  # as a drive is mounted, not as SUN files
        (folder / "1.xml").write_text(voc(*labels))
    found = totals(read_counts(tmp_path / "c" / "crops"))
    assert found == {"Q": 2, "q": 4, "crop": 2, "cover crop": 2, "truncated": 2, "artery occluded": 2}
    assert totals(read_counts(folder, fold_case=True))["q"] == 3


@pytest.mark.parametrize("mark", [{"folder": "k/kitchen"}, {"filename": "sun_abcdefghijklmnop.jpg"}])
def test_suns_labels_lose_their_view(tmp_path, mark, caplog):
    (tmp_path / "1.xml").write_text(voc("Sink crop", "sink occluded", "sink", **mark))
    assert totals(read_counts(tmp_path)) == {"sink": 3}
    assert "read as SUN's labels" in caplog.text


def test_recorded_folders_that_differ_get_a_note(tmp_path, caplog):
    (tmp_path / "1.xml").write_text(voc("cup", folder="Downloads"))
    assert read_counts(tmp_path).situations == ("Downloads",)
    assert not caplog.text
    (tmp_path / "2.xml").write_text(voc("cup", folder="batch 2"))
    assert read_counts(tmp_path).situations == ("Downloads", "batch 2")
    assert "<folder> as its situation: 'Downloads', 'batch 2'" in caplog.text


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("GBK", "猫"),
        ("Shift_JIS", "ねこ"),
        ("EUC-KR", "고양이"),
        ("Big5", "貓"),
        ("windows-1251", "кот"),
        ("ISO-8859-1", "bébé"),
        ("UTF-8", "кот"),
        ("UTF-16", "\u011a"),
    ],
)
def test_xml_in_any_encoding(tmp_path, encoding, name):
    text = voc(name, name, folder=name)
    (declared := tmp_path / "1.xml").write_bytes(f"<?xml version='1.0' encoding='{encoding}'?>{text}".encode(encoding))
    (undeclared := tmp_path / "2.xml").write_bytes(text.encode(encoding))
    for counts in (read_counts(declared), read_counts(undeclared, encoding=encoding)):
        assert (totals(counts), counts.situations) == ({name: 2}, (name,))


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("", "not utf-8 text; give its encoding"),
        ('<?xml version="1.0" encoding="utf-8"?>', "not in the encoding that its first line declares"),
        ('<?xml version="1.0" encoding="ANSI"?>', "unknown encoding"),
    ],
)
def test_xml_in_another_encoding_than_is_said(tmp_path, start, cause):
    (tmp_path / "1.xml").write_bytes((start + voc("bébé")).encode("cp1252"))
    with pytest.raises(InputError, match=cause):
        read_counts(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.xml", '<annotations><image name="1.jpg"><polygon label="dog"/></image></annotations>', "CVAT's own XML"),
        ("a.xml", '<annotations><track label="dog"><box frame="0"/></track></annotations>', "CVAT's own XML"),
        ("a.xml", "<dataset><images/></dataset>", "outermost element is <dataset>"),
        ("a.json", json.dumps({"shapes": [{"label": "dog"}], "imagePath": "1.jpg"}), "labelme's JSON"),
    ],
)
def test_other_tools_formats_are_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    for source in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match=cause):
            read_counts(source)
