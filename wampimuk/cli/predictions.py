"""`wampimuk theory` and `wampimuk plan`."""

from typing import Any

import wampimuk
from wampimuk.cli.flags import WorldArgument
from wampimuk.cli.output import Json, print_json, print_table

_SHOWN_SITUATIONS, _SHOWN_WORDS = 15, 8


def theory(world: WorldArgument, agent: list[str], json: Json = False, **given: Any) -> None:
    """Predict a learning time from closed forms, or bound the eliminative learner's. --agent may be repeated."""
    from wampimuk.experiments.pair_theory import PairTheory

    theories: dict[str, Any] = {name: wampimuk.theory(world, name, **given) for name in agent}
    last = theories[agent[-1]]
    paired = isinstance(last, PairTheory)
    explain = _explain_pairs if paired else _explain
    found = {name: explain(each, given["epsilon"], given["pace"]) for name, each in theories.items()}
    if json:
        values = {name: {key: value for key, value, _ in rows} for name, rows in found.items()}
        for name, each in theories.items() if paired else ():
            values[name]["slowest"] = each.slowest
        shared = {"hidden": last.hidden} if paired else {}
        return print_json(values[agent[-1]] | shared | ({"agents": values} if len(found) > 1 else {}))
    if given["alpha"] < 1:
        print(
            f"Memoryless reference: each hearing succeeds with chance {given['alpha']:g}, which multiplies every "
            "word's chance. It is neither a bound nor a prediction for a learner that accumulates evidence."
        )
    for name, rows in found.items():
        print_table([name if len(found) > 1 else "", "value", "meaning"], [row for row in rows if row[1] is not None])
    if paired:
        _print_hidden(last)


def _explain_pairs(found: Any, epsilon: float, pace: float) -> list[tuple[str, Any, str]]:
    until = f"the trials until {100 * (1 - epsilon):g}% of learners finish"
    word, rival = found.slowest or (None, None)
    meanings = {
        "words": "",
        "situations": "",
        "learnable": "words that this learner can learn",
        "learnable_with_exclusivity": "words that elimination with mutual exclusivity can",
        "p_min": f"the slowest pair's chance on a trial: {word!r}" + f" without {rival!r}" * (rival is not None),
        "lower": f"bound under {until}, from each learnable word's slowest pair",
        "upper": "bound over them, from every pair (with few words, it can be a few trials short)",
        "years_lower": f"that those take at {pace:g} trials an hour, 8 hours a day",
        "years_upper": "",
    }
    return [(key, getattr(found, key), meaning) for key, meaning in meanings.items()]


def _print_hidden(found: Any) -> None:
    from wampimuk.datasets.tables.columns import listed

    if found.hidden:
        print("\nThe commonest of the words that it cannot learn:")
    for word, others in list(found.hidden.items())[:_SHOWN_WORDS]:
        print(f"  {word}: always with {listed(others)}")
    if len(found.hidden) > _SHOWN_WORDS:
        print(f"and {len(found.hidden) - _SHOWN_WORDS:,} more; --json lists them all")
    if found.learnable and found.lower is None:
        print("\nThere are no bounds on this learner's time: simulate it.")


def _explain(found: Any, epsilon: float, pace: float) -> list[tuple[str, Any, str]]:
    share = f"{100 * (1 - epsilon):g}% of learners"
    moments = "exact" if found.distribution.exact_moments else "approximate"
    meanings = {
        "words": "",
        "situations": "",
        "p_min": "the rarest word's chance on a trial",
        "p_max": "the commonest word's",
        "lower": "bound under the estimate, f(p_max)",
        "estimate": f"trials until {share} finish, by Eq. 2 (approximate)",
        "upper": "bound over the estimate, f(p_min)",
        "quantile": f"trials until {share} finish ({'exact' if found.distribution.exact else 'approximate'})",
        "mean": f"mean trials ({moments})",
        "sd": f"their standard deviation ({moments})",
        "floor": "bound under any agent's mean",
        "trials_an_hour": "to fit the quantile into 18 years of 8 hours a day",
        "years": f"that the quantile takes at {pace:g} trials an hour, 8 hours a day",
    }
    return [(key, getattr(found, key), meaning) for key, meaning in meanings.items()]


def plan(world: WorldArgument, json: Json = False, **given: Any) -> None:
    """Find the mix of situations that makes the rarest word or the slowest pair likeliest, or the median time least."""
    values = dict(vars(wampimuk.plan(world, **given)))
    if json:
        print_json(values)
        return
    used = sorted((pair for pair in values.pop("mix").items() if pair[1] > 0), key=lambda pair: -pair[1])
    print_table(["", "value", "meaning"], _explain_plan(values))
    print()
    print_table(["situation", "share"], used[:_SHOWN_SITUATIONS])
    if len(used) > _SHOWN_SITUATIONS:
        print(f"and {len(used) - _SHOWN_SITUATIONS:,} more; --json lists them all")


def _explain_plan(values: dict[str, Any]) -> list[tuple[str, Any, str]]:
    """The ratio of times comes first, as the ratio of bounds is easily taken for it."""
    hardest = "slowest pair" if "learnable" in values else "rarest word"
    meanings = {
        "speed_up": "the ratio of times: passive's median over this mix's",
        "speed_up_lower": "bound under the ratio of times: passive's median over this mix's",
        "speed_up_upper": "bound over it",
        "median": "trials under this mix",
        "median_passive": "trials if every situation is visited alike",
        "median_optimal": "trials under the paper's mix",
        "learnable": "words that this learner can learn",
        "p_min_passive": f"the {hardest}'s chance on a trial, for passive",
        "p_min_optimal": "that chance under the mix that makes it greatest",
        "dual_bound": "no mix gives it more",
        "ratio": "p_min_optimal over p_min_passive, which is not the speed-up",
    }
    labels = {"ratio": "ratio of bounds"}
    shown = [key for key in meanings if values.get(key) is not None]
    return [(labels.get(key, key), values[key], meanings[key]) for key in shown]
