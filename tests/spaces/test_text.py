import tracemalloc
import unicodedata
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from wampimuk.base.errors import InputError
from wampimuk.spaces.matrices import multiply, svd_basis, unit, weigh
from wampimuk.spaces.text import cooccurrence
from wampimuk.spaces.text.space import TextSpace, build_text_space, find_sentences, import_text_space
from wampimuk.spaces.text.tokens import Tokeniser, split_words


def topical(lines, seed=0):
    """Each line draws on one of five topics, whose words are a0 to a7, b0 to b7 and so on."""
    rng = np.random.default_rng(seed)
    for topic in rng.choice(list("abcde"), lines):
        yield " ".join(["the", *(f"{topic}{i}" for i in rng.integers(8, size=6)), f"z{rng.integers(3)}"])


CORPUS = list(topical(600))


def count_by_hand(lines, words, window):
    counts = np.zeros((len(words), len(words)))
    for tokens in map(str.split, lines):
        for i, word in enumerate(tokens):
            for j, other in enumerate(tokens):
                if abs(i - j) <= window and word != other and word in words and other in words:
                    counts[words.index(word), words.index(other)] += 1
    return counts


def test_labels_survive_tokenising():
    line = "Saws saw; he can't open the CANS under 2 maple trees in the café"
    assert [w for w in Tokeniser().lemmas(line) if w] == ["saw", "see", "open", "maple", "tree", "café"]
    protected = Tokeniser(protect=["Saw", "can", "Maple tree"])
    assert [w for w in protected.lemmas(line) if w] == ["saw", "saw", "can", "open", "can", "maple_tree", "café"]
    assert Tokeniser(lemmatise=False).lemmas("The dogs") == ["", "dogs"]


@pytest.mark.parametrize("window", [1, 3, 20])
def test_counts_match_an_enumeration_across_chunks(window, monkeypatch):
    monkeypatch.setattr(cooccurrence, "_CHUNK", 100)
    spool = cooccurrence.Spool(CORPUS[:80], Tokeniser(lemmatise=False), BytesIO())
    words = sorted(spool.frequencies)[2:]
    np.testing.assert_array_equal(spool.count(words, window).toarray(), count_by_hand(CORPUS[:80], words, window))
    assert spool.frequencies["z1"] == " ".join(CORPUS[:80]).count("z1")


def test_weightings_by_hand():
    counts, shares = csr_array(np.array([[6, 2, 0]], np.float32)), np.array([0.25, 0.5, 0.25])
    for name, expected in {
        "ppmi": [np.log(3), 0, 0],
        "lmi": [6 * np.log(3), 0, 0],
        "root": [0.75**0.5, 0.5, 0],
    }.items():
        assert weigh(counts, shares, name).toarray()[0] == pytest.approx(expected)


def test_products_and_svd_match_numpy():
    rng = np.random.default_rng(0)
    sparse = random_array((300, 5000), density=0.02, rng=rng, dtype=np.float32, format="csr")
    right, left = rng.random((5000, 70), np.float32), rng.random((300, 70), np.float32)
    np.testing.assert_allclose(multiply(sparse, right), sparse @ right, rtol=1e-4)
    np.testing.assert_allclose(multiply(sparse.T.tocsr(), left), sparse.T @ left, rtol=1e-4)
    decaying = csr_array(sparse.toarray() / np.arange(1, 301, dtype=np.float32)[:, None])
    np.testing.assert_allclose(
        svd_basis(decaying, 20)[1], np.linalg.svd(decaying.toarray(), compute_uv=False)[:20], 1e-3
    )


def test_the_default_is_centred_ppmi_with_square_roots_of_the_singular_values():
    space = build_text_space(CORPUS, dimensions=5, window=3, lemmatise=False)
    counts = count_by_hand(CORPUS, space.words, 3)
    ppmi = np.log(np.maximum(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)), 1))
    left, values, _ = np.linalg.svd(ppmi)
    vectors = unit(left[:, :5] * np.sqrt(values[:5]))
    expected = unit(vectors - vectors.mean(axis=0))
    np.testing.assert_allclose(space.vectors @ space.vectors.T, expected @ expected.T, atol=1e-3)


