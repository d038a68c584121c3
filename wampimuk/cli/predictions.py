"""`wampimuk theory` and `wampimuk plan`."""

from typing import Any

import wampimuk
from wampimuk.cli.flags import WorldArgument
from wampimuk.cli.output import Json, print_result


def theory(world: WorldArgument, agent: list[str], json: Json = False, **given: Any) -> None:
    """Predict a learner's time and vocabulary from its theory. --agent may be repeated."""
    from wampimuk.analysis.predictions import Predictions

    theories = {name: wampimuk.theory(world, name, **given) for name in agent}
    print_result(Predictions(theories, given), json)


def plan(world: WorldArgument, json: Json = False, **given: Any) -> None:
    """Find the mix of situations that makes the rarest word or the slowest pair likeliest, or the median time least."""
    from wampimuk.analysis.predictions import PlannedMix

    print_result(PlannedMix(wampimuk.plan(world, **given)), json)
