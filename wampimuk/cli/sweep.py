"""`wampimuk sweep` and `wampimuk export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.cli.output import Json, print_json, print_result


def sweep(
    study: Annotated[Path, typer.Argument(help="A TOML file of settings, in which a list is swept.")],
    json: Json = False,
    **given: Any,
) -> None:
    """Simulate a grid of settings, or resume one. A flag replaces the study's own setting."""
    print_result(wampimuk.sweep(study, **given), json)


def export(
    results: Annotated[Path, typer.Argument(help="A folder of stored results, or of a sweep.")],
    json: Json = False,
    **given: Any,
) -> None:
    """Write a table of stored results as tidy CSV."""
    path = wampimuk.export(results, **given)
    if json:
        print_json({"table": given["table"], "out": path})
    else:
        print(f"Wrote {path}")
