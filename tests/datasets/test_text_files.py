"""Corpora, captions, word vectors and norms."""

import bz2
import gzip
import lzma
import struct
import zipfile

import pytest

from wampimuk.base import limits
from wampimuk.base.errors import InputError
from wampimuk.datasets.people.norms import read_concreteness, read_similarities
from wampimuk.datasets.people.wordbank import read_wordbank
from wampimuk.datasets.text.captions import read_captions
from wampimuk.datasets.text.corpus import read_lines, split_sentences
from wampimuk.datasets.text.vectors import read_vectors

TEXT = "\ufeffA café.\r\n\r\nTwo dogs".encode()


@pytest.fixture
def file(tmp_path):
    def write(content, name="file.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "pack"), [("a", bytes), ("a.GZ", gzip.compress), ("a.bz2", bz2.compress), ("a.xz", lzma.compress)]
)
def test_a_corpus_may_be_compressed(file, name, pack):
    assert list(read_lines(file(pack(TEXT), name))) == ["A café.", "Two dogs"]


def test_a_folder_or_zip_of_texts(file, tmp_path):
    file("one", "a.txt"), file(b"\0", ".DS_Store")
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("x/1.txt", "two")
        archive.writestr("x/2.txt", "three")
    assert list(read_lines(tmp_path)) == ["one", "two", "three"]


def test_an_endless_line_is_cut_between_words(file, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 16)
    lines = list(read_lines(file("wampimuk degu " * 50)))
    assert " ".join(lines).split() == ["wampimuk", "degu"] * 50
    assert max(map(len, lines)) <= 32


def test_a_corpus_that_is_not_text_is_refused(file):
    for content in ("café".encode("latin-1"), "dog".encode("utf-16-le")):
        with pytest.raises(InputError, match="not UTF-8"):
            list(read_lines(file(content)))
    with pytest.raises(InputError, match="cut short"):
        list(read_lines(file(lzma.compress(TEXT)[:-20], "a.xz")))


def test_sentences():
    assert split_sentences('It is 3.5 m. "Is it?" Yes!') == ["It is 3.5 m.", '"Is it?"', "Yes!"]
    assert split_sentences("घर है। 猫だ。犬だ。") == ["घर है।", "猫だ。", "犬だ。"]


@pytest.mark.parametrize(
    "content",
    [
        "a b.jpg#0\tA dog, wet\na b.jpg#1\tTwo\n",
        'image,caption\r\na b.jpg,"A dog, wet"\r\n,\r\na b.jpg,Two',
        "image_name| number| comment\na b.jpg| 0| A dog, wet\na b.jpg| 1| Two",
    ],
)
def test_captions(file, content):
    assert read_captions(file(content)) == {"a b.jpg": ["A dog, wet", "Two"]}


@pytest.mark.parametrize("heading", ["", "3 2\n"])
def test_glove_and_word2vec(file, heading):
    path = file(heading + "dog 1 -2.5 \n. . . 0 1e-1\nnan 3 4\n")
    words, vectors = read_vectors(path)
    assert words == ["dog", ". . .", "nan"]
    assert vectors.ravel() == pytest.approx([1, -2.5, 0, 0.1, 3, 4])
    assert read_vectors(path, 1)[0] == ["dog"]


@pytest.mark.parametrize("heading", ["", "3 2\n"])
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("space", ["\u00a0", "\u3000", "\u2028", "\x85"])
def test_a_vector_for_a_kind_of_space(file, heading, place, space):
    names = ["owl", "hen"]
    names.insert(place, space)
    words, vectors = read_vectors(file(heading + "\n".join(f"{name} {i} 7" for i, name in enumerate(names))))
    assert (words, vectors.tolist()) == (names, [[0, 7], [1, 7], [2, 7]])


