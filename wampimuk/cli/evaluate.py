"""`wampimuk evaluate`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.base.progress import track
from wampimuk.cli.output import Json, Overwrite, print_json, print_page, print_table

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
    from wampimuk.analysis.scores import CAPTION, scores_table, who_knew_what, write_report
    from wampimuk.envs.gym.tasks import LADDER
    from wampimuk.experiments.evaluation import task_id
    from wampimuk.experiments.results.folders import claim, try_to_publish

    tasks = dict.fromkeys(map(task_id, task or LADDER))
    cells = [
        (each, name) for name in tasks for each in dict.fromkeys(agent or (_AGENTS if name in LADDER else _ASKERS))
    ]
    with claim(out, "a report", overwrite):
        found = [wampimuk.evaluate(*cell, **given) for cell in track(cells, "evaluating", len(cells), minor=True)]
        page = try_to_publish(out, partial(write_report, found))
    if json:
        rows = {name: {each.policy: vars(each) for each in found if each.task == name} for name in tasks}
        print_json({"tasks": rows, "settings": given, "report": page})
        return
    print(CAPTION)
    print_table(*scores_table(found))
    print(who_knew_what(found))
    print_page(page and out)
