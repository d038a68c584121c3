"""The headers of a table of bounding boxes, in which a row is one object and the numbers say where it is."""

import re
from collections.abc import Sequence

from wampimuk.datasets.tables.cells import key

LABELS = (
    *("label name", "class name", "category name", "class label", "tag name", "class", "category", "tag", "name"),
    *("class id", "category id", "label id", "cls"),
)
"""What annotation tools call the column of objects, best first."""

_PREFIX = r"(?:b?box|bndbox|boundingbox|bb|rect|roi)?"
_PLACE = r"min|max|[0-4]|[tb][lr]|c|center|centre|mid|start|end|left|right|top|bottom|topleft|bottomright"
_COORDINATE = re.compile(
    rf"{_PREFIX}(?:[xy](?:{_PLACE})?|(?:{_PLACE})[xy]|left|right|top|bottom|w|h|width|height)(?:px|norm)?"
    r"|b?box[0-4]"
)
_ALSO_A_SITUATION = re.compile(r"[xy]\d|left|right|top|bottom")
_WHOLE_BOX = ("bbox", "bndbox", "boundingbox")


def box_columns(header: Sequence[str]) -> list[int]:
    """The places of the columns that are named like a box, or like one of its coordinates."""
    return [at for at, name in enumerate(header) if _COORDINATE.fullmatch(key(name)) or key(name) in _WHOLE_BOX]


def is_box(names: Sequence[str]) -> bool:
    """Whether the columns that `box_columns` found are enough to give a whole box."""
    return len(names) >= 4 or any(key(name) in _WHOLE_BOX for name in names)


def could_be_situations(names: Sequence[str]) -> bool:
    """Whether all these coordinates have names that a wide table's situations might have, as X1 and top are."""
    return all(_ALSO_A_SITUATION.fullmatch(key(name)) for name in names)