@pytest.mark.parametrize("weighting", ["lmi", "ppmi"])
def test_the_space_is_the_truncated_svd_of_the_weighted_counts(weighting):
    space = build_text_space(
        CORPUS, weighting=weighting, power=1, centre=False, dimensions=5, window=3, lemmatise=False
    )
    counts = count_by_hand(CORPUS, space.words, 3)
    pmi = np.log(np.maximum(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0)), 1))
    left, values, _ = np.linalg.svd(pmi * counts if weighting == "lmi" else pmi)
    expected = unit(left[:, :5] * values[:5])
    np.testing.assert_allclose(space.vectors @ space.vectors.T, expected @ expected.T, atol=1e-3)


def test_the_papers_route_gives_a_word_its_own_vector_from_all_its_sentences(tmp_path):
    built = build_text_space(CORPUS, dimensions=9, window=3, power=0.5, centre=True, lemmatise=False)
    built.save(tmp_path / "text.npz")
    space = TextSpace.load(tmp_path / "text.npz")
    sentences = find_sentences(CORPUS, ["b3"], count=1000)["b3"]
    assert sorted(sentences) == sorted(line for line in CORPUS if "b3" in line)
    np.testing.assert_allclose(space.embed("b3", sentences, "counts"), built.lookup("B3")[0], atol=1e-5)
    with pytest.raises(InputError, match="already exists"):
        built.save(tmp_path / "text.npz")


@pytest.mark.parametrize("method", ["alacarte", "counts", "sum"])
def test_a_new_word_lands_in_its_topic(method):
    space = build_text_space(CORPUS, dimensions=6, weighting="ppmi", exclude=["c1"], lemmatise=False)
    assert "c1" not in space
    assert {word[0] for word, _ in space.neighbours(space.embed("c1", ["The c1 c2, c5 z0."], method), 7)} == {"c"}
    assert not space.embed("c1", ["the c1 is unheard of"], method).any()


def test_sentence_vectors_add_up_and_ignore_the_words_own_vector():
    space = build_text_space(CORPUS, dimensions=6, lemmatise=False)
    rows = space.sentence_vectors("a1", ["a1 b2 b3", "c4 a1"])
    np.testing.assert_allclose(unit(rows.sum(axis=0)), space.embed("dax", ["dax b2 b3", "c4 dax"]), atol=1e-6)


def test_a_la_carte_undoes_what_a_plain_sum_gets_wrong():
    """Nouns stand only beside verbs, so a sum of a noun's contexts is a verb."""
    rng = np.random.default_rng(0)
    lines = [f"n{k}x{rng.integers(6)} v{k}x{rng.integers(6)}" for k in rng.integers(3, size=900)]
    space = build_text_space(lines, dimensions=6, weighting="ppmi", lemmatise=False)
    nearest = {m: space.neighbours(space.embed("dax", ["dax v1x0"], m), 1)[0][0][:2] for m in ("alacarte", "sum")}
    assert nearest == {"alacarte": "n1", "sum": "v1"}


def test_rare_labels_are_kept_and_absent_ones_named(caplog):
    space = build_text_space([*CORPUS, "a1 can a2"], words=10, protect=["can", "wampimuk"], lemmatise=False)
    assert len(space.words) == 11 and "can" in space
    assert "wampimuk" in caplog.text
    with pytest.raises(InputError, match="'wampimuk'"):
        space.lookup(["can", "wampimuk"])


def test_memory_does_not_follow_the_corpus(monkeypatch):
    monkeypatch.setattr(cooccurrence, "_CHUNK", 5000)
    build_text_space(CORPUS, lemmatise=False)
    peaks = []
    for repeats in (2, 40):
        tracemalloc.start()
        build_text_space((line for _ in range(repeats) for line in CORPUS), dimensions=5, lemmatise=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_sentences_are_sampled_uniformly():
    lines = [f"dax {i}." for i in range(5)]
    firsts = [find_sentences(lines, ["dax"], count=2, seed=seed)["dax"][0] for seed in range(4000)]
    assert np.unique(firsts, return_counts=True)[1] == pytest.approx([800] * 5, abs=70)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    "words",
    [
        "काम कम कीमा ज़रा",  # Hindi
        "ข้าว ขาว ข่าว น้ำ",  # Thai
        "பல் பால் கொடு",  # Tamil
        "סֵפֶר סַפָּר ג׳ירפה תנ״ך",  # Hebrew  # noqa: RUF001
        "كَتَبَ كُتُب",  # Arabic
        "نامه\u200cای ශ්\u200dරී അവന്\u200d",  # joiners in Persian, Sinhala and Malayalam  # noqa: RUF001
        "ọ̀rẹ́ việt 한국 がき",
    ],
)
def test_marks_stay_in_their_words(tmp_path, words, form):
    whole, written = unicodedata.normalize("NFC", words).split(), unicodedata.normalize(form, words)
    assert sorted(build_text_space([written + "।"], lemmatise=False).words) == sorted(whole)
    path = tmp_path / "marks.vec"
    path.write_text("".join(f"{word} 1 {i}\n" for i, word in enumerate(written.split())), encoding="utf-8")
    vectors = import_text_space(path).lookup(whole)
    assert vectors[:, 1] / vectors[:, 0] == pytest.approx(range(len(whole)))


