"""Whole scenes from every reader, each against the photographs that its file was written from."""

import gzip
import json
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from wampimuk import InputError, load_world
from wampimuk.datasets.counts.sources import read_counts
from wampimuk.datasets.public.conversions import write_counts

ALBUM = [
    ("bedroom", {"bed": 1, "pillow": 2}),
    ("bedroom", {"bed": 1, "lamp": 1}),
    ("bedroom", {"bed": 1, "lamp": 1}),
    ("park", {"dog": 3, "lamp": 1}),
]
HEADER = "scene,image,object,count\n"
ROWS = "".join(f"{scene},{k},{word},{n}\n" for k, (scene, seen) in enumerate(ALBUM) for word, n in seen.items())
SIGHTINGS = [(scene, k, word) for k, (scene, seen) in enumerate(ALBUM) for word in Counter(seen).elements()]


def bag(album):
    return Counter((scene, frozenset(seen.items())) for scene, seen in album)


def photographs(counts):
    matrix, places = counts.photographs.counts, counts.photographs.situations
    assert matrix.format == "csc" and matrix.dtype == np.float64 and matrix.has_canonical_format and matrix.data.all()
    assert matrix @ np.eye(len(counts.situations))[places] == pytest.approx(counts.matrix.toarray())
    seen = [{word: n for word, n in zip(counts.words, each, strict=True) if n} for each in matrix.toarray().T]
    return bag(zip((counts.situations[at] for at in places), seen, strict=True))


@pytest.fixture
def read(tmp_path):
    def call(text, name="table.csv", whole=True, **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_counts(tmp_path / name, whole, **options)

    return call


def lines(header, row):
    return header + "\n" + "".join(row.format(*sighting) + "\n" for sighting in SIGHTINGS)


TABLES = {
    "clean": HEADER + ROWS,
    "as saved": "\ufeffSurvey\r\n\r\n" + (HEADER.title() + ROWS).replace(",", ";").replace("\n", "\r\n"),
    "instances, numbered": lines("scene,image,object", "{},{},{}"),
    "instances, named": lines("label,file_name,situation", "{2},{1}.jpg,{0}"),
    "ids": lines("scene,image_id,object", "{},{},{}"),
    "an id and a name": lines("scene,image_id,file,object", "{0},{1},{1}.jpg,{2}"),
    "the only column left": lines("scene,photo,thing,count", "{},p{},{},1"),
    "repeated rows": lines("scene,image,object,count", "{},{},{},1"),
    "zeros": HEADER + ROWS + "park,3,bed,0\npark,9,dog,0\npark,,dog,0\n",
    "totals": HEADER + ROWS + "Total,,Total,11\n",
    "subtotals": HEADER + ROWS + "bedroom,,Total,7\npark,,Total,4\n",
    "no word": HEADER + ROWS + "park,,,4\npark,3,xxx,1\npark,4,xxx,1\n",
    "a scene in capitals": HEADER + ROWS.replace("bedroom,0,bed", "Bedroom,0,bed"),
    "numbers that restart": HEADER + ROWS.replace("park,3", "park,0"),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(read, name):
    assert photographs(read(TABLES[name])) == bag(ALBUM)


def test_other_formats_and_a_named_column(read, tmp_path):
    frame = pd.DataFrame(SIGHTINGS, columns=["scene", "shot", "object"])
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for source in (frame, frame.value_counts(), tmp_path / "t.parquet", tmp_path / "t.xlsx"):
        assert photographs(read_counts(source, image_column="Shot")) == bag(ALBUM)
    with pytest.raises(InputError, match="no column named 'frame'"):
        read_counts(frame, image_column="frame")
    with pytest.raises(InputError, match="images and also the words"):
        read_counts(frame.drop(columns="shot"), image_column="object", word_column="object")


def test_a_table_without_scenes_is_one_situation(read, caplog):
    for text in (lines("image,object", "p{1},{2}"), lines("image_id,object,count", "{1},{2},1")):
        assert photographs(read(text)) == bag(("all", seen) for _, seen in ALBUM)
    assert "one situation" in caplog.text
    with pytest.raises(InputError, match="--situation-column 'room'"):
        read(lines("room,image,object,count", "{},{},{},1"))


@pytest.mark.parametrize(
    ("text", "options", "words", "situations"),
    [
        ("object,picture,park\ncup,1,2\ndog,0,3\n", {"layout": "wide"}, ("cup", "dog"), ("park", "picture")),
        ("scene,picture,cup\nhall,1,2\n", {"layout": "wide"}, ("cup", "picture"), ("hall",)),
        ("scene,image,count\nhall,cup,2\n", {"word_column": "image"}, ("cup",), ("hall",)),
    ],
)
def test_a_column_named_like_images_has_another_meaning_only_if_asked(read, text, options, words, situations):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        read(text, whole=False)
    counts = read(text, whole=False, **options)
    assert (counts.words, counts.situations, counts.photographs) == (words, situations, None)
    with pytest.raises(InputError, match="does not say which objects are seen together"):
        read(text, **options)


def test_a_photograph_listed_under_two_scenes_is_in_both(read, caplog):
    found = read(HEADER + ROWS + "yard,3,dog,3\nyard,3,lamp,1\n")
    assert photographs(found) == bag([*ALBUM, ("yard", {"dog": 3, "lamp": 1})])
    assert "'3' is in 'park', 'yard', with the same objects" in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (HEADER + ROWS + "park,0,bed,1\npark,7,dog,1\n", {}, "'0' is in 'bedroom', 'park', with different objects"),
        (HEADER + "hall,a.jpg,cup,1\npark,a.jpg,dog,1\n", {}, "'a.jpg' is in 'hall', 'park', with different"),
        (HEADER + ROWS + "park,,bed,1\n", {}, "line 10: the 'image' cell '' names no image"),
        (HEADER + ROWS + "park,NA,bed,1\n", {}, "line 10: the 'image' cell 'NA' names no image"),
        (HEADER + ROWS + "park,Total,dog,3\n", {}, "line 10.* is a total"),
        (HEADER + ROWS + "park,2.00801E+11,dog,3\n", {}, "line 10.* rounded by a spreadsheet"),
        (lines("scene,image,file,object", "{0},a{0},{1}.jpg,{2}"), {}, "several values of 'file'"),
        (lines("scene,image,object,image", "{0},a{0},{2},b{1}"), {}, "several values of 'image'"),
        (TABLES["numbers that restart"], {"layout": "list"}, "several values of 'scene'"),
    ],
)
def test_doubtful_images_cost_only_the_whole_scenes(read, caplog, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)
    counts, table = read(text, whole=False, **options), [row.split(",") for row in text.splitlines()]
    at = table[0].index("object")
    assert counts.photographs is None and "cannot give whole scenes" in caplog.text
    assert counts.matrix.sum() == sum(int(row[-1]) if table[0][-1] == "count" else 1 for row in table[1:])
    assert set(counts.words) == {row[at] for row in table[1:]}


