"""`wampimuk theory` and `wampimuk plan`."""

from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.cli.flags import WorldArgument, reading_flags
from wampimuk.cli.output import Json, print_json, print_table

_SHOWN_SITUATIONS = 15


@reading_flags
def theory(
    world: WorldArgument,
    agent: Annotated[str, typer.Option(help="An agent with a fixed mix.")] = "passive",
    epsilon: Annotated[float, typer.Option(help="Share of learners left unfinished; 0.5 gives the median.")] = 0.5,
    coverage: Annotated[float, typer.Option(help="Share of the words to learn.")] = 1.0,
    pace: Annotated[float, typer.Option(help="Trials an hour, for the conversion to years.")] = 206,
    alpha: Annotated[float, typer.Option(help="Chance that a hearing succeeds, for the memoryless reference.")] = 1.0,
    json: Json = False,
    **reading: Any,
) -> None:
    """Predict the fast learner's time from closed forms."""
    found = wampimuk.theory(world, agent, epsilon=epsilon, coverage=coverage, pace=pace, alpha=alpha, **reading)
    share = f"{100 * (1 - epsilon):g}% of learners"
    meanings = {
        "words": "",
        "situations": "",
        "p_min": "the rarest word's chance on a trial",
        "p_max": "the commonest word's",
        "lower": "bound under the estimate, f(p_max)",
        "estimate": f"trials until {share} finish, by Eq. 2 (approximate)",
        "upper": "bound over the estimate, f(p_min)",
        "quantile": f"trials until {share} finish ({'exact' if found.distribution.exact else 'approximate'})",
        "mean": "mean trials (exact)",
        "sd": "their standard deviation (exact)",
        "floor": "bound under any agent's mean",
        "trials_an_hour": "to fit the quantile into 18 years of 8 hours a day",
        "years": f"that the quantile takes at {pace:g} trials an hour, 8 hours a day",
    }
    values = {key: getattr(found, key) for key in meanings}
    if json:
        print_json(values)
    else:
        if alpha < 1:
            print(
                f"Memoryless reference: each hearing succeeds with chance {alpha:g}, which multiplies every word's "
                "chance. It is neither a bound nor a prediction for a learner that accumulates evidence."
            )
        print_table(
            ["", "value", "meaning"],
            [(key, value, meanings[key]) for key, value in values.items() if value is not None],
        )


@reading_flags
def plan(
    world: WorldArgument,
    minimise: Annotated[str, typer.Option(help="bound, as the paper does, or median.")] = "bound",
    json: Json = False,
    **reading: Any,
) -> None:
    """Find the mix of situations that makes the rarest word likeliest, or the median time least."""
    values = dict(vars(wampimuk.plan(world, minimise=minimise, **reading)))
    if json:
        print_json(values)
        return
    used = sorted((pair for pair in values.pop("mix").items() if pair[1] > 0), key=lambda pair: -pair[1])
    print_table(["", "value"], values.items())
    print()
    print_table(["situation", "share"], used[:_SHOWN_SITUATIONS])
    if len(used) > _SHOWN_SITUATIONS:
        print(f"and {len(used) - _SHOWN_SITUATIONS:,} more; --json lists them all")
