"""A command's flags, made from the options that the Python interface declares."""

import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import typer

from wampimuk.base.keywords import Option, options_of
from wampimuk.datasets.counts.options import Reading

WorldArgument = Annotated[
    str, typer.Argument(metavar="WORLD", help="A file, a folder, or a generator such as zipf:words=1000.")
]


def with_flags(command: Callable[..., None], options: Mapping[str, Option]) -> Callable[..., None]:
    """Give a command a flag for each option. It gets the gathered ones only if they are given.

    A command declares its `Annotated` parameters itself. One that is a `list[str]` makes its option's flag repeatable.
    """
    named = inspect.signature(command).parameters
    flags = []
    for name, option in options.items():
        if name[:-1] in named:  # `agents` is --agent
            name = name[:-1]
        repeated = name in named and named[name].annotation == list[str]
        flags.append(_flag(name, option, repeated))
    own = [each.replace(kind=each.KEYWORD_ONLY) for each in named.values() if get_origin(each.annotation) is Annotated]

    @functools.wraps(command)
    def call(**arguments: Any) -> None:
        command(**{name: value for name, value in arguments.items() if name in named or value is not None})

    call.__signature__ = inspect.Signature(flags + own)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in flags + own}
    return call


def _flag(name: str, option: Option, repeated: bool) -> inspect.Parameter:
    kinds = get_args(option.kind) or (option.kind,)
    kind: Any = next((each for each in (Path, str, float, int, bool) if each in kinds), str)
    text = option.help
    default = option.default
    panel = None
    if repeated:
        kind = list[str]
        default = [default] if default else None
    if option.gathered:
        if default is not None and kind is not bool:
            text += f" Default: {default}."
        default = None
        panel = "Reading a table" if name in options_of(Reading) else "Settings"
    flag = name.replace("_", "-")
    spelling = f"--{flag}/--no-{flag}" if default is True else f"--{flag}"
    info = typer.Option(spelling, help=text, rich_help_panel=panel)
    annotation = Annotated[kind | None, info]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
