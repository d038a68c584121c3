"""The one error that means "the input is wrong", and checks that raise it."""

import difflib
import math
from collections.abc import Iterable
from numbers import Real


class InputError(ValueError):
    """A mistake in a file or a setting. The message is one line that names the cause."""


def check_choice(what: str, value: object, choices: Iterable[str]) -> str:
    """Return `value` if it is one of `choices`."""
    names = list(choices)
    if isinstance(value, str) and value in names:
        return value
    close = difflib.get_close_matches(str(value), names, n=1)
    hint = f"did you mean {close[0]!r}? " if close else ""
    listed = f"choose from {', '.join(names)}" if names else "there are none to choose from"
    raise InputError(f"unknown {what} {value!r}: {hint}{listed}")


def check_number(what: str, value: object, low: float = 0, high: float = math.inf) -> float:
    """Return `value` if it is a finite number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{what} must be a number, not {value!r}")
    if float(value) < low:
        raise InputError(f"{what} must be at least {low:,}, not {value}")
    if float(value) > high:
        raise InputError(f"{what} must be at most {high:,}, not {value}")
    return float(value)


def check_whole(what: str, value: object, low: int = 1, high: float = math.inf) -> int:
    """Return `value` if it is a whole number from `low` to `high`; 1e6 counts as whole."""
    number = check_number(what, value, low, high)
    if not number.is_integer():
        raise InputError(f"{what} must be a whole number, not {value}")
    return value if isinstance(value, int) else int(number)


def check_fraction(what: str, value: object, *, allow_one: bool = False) -> float:
    """Return `value` if it lies above 0 and below 1 (or at 1, with `allow_one`)."""
    number = check_number(what, value, -math.inf)
    if not (0 < number < 1 or (allow_one and number == 1)):
        raise InputError(f"{what} must be above 0 and {'at most' if allow_one else 'below'} 1, not {value}")
    return number
