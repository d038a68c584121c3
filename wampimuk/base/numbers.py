"""How numbers are written for people."""

import math
from numbers import Integral, Real


def show(value: object) -> str:
    """A table cell: six significant figures, whole trials with commas, and a dash for what is missing."""
    if value is None:
        return "-"
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return f"{value:,}"
    number = float(value)
    if math.isnan(number):
        return "-"
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e15 else f"{number:,.6g}"
