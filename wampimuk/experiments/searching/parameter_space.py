"""A learner with some of its parameters left open."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from wampimuk import registry
from wampimuk.base.errors import InputError, check_number
from wampimuk.base.specs import label
from wampimuk.base.specs import parameters as parameters_of
from wampimuk.learners.cloning import CHOICE_KEYS, arguments_of, clone, construct, get_params, own_choice, spec_name
from wampimuk.learners.interface import learner_traits

Bounds = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class ParameterSpace:
    label: str  # what it was called, with any settings
    name: str  # what `--learner` takes for its class
    maker: Callable[..., Any] | None  # None if it was given as an object, which is then cloned
    prototype: Any
    given: Mapping[str, Any]  # the parameters that are set
    bounds: Bounds = field(default_factory=dict)  # of those that are open

    def make(self, **parameters: float) -> Any:
        """The learner that has these values for its open parameters."""
        if self.maker:
            return construct(self.maker, {**self.given, **parameters}, self.name)
        return clone(self.prototype, **parameters) if self.bounds or parameters else self.prototype

    def takes(self, name: str) -> bool:
        """Whether its constructor has this argument."""
        return name in map(spec_name, arguments_of(self.maker or type(self.prototype)))

    def example(self) -> Any:
        """A typical learner. The default may not be one: `accumulator` is deterministic only as it comes."""
        return self.make(**{name: (low + high) / 2 for name, (low, high) in self.bounds.items()})

    def defaults(self) -> dict[str, float]:
        """Of the open parameters, where the learner shows them."""
        shown = parameters_of(self.make())
        return {name: shown[name] for name in self.bounds if isinstance(shown.get(name), Real)}

    def spec(self, parameters: Mapping[str, float]) -> str:
        """What `--learner` takes for the learner with these parameters."""
        if not parameters:
            return self.label
        settings = [f"{name}={value}" for name, value in self.given.items()]
        settings += [f"{name}={value:.6g}" for name, value in parameters.items()]
        return f"{self.name}:{','.join(settings)}"


def make_space(spec: Any, bounds: Mapping[str, Any], search: bool) -> ParameterSpace:
    """Open every parameter that has bounds, the learner's own or those given, unless the spec sets it.

    An object sets those of its parameters that differ from their defaults.
    """
    learner = registry.make_learner(spec)
    if bounds and not search:
        raise InputError("bounds need a search, so they cannot go with --no-search")
    name = f"{type(learner).__module__}:{type(learner).__name__}"
    if isinstance(spec, str):
        maker, given, name = registry.find_learner(spec)
        space = ParameterSpace(spec, name, maker, learner, given)
    elif isinstance(spec, type):
        space = ParameterSpace(label(spec), name, spec, learner, {})
    else:
        is_cloned = search and (bounds or learner_traits(learner).bounds)
        space = ParameterSpace(
            label(spec), name, None, learner, _changed(learner) if is_cloned else own_choice(learner)
        )
    return _with_bounds(space, bounds) if search else space


def _with_bounds(space: ParameterSpace, bounds: Mapping[str, Any]) -> ParameterSpace:
    if both := [name for name in bounds if name in space.given]:
        raise InputError(f"{both[0]} is given both a value and bounds")
    wanted = {**learner_traits(space.prototype).bounds, **bounds}
    ranges = {name: _checked_ends(name, ends) for name, ends in wanted.items() if name not in space.given}
    space = replace(space, bounds=ranges)
    for side in (0, 1):  # a misspelt name or an impossible end is refused before any work
        space.make(**{name: ends[side] for name, ends in ranges.items()})
    return space


def _checked_ends(name: str, ends: Any) -> tuple[float, float]:
    if np.shape(ends) != (2,):
        raise InputError(f"the bounds of {name} must be a low and a high value, not {ends!r}")
    low, high = (check_number(f"a bound of {name}", end, -np.inf) for end in ends)
    if low >= high:
        raise InputError(f"the low bound of {name} must be under its high bound")
    return low, high


def _changed(learner: Any) -> dict[str, Any]:
    """An object's parameters that differ from those of its class as it comes. It must survive being cloned."""
    for name, value in vars(clone(learner)).items():
        if isinstance(value, Real | str) and value != getattr(learner, name, None):
            raise InputError(
                f"{label(learner)} cannot be made again from its attributes, since its {name} would be {value!r}: "
                "keep each argument unchanged in an attribute of the same name, or pass the class"
            )
    arguments = arguments_of(type(learner))
    needed = {spec_name(name) for name, each in arguments.items() if each.default is each.empty}
    found = get_params(learner)
    usual = get_params(construct(type(learner), {name: found[name] for name in needed & found.keys()}))
    unchanged = {name for name in usual.keys() - needed if np.array_equal(found[name], usual[name])}
    return {name: value for name, value in found.items() if name not in unchanged}


def make_spaces(learners: Any, bounds: Mapping[str, Any], search: bool) -> list[ParameterSpace]:
    """Of one learner, or of a list. Objects of one class are told apart by their parameters."""
    specs = _listed(learners)
    plain = [make_space(spec, {}, False) for spec in specs]
    spaces = [make_space(spec, own, search) for spec, own in zip(specs, share_out(bounds, plain), strict=True)]
    labels = [each.label for each in spaces]
    for k, space in enumerate(spaces):
        if labels.count(space.label) > 1 and not space.maker:
            settings = ",".join(f"{name}={value}" for name, value in get_params(space.prototype).items())
            spaces[k] = replace(space, label=f"{space.label}:{settings}")
    if not spaces or len({space.label for space in spaces}) < len(spaces):
        raise InputError("name at least one learner, and none twice")
    return spaces


def share_out(bounds: Mapping[str, Any], spaces: Sequence[ParameterSpace]) -> list[dict[str, Any]]:
    """Each space's bounds. Those of a parameter that only some have go to those alone."""
    shared = {name for name in bounds if name in CHOICE_KEYS or not any(each.takes(name) for each in spaces)}
    return [{name: ends for name, ends in bounds.items() if name in shared or each.takes(name)} for each in spaces]


def opened(space: ParameterSpace, bounds: Mapping[str, Any]) -> ParameterSpace:
    """The same learner with its choice rule and all its bounded parameters open, even those that its spec sets."""
    undone = {*learner_traits(space.prototype).bounds, *bounds, *CHOICE_KEYS}
    kept = {name: value for name, value in space.given.items() if name not in undone}
    space = replace(space, given=kept)
    if not space.maker and (undone != {*CHOICE_KEYS} or own_choice(space.prototype)):
        arguments = arguments_of(type(space.prototype)).values()
        defaults = {spec_name(each.name): each.default for each in arguments if each.default is not each.empty}
        reset = dict.fromkeys(own_choice(space.prototype)) | {name: defaults[name] for name in undone & {*defaults}}
        space = replace(space, prototype=clone(space.prototype, **reset))
    return _with_bounds(space, bounds)


def _listed(learners: Any) -> list[Any]:
    return list(learners) if isinstance(learners, list | tuple) else [learners]
