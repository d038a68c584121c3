"""Wordbank's table of the share of children who say each word at each age (Frank et al. 2017)."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from wampimuk.base.errors import InputError
from wampimuk.datasets.columns import read_columns

# The checklist's categories in Wordbank's lexical classes. The rest, such as people, sounds and routines, are "other".
_CLASSES = {
    "nouns": "animals vehicles toys food_drink clothing body_parts household furniture_rooms",
    "verbs": "action_words",
    "adjectives": "descriptive_words",
    "function words": "pronouns question_words locations quantifiers helping_verbs connecting_words",
}
CLASSES = (*_CLASSES, "other")

_AGE = re.compile(r"(?i)x?(\d+(?:[.,]\d+)?(?:e\+?\d+)?)(?: ?months?)?")  # R writes 16 as X16


def read_wordbank(path: Path, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Each item's `item`, `class`, and `children`: the age in months at which half of them say it.

    That age is where a line through the shares' logits, weighted by their precision, crosses zero, or else 0. It is NaN
    for an item whose share does not rise.
    """
    wanted = {"definition": ["item_definition", "word"], "category": []}
    columns = read_columns(path, wanted, optional=["category"], others=True, encoding=encoding)
    ages = {name: float(found[1].replace(",", ".")) for name in columns if (found := _AGE.fullmatch(name))}
    if len(ages) < 2:
        raise InputError(f"{path} needs a column for each age in months, headed 16, 17 and so on")
    shares = np.column_stack([columns[name].numbers(allow_missing=True) for name in ages])
    if (wrong := (shares < 0) | (shares > 1)).any():
        where = columns["definition"].where(int(wrong.any(axis=1).argmax()))
        raise InputError(f"{where}: a share of children lies from 0 to 1, not at {shares[wrong][0]:g}")

    months, p = np.array(list(ages.values())), np.clip(np.nan_to_num(shares, nan=0.5), 0.005, 0.995)
    logits, weights = np.log(p / (1 - p)), p * (1 - p) * ~np.isnan(shares)
    with np.errstate(invalid="ignore", divide="ignore"):
        weights /= weights.sum(axis=1, keepdims=True)
        middle, level = weights @ months, (weights * logits).sum(axis=1)
        offsets = months - middle[:, None]
        slopes = (weights * offsets * logits).sum(axis=1) / (weights * offsets**2).sum(axis=1)
        halfway = np.where(
            (slopes > 1e-9) & ((weights > 0).sum(axis=1) > 1), np.maximum(middle - level / slopes, 0), np.nan
        )

    items = columns["definition"].text
    classes = {category: name for name, categories in _CLASSES.items() for category in categories.split()}
    categories = columns["category"].text if "category" in columns else [""] * len(items)
    kinds = [classes.get(category.lower().replace(" ", "_"), "other") for category in categories]
    return pd.DataFrame({"item": items, "class": kinds, "children": halfway})
