"""`wampimuk train`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.base.progress import log
from wampimuk.cli.output import Json, print_result

_WORLDS = (
    "A task's id, or one or more worlds. A generator with seed=fresh gives a new world for each lifetime. "
    "Default: the family of WordLearning-v0."
)


def train(
    learner: list[str],
    worlds: Annotated[list[str] | None, typer.Argument(metavar="[WORLD]...", help=_WORLDS)] = None,
    out: Annotated[Path, typer.Option(help="Folder for the policy, its checkpoint and its report.")] = Path("policy"),
    json: Json = False,
    **given: Any,
) -> None:
    """Train a policy that chooses situations."""
    from wampimuk.experiments.train.results import TrainedPolicy

    if learner and len(learner) > 1:
        raise wampimuk.InputError("a policy is trained for one learner: give --learner once")
    level = log.level
    log.setLevel(logging.INFO)  # each evaluation is shown as it is made
    try:
        made = wampimuk.train(worlds or None, out, learner=learner[0] if learner else None, **given)
    except KeyboardInterrupt:
        log.warning("interrupted: add --resume to the same command to carry on from its last checkpoint")
        raise
    finally:
        log.setLevel(level)
    print_result(TrainedPolicy(made, given), json)
