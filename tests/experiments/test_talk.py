"""`lexicon`, and a corpus as the source of `simulate`."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array
from scipy.stats import chisquare

import wampimuk
from wampimuk.engine.sources.corpus import Corpus
from wampimuk.experiments.talk.tuning import best_cut, make_folds
from wampimuk.registry import make_learner

# By counts: dog and ball have their objects; "the" has DOG twice; "a" and cup tie; "hello" has nothing.
ROWS = [("the dog", "dog ball"), ("a ball", "ball cup"), ("hello", ""), ("the dog", "dog cup"), ("ball", "ball dog")]
TINY = pd.DataFrame([*ROWS, ("cup", "cup dog")], columns=["utterance", "objects"])
GOLD = {"dog": "dog", "ball": "ball", "cup": "cup"}


@pytest.fixture
def files(tmp_path):
    TINY.to_csv(tmp_path / "tiny.csv", index=False)
    (tmp_path / "gold.txt").write_text("dog DOG\nball BALL\ncup CUP\nzebra ZEBRA\n")
    return tmp_path / "tiny.csv", "--gold", tmp_path / "gold.txt"


def test_a_corpus_worked_on_paper(cli, files, caplog):
    found = cli("lexicon", *files, "--learner", "cooccurrence", "--learner", "fast", "--json").json()["learners"]
    own = found["cooccurrence"]
    assert sorted(own["pairs"]) == [["ball", "BALL"], ["dog", "DOG"], ["the", "DOG"]]
    assert [own[key] for key in ("precision", "recall", "f", "f_low", "runs")] == [2 / 3, 2 / 4, 4 / 7, None, 1]
    assert [found["fast"][key] for key in ("precision", "recall")] == [1, 3 / 4]
    assert "never occurs count as missed: 'zebra ZEBRA'" in caplog.text
    assert "nothing in view: 1 of 6, the first being 'hello'" in caplog.text
    lines = [line.split() for line in cli("lexicon", *files, "--learner", "cooccurrence").out.splitlines()]
    assert ["cooccurrence", "3", "0.667", "0.500", "0.571"] in lines and ["DOG", "dog", "the"] in lines


def test_without_gold_or_without_a_lexicon():
    assert sorted(wampimuk.lexicon(TINY, "cooccurrence").pairs("cooccurrence"))[0] == ("ball", "BALL")
    empty = wampimuk.lexicon(TINY, "referential", gold=GOLD)
    assert empty.pairs("referential") == [] and empty.summary()[["precision", "f"]].to_numpy().tolist() == [[0, 0]]
    assert wampimuk.lexicon(TINY, "referential").sections()[1][1] == (["object", "words"], [])


def test_a_word_may_have_two_objects():
    corpus = pd.DataFrame([("pair", "sock shoe"), ("hat", "hat")] * 3, columns=["utterance", "objects"])
    gold = pd.DataFrame({"word": ["pair", "pair"], "object": ["sock", "shoe"]})
    found = wampimuk.lexicon(corpus, "referential:cut=1", gold=gold)
    assert found.summary()[["precision", "recall"]].to_numpy().tolist() == [[2 / 3, 1]]
    assert found.tables["pairs"]["score"].tolist() == pytest.approx([3 * math.log(0.8 * 2 + 0.2)] * 3)
    with pytest.raises(wampimuk.InputError, match="'pair' has 2 objects"):
        wampimuk.simulate(corpus, gold=gold)


class First:
    """Takes the first object that it is shown, and notes the chance draw and the words of each run."""

    def __init__(self):
        self.draws, self.heard = [], []

    def reset(self, setting, rng):
        self.draws.append(rng.random())
        self.heard.append([])

    def learn(self, trials):
        self.heard[-1] += trials.words[:, 0].tolist()
        return trials.objects[:, [0] * trials.words.shape[1]]


def test_the_order_of_the_objects_tells_nothing_and_the_interval_is_right():
    corpus = pd.DataFrame({"utterance": list("abcdefgh"), "objects": [f"{each} x y z" for each in "abcdefgh"]})
    (row,) = wampimuk.lexicon(corpus, First(), gold={w: w for w in "abcdefgh"}, runs=400).summary().to_dict("records")
    assert row["f"] == pytest.approx(1 / 4, abs=0.025)
    assert (row["f_high"] - row["f_low"]) / 2 == pytest.approx(1.966 * math.sqrt(3 / 16 / 8 / 400), rel=0.1)


def test_the_final_runs_are_not_those_searched_on():
    wampimuk.lexicon(TINY, learner := First(), gold=GOLD, tune=True, folds=0, runs=10)
    assert len(set(learner.draws)) == len(learner.draws) == 12


def test_the_best_cut_is_the_best_of_all():
    rng = np.random.default_rng(0)
    for _ in range(200):
        scores, right = np.sort(rng.integers(-3, 9, 12)) / 3, rng.random(12) < 0.4

        def f(cut, scores=scores, right=right):
            return 2 * (right & (scores > cut)).sum() / ((scores > cut).sum() + 14)

        best, cut = best_cut(scores, right, 14)
        assert best == f(cut) == max(f(each - 0.01) for each in scores)


def test_a_held_out_word_has_no_say_in_its_own_cut():
    # Each word is always with one object, so its score is its count. Of the gold words, only "rare" scores under 3.
    counts = {"dog": 5, "cat": 6, "pig": 7, "the": 3, "rare": 1}
    corpus = pd.DataFrame([(w, w) for w in Counter(counts).elements()], columns=["utterance", "objects"])
    gold = {word: word for word in counts if word != "the"}
    found = wampimuk.lexicon(corpus, "cooccurrence", gold=gold, tune=True, folds=4)
    source = Corpus(corpus, gold)
    fold = dict(zip(source.gold.words, make_folds(source, 4, 0).words, strict=True))
    assert sorted(fold[word] for word in gold) == [1, 2, 3, 4]
    kept = set()
    for word in counts:
        others = {each: count for each, count in counts.items() if fold[each] != fold[word]}
        cuts = [
            (low + high) / 2 for low, high in zip([0, *sorted(others.values())], sorted(others.values()), strict=False)
        ]
        lexicons = {cut: {each for each in others if others[each] > cut} for cut in cuts}
        cut = max(cuts, key=lambda cut: len(lexicons[cut] & set(gold)) / (len(lexicons[cut]) + 3))
        kept |= {word} if counts[word] > cut else set()
    (row,) = found.summary().to_dict("records")
    assert "rare" not in kept and row["held_out_f"] == 2 * len(kept & set(gold)) / (len(kept) + 4) < row["f"] == 8 / 9
    assert "chosen on the gold" in found.describe() and "F, tuned on the gold" in repr(found)


def test_what_a_spec_sets_is_not_tuned():
    specs = ["referential:cut=0.1", "referential:epsilon=0.5"]
    fixed_cut, fixed_epsilon = wampimuk.lexicon(TINY, specs, gold=GOLD, tune=True).settings["learners"].values()
    assert {each["cut"] for each in (fixed_cut, *fixed_cut["fold_choices"])} == {0.1}
    assert fixed_epsilon["spec"] == f"referential:epsilon=0.5,cut={fixed_epsilon['cut']:g}"


def test_cues_weigh_the_objects():
    corpus = pd.DataFrame({"utterance": ["it"], "objects": "a b c", "gaze": "a b mom", "mom.hands": "a"})

    def weights(**given):
        found = wampimuk.simulate(corpus, gold={"it": "a"}, runs=1, record=True, **given).tables["trials"].iloc[0]
        return [weight for _, weight in sorted((found[f"object_{k}"], found.get(f"weight_{k}")) for k in (1, 2, 3))]

    assert weights() == pytest.approx([1, 1 / 3, 1 / 9])
    assert weights(cues="Mom Hands=2,gaze=0.1") == weights(cues={"mom.hands": 2, "gaze": 0.1})
    assert weights(cues="mom.hands=2,gaze=0.1") == pytest.approx([0.2, 0.1, 1])
    assert weights(cues="none") == [None] * 3
    assert wampimuk.lexicon(corpus, "cooccurrence").pairs("cooccurrence") == [("it", "A")]
    assert wampimuk.lexicon(corpus, "cooccurrence", cues="none").pairs("cooccurrence") == []


def test_a_cue_is_judged_on_families_that_it_was_not_fitted_on():
    # Gaze is on the referent in one family, and off it in the other. Hands are right three times in four in both.
    rows = [(family, "it", "a b", "a", gaze, hands) for family, gaze in ("xa", "yb") for hands in "aaab" * 25]
    corpus = pd.DataFrame(rows, columns=["family", "utterance", "objects", "referent", "gaze", "hands"])
    cues = wampimuk.lexicon(corpus).tables["cues"].set_index("cue")
    assert cues["accuracy"].to_dict() == {"chance": 0.5, "gaze": 0, "hands": 0.75, "all together": 0}
    assert cues["factor"][["gaze", "hands"]].tolist() == pytest.approx([1, 3], rel=0.002)
    assert "nothing is held out" in wampimuk.lexicon(corpus[:100]).sections()[-1][0]


def test_simulate_plays_a_corpus_in_order_and_censors_at_its_end(cli, files, caplog):
    def times(*flags):
        found = cli("simulate", *files, "--learner", "cooccurrence", "--runs", 1, "--json", *flags).json()
        return found["agents"]["none"]["times"], found["settings"]["options"]["max_trials"]

    assert times("--coverage", 0.3) == ([4], 6)
    assert times("--coverage", 0.6) == ([5], 6)
    assert times() == ([None], 6) and times("--passes", 3, "--max-trials", 1e6) == ([None], 18)
    assert "left out of the coverage: 'zebra ZEBRA'" in caplog.text


def test_each_pass_of_each_run_is_shuffled_afresh():
    corpus, learner = pd.DataFrame({"utterance": list("abc"), "objects": "x y"}), First()
    settings = {"gold": {"a": "x"}, "shuffle": True, "passes": 2, "trials": 6, "runs": 720}
    wampimuk.simulate(corpus, learner=learner, **settings)
    orders = Counter(map(tuple, learner.heard))
    assert all(sorted(each[:3]) == sorted(each[3:]) == [0, 1, 2] for each in orders)
    assert len(orders) == 36 and chisquare(list(orders.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("lexicon CORPUS --tune", "tuning needs a gold lexicon"),
        ("lexicon CORPUS --learner fast", "needs a gold lexicon"),
        ("lexicon CORPUS --gold CORPUS", "a gold pair is one word and its object"),
        ("lexicon CORPUS --gold GOLD --folds 2", "held-out figure of --tune"),
        ("lexicon CORPUS --gold GOLD --tune --folds 4", "folds must be at most 3"),
        ("lexicon CORPUS --cues gaze", "unknown cue 'gaze'"),
        ("lexicon CORPUS --cues gaze=much", "cues takes all, none or"),
        ("lexicon missing.txt", "no such file"),
        ("simulate CORPUS", "is a corpus of utterances, which needs a gold lexicon"),
        ("simulate zipf --shuffle", "shuffle is for a corpus"),
        ("simulate CORPUS --gold GOLD --trials 7", "ends after 6 trials"),
        ("simulate CORPUS --gold GOLD --agent optimal", "takes no agent"),
    ],
)
def test_mistakes(refusal, files, arguments, cause):
    assert cause in refusal(*({"CORPUS": files[0], "GOLD": files[2]}.get(each, each) for each in arguments.split()))


def test_a_gold_lexicon_the_wrong_way_round_is_refused():
    with pytest.raises(wampimuk.InputError, match="no gold pair has its word and its object in the corpus"):
        wampimuk.lexicon(TINY, gold={"dog": "doggy"})


def test_results_are_stored_reported_and_exported(tmp_path):
    gold = GOLD | {"the": "=<b>x</b>"}
    found = wampimuk.lexicon(TINY, ["cooccurrence", "pursuit:gamma=0.5"], gold=gold, tune=True, runs=5, out=tmp_path)
    loaded = wampimuk.load_results(tmp_path)
    pd.testing.assert_frame_equal(loaded.summary(), found.summary())
    assert loaded.pairs("cooccurrence") == found.pairs("cooccurrence")
    assert "=&lt;B&gt;X" in wampimuk.report(tmp_path, overwrite=True).read_text()
    assert "'=<B>X" in wampimuk.export(tmp_path, table="pairs").read_text()
    assert len(pd.read_csv(wampimuk.export(tmp_path))) == 6


def test_the_first_stored_version_opens():
    stored = wampimuk.load_results(Path(__file__).parent.parent / "stored" / "lexicon-1")
    assert stored.summary()["f"].tolist() == [2 / 3] and len(stored.pairs("cooccurrence")) == 3


def both_ways(learner):
    counts = learner.associations()
    totals = counts.sum(axis=1)[counts.row] * counts.sum(axis=0)[counts.col]
    return coo_array((counts.data**2 / totals, counts.coords))


def test_rollins(real):
    corpus, gold = real("situated/rollins.txt"), real("situated/rollins_gold.txt")
    tuned = wampimuk.lexicon(corpus, ["pursuit", "referential"], gold=gold, tune=True, runs=40)
    f = tuned.summary().set_index("learner")["f"]
    assert f["pursuit"] >= 0.39 and f["referential"] >= 0.48
    specs = [own["spec"] for own in tuned.settings["learners"].values()]
    assert wampimuk.lexicon(corpus, specs, gold=gold, runs=40).summary()["f"].tolist() == f.tolist()

    # The figures of the public code, paynesa/locating-word-referents.
    theirs = wampimuk.lexicon(corpus, "propose-verify:alpha=1", gold=gold).summary().iloc[0]
    assert (theirs["precision"], theirs["f"]) == pytest.approx((0.036, 0.067), abs=0.005)

    # These two were worked out apart, from plain counts at every cut.
    counting = make_learner("cooccurrence")
    assert wampimuk.lexicon(corpus, counting, gold=gold, tune=True).summary()["f"][0] == pytest.approx(0.176, abs=5e-4)
    counting.traits, counting.cut = wampimuk.LearnerTraits(deterministic=True, scores=both_ways, cut="cut"), 0
    assert wampimuk.lexicon(corpus, counting, gold=gold, tune=True).summary()["f"][0] == pytest.approx(0.361, abs=5e-4)


def test_fm(cli, real):
    cues = cli("lexicon", real("situated/fm"), "--json").json()["cues"]
    found = [round(cues[name]["accuracy"], 3) for name in ("chance", "kid.eyes", "mom.eyes", "mom.hands")]
    assert found == [0.559, 0.806, 0.732, 0.716] and cues["all together"]["low"] > 0.806


def test_pursuit_counts_each_token_and_its_lexicon_is_cut_at_theta():
    rows = [("dog dog dog dog dog", "dog"), *((f"w{k}", f"o{k}") for k in range(15))]
    corpus = pd.DataFrame(rows, columns=["utterance", "objects"])
    strength = 1 - 0.98**5
    pairs = wampimuk.lexicon(corpus, "pursuit", runs=1).tables["pairs"]
    assert pairs["word"].tolist() == ["dog"]  # a word heard once has a share of 0.021 / 0.036
    assert pairs["score"].item() == pytest.approx((strength + 0.001) / (strength + 16 * 0.001))
    assert len(wampimuk.lexicon(corpus, "pursuit:theta=0.5", runs=1).tables["pairs"]) == 16
