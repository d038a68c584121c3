"""What is kept and said of one learner's searches."""

from collections.abc import Mapping, Sequence
from typing import Any

from wampimuk.experiments.searching.parameter_space import Bounds, ParameterSpace
from wampimuk.experiments.searching.search import Optimum


def describe(
    space: ParameterSpace,
    parameters: Mapping[str, float],
    bounds: Bounds,
    optima: Sequence[Optimum],
    choice: float | None,
) -> dict[str, Any]:
    """`bounds` are those that were open, and `optima` are from every fit, the folds' included."""
    searched = {name for each in optima for name in each.parameters}
    return {
        "spec": space.spec({**parameters, **({} if choice is None else {"choice": choice})}),
        "parameters": dict(parameters),
        "bounds": {name: ends for name, ends in bounds.items() if name in searched},
        "no_effect": [name for name in space.bounds if name not in searched],
        "searches": len(optima),
        "unsettled": sum(not each.agreed for each in optima),
    }


def remarks(learner: str, settings: Mapping[str, Any]) -> list[str]:
    found = [f"{learner}'s {name} has no effect on these tests, so it is not fitted" for name in settings["no_effect"]]
    if settings["unsettled"]:
        found.append(
            f"in {settings['unsettled']} of {learner}'s {settings['searches']} searches, independent starts did not "
            "agree on the best fit, so a better one may exist: these data hardly fix its parameters"
        )
    return found
