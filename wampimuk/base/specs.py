"""The `name:key=value,...` notation for generators, agents and learners."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from wampimuk.base.errors import InputError, check_choice

T = TypeVar("T")


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """Split "zipf:words=100,exponent=1.5" into its name and options."""
    name, _, rest = spec.partition(":")
    options: dict[str, Any] = {}
    for item in filter(str.strip, rest.split(",")):
        key, equals, text = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"{item.strip()!r} in {spec!r} should have the form key=value")
        key = key.replace("-", "_")
        if key in options:
            raise InputError(f"{spec!r} gives {key} twice")
        options[key] = _value(text)
    return name.strip(), options


def _value(text: str) -> bool | int | float | str:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return {"true": True, "false": False}.get(text.lower(), text)


def build(name: str, maker: Callable[..., T], options: dict[str, Any], *given: Any) -> T:
    """Call `maker(*given, **options)`, refusing an option that it does not have. `lambda` is `lambda_` there."""
    parameters = list(inspect.signature(maker).parameters.values())[len(given) :]
    names = {"lambda" if each.name == "lambda_" else each.name: each.name for each in parameters}
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        for key in options:
            check_choice(f"option of {name}", key, names)
    return maker(*given, **{names.get(key, key): value for key, value in options.items()})
