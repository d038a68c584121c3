"""Corpora of utterances and gold lexicons, as people write them."""

import gzip

import pandas as pd
import pytest

from wampimuk import InputError
from wampimuk.datasets.talk.gold import read_gold
from wampimuk.datasets.talk.utterances import read_utterances, words_in

BLOCKS = "look a dog\nDOG BALL\n\nwhere is it\n\n\nit's a ball\nBALL\n\nall gone now\n"
TABLE = "utterance,objects\nlook a dog,dog ball\nwhere is it,\nit's a ball,ball\nall gone now,\n"
READ = [("look a dog", "DOG BALL"), ("where is it", ""), ("it's a ball", "BALL"), ("all gone now", "")]
SAME = {
    "plain.txt": BLOCKS,
    "windows.txt": "\ufeff" + BLOCKS.replace("\n", " \r\n"),
    "comments.txt": "# Session 1\n" + BLOCKS.replace("DOG BALL", "DOG BALL DOG #end").replace("look a", "look # a"),
    "table.csv": TABLE,
    "table.txt": TABLE.replace(",", "\t"),
    "old-mac.csv": TABLE.replace("\n", "\r"),
    "titled.csv": "Our corpus\n\n" + TABLE.replace(",", ";").replace("utterance", "Utterance") + "\nSource: us, 2020\n",
    "from-r.csv": TABLE.replace(",\n", ",NA\n"),
    "joined.csv": TABLE.replace("it's", "utterance,objects\nit's"),
    "typed.csv": TABLE.replace("look a dog,dog ball", '"Look, a dog!",dog; ball.').replace("'", "\u2019"),
}