def test_what_is_no_part_of_a_spelling():
    text = "Ele\u00adphant \u200fİzmir \ufb01sh \uff24og กิน\u200bข้าว end\u200c \u0301"
    assert split_words(text) == ["elephant", "izmir", "fish", "dog", "กิน", "ข้าว", "end"]


def test_hindi_has_whole_lemmas():
    assert Tokeniser("hi").lemmas("लड़के रोटी") == ["लड़का", "रोटी"]


def test_a_stored_space_keeps_its_tokeniser(tmp_path):
    TextSpace.load(Path(__file__).parents[1] / "stored/space-1-hindi/text.npz").save(tmp_path / "old.npz")
    old = TextSpace.load(tmp_path / "old.npz")
    # As the release that stored it gave.
    assert old.words[old.find("कमला")] == "कमल" and "मीठा आम" in old
    assert old.embed("नया फूल", ["नया फूल पानी रोटी"]) == pytest.approx([0.97353, 0.07978, -0.06403, 0.2044], abs=1e-4)
    TextSpace.load(Path(__file__).parents[1] / "stored/space-2/text.npz").save(tmp_path / "new.npz")
    new = TextSpace.load(tmp_path / "new.npz")
    assert new.embed("फूल", ["फूल कमला पानी"])[:2] == pytest.approx([0.17277, -0.81139], abs=1e-4)
    assert new.words[new.find("कमला")] == "कमला"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("kept", "lost"),
    [("bill", "Bill"), ("Oslo", "oslo."), ("e\u0301te\u0301", "Été"), ("ёж", "ЁЖ"), ("Cat", "cat\u00a0")],
)
def test_the_plainest_spelling_gives_the_vector(tmp_path, caplog, kept, lost, order):
    path = tmp_path / "cased.vec"
    path.write_text("\n".join([f"{lost} 1 0", f"{kept} 0 1"][::order]), encoding="utf-8")
    assert import_text_space(path).lookup([kept]).tolist() == [[0, 1]]
    assert repr(lost) in caplog.text


def test_imported_vectors(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("U.S. 9 9\nDog 0 1\ndog 3 4\ncat 4 3\n, 1 1\ncar -1 0\n")
    space = import_text_space(path)
    assert space.neighbours("DOG", 3)[1:] == [("cat", pytest.approx(0.96)), ("car", pytest.approx(-0.6))]
    pairs = [("dog", "cat", 9), ("dog", "car", 1), ("cat", "car", 2), ("dog", "degu", 5)]
    assert space.correlation(pairs) == (pytest.approx(0.5), 3)
    with pytest.raises(InputError, match="no counts"):
        space.embed("dax", ["a dax and a dog"], "counts")
    taught = import_text_space(path, corpus=["dog car", "cat car"] * 5)
    assert taught.neighbours(taught.embed("dax", ["dax car"]), 4)[-1][0] == "car"


@pytest.mark.parametrize(
    ("corpus", "options", "cause"),
    [
        (["the of and"], {}, "0 content words"),
        (["dog", "cat"], {}, "share a line"),
        (CORPUS, {"weighting": "tfidf"}, "unknown weighting"),
        (CORPUS, {"window": 0}, "window must be at least 1"),
        (CORPUS, {"words": 10**9}, "words must be at most"),
        (CORPUS, {"language": "klingon"}, "no lemmas for the language"),
    ],
)
def test_refusals(corpus, options, cause):
    with pytest.raises(InputError, match=cause):
        build_text_space(corpus, **options)
