"""What every command prints: readable text, or with --json one JSON object."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from wampimuk.analysis import printing
from wampimuk.base import keywords

if TYPE_CHECKING:
    from rich.console import Console

    from wampimuk.analysis.result import Result

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help=get_args(keywords.Overwrite)[1])]


def print_result(result: "Result", as_json: bool) -> None:
    print(json.dumps(result.json()) if as_json else result.text(_console()))


def print_json(value: Mapping[str, Any]) -> None:
    """Print strict JSON, in which a number that is not finite is null."""
    print(json.dumps(printing.as_json(value)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(printing.as_text([(header, rows)], _console()))


def _console() -> "Console":
    from rich.console import Console

    console = Console()
    if not console.is_terminal:
        console.width = printing.WIDTH
    return console
