"""A learner as a value: its parameters, new learners with others, and one object given to several environments.

As in scikit-learn, a learner's parameters are its constructor's arguments, each kept in an attribute of the same name.
"""

import copy
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from wampimuk.base.errors import InputError, check_choice, check_number
from wampimuk.base.specs import build, label

L = TypeVar("L")

NAMED_CHOICES = {"strongest": 0.0, "proportional": 1.0}
CHOICE_KEYS = "choice", "lapse"  # any learner takes these, besides its own parameters

_IN_ENVIRONMENT = "_in_environment"


def checked_choice(settings: Mapping[str, Any]) -> dict[str, float]:
    """Those of CHOICE_KEYS that are set, as numbers."""
    found = {key: settings[key] for key in CHOICE_KEYS if settings.get(key) is not None}
    choice = found.get("choice")
    if isinstance(choice, str) and choice.replace(".", "", 1).isdecimal():
        found["choice"] = float(choice)
    elif isinstance(choice, str):
        found["choice"] = NAMED_CHOICES[check_choice("choice", choice.lower(), NAMED_CHOICES)]
    return {key: check_number(key, value, 0, 1 if key == "lapse" else 1e6) for key, value in found.items()}


def own_choice(learner: Any) -> dict[str, float]:
    """What the learner was given of CHOICE_KEYS."""
    return dict(getattr(learner, "choice_settings", {}))


def construct(maker: Callable[..., L], settings: Mapping[str, Any], name: str | None = None) -> L:
    """Make a learner from its own parameters and its choice rule's."""
    arguments = dict(settings)
    own = inspect.signature(maker).parameters
    choosing = checked_choice({key: arguments.pop(key) for key in CHOICE_KEYS if key in arguments and key not in own})
    learner: Any = build(name or label(maker), maker, arguments)
    if choosing:
        learner.choice_settings = choosing
    return learner


def get_params(learner: Any) -> dict[str, Any]:
    """The arguments that make the same learner again. `lambda_` is `lambda` here, as in a spec."""
    found = {}
    for name, argument in inspect.signature(type(learner)).parameters.items():
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            continue
        kept_as = [each for each in (name, f"_{name}") if hasattr(learner, each)]
        if not kept_as:
            raise InputError(
                f"{label(learner)} does not keep its argument {name} as an attribute, so the object cannot be made "
                "again with other parameters: keep it, or pass the class"
            )
        found[spec_name(name)] = getattr(learner, kept_as[0])
    return found | own_choice(learner)


def spec_name(argument: str) -> str:
    return "lambda" if argument == "lambda_" else argument


def clone(learner: L, **changes: Any) -> L:
    """A new learner of the same class that has learned nothing, with the same parameters but for `changes`.

    Those may include `choice` and `lapse`. The object's own `traits`, and any attribute of its class that was set on
    it, are set on the clone too.
    """
    made = construct(type(learner), get_params(learner) | {spec_name(key): value for key, value in changes.items()})
    for name, value in getattr(learner, "__dict__", {}).items():
        is_setting = name == "traits" or (hasattr(type(learner), name) and name not in ("memory", "choice_settings"))
        if is_setting and name not in vars(made):
            setattr(made, name, value)
    return made


def twin(learner: L) -> L:
    """An object for one environment to keep. It shares the learner's attributes until that is used elsewhere."""
    if not hasattr(learner, "__dict__"):
        return copy.deepcopy(learner)
    detach(learner)
    made = copy.copy(learner)
    vars(made)[_IN_ENVIRONMENT] = True
    show(made, learner)
    return made


def show(living: Any, learner: Any) -> None:
    """Let the object that a user holds show an environment's twin of it, so that it can be inspected."""
    if hasattr(learner, "__dict__"):
        learner.__dict__ = vars(living)


def detach(learner: Any) -> None:
    """Call before a learner object is used anew: if it shows an environment's twin, it gets attributes of its own."""
    attributes = getattr(learner, "__dict__", {})
    if _IN_ENVIRONMENT in attributes:
        percepts = attributes.get("percepts")  # large, and never changed
        copies = {id(learner): learner, id(percepts): percepts}
        learner.__dict__ = {name: _copied(each, copies) for name, each in attributes.items() if name != _IN_ENVIRONMENT}


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    try:
        return copy.deepcopy(value, copies)
    except Exception:  # such as a lock or an open file, which the two then share
        return value