def binary(end=b"", heading=b"3 2\n"):
    """The second vector's bytes are spaces and new lines, and the last word is cut inside a character."""
    rows = [(b"dog", struct.pack("<2f", 1, -2.5)), ("काम".encode(), b" \n \n\n \n "), ("ёж".encode()[:3], bytes(8))]
    return heading + b"".join(word + b" " + numbers + end for word, numbers in rows)


@pytest.mark.parametrize("end", [b"", b"\n"])
@pytest.mark.parametrize(("name", "pack"), [("a.bin", bytes), ("a.w2v", bytes), ("a.bin.gz", gzip.compress)])
def test_binary_word2vec(file, end, name, pack):
    path = file(pack(binary(end)), name)
    words, vectors = read_vectors(path)
    assert words == ["dog", "काम", "ё"]
    assert vectors.tolist() == [[1, -2.5], list(struct.unpack("<2f", b" \n \n\n \n ")), [0, 0]]
    assert read_vectors(path, 1)[0] == ["dog"]


@pytest.mark.parametrize(
    "content",
    [
        "sun-n moon-n 4.5\nnan cat 1\n",
        "MEN ratings\n\nword1;word2;score\nSun;Moon;4,5\n;;\nnan;cat;1",
        "sun moon 4,5\nnan cat 1,0\n",
        '"sun","moon","4.5"\nnan,cat,1',
        "word1\tword2\tPOS\tSimLex999\nsun\tmoon\tN\t4.5\nnan\tcat\tN\t1",
    ],
)
def test_similarities(file, content):
    assert read_similarities(file(content)) == [("sun", "moon", 4.5), ("nan", "cat", 1)]


def test_concreteness(file):
    assert read_concreteness(file("Norms\nBigram,WORD,Conc.M\n1,ice cream,5\n0,null,1.5")) == {
        "ice cream": 5,
        "null": 1.5,
    }
    assert read_concreteness(file("\tWord\tBigram\tConc.M\n0\tdog\t0\t4,5\n1\t\t0\t2\n")) == {"dog": 4.5}


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_vectors, "a 1 2\nb 1\n", "'b 1' should be a word and 2 numbers"),
        (read_vectors, "a 1 2\nb 1 2 3\n", "'b 1 2 3' should be"),
        (read_vectors, "a 1 2\nb 1 nan\n", "should be"),
        (read_vectors, "5 2\na 1 2\n", "cut short"),
        (read_vectors, "2 2\na 1 2\n7 1", "'7 1' should be"),
        (read_vectors, binary()[:-1], "promises 3 words, and it has 2"),
        (read_vectors, binary(heading=b"2 2\n"), "more than the 2 vectors"),
        (read_vectors, b"\xba\x16\x4f\x2f\x0c\0\0\0", "the .vec file"),
        (read_vectors, "", "no word vectors"),
        (read_captions, "a.jpg\tA dog\nand its ball", "'and its ball' should be"),
        (read_captions, "just text", "no captions"),
        (read_similarities, "a b 1\nc d\n", "'c d' should be"),
        (read_similarities, "word1,word2,raters,mean\na,b,20,1.5\n", "head it 'score'"),
        (read_concreteness, "word,age\na,1\n", "Conc.M"),
    ],
)
def test_refusals(file, read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(file(content))


def test_the_real_files(real):
    assert len(read_similarities(real("norms/men.txt"))) == 3000
    assert len(read_concreteness(real("norms/concreteness.tsv"))) == 39_954
    assert sum(map(len, read_captions(real("flickr8k/Flickr8k.lemma.token.txt")).values())) == 5 * 8091


@pytest.mark.parametrize("ages", ["16,20,24", "X16,X20,X24", "16.0,2.0E+01,24 months"])
def test_wordbanks_ages_however_they_are_headed(file, ages):
    found = read_wordbank(file(f"definition,{ages}\ndog,0.1,0.5,\ncup,,0.1,0.5\n"))
    assert found["children"].tolist() == pytest.approx([20, 24])
