"""Wordbank's table of the share of children who say each word at each age (Frank et al. 2017)."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.base.progress import log
from wampimuk.datasets.tables.cells import key
from wampimuk.datasets.tables.columns import listed, read_columns

# The categories of every language's checklist by lexical class, as in Wordbank's raw_data/categories.csv.
_CLASSES = {
    "nouns": "animals vehicles toys food_drink clothing body_parts household furniture_rooms outside",
    "verbs": "action_words",
    "adjectives": "descriptive_words descriptive_words_(adjectives)",
    "function words": (
        "pronouns question_words locations quantifiers helping_verbs connecting_words prepositions articles states "
        "directions classifiers final_particles verb_endings verb_modifiers numbers"
    ),
    "other": (
        "sounds places people games_routines games routines time_words outside_places descriptive_words_(adverbs) "
        "locations_quantities_adverbs mental other unknown"
    ),
}
CLASSES = tuple(_CLASSES)

_AGE = re.compile(r"(?i)x?(\d+(?:[.,]\d+)?(?:e\+?\d+)?)(?: ?months?)?")  # R writes 16 as X16


def read_wordbank(path: Path, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Each item's `item`, `class`, and `children`: the age in months at which half of them say it.

    That age is where a line through the shares' logits, weighted by their precision, crosses zero. Where it crosses
    before the youngest age surveyed, that age is given and `earlier` is true. It is NaN if the share does not rise.
    """
    wanted = {"definition": ["item_definition", "word"], "category": [], "age": [], "item_id": ["num_item_id"]}
    wanted |= {"prop_produces": ["produces", "prop", "proportion"], "item_kind": [], "measure": []}
    columns = read_columns(path, wanted, optional=list(wanted)[1:], encoding=encoding)
    labels = ("definition", "category", "item_id", "item_kind", "measure")
    rows = pd.DataFrame({name: columns[name].text if name in columns else "" for name in labels})
    if long := "age" in columns and "prop_produces" in columns:
        said = rows["item_kind"].isin(["", "word"]) & rows["measure"].isin(["", "produces"])
        rows = rows.assign(age=columns["age"].numbers())[said]
    ages = {name: float(found[1].replace(",", ".")) for name in columns if (found := _AGE.fullmatch(name))}
    if (rows["age"].nunique() if long else len(ages)) < 2:
        raise InputError(
            f"{path} needs a column for each age in months, headed 16, 17 and so on, or the columns age and "
            "prop_produces with several ages"
        )
    shares = np.column_stack([columns[n].numbers(allow_missing=True) for n in (["prop_produces"] if long else ages)])
    if (wrong := (shares < 0) | (shares > 1)).any():
        where = columns["definition"].where(int(wrong.any(axis=1).argmax()))
        raise InputError(f"{where}: a share of children lies from 0 to 1, not at {shares[wrong][0]:g}")
    shares, months = shares[rows.index], np.array(list(ages.values()))
    if long:
        if (again := rows.duplicated()).any():
            where = columns["age"].where(int(again.idxmax()))
            raise InputError(f"{where}: a second share for this item and age; keep one form, language and group")
        item = rows.groupby(list(labels), sort=False).ngroup()
        wide = rows.assign(item=item, share=shares[:, 0]).pivot(index="item", columns="age", values="share")
        rows, shares, months = rows[~item.duplicated()], wide.to_numpy(), wide.columns.to_numpy()

    p = np.clip(np.nan_to_num(shares, nan=0.5), 0.005, 0.995)
    logits, weights = np.log(p / (1 - p)), p * (1 - p) * ~np.isnan(shares)
    with np.errstate(invalid="ignore", divide="ignore"):
        weights /= weights.sum(axis=1, keepdims=True)
        middle, level = weights @ months, (weights * logits).sum(axis=1)
        offsets = months - middle[:, None]
        slopes = (weights * offsets * logits).sum(axis=1) / (weights * offsets**2).sum(axis=1)
        halfway = np.where((slopes > 1e-9) & ((weights > 0).sum(axis=1) > 1), middle - level / slopes, np.nan)

    kinds = _classes(rows["category"].tolist(), path)
    found = pd.DataFrame({"item": rows["definition"].tolist(), "class": kinds})
    return found.assign(children=np.maximum(halfway, months.min()), earlier=halfway < months.min())


def _classes(categories: list[str], path: Path) -> list[str]:
    classes = {key(category): name for name, each in _CLASSES.items() for category in each.split()}
    if unknown := [each for each in dict.fromkeys(categories) if each and key(each) not in classes]:
        log.warning(f"{path}: these categories are not Wordbank's, so their class is 'other': {listed(unknown, 20)}")
    return [classes.get(key(category), "other") for category in categories]
