import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from wampimuk.analysis.reports.page import Page
from wampimuk.analysis.wordbank import match_items, wordbank_section
from wampimuk.base.errors import InputError
from wampimuk.datasets.people.wordbank import read_wordbank


def test_the_long_export_and_ages_before_the_survey(tmp_path):
    halfway = {"mommy*": -3, "ball": 12, "dog": 20, "if": 33}
    rows = [
        (f"item_{n}", "word", item, "toys", item, age, 50, expit(0.1 * (age - half)))
        for age in range(16, 31)
        for n, (item, half) in enumerate(halfway.items())
    ]
    rows += [("item_9", "complexity", "two shoe / two shoes", "", "", age, 50, age / 40) for age in (16, 30)]
    names = "item_id,item_kind,item_definition,category,uni_lemma,age,n_children,prop_produces"
    table = pd.DataFrame(rows, columns=names.split(","))
    table.drop(6).to_csv(path := tmp_path / "long.csv", index=False)
    found = read_wordbank(path)
    assert found["item"].tolist() == list(halfway) and set(found["class"]) == {"nouns"}
    assert found["children"].tolist() == pytest.approx([16, 16, 20, 33])
    assert found["earlier"].tolist() == [True, True, False, False]
    pd.concat([table, table[:1]]).to_csv(path, index=False)
    with pytest.raises(InputError, match="line 64: a second share"):
        read_wordbank(path)


def test_a_stored_age_of_zero_is_drawn_as_earlier(tmp_path):
    ages = {"children": [0.0, 17, 20, 22, 25], "months": [1.0, 2, 3, 4, 5], "frequency": 0.2}
    wordbank_section(page := Page(tmp_path, "Ages"), pd.DataFrame({"agent": "passive", "class": "other", **ages}))
    assert "triangle" in page.write().read_text(encoding="utf-8")


def test_compounds_match_however_joined_and_the_rest_is_reported(caplog):
    items = ["playground", "uh oh", "teddybear", "night night", "well", "yak", "can (a/b)", "can (c)", "flat"]
    norms = pd.DataFrame({"item": items, "children": [*[20] * 8, np.nan]})
    words = ["play+ground", "uhoh", "Uh-oh", "teddy_bear", "night+night", "we'll", "well", "can", "flat"]
    assert match_items(norms, words)["words"].tolist() == [[0], [1, 2], [3], [4], [6]]
    for part in ("lacks: 'yak'", "spelling: 'can (a/b)', 'can (c)'", "with age: 'flat'"):
        assert part in caplog.text


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("bon/ne", "bon"),
        ("gentil/le", "gentil"),
        ("heureux/se", "heureux"),
        ("doux/ce", "doux"),
        ("blanc/he", "blanc"),
        ("dernier/ère", "dernier"),
        ("fou/lle", "fou"),
        ("petit / e", "petit"),
        ("bonito/a", "bonito"),
        ("mio/a/i/e", "mio"),
        ("Lehrer/-in", "lehrer"),
        ("большой/ая", "большой"),
        ("beau/belle", "beau belle"),
        ("le/la/les", "le la les"),
        ("vous/tu", "vous tu"),
        ("moi/me", "moi me"),
        ("inside/in", "inside in"),
        ("soda/pop", "soda pop"),
        ("a/an", "a an"),
        ("小狗/狗", "小狗 狗"),
        ("はな\uff08花\uff09", "はな"),
        ("ママ\uff0fおかあさん\uff01", "ママ おかあさん"),
        ("鸡【动物】", "鸡"),
        ("¿dónde?", "dónde"),
    ],
)
def test_the_words_of_an_item(item, words):
    fillers = ["one", "two", "three", "four"]
    endings = ["ne", "le", "se", "ce", "he", "ère", "lle", "e", "a", "i", "in", "ая", "花"]
    world = list(dict.fromkeys([*fillers, *endings, *words.split()]))
    matched = match_items(pd.DataFrame({"item": [item, *fillers], "children": 20}), world)
    assert {world[k] for k in matched["words"][0]} == set(words.split())


def test_every_languages_categories_have_wordbanks_classes(tmp_path, caplog):
    function_words = "prepositions", "articles", "states", "directions", "classifiers", "Final Particles", "numbers"
    classes = dict.fromkeys(function_words, "function words")
    classes |= {"outside": "nouns", "descriptive_words (adjectives)": "adjectives", "Food & Drink": "nouns"}
    classes |= {"descriptive_words (adverbs)": "other", "places": "other", "animaux": "other"}
    table = pd.DataFrame({"definition": list(classes), "category": list(classes), "16": 0.2, "30": 0.8})
    table.to_csv(path := tmp_path / "items.csv", index=False)
    assert read_wordbank(path)["class"].tolist() == list(classes.values())
    assert caplog.text.strip().endswith("their class is 'other': 'animaux'")
