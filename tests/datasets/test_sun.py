"""Hidaka et al.'s SUN table. Every file here is made up."""

import gzip

import pytest

from wampimuk import InputError
from wampimuk.datasets.counts.sources import read_counts

TABLE = """\
pier|p/pier/sun_a.xml|1|sky|1|boat|3|sky|2
lake/natural|l/lake/natural/sun_b.xml|1|boat|1|pine tree|12
pier|p/pier/sun_c.xml|1
lake/artificial|l/lake/artificial/sun_d.xml|1|sky|1
pier|p/pier/sun_e.xml|1|boat|2
misc|misc/sun_f.xml|1|door handle|1
"""
PHOTOGRAPHS = [
    ("lake/artificial", [("sky", 1)]),
    ("lake/natural", [("boat", 1), ("pine tree", 12)]),
    ("misc", [("door handle", 1)]),
    ("pier", [("boat", 2)]),
    ("pier", [("boat", 3), ("sky", 3)]),
]
LONG = """\
scene,object,count
lake/artificial,sky,1
lake/natural,boat,1
lake/natural,pine tree,12
misc,door handle,1
pier,boat,5
pier,sky,3
"""


@pytest.fixture
def save(tmp_path):
    def call(content, name="scenes.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return call


def photographs(counts):
    found = []
    for at, column in zip(counts.photographs.situations, counts.photographs.counts.toarray().T, strict=True):
        found.append((counts.situations[at], [(word, n) for word, n in zip(counts.words, column, strict=True) if n]))
    return sorted(found)


SAVED = {
    "plain.txt": TABLE,
    "no-suffix": TABLE.rstrip(),
    "crlf.txt": TABLE.replace("\n", "\r\n"),
    "cr.txt": TABLE.replace("\n", "\r"),
    "trailing.txt": TABLE.replace("\n", "||\r\n"),
    "blank-lines.txt": "\ufeff\n" + TABLE.replace("\n", "\n \n|||\n"),
    "dos.txt": TABLE + "\x1a",
    "padded.txt": TABLE.replace("|", " | "),
    "tabs.tsv": TABLE.replace("|", "\t"),
    "commas.csv": TABLE.replace("|", ",").replace("pine tree", '"pine tree"'),
    "empty-first.txt": "pier|p/pier/sun_0.xml|1\n" + TABLE,
    "packed.txt.gz": gzip.compress(TABLE.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_it_is_known_by_its_content_however_it_was_saved(save, caplog, name):
    counts = read_counts(save(SAVED[name], name), True)
    assert photographs(counts) == PHOTOGRAPHS
    assert counts.matrix.toarray().tolist() == [[0, 1, 0, 5], [0, 0, 1, 0], [0, 12, 0, 0], [1, 0, 0, 3]]
    assert "photographs with no objects" in caplog.text


def test_every_label_and_scene_is_kept_apart(save):
    labels = ["sky", "Sky", "sky occluded", "xxx", "total", "nan", "7", '"a', 'b"', "c, d", "e\x1a", "f\u2028g"]
    pairs = "".join(f"|{label}|1" for label in labels)
    counts = read_counts(save(f"pier|a.xml|1{pairs}\nPier|b.xml|1|sky|1\ntotal|c.xml|1|sky|2\n"))
    assert counts.words == tuple(sorted(labels))
    assert counts.situations == ("Pier", "pier", "total")


def test_stray_bytes_neither_stop_it_nor_merge_objects(save, caplog):
    path = save(b"bar|b/bar/a.xml|1|caf\xe9|1|caf\xe8|2\n")
    assert read_counts(path).words == ("caf\\xe8", "caf\\xe9")
    assert "--encoding" in caplog.text
    assert read_counts(path, encoding="cp1252").words == ("cafè", "café")


def test_utf16_needs_its_encoding(save):
    path = save(TABLE.encode("utf-16"), "sundb_fulldata.txt")
    with pytest.raises(InputError, match="--encoding utf-16"):
        read_counts(path)
    assert photographs(read_counts(path, encoding="utf-16")) == PHOTOGRAPHS


def test_repeated_files_count_and_nameless_objects_do_not(save, caplog):
    counts = read_counts(save("pier|a.xml|1||4|sky|1|boat|0\n" * 2))
    assert photographs(counts) == [("pier", [("sky", 1)])] * 2
    assert "the same file: 'a.xml'" in caplog.text and "without a name" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("pier|a.xml|1|sky|many", "the count of 'sky' is 'many'"),
        ("pier|a.xml|1|sky|-1", "the count of 'sky' is '-1'"),
        ("pier|a.xml|1|sky|1.5", "the count of 'sky' is '1.5'"),
        ("pier|a.xml|1|sky|boat|2", "the count of 'sky' is 'boat'"),
        ("pier|a.xml|1|sky||boat|2", "the count of 'sky' is missing"),
        ("pier|a.xml|1|sky|1|boat|", "the count of 'boat' is missing"),
        ("pier|a.xml|2|sky|1", "the number of photographs is '2'"),
        ("|a.xml|1|sky|1", "not a line of the SUN table"),
        ("pier|p/pi", "not a line of the SUN table"),
    ],
)
def test_a_bad_line_is_named(save, line, cause):
    with pytest.raises(InputError, match=f"line 8: {cause}"):
        read_counts(save(f"{TABLE}\n{line}\n"))
    with pytest.raises(InputError, match=f"line 1: {cause}"):
        read_counts(save(f"{line}\n{TABLE}", "sundb_fulldata.txt"))


def test_a_title_is_named_as_the_fault(save):
    with pytest.raises(InputError, match="line 1: not a line of the SUN table"):
        read_counts(save(f"# My copy\n{TABLE}"))


def test_a_table_with_a_header_is_not_mistaken_for_it(save):
    path = save("scene|image|count|object\npier|a.xml|1|sky\npier|b.xml|3|boat\n")
    assert photographs(read_counts(path)) == [("pier", [("boat", 3)]), ("pier", [("sky", 1)])]


def test_commands_take_it_as_they_take_the_long_table(save, cli, refusal, tmp_path):
    path = save(TABLE, "sundb_fulldata.txt")
    drawn, whole = tmp_path / "sundb_fulldata.csv", tmp_path / "whole.csv"
    cli("data", "convert", path, "--out", drawn)
    assert drawn.read_text() == LONG
    assert cli("theory", path, "--json").json()["mean"] == cli("theory", drawn, "--json").json()["mean"]
    cli("data", "convert", path, "--out", whole, "--scenes", "whole")
    assert photographs(read_counts(whole)) == PHOTOGRAPHS
    assert "--layout" in refusal("theory", path, "--layout", "wide")
