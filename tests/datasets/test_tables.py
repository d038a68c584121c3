"""Tables as people save them, each against the counts that it was typed from."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.counts.sources import read_counts
from wampimuk.datasets.counts.tallies import gather_pairs
from wampimuk.datasets.public.conversions import write_counts

SCENES = {("cup", "kitchen"): 1204, ("pan", "kitchen"): 3, ("cup", "park"): 6, ("dog", "park"): 20}
ROWS = "kitchen,cup,1204\nkitchen,pan,3\npark,cup,6\npark,dog,20\n"
LONG = "scene,object,count\n" + ROWS
WIDE = "object,kitchen,park\ncup,1204,6\npan,3,0\ndog,0,20\n"
WORDS = {("the", "all"): 1500, ("word", "all"): 12, ("count", "all"): 3}
LIST = "word,count\nthe,1500\nword,12\ncount,3\n"


def entries(counts):
    found = counts.matrix.tocoo()
    assert counts.matrix.format == "csc" and found.dtype == np.float64 and (found.data > 0).all()
    assert set(found.row) == set(range(len(counts.words))) and set(found.col) == set(range(len(counts.situations)))
    return {(counts.words[i], counts.situations[j]): v for i, j, v in zip(*found.coords, found.data, strict=True)}


@pytest.fixture
def read(tmp_path):
    def call(text, name="table.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return entries(read_counts(tmp_path / name, **options))

    return call


SAME_SCENES = {
    "clean": LONG,
    "mark and CRLF": "\ufeff" + LONG.replace("\n", "\r\n"),
    "CR": LONG.replace("\n", "\r"),
    "tabs": LONG.replace(",", "\t"),
    "spaces": LONG.replace(",", "   "),
    "padded": LONG.replace(",", " , "),
    "declared separator": "sep=;\n" + LONG.replace(",", ";"),
    "decimal commas": "Scene;Object;COUNT\nkitchen;cup;1.204,0\nkitchen;pan;3,0\npark;cup;6\npark;dog;20\n",
    "thousands": LONG.replace("1204", '"1,204"'),
    "thousands by space": LONG.replace("1204", "1\u202f204"),
    "title": "Objects, by scene\nExported:,2024\n\n" + LONG,
    "title over semicolons": "Objects, by scene\nSurvey, spring\n" + LONG.replace(",", ";"),
    "blank rows": LONG.replace("\n", "\n,,\n\n"),
    "notes": LONG + "\nCounted in spring\nSource: survey, 2024\n",
    "joined files": LONG.replace("park,cup", "scene,object,count\npark,cup"),
    "repeated rows": LONG.replace("1204", "1200") + "kitchen,cup,4\n",
    "situation's case": LONG.replace("park,cup,6", "Park,cup,5\npark,cup,1"),
    "order, extras": "n,x,Object,Situation\n20,7,dog,park\n6,8,cup,park\n3,1,pan,kitchen\n1204,2,cup,kitchen\n",
    "write.csv": '"","scene","object","count"\n' + "".join(f'"{i}",{r}\n' for i, r in enumerate(ROWS.split(), 1)),
    "write.table": "scene,object,count\n" + "".join(f"{i},{r}\n" for i, r in enumerate(ROWS.split(), 1)),
    "grand total": LONG + "Total,,1233\n",
    "grand total as a word": LONG + ",Total,1233\n",
    "subtotals": LONG + "kitchen,Total,1207\npark,Total,26\nTotal,Total,1233\n",
    "pivot subtotals": LONG + "kitchen Total,,1207\npark Total,,26\nGrand Total,,1233\n",
    "wide": WIDE,
    "wide, no corner": WIDE.removeprefix("object"),
    "wide, title": "My table\n" + WIDE,
    "wide, write.table": '"kitchen" "park"\n"cup" 1204 6\n"pan" 3 0\n"dog" 0 20\n',
    "wide, blanks": WIDE.replace(",0", ","),
    "wide, blanks and no corner": WIDE.replace(",0", ",").removeprefix("object"),
    "wide, pivot_wider": WIDE.replace(",0", ",NA"),
    "wide, row numbers": ",object,kitchen,park\n1,cup,1204,6\n2,pan,3,0\n3,dog,0,20\n",
    "wide, identifiers": "ID,object,kitchen,park\n7,cup,1204,6\n8,pan,3,0\n9,dog,0,20\n",
    "wide, totals": "object,kitchen,park,Total\ncup,1204,6,1210\npan,3,0,3\ndog,0,20,20\nTotal,1207,26,1233\n",
    "wide, addmargins": ",kitchen,park,Sum\ncup,1204,6,1210\npan,3,0,3\ndog,0,20,20\nSum,1207,26,1233\n",
    "wide, empties": "object,kitchen,attic,park\ncup,1204,0,6\npan,3,0,0\nbat,0,0,0\ndog,0,0,20\n",
    "wide, two-row header": ",indoor,outdoor\n" + WIDE,
    "situations down": "scene,cup,pan,dog\nkitchen,1204,3,0\npark,6,0,20\n",
    "instances": "scene,object\n" + "".join(f"{s},{w}\n" * n for (w, s), n in SCENES.items()),
}

SAME_WORDS = {
    "clean": LIST,
    "no header": LIST.removeprefix("word,count\n"),
    "no header, 'word' first": "word\t12\ncount\t3\nthe\t1500\n",
    "no header, a title": "Word counts\nword 12\ncount 3\nthe 1500\n",
    "uniq -c": "   1500 the\n     12 word\n      3 count\n",
    "the only other column": LIST.replace("word,count", "Mot,Freq"),
    "a Series": LIST.removeprefix("word"),
    "statistics": "rank,Word,Frequency,length\n1,the,1500,3\n2,word,12,4\n3,count,3,5\n",
    "SUBTLEX-UK": "Spelling\tFreqCount\tLogFreq(Zipf)\tDomPoS\nthe\t1500\t7.5\tdet\nword\t12\t5\tn\ncount\t3\t4\tv\n",
    "parts of speech": "Word,Freq,Classe\nthe,1500,det\nword,12,noun\ncount,3,noun\n",
    "R's table": '"","Var1","Freq"\n"1","the",1500\n"2","word",12\n"3","count",3\n',
    "total": LIST + "TOTAL,1515\n",
    "source": LIST + "Source: our corpus, 2020\n",
    "signature": LIST + "\nCounted by Ann, 2020\n",
    "remark in the margin": "word,count,\nthe,1500,so many\nword,12,\ncount,3,\n",
    "comment": "# made by count.py\n" + LIST + "# the end\n",
    "codes": LIST + "xxx,40\n,7\nnever,0\n",
}


@pytest.mark.parametrize("form", SAME_SCENES)
def test_scenes_in_any_form(read, form):
    assert read(SAME_SCENES[form]) == SCENES


@pytest.mark.parametrize("form", SAME_WORDS)
def test_a_list_in_any_form(read, form):
    assert read(SAME_WORDS[form]) == WORDS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("scene,object,count\n", "is empty"),
        ("word,count\na,0\n", "no count above zero"),
        (LONG + "park,cat,-2\n", "line 6: the count -2 is negative"),
        (LONG + "park,cat,many\n", "line 6: the count 'many' is not a number"),
        (LONG + "park,cat,nan\n", "line 6: the count 'nan' is not"),
        (LONG + "park,cat,1e999\n", "line 6.*too large"),
        (LONG + "park,cat,\n", "line 6: the count is missing"),
        (LONG + "park,cat\n", "line 6: the count is missing"),
        (LIST + "cat\n", "line 5: the count is missing"),
        (LONG + ",cat,2\n", "line 6: the 'scene' cell is empty"),
        (LONG + 'park,"big\ncat",2\n\npark,rat,x\n', "line 9"),
        (LONG + "park,sofa, couch,2\n", "line 6: 4 cells under a header of 3"),
        ('scene,object,count\npark,"cat,2\n' + ROWS, "line 2: a quotation mark"),
        ("word,count\na,1,5\nb,2,5\n", "line 2: 3 cells"),
        ("word;count\na;1.204\nb;3\n", "line 2.*--decimal"),
        ("word\tcount\na\t1,204\nb\t3\n", "line 2.*--decimal"),
        ("word;count\na;1.5\nb;2.5\nc;3,5\n", "line 4.*decimal mark"),
        ("the,n/a\ncat,3\n", "cannot tell which column holds the words"),
        (WIDE + "cat,x,1\n", "line 5: the count 'x'"),
        (WIDE + "cat,1\n", "line 5: 2 cells"),
        ("object,kitchen,park\ncup,1,many\n", "'park' holds text"),
        ("object,kitchen,park,Total\ncup,1,2,9\ndog,1,1,2\n", "'Total' is not the sum"),
        ("object,kitchen,park,count\ncup,1,2,3\ndog,4,1,5\n", "--layout wide"),
        ("object,m,n,o\ncup,1,2,3\ndog,4,1,5\n", "--layout wide"),
        ("word,rank,Zipf\nthe,1,7.5\ncat,2,4.5\n", "--count-column"),
        ("Word,HitsPerThousand,SeqLen\nthe,40.5,12.5\ncat,2,4.5\n", "--count-column"),
        ("Word,wordRank,nSyll\nthe,1,1\ncat,2,1\n", "--count-column"),
        ("Word,SUBTLWF,SUBTLCD\nthe,40.5,12.5\ncat,2,4.5\n", "--count-column"),
        ("word,FREQ,count\nthe,900,8\ncat,9,4\n", "'count', 'FREQ' could be the counts"),
        ("scene,word,frequency,occurrences\na,the,90.5,8\na,cat,9,4\n", "could be the counts"),
        ("word,Zipf\nthe,7.5\ncat,4.5\n", "--count-column"),
        ("scene,object,area\npark,dog,40\n", "--count-column"),
        ("activity,word,count\nbath,duck,3\nmeal,duck,1\nmeal,cup,4\n", "--situation-column 'activity'"),
        ("Ort,Ding,Zahl\npark,dog,3\npark,cup,1\n", "--word-column"),
        ("word,count,count\na,1,2\n", "more than one column"),
        (ROWS, "no header"),
        (b"word,count\nthe,1\ncaf\xe9,2\n", "line 3: not utf-8 text.*--encoding"),
        (LIST.encode("utf-16-le"), "--encoding"),
    ],
)
def test_refusal_names_the_cause_and_logs_nothing(read, caplog, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
    assert not caplog.records


EXTRAS = "object,kind,kitchen,park,notes\ncup,a,1204,6,\npan,a,3,0,old\ndog,b,0,20,\n"
TURNED = ",cup,pan,dog\nkitchen,1204,3,0\npark,6,0,20\n"
SEEN = "scene,object,annotator\n" + "".join(f"{s},{w},Ann\n" * n for (w, s), n in SCENES.items())


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (WIDE.replace("object", "Ding"), {"word_column": "Ding"}, SCENES),
        (WIDE.replace("object", "Ding"), {"layout": "wide"}, SCENES),
        ("room" + TURNED, {"situation_column": "room"}, SCENES),
        (EXTRAS, {"layout": "wide"}, SCENES),
        (SEEN, {"layout": "instances"}, SCENES),
        (LONG.replace("count", "Zahl"), {"count_column": "Zahl"}, SCENES),
        (LIST.replace("word,count", "word,Anzahl"), {"count_column": "Anzahl"}, WORDS),
        (LIST.replace("word,count", "Wort,Anzahl"), {"word_column": "Wort", "count_column": "Anzahl"}, WORDS),
        ("Mot,Freq,Classe\nthe,1500,det\nword,12,noun\ncount,3,noun\n", {"word_column": "Mot"}, WORDS),
        ("word,freq,count\nthe,990099,1500\nword,7920.8,12\ncount,1980.2,3\n", {"count_column": "count"}, WORDS),
    ],
)
def test_a_header_that_leaves_doubt_is_refused_with_the_option_that_settles_it(read, text, options, expected):
    with pytest.raises(InputError) as refusal:
        read(text)
    for option in options:
        assert "--" + option.replace("_", "-") in str(refusal.value)
    assert read(text, **options) == expected


def test_a_wide_table_never_takes_row_numbers_for_its_words(read):
    text = ",Ding,kitchen,park\n1,cup,1204,6\n2,pan,3,0\n3,dog,0,20\n"
    for layout in (None, "wide"):
        with pytest.raises(InputError, match="'Ding' holds text"):
            read(text, layout=layout)
    assert read(text, word_column="Ding") == SCENES


def test_a_word_across_a_wide_table_may_be_named_like_a_column(read):
    text = "scene,cup,label\nkitchen,2,1\n"
    with pytest.raises(InputError, match="could name the rows"):
        read(text, layout="wide")
    assert read(text, layout="wide", situation_column="scene") == {("cup", "kitchen"): 2, ("label", "kitchen"): 1}


def test_options_settle_what_is_in_doubt(read):
    named = {"situation_column": "ort", "word_column": "DING", "count_column": "Zahl"}
    assert read("Ort,Ding,Zahl\n" + ROWS, **named) == SCENES
    assert read(LONG.replace("1204", "1.204"), decimal=",") == SCENES
    assert read(LONG.replace("1204", "1.204"), decimal=".")["cup", "kitchen"] == 1.204
    assert read(LONG.encode("utf-16"), encoding="utf-16") == SCENES
    assert read("thing,1,2\ncup,3,0\ndog,1,4\n", layout="wide") == {("cup", "1"): 3, ("dog", "1"): 1, ("dog", "2"): 4}
    assert read("scene,object,x\npark,dog,40\npark,dog,9\n", layout="instances") == {("dog", "park"): 2}
    assert read("word\na\nb\na\n", layout="instances") == {("a", "all"): 2, ("b", "all"): 1}
    pooled = {("cup", "all"): 1210, ("dog", "all"): 20}
    assert read(WIDE, pooled=True, min_count=20) == read(LONG, layout="list", min_count=4) == pooled


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"word_column": "lemma"}, "no column named 'lemma'"),
        ({"encoding": "klingon"}, "unknown encoding"),
        ({"layout": "tall"}, "unknown layout"),
        ({"decimal": ";"}, "--decimal"),
        ({"lemmatise": "klingon"}, "no lemmas"),
        ({"sheet": "a"}, "--sheet"),
        ({"min_count": -1}, "at least 0"),
        ({"min_count": 5000}, "no word is left"),
    ],
)
def test_bad_options(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read(LONG, **options)


def test_case_is_folded_and_lemmas_summed_before_rare_words_go(read):
    text = "word,count\nDog,1\ndog,2\ndogs,4\nmice,8\nmouse,16\nStraße,32\n"
    folded = {"dog": 3, "dogs": 4, "mice": 8, "mouse": 16, "straße": 32}
    assert read(text, fold_case=True, min_count=3) == {(word, "all"): n for word, n in folded.items()}
    lemmas = {("dog", "all"): 7, ("mouse", "all"): 24, ("straße", "all"): 32}
    assert read(text, fold_case=True, lemmatise="en", min_count=7) == lemmas


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ([["object", "kitchen", "park"], ["cup", 1, "=1+1"], ["dog", 2, 3]], 2),
        ([["object", "kitchen", "park"], ["cup", 1, "=1+1"], ["dog", 2, "=B3"]], 2),
        ([["word", "count"], ["cup", 1], ["=A2", 2]], 3),
        ([["word", "count"], ["cup", 1], ["=A2", "=B2"]], 3),
        ([["word", "count", "share"], ["cup", 1, "=B2/3"], ["dog", 2, "=B3/3"]], None),
    ],
)
def test_a_formula_without_a_value_is_refused_where_it_matters(tmp_path, rows, line):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["E2"].number_format = "0.0"  # a blank cell that the file lists
    book.save(path := tmp_path / "t.xlsx")
    if line is None:
        assert entries(read_counts(path)) == {("cup", "all"): 1, ("dog", "all"): 2}
    else:
        with pytest.raises(InputError, match=f"row {line}: a formula has no saved value"):
            read_counts(path)


def test_words_stay_words(read):
    words = ["null", "nan", "NA", "None", "true", "007", "7", "1e3", "#", "total", "all", "Bill", "bill", "猫", "a, b"]
    text = "word,count\n" + "".join(f'"{word}",{n}\n' for n, word in enumerate(words, 1))
    assert read(text) == {(word, "all"): n for n, word in enumerate(words, 1)}
    assert read("word,count\ncafe\u0301,1\ncaf\u00e9,2\n") == {("café", "all"): 3}
    assert read('the\t9\n"\t5\ncat\t2\n') == {("the", "all"): 9, ('"', "all"): 5, ("cat", "all"): 2}


@pytest.mark.parametrize("end", ["", "\n\n", "\nSource: survey\n", '\npark, "a, b",0\n', '\npark,"a\nb",0\n'])
def test_long_files_whether_regular_or_not(read, end):
    text = "Title\r\n\r\nscene,object,count\r\n" + "\r\n".join(f'park ,"w, {n}",{n}' for n in range(1, 901))
    assert read(text + end) == {(f"w, {n}", "park"): n for n in range(1, 901)}
    with pytest.raises(InputError, match="line 703: the count 'x'"):
        read(text.replace(",700", ",x") + end)


def test_tiny_probabilities(read):
    assert read("word,p\na,0.1\nb,1e-300\n") == {("a", "all"): 0.1, ("b", "all"): 1e-300}


def test_whatever_is_dropped_is_reported(read, caplog):
    read("A title\nword,count,length\nthe,9,3\nxxx,4,3\n,2,0\nnever,0,5\nrare,1,4\nTotal,16,\n", min_count=2)
    for part in ("A title", "'length'", "'xxx'", "without a name", "'never'", "'rare'", "'Total'"):
        assert part in caplog.text
    caplog.clear()
    read(LONG)
    assert not caplog.records


def test_which_way_a_table_with_a_blank_corner_runs_is_reported(read, caplog):
    assert read("scene" + TURNED) == read(WIDE) == SCENES
    assert not caplog.records
    read(TURNED)
    assert "read 'cup', 'pan', 'dog' as situations; if they are words" in caplog.text


def test_order_of_rows_does_not_reach_the_result(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"scene": rng.choice(list("xyz"), 500), "word": rng.choice(list("abcd"), 500)})
    frame["count"] = rng.random(500)
    frame.sample(frac=1, random_state=1).to_csv(tmp_path / "t.csv", index=False)
    one, other = read_counts(frame), read_counts(tmp_path / "t.csv")
    assert (one.words, one.situations) == (other.words, other.situations) == (tuple("abcd"), tuple("xyz"))
    assert one.matrix.data.tobytes() == other.matrix.data.tobytes()
    np.testing.assert_allclose(one.matrix.toarray(), frame.groupby(["word", "scene"])["count"].sum().unstack())


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("BZ2", bz2.compress), ("xz", lzma.compress)])
def test_compressed(read, monkeypatch, suffix, pack):
    assert read(pack(LONG.encode()), f"t.csv.{suffix}") == SCENES
    with pytest.raises(InputError, match="cannot be unpacked"):
        read(pack(LONG.encode())[:-12], f"t.csv.{suffix}")
    monkeypatch.setattr(limits, "TABLE_BYTES", 5000)
    with pytest.raises(InputError, match="too many bytes"):
        read(pack(LONG.encode() * 500), f"t.csv.{suffix}")


def test_zipped_on_a_mac(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", LONG)
        archive.writestr("__MACOSX/._t.csv", "\0")
    assert entries(read_counts(tmp_path / "t.zip")) == SCENES


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.mat", "t.xls", "t.zip", "t.xml", "t.cha"])
def test_a_file_that_is_not_what_its_name_says(read, tmp_path, name):
    with pytest.raises(InputError, match="no such file"):
        read_counts(tmp_path / name)
    with pytest.raises(InputError, match=name):
        read(LONG, name)


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet("Counts")
    for row in [[None, "Title"], [], [None, "word", "count"], [None, 7, 1.234], [None, 7, 2], [None, "null", "5"]]:
        sheet.append(row)
    sheet["B4"].number_format = "000"
    book.save(path := tmp_path / "t.xlsx")
    expected = {("007", "all"): 1.234, ("7", "all"): 2, ("null", "all"): 5}
    assert entries(read_counts(path)) == expected
    book.copy_worksheet(sheet)["C5"] = "two"
    book.save(path)
    with pytest.raises(InputError, match=r"several sheets.*--sheet"):
        read_counts(path)
    assert entries(read_counts(path, sheet="counts")) == expected
    with pytest.raises(InputError, match="sheet 'Counts Copy', row 5"):
        read_counts(path, sheet="Counts Copy")


def test_frames_and_parquet(tmp_path):
    long = pd.DataFrame([(s, w, n) for (w, s), n in SCENES.items()], columns=["scene", "object", "count"])
    wide = long.pivot(index="object", columns="scene", values="count")
    margins = long.pivot_table("count", "object", "scene", aggfunc="sum", margins=True)
    bare = wide.rename_axis(index=None, columns=None)
    for frame in (long, long[::-1], long.astype({"scene": "category"}), wide, wide.T, margins, bare):
        frame.to_parquet(tmp_path / "t.parquet")
        assert entries(read_counts(frame)) == entries(read_counts(tmp_path / "t.parquet")) == SCENES
    assert entries(read_counts(long.groupby(["scene", "object"])["count"].sum())) == SCENES
    assert entries(read_counts(pd.Series({"the": 1500, "word": 12, "count": 3}))) == WORDS
    assert entries(read_counts(pd.DataFrame([[1, 0], [2, 3]]))) == {("0", "0"): 1, ("1", "0"): 2, ("1", "1"): 3}
    with pytest.raises(InputError, match="row 2: the count is missing"):
        read_counts(long.assign(count=[1, None, 2, 3]))
    with pytest.raises(InputError, match="is empty"):
        read_counts(pd.DataFrame())


@pytest.mark.parametrize("make", [np.array, list, sparse.csr_matrix, sparse.coo_array])
def test_arrays_keep_their_order(make):
    rows = [[n, 0, 12 - n] for n in range(12)]
    counts = read_counts(make([*rows, [0, 0, 0]]))
    assert counts.matrix.toarray().tolist() == [[n, 12 - n] for n in range(12)]
    assert counts.words == tuple(f"word{n}" for n in range(12)) and counts.situations == ("situation0", "situation2")


@pytest.mark.parametrize("array", [[[1, -1]], [1, np.nan], [], [[0]], [[1], [1, 2]], ["a"], np.ones((2, 2, 2)), None])
def test_bad_arrays(array):
    with pytest.raises(InputError):
        read_counts(array)


NAMES = st.sampled_from(["=1+1", "'=1", "-", "@a", "'cause", 'say "hi"', "a;b", "a, b", "007", "NA", "x\ny", "é", "1"])
VALUES = st.sampled_from([1.234, 5, 1500, 1e22]) | st.floats(1e-300, 1e9)


@given(st.dictionaries(st.tuples(NAMES, NAMES), VALUES, min_size=1))
def test_written_counts_read_back_and_hold_no_formula(tmp_path_factory, tally):
    write_counts(gather_pairs(tally), path := tmp_path_factory.mktemp("written") / "t.csv")
    assert entries(read_counts(path)) == tally
    assert not pd.read_csv(path, dtype=str, na_filter=False).stack().str.match("[=+@-]").any()


def test_childes_counts(real):
    path = real("childes/childes_english.csv")
    table = pd.read_csv(path, keep_default_na=False).query("word not in ['', 'xxx', 'yyy', 'www']")
    expected = {(word, "all"): n for word, n in zip(table.word, table.word_count, strict=True)}
    assert len(expected) == 45_594 and entries(read_counts(path)) == expected


def test_ade20k_long_and_wide(real, tmp_path):
    counts = read_counts(path := real("ade20k/scene_object.csv"))
    assert counts.matrix.shape == (2565, 1072) and counts.matrix.sum() == 405_250
    pd.read_csv(path).pivot(index="object", columns="scene", values="count").to_csv(tmp_path / "wide.csv")
    assert entries(read_counts(tmp_path / "wide.csv")) == entries(counts)
