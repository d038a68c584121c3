"""What `theory` and `plan` found, as results: each figure with its meaning."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from wampimuk.analysis.printing import Block
from wampimuk.analysis.result import Result
from wampimuk.theories.distribution import LearningTime

if TYPE_CHECKING:  # loading it would take as long as most predictions do
    import pandas as pd

_SHOWN_SITUATIONS = 15
_SHOWN_WORDS = 8
_POINTS_A_DECADE = 6


class Predictions(Result):
    """What `theory` returned for each of some agents. `settings` has the `epsilon` and `pace` that it was given."""

    def __init__(self, theories: Mapping[str, Any], settings: dict[str, Any]) -> None:
        super().__init__(settings, {})
        self._theories = theories
        self._last = list(theories.values())[-1]
        self._by_pairs = hasattr(self._last, "hidden")  # the learner must rule out rivals
        meanings = _meanings_of_bounds if self._by_pairs else _meanings_of_times
        self._rows = {
            agent: _explained(theory, meanings(theory, settings["epsilon"], settings["pace"]))
            for agent, theory in theories.items()
        }

    def summary(self) -> "pd.DataFrame":
        """A row for each agent."""
        import pandas as pd

        return pd.DataFrame([{"agent": agent, **self._figures(agent)} for agent in self._theories])

    def _figures(self, agent: str) -> dict[str, Any]:
        return {name: value for name, value, _ in self._rows[agent]}

    def _blocks(self) -> Iterator[Block]:
        for agent, rows in self._rows.items():
            title = agent if len(self._rows) > 1 else ""
            yield [title, "value", "meaning"], [row for row in rows if row[1] is not None]
            time = self._theories[agent].distribution
            if time:
                yield from _vocabulary_blocks(time)
        if self._by_pairs:
            yield from _unlearnable_words(self._last)

    def _values(self) -> dict[str, Any]:
        agents = {agent: self._figures(agent) for agent in self._theories}
        for agent, theory in self._theories.items():
            time = theory.distribution
            if time:
                agents[agent] |= {"label": time.label, "method": time.method, "error": time.error}
                agents[agent]["vocabulary"] = _vocabulary(time, _POINTS_A_DECADE)
            if self._by_pairs:
                agents[agent]["slowest"] = theory.slowest
        values = list(agents.values())[-1].copy()
        if self._by_pairs:
            values["hidden"] = self._last.hidden
        if len(agents) > 1:
            values["agents"] = agents
        return values


def _explained(theory: Any, meanings: dict[str, str]) -> list[tuple[str, Any, str]]:
    return [(name, getattr(theory, name), meaning) for name, meaning in meanings.items()]


def _vocabulary(time: LearningTime, per_decade: int) -> dict[str, np.ndarray]:
    """The words known on the way to the median time, and at it."""
    median = time.quantile(0.5)
    steps = np.round(10 ** np.arange(1, np.log10(median), 1 / per_decade))
    trials = np.unique(np.append(steps, median)).astype(np.int64)
    return {"trials": trials, "mean": time.expected_known(trials), "sd": time.sd_known(trials)}


def _vocabulary_blocks(time: LearningTime) -> Iterator[Block]:
    yield time.method
    yield ""
    points = zip(*_vocabulary(time, 1).values(), strict=True)
    rows = [[trials, f"{mean:,.1f}", f"{sd:,.1f}"] for trials, mean, sd in points]
    yield ["trials", "words known, on average", "standard deviation"], rows
    yield ""


def _meanings_of_distribution(time: LearningTime | None, epsilon: float) -> dict[str, str]:
    if time is None:
        return dict.fromkeys(["quantile", "mean", "sd"], "")
    inexact = "estimated" if time.label == "estimated" else "approximate"
    moments = "exact" if time.exact_moments else inexact
    return {
        "quantile": f"trials until {100 * (1 - epsilon):g}% of learners finish ({time.label})",
        "mean": f"mean trials ({moments})",
        "sd": f"their standard deviation ({moments})",
    }


def _meanings_of_times(theory: Any, epsilon: float, pace: float) -> dict[str, str]:
    share = f"{100 * (1 - epsilon):g}% of learners"
    goal = "words to learn"
    if theory.counted < theory.words:
        goal += f", of the {theory.counted:,} that no other object always comes with"
    return {
        "words": "",
        "situations": "",
        "goal": goal,
        "p_min": "the rarest word's chance on a trial",
        "p_max": "the commonest word's",
        "lower": "bound under the estimate, f(p_max)",
        "estimate": f"trials until {share} finish, by Eq. 2 (approximate)",
        "upper": "bound over the estimate, f(p_min)",
        **_meanings_of_distribution(theory.distribution, epsilon),
        "floor": "bound under any agent's mean",
        "trials_an_hour": "to fit the quantile into 18 years of 8 hours a day",
        "years": f"that the quantile takes at {pace:g} trials an hour, 8 hours a day",
    }


def _meanings_of_bounds(theory: Any, epsilon: float, pace: float) -> dict[str, str]:
    until = f"the trials until {100 * (1 - epsilon):g}% of learners finish"
    word, rival = theory.slowest or (None, None)
    pair = repr(word) if rival is None else f"{word!r} without {rival!r}"
    return {
        "words": "",
        "situations": "",
        "learnable": "words that this learner can learn",
        "learnable_with_exclusivity": "words that elimination with mutual exclusivity can",
        "goal": "words to learn",
        **_meanings_of_distribution(theory.distribution, epsilon),
        "years": f"that the quantile takes at {pace:g} trials an hour, 8 hours a day",
        "p_min": f"the slowest pair's chance on a trial: {pair}",
        "lower": f"bound under {until}, from each learnable word's slowest pair",
        "upper": "bound over them, from every pair (with few words, it can be a few trials short)",
        "years_lower": "that the bounds take",
        "years_upper": "",
    }


def _unlearnable_words(theory: Any) -> Iterator[str]:
    from wampimuk.datasets.tables.columns import listed

    hidden = theory.hidden
    if hidden:
        yield "\nThe commonest of the words that it cannot learn:"
    for word, companions in list(hidden.items())[:_SHOWN_WORDS]:
        yield f"  {word}: always with {listed(companions)}"
    if len(hidden) > _SHOWN_WORDS:
        yield f"and {len(hidden) - _SHOWN_WORDS:,} more; --json lists them all"
    if theory.learnable and theory.lower is None:
        yield "\nThere are no bounds on this learner's time: simulate it."


class PlannedMix(Result):
    """What `plan` returned."""

    def __init__(self, plan: Any) -> None:
        super().__init__({}, {})
        self._plan = dict(vars(plan))

    def summary(self) -> "pd.DataFrame":
        """Each situation's share of the trials."""
        import pandas as pd

        return pd.DataFrame(self._plan["mix"].items(), columns=["situation", "share"])

    def _blocks(self) -> Iterator[Block]:
        yield ["", "value", "meaning"], list(self._explained())
        yield ""
        used = [(situation, share) for situation, share in self._plan["mix"].items() if share > 0]
        used.sort(key=lambda pair: -pair[1])
        yield ["situation", "share"], used[:_SHOWN_SITUATIONS]
        if len(used) > _SHOWN_SITUATIONS:
            yield f"and {len(used) - _SHOWN_SITUATIONS:,} more; --json lists them all"

    def _explained(self) -> Iterator[tuple[str, Any, str]]:
        """The ratio of times comes first, as the ratio of bounds is easily taken for it."""
        hardest = "slowest pair" if "learnable" in self._plan else "rarest word"
        meanings = {
            "speed_up": "the ratio of times: passive's median over this mix's",
            "speed_up_error": "its standard error, as the medians are estimated",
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
        for name, meaning in meanings.items():
            if self._plan.get(name) is not None:
                label = "ratio of bounds" if name == "ratio" else name
                yield label, self._plan[name], meaning

    def _values(self) -> dict[str, Any]:
        return self._plan