ROW = st.tuples(st.integers(0, 7), st.sampled_from(["dog", "Dog", "dogs", "cup", "bed"]), st.sampled_from([0.25, 1, 3]))


@settings(max_examples=30)
@given(st.lists(ROW, min_size=1, max_size=20), st.booleans(), st.booleans(), st.sampled_from([0, 2]), st.randoms())
def test_options_carry_the_photographs_along(tmp_path_factory, rows, pooled, fold_case, min_count, random):
    rows = [(f"room{image % 3}", image, word, n) for image, word, n in [*rows, (0, "bed", 2)]]
    totals, seen = Counter(), defaultdict(Counter)
    for scene, image, word, n in rows:
        totals[word := word.lower() if fold_case else word] += n
        seen["all" if pooled else scene, image][word] += n
    kept = [(scene, {w: n for w, n in each.items() if totals[w] >= min_count}) for (scene, _), each in seen.items()]
    options = {"pooled": pooled, "fold_case": fold_case, "min_count": min_count}
    frame = pd.DataFrame(rows, columns=["scene", "image", "object", "count"])
    counts = read_counts(frame, **options)
    assert photographs(counts) == bag(each for each in kept if each[1])

    assert load_world(frame, **options).digest == load_world(frame.drop(columns="image"), **options).digest
    write_counts(counts, path := tmp_path_factory.getbasetemp() / "whole.csv", whole=True)
    other = frame.iloc[random.sample(range(len(rows)), len(rows))].assign(image=lambda table: 9 - table.image)
    worlds = (load_world(each, scenes="whole", **options) for each in (frame, other, path))
    assert len({world.digest for world in worlds}) == 1


def test_lemmas_are_summed_within_a_photograph(read):
    text = HEADER + ROWS.replace("park,3,dog,3", "park,3,dog,1\npark,3,dogs,2")
    assert photographs(read(text, lemmatise="en")) == bag(ALBUM)