def written(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


def plain(source):
    return [(" ".join(each.words), " ".join(each.objects)) for each in read_utterances(source)]


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_writing_a_corpus_reads_alike(tmp_path, name):
    assert plain(written(tmp_path, name, SAME[name])) == READ


def test_an_emoji_leaves_no_invisible_word():
    assert words_in("किताब \U0001f469\u200d\U0001f4bb \u2764\ufe0f it's") == ["किताब", "it's"]


def test_frames_workbooks_and_compressed_files(tmp_path):
    frame = pd.DataFrame(READ, columns=["utterance", "objects"])
    frame.to_excel(tmp_path / "corpus.xlsx", index=False)
    (tmp_path / "corpus.txt.gz").write_bytes(gzip.compress(BLOCKS.encode()))
    lists = frame.assign(objects=frame["objects"].str.split())
    assert plain(frame) == plain(lists) == plain(tmp_path / "corpus.xlsx") == plain(tmp_path / "corpus.txt.gz") == READ


@pytest.mark.parametrize(
    ("cells", "objects", "note"),
    [
        (["teddy bear, cup", "teddy bear"], [["TEDDY BEAR", "CUP"], ["TEDDY BEAR"]], "each of these is one"),
        (["cup pan", "pan, cup", "cup dog"], [["CUP", "PAN"], ["PAN", "CUP"], ["CUP", "DOG"]], "spaces part"),
    ],
)
def test_spaces_among_commas_get_a_note(cells, objects, note, caplog):
    assert [each.objects for each in read_utterances(pd.DataFrame({"utterance": "a", "objects": cells}))] == objects
    assert note in caplog.text


def test_a_folder_has_groups_cues_and_referents(tmp_path):
    written(tmp_path, "A10.csv", "`,utt,objects.present,objects.referred,kid.eyes\nx,a pig,pig dog,pig,mom dog\n")
    written(tmp_path, "A9.csv", "family,utt,objects,gaze\nSmith,a,car,\n,b,car,car\n")
    written(tmp_path, "README.txt", "One\ntwo\nthree")
    assert [each[2:] for each in read_utterances(tmp_path)] == [
        ("Smith", [], {"gaze": []}),
        ("Smith", [], {"gaze": ["CAR"]}),
        ("A10", ["PIG"], {"kid.eyes": ["MOM", "DOG"]}),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "a dog\nDOG\na cat\nCAT\n", "line 3: a blank line should follow"),
        ("a.txt", "a dog\nDOG\n\nthe dog\n\nDOG\n", "line 6: these objects have no utterance"),
        ("a.txt", "a dog\n\nthe dog\n", "no utterance with objects"),
        ("a.txt", "", "no utterance with objects"),
        ("a.csv", "utterance,object\na dog,dog\n", "no column is named 'objects'"),
        ("a.csv", "utterance,objects\noh, a dog,dog\nhi,dog\n", "line 2: 3 cells under a header of 2"),
    ],
)
def test_a_corpus_that_cannot_be_read_says_why(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_utterances(written(tmp_path, name, text))


@pytest.mark.parametrize(
    "text",
    [
        "dog DOG\ndoggy DOG\nball BALL\n",
        "# the gold pairs\r\nDog\tdog\r\n\r\ndoggy  DOG\r\nball\tBALL\r\ndog\tDOG",
        "dog,dog\ndoggy,dog\nball,ball\n",
        "Our lexicon\nObject;Word;Coder\ndog;dog;A\ndog;doggy;B\nball;ball;A\n",
    ],
)
def test_every_way_of_writing_a_gold_lexicon_reads_alike(tmp_path, text):
    pairs = [("dog", "DOG"), ("doggy", "DOG"), ("ball", "BALL")]
    assert read_gold(written(tmp_path, "gold.txt", text)) == read_gold(dict(pairs)) == pairs


@pytest.mark.parametrize("line", ["ball", "big bird BIRD"])
def test_a_gold_line_is_a_word_and_an_object(tmp_path, line):
    with pytest.raises(InputError, match="line 3: a gold pair is one word and its object"):
        read_gold(written(tmp_path, "gold.txt", f"dog DOG\ncat CAT\n{line}\n"))


def test_the_real_corpora(real):
    rollins, fm = read_utterances(real("situated/rollins.txt")), read_utterances(real("situated/fm"))
    assert (len(rollins), len({word for each in rollins for word in each.words})) == (680, 460)
    assert len({name for each in rollins for name in each.objects}) == 30
    assert len(read_gold(real("situated/rollins_gold.txt"))) == 34
    assert (len(fm), len({each.group for each in fm}), {len(each.cues) for each in fm}) == (4763, 24, {5})


def objects_in(*cells):
    return [each.objects for each in read_utterances(pd.DataFrame({"utterance": "look", "objects": cells}))]


@pytest.mark.parametrize(
    ("two", "one"),
    [
        ('c("dog", "hat")', "dog"),
        ('c("dog", NA, "hat")', 'c("dog")'),
        ("c(dog, hat)", "c(dog)"),
        ('list("dog", "hat")', 'list("dog")'),
        ("('dog', 'hat')", "('dog',)"),
        ("{'dog', 'hat'}", "{dog}"),
        ("['dog' 'hat']", "['dog', nan]"),
        ('["dog","hat"]', '["dog", null]'),
        ("[np.str_('dog'), np.str_('hat')]", "[np.str_('dog')]"),
    ],
)
def test_lists_as_programs_write_them(two, one):
    assert objects_in(two, one) == [["DOG", "HAT"], ["DOG"]]


@pytest.mark.parametrize(
    "none", ["nan", "NaN", "NULL", "null", "<NA>", "None", "character(0)", "c()", "list()", "set()", "[]", "['']"]
)
def test_marks_for_no_objects(none):
    assert objects_in("dog hat", none) == [["DOG", "HAT"], []]


def test_a_quoted_name_is_whole():
    assert objects_in("['toy car']", "toy car", '["mum\'s hat", 7]') == [["TOY CAR"], ["TOY CAR"], ["MUM'S HAT", "7"]]


def test_a_whole_number_is_one_object_however_written():
    assert objects_in("7 10", "7.0", "[7.00, 7.5]", "c(10, 70)") == [["7", "10"], ["7"], ["7", "7.5"], ["10", "70"]]
    assert read_gold({"dog": "7.0"}) == [("dog", "7")]


def test_programs_marks_among_utterances_and_groups():
    frame = pd.DataFrame({"utterance": ['c("a", "dog")', "NA", "na"], "objects": "dog", "family": ["1", "NA", "1.0"]})
    found = [(each.words, each.group) for each in read_utterances(frame)]
    assert found == [(["a", "dog"], "1"), ([], "1"), (["na"], "1")]
