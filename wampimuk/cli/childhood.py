"""`wampimuk childhood`."""

from functools import partial
from typing import Any

import wampimuk
from wampimuk.cli.flags import WorldArgument
from wampimuk.cli.learners import run_each
from wampimuk.cli.output import Json


def childhood(world: WorldArgument, agent: list[str], learner: list[str], json: Json = False, **given: Any) -> None:
    """Live through childhoods, and give vocabulary by age and each word's age of acquisition.

    --agent and --learner may be repeated.
    """
    run_each(partial(wampimuk.childhood, world, agent or None), learner, given, json)