def test_labelme_and_voc(tmp_path):
    part = "<part><name>head</name></part><difficult>1</difficult>"
    (voc := tmp_path / "Annotations").mkdir()
    for k, (scene, seen) in enumerate([*ALBUM, ("cellar", {})]):
        objects = "".join(f"<object>{part}<name>{word}</name></object>" for word in Counter(seen).elements())
        (voc / f"{k}.xml").write_text(f"<annotation><folder>VOC2012</folder>{objects}</annotation>")
        (folder := tmp_path / "sun" / scene).mkdir(parents=True, exist_ok=True)
        deleted = "<object><name>ghost</name><deleted>1</deleted></object>"
        (folder / f"{k % 3}.xml").write_text(f"<annotation>{objects}{deleted}</annotation>")
    assert photographs(read_counts(tmp_path / "sun")) == bag(ALBUM)
    assert photographs(read_counts(voc)) == bag(("VOC2012", seen) for _, seen in ALBUM)


def test_ade20k(tmp_path):
    words, album = ["-", "bed", "dog", "lamp", "pillow"], [*ALBUM, ("misc", {"dog": 1}), ("park", {"-": 1})]
    whole = np.array([[seen.get(word, 0) for _, seen in album] for word in words])
    index = {
        "folder": np.array([f"ADE/images/training/{scene}" for scene, _ in album], object),
        "objectnames": np.array(words, object),
        "objectPresence": whole + 1,
        "objectIsPart": np.ones_like(whole),
    }
    savemat(tmp_path / "index.mat", {"index": index})
    assert photographs(read_counts(tmp_path / "index.mat")) == bag(ALBUM)


def test_real_ade20k(real):
    counts = read_counts(real("ade20k/index_ade20k.mat")).photographs.counts
    assert (*counts.shape, counts.nnz, counts.sum()) == (2565, 20_543, 204_885, 405_250)
    common = {}
    for scene in map(frozenset, np.split(counts.indices, counts.indptr[1:-1])):
        common |= {word: common.get(word, scene) & scene for word in scene}
    assert sum(len(each) == 1 for each in common.values()) == 712


def coco(name=lambda scene, k: {"file_name": f"data/{scene}/{k}.jpg"}):
    ids = {"pillow": 90, "bed": 3, "lamp": 0, "dog": 18, "zebra": 24}
    return {
        "images": [{"id": 50 - k, **name(scene, k)} for k, (scene, _) in enumerate([*ALBUM, ("park", {})])],
        "categories": [{"id": number, "name": word} for word, number in ids.items()],
        "annotations": [
            {"image_id": 50 - k, "category_id": ids[word], "iscrowd": int(word == "pillow"), "segmentation": [[1.5]]}
            for _, k, word in SIGHTINGS
        ],
    }


def test_coco(read, caplog):
    assert photographs(read(json.dumps(coco()), "a.json")) == bag(ALBUM)
    assert "crowd as one object: 2" in caplog.text and "no annotation: 1" in caplog.text and "zebra" in caplog.text
    for name in (lambda scene, k: {"file_name": f"C:\\x\\{scene}\\{k}.jpg"}, lambda scene, _: {"scene": scene}):
        assert photographs(read(gzip.compress(json.dumps(coco(name)).encode()), "a.JSON.gz")) == bag(ALBUM)
    plain = coco(lambda _, k: {"file_name": f"{k}.jpg"})
    assert photographs(read(json.dumps(plain), "a.json")) == bag(("all", seen) for _, seen in ALBUM)
    segments = [[each for each in plain["annotations"] if each["image_id"] == 50 - k] for k in range(5)]
    panoptic = coco() | {"annotations": [{"image_id": str(50 - k), "segments_info": segments[k]} for k in range(5)]}
    assert photographs(read(json.dumps(panoptic), "a.json")) == bag(ALBUM)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"categories": None}, "no list of 'categories'"),
        ({"annotations": []}, "no annotated objects"),
        ({"annotations": [{"image_id": 50, "caption": "A bed."}]}, "has no 'category_id'"),
        ({"annotations": [{"image_id": 1, "category_id": 3}]}, "image id 1, which is not listed"),
        ({"annotations": [{"image_id": 50, "category_id": 4}]}, "category id 4, which is not listed"),
        ({"annotations": [[50, 3]]}, "not in COCO's format"),
        ({"images": coco()["images"] * 2}, "image id 50 twice"),
        ({"images": [*coco()["images"], {"id": 1, "scene": "park"}]}, "image 50 has no 'scene'"),
    ],
)
def test_coco_faults(read, change, message):
    with pytest.raises(InputError, match=message):
        read(json.dumps(coco() | change), "a.json")
    with pytest.raises(InputError, match=r"not well-formed JSON.*line 1"):
        read(json.dumps(coco() | change)[:-1], "a.json")
