"""An option is declared once, and `help()`, `inspect.signature`, the command line and the checks all read it there.

An argument is declared as `name: Annotated[type, help] = default`. A key of a TypedDict is declared as
`name: Annotated[type, default, help]`, with perhaps a check after the help.
"""

from collections.abc import Callable, Mapping
from dataclasses import make_dataclass
from inspect import Parameter, getdoc, signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar, Unpack, get_args, get_origin, is_typeddict

F = TypeVar("F", bound=Callable[..., Any])

LearnerSpec = Annotated[Any, "A learner, as name[:key=value,...] or module:Class."]
Seed = Annotated[int, "The seed of everything random but the world."]
Choice = Annotated[str | float | None, "How it picks at a test: strongest, proportional, or a temperature."]
Jobs = Annotated[int, "Processes to run on."]
Out = Annotated[str | Path | None, "A folder for the results and their report."]
Overwrite = Annotated[bool, "Replace earlier output in the same place."]

Check = Callable[[str, Any], Any]
"""(the option's name, its value) -> the value to keep. It raises `InputError` for a wrong one."""


class Option(NamedTuple):
    kind: Any
    default: Any
    help: str
    check: Check | None = None
    gathered: bool = True  # by `**`, so that the function can tell whether it was given


def options_of(owner: Any) -> dict[str, Option]:
    """The options of a TypedDict, or of a function that is `spelled_out`."""
    if is_typeddict(owner):
        return {name: Option(*get_args(hint)) for name, hint in owner.__annotations__.items()}
    return owner.options


def checked_dataclass(options: Mapping[str, Option], **defaults: Any) -> Any:
    """A frozen dataclass with a field for each option, which is checked unless it is left at its default."""
    defaults = {name: option.default for name, option in options.items()} | defaults

    def check_fields(self: Any) -> None:
        for name, option in options.items():
            value = getattr(self, name)
            if option.check and value is not defaults[name]:
                object.__setattr__(self, name, option.check(name, value))

    fields = [(name, option.kind, defaults[name]) for name, option in options.items()]
    return make_dataclass("Fields", fields, namespace={"__post_init__": check_fields}, frozen=True, kw_only=True)


def spelled_out(more: Mapping[str, Option] | None = None, **defaults: Any) -> Callable[[F], F]:
    """Show in a function's signature and docstring the options that its `**` gathers: its TypedDict's, or `more`."""

    def decorate(function: Any) -> Any:
        written = signature(function)
        options = {}
        shown = []
        for name, parameter in written.parameters.items():
            hint = parameter.annotation
            if parameter.kind is Parameter.VAR_KEYWORD:
                has_typeddict = get_origin(hint) is Unpack
                gathered = options_of(*get_args(hint)) if has_typeddict else more or {}
                for key, option in gathered.items():
                    default = defaults.get(key, option.default)
                    options[key] = option._replace(default=default, gathered=True)
                    shown.append(Parameter(key, Parameter.KEYWORD_ONLY, default=default, annotation=option.kind))
                if not has_typeddict:  # it takes other keywords too
                    shown.append(parameter)
            elif get_origin(hint) is Annotated:
                kind, text = get_args(hint)
                options[name] = Option(kind, parameter.default, text, gathered=False)
                shown.append(parameter.replace(annotation=kind))
            else:
                shown.append(parameter)
        function.options = options
        function.__signature__ = written.replace(parameters=shown)
        lines = "".join(f"\n    {name}: {option.help}" for name, option in options.items())
        function.__doc__ = f"{getdoc(function)}\n\nArgs:{lines}"
        return function

    return decorate
