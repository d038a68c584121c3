"""`wampimuk evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wampimuk.cli.output import Json, Overwrite, print_result

_AGENTS = ["random", "passive", "memorised", "good-ucb", "curious", "scout", "optimal", "planner", "lookahead"]
_ASKERS = ["random", "novel", "uncertain", "teacher"]


def evaluate(
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="An agent, module:function, rl:PATH, or one method's training runs as "
            f"'rl:runs/{{task}}-*.npz'; on Asking-v0, an asker. Default: {', '.join(_AGENTS)}."
        ),
    ] = None,
    task: Annotated[
        list[str] | None,
        typer.Option(help="Such as Explore-v0. Default: all but Asking-v0, or with --world Explore-v0."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for a page that draws the table.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **given: Any,
) -> None:
    """Score agents in held-out worlds, from passive (0) to the best informed (1). --agent and --task may repeat."""
    from wampimuk.envs.gym.tasks import LADDER
    from wampimuk.experiments.results.folders import claim, try_to_publish
    from wampimuk.experiments.suite.methods import task_id
    from wampimuk.experiments.suite.scoring import score_methods

    methods = {}
    for name in map(task_id, task or (["Explore-v0"] if "world" in given else LADDER)):
        specs = agent or (_AGENTS if name in LADDER else _ASKERS)
        methods[name] = {spec: spec for spec in specs}
    with claim(out, "a report", overwrite):
        scores = score_methods(methods, **given)
        scores.folder = out
        try_to_publish(out, scores.write_report)
    print_result(scores, json)
