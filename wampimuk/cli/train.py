"""`wampimuk train`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.base.progress import log
from wampimuk.cli.output import Json, print_result

_WORLDS = "One or more. permuted and sunlike without a seed give a fresh world for each lifetime of training."


def train(
    worlds: Annotated[list[str], typer.Argument(metavar="WORLD...", help=_WORLDS)],
    learner: list[str],
    out: Annotated[Path, typer.Option(help="Folder for the policy, its checkpoint and its report.")] = Path("policy"),
    json: Json = False,
    **given: Any,
) -> None:
    """Train a policy that chooses situations."""
    from wampimuk.experiments.train.results import TrainedPolicy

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
    print_result(TrainedPolicy(made, given), json)
