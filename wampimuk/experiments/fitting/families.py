"""A learner with some of its parameters left open."""

import copy
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from wampimuk import registry
from wampimuk.agents.learners.choice import KEYS, carried, checked
from wampimuk.base.errors import InputError, check_number
from wampimuk.base.specs import build, label, parse_spec
from wampimuk.base.specs import parameters as parameters_of
from wampimuk.envs.learner import learner_traits

Bounds = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Family:
    spec: Any  # a name, a class or an object
    bounds: Bounds  # of the open parameters
    given: Mapping[str, Any]  # the parameters that the spec sets

    def make(self, **parameters: float) -> Any:
        """The learner that has these values for its open parameters."""
        if isinstance(self.spec, str):
            return registry.make_learner(_extended(self.spec, parameters, ""))
        kind = self.spec if isinstance(self.spec, type) else type(self.spec)
        if not parameters and kind is not self.spec:
            return self.spec
        settings = {**self.given, **parameters}
        own = inspect.signature(kind).parameters
        choosing = {name: settings.pop(name) for name in KEYS if name in settings and name not in own}
        if kind is self.spec:
            learner = build(label(kind), kind, settings)
        else:
            learner = copy.copy(self.spec)  # which keeps whatever was put on the object after it was made
            build(label(kind), learner.__init__, settings)
        if choosing or carried(learner):
            learner._choosing = checked(choosing)
        return learner

    def example(self) -> Any:
        """A typical member. The default may not be one: `accumulator` is deterministic only as it comes."""
        return self.make(**{name: (low + high) / 2 for name, (low, high) in self.bounds.items()})

    def defaults(self) -> dict[str, float]:
        """Of the open parameters, where the learner shows them."""
        shown = parameters_of(self.make())
        return {name: shown[name] for name in self.bounds if isinstance(shown.get(name), Real)}

    def named(self, parameters: Mapping[str, float]) -> str:
        """What `--learner` takes for the learner with these parameters. With none, a class has its bare name."""
        if isinstance(self.spec, str):
            return _extended(self.spec, parameters, ".6g")
        if not parameters:
            return label(self.spec)
        kind = self.spec if isinstance(self.spec, type) else type(self.spec)
        return _extended(_extended(f"{kind.__module__}:{kind.__name__}", self.given, ""), parameters, ".6g")


def _extended(spec: str, parameters: Mapping[str, Any], style: str) -> str:
    if not parameters:
        return spec
    settings = ",".join(f"{name}={value:{style}}" for name, value in parameters.items())
    return spec + ("," if "=" in spec else ":") + settings


def make_family(spec: Any, bounds: Mapping[str, Any], search: bool) -> Family:
    """Open every parameter that has bounds, the learner's own or those given, unless the spec sets it.

    An object sets those of its parameters that differ from their defaults.
    """
    learner = registry.make_learner(spec)
    if bounds and not search:
        raise InputError("bounds need a search, so they cannot go with --no-search")
    wanted = {**learner_traits(learner).bounds, **bounds} if search else {}
    if isinstance(spec, str):
        given = parse_spec(":" + spec.rpartition(":")[2])[1] if "=" in spec else {}
    else:
        given = _changed_arguments(spec, needed=bool(wanted)) if learner is spec else {}
    if both := [name for name in bounds if name in given]:
        raise InputError(f"{both[0]} is given both a value and bounds")
    ranges = {name: _checked_ends(name, ends) for name, ends in wanted.items()}
    family = Family(spec, {name: ends for name, ends in ranges.items() if name not in given}, given)
    for side in (0, 1):  # a misspelt name or an impossible end is refused before any work
        family.make(**{name: ends[side] for name, ends in family.bounds.items()})
    return family


def _checked_ends(name: str, ends: Any) -> tuple[float, float]:
    if np.shape(ends) != (2,):
        raise InputError(f"the bounds of {name} must be a low and a high value, not {ends!r}")
    low, high = (check_number(f"a bound of {name}", end, -np.inf) for end in ends)
    if low >= high:
        raise InputError(f"the low bound of {name} must be under its high bound")
    return low, high


def _changed_arguments(learner: Any, needed: bool) -> dict[str, Any]:
    """What an object was made with, besides the defaults. It is read from the attributes of the same names."""
    changed: dict[str, Any] = dict(carried(learner))
    for name, argument in inspect.signature(type(learner)).parameters.items():
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            continue
        kept_as = [each for each in (name, f"_{name}") if hasattr(learner, each)]
        if needed and not kept_as:
            raise InputError(
                f"{label(learner)} does not keep its argument {name} as an attribute, so the object cannot be made "
                "again with other parameters: pass its class, or turn the search off"
            )
        if kept_as and not np.array_equal(value := getattr(learner, kept_as[0]), argument.default):
            changed["lambda" if name == "lambda_" else name] = value
    return changed


def make_families(learners: Any, bounds: Mapping[str, Any], search: bool) -> list[Family]:
    """Of one learner, or of a list."""
    families = [make_family(spec, bounds, search) for spec in _listed(learners)]
    if not families or len({family.named({}) for family in families}) < len(families):
        raise InputError("name at least one learner, and none twice")
    return families


def opened(family: Family, bounds: Mapping[str, Any]) -> Family:
    """The same learner with its choice rule and all its bounded parameters open, even those that its spec sets."""
    learner = family.make()
    undone = {*learner_traits(learner).bounds, *bounds, *KEYS}
    kept = {name: value for name, value in family.given.items() if name not in undone}
    if isinstance(family.spec, str):
        name = family.spec.rpartition(":")[0] if family.given else family.spec
        return make_family(_extended(name, kept, ""), bounds, True)
    whole = make_family(family.spec, {}, True)
    ranges = {name: _checked_ends(name, ends) for name, ends in {**learner_traits(learner).bounds, **bounds}.items()}
    return replace(whole, bounds=ranges, given=kept)


def _listed(learners: Any) -> list[Any]:
    return list(learners) if isinstance(learners, list | tuple) else [learners]
