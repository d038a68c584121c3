"""`wampimuk train`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.base.progress import log
from wampimuk.cli.output import Json, print_json, print_table

_WORLDS = "One or more. permuted and sunlike without a seed give a fresh world for each lifetime of training."


def train(
    worlds: Annotated[list[str], typer.Argument(metavar="WORLD...", help=_WORLDS)],
    learner: list[str],
    out: Annotated[Path, typer.Option(help="Folder for the policy, its checkpoint and its report.")] = Path("policy"),
    json: Json = False,
    **given: Any,
) -> None:
    """Train a policy that chooses situations."""
    from wampimuk.experiments.train.report import evaluations_table

    if len(learner) > 1:
        raise wampimuk.InputError("a policy is trained for one learner: give --learner once")
    level = log.level
    log.setLevel(logging.INFO)  # each evaluation is shown as it is made
    try:
        made = wampimuk.train(worlds, out, learner=learner[0], **given)
    except KeyboardInterrupt:
        log.warning("interrupted: add --resume to the same command to carry on from its last checkpoint")
        raise
    finally:
        log.setLevel(level)
    if json:
        print_json(vars(made) | {"agent": made.agent, "evaluations": made.evaluations.to_dict("records")})
        return
    if made.steps in made.evaluations["steps"].to_list():
        for world, rows in made.evaluations.groupby("world", sort=False):
            print(world)
            print_table(*evaluations_table(rows.drop_duplicates("agent", keep="last")))
            print(made.verdicts[str(world)], end="\n\n")
    if made.report:
        print(f"Report: {made.report}")
    informed = " --observe informed" if given.get("observe") == "informed" else ""
    print(f"Run it with: --agent {shlex.quote(made.agent)}{informed}")
