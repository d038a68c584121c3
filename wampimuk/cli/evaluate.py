"""`wampimuk evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wampimuk.cli.output import Json, Overwrite, print_result

_AGENTS = ["random", "passive", "curious", "scout", "planner"]
_ASKERS = ["random", "novel", "uncertain", "teacher"]


def evaluate(
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help=f"An agent, rl:PATH or module:function; on Asking-v0, an asker. Default: {', '.join(_AGENTS)}."
        ),
    ] = None,
    task: Annotated[list[str] | None, typer.Option(help="Such as Explore-v0. Default: all but Asking-v0.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for a page that draws the table.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **given: Any,
) -> None:
    """Score agents on the suite's tasks: 0 is passive, and 1 the planner. --agent and --task may be repeated."""
    from wampimuk.experiments.suite import score_suite

    print_result(score_suite(agent or _AGENTS, agent or _ASKERS, task, out, overwrite, **given), json)
