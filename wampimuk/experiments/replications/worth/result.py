"""The savings as a result: its table, its answer, and the check of the dial."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from wampimuk.analysis.printing import Block
from wampimuk.analysis.result import Result
from wampimuk.experiments.replications.worth.savings import CEILING, DIAL, OPTIMAL, PASSIVE, TRAINED, Condition

_Z = 1.96  # standard errors in half of a 95% interval
_HEADER = ["scene", "exponent", "agent", "projector", "first guess", "theory", "saved", "played", "saved", "interval"]


class Worth(Result):
    """Its summary has a row for each `Point`."""

    @property
    def conditions(self) -> list[Condition]:
        """The first is the one that the others vary."""
        pairs = self.summary()[list(Condition._fields)].drop_duplicates()
        return [Condition(*pair) for pair in pairs.itertuples(index=False)]

    def points(self, condition: Condition, projector: str, agent: str = PASSIVE) -> pd.DataFrame:
        """Those of the dial are in order of fidelity."""
        wanted = pd.Series(condition._asdict() | {"projector": projector, "agent": agent})
        summary = self.summary()
        return summary[(summary[wanted.index] == wanted).all(axis=1)]

    def check(self) -> dict[str, Any]:
        """The trained projector's played saving, and its `gap` from the dial's curve at the same first-guess accuracy.

        The gap's interval allows for the errors of the played lifetimes, and of the theory's two medians.
        """
        trained = self.points(self.conditions[0], TRAINED).iloc[0]
        curve = self.points(self.conditions[0], DIAL)
        dial = np.interp(trained["first_guess"], curve["first_guess"], curve["theory_saving"], right=math.nan)
        error = np.interp(trained["first_guess"], curve["first_guess"], curve["theory_error"])
        reach = _Z * (1 - dial) * math.hypot(error, curve["theory_error"].iloc[0])
        gap = trained["saving"] - dial
        low = gap - math.hypot(trained["saving"] - trained["saving_low"], reach)
        high = gap + math.hypot(trained["saving_high"] - trained["saving"], reach)
        on_curve = bool(low <= 0 <= high) if np.isfinite([low, high]).all() else None
        measured = trained[["first_guess", "saving", "saving_low", "saving_high"]].to_dict()
        return measured | {"dial_saving": dial, "gap": gap, "gap_low": low, "gap_high": high, "on_curve": on_curve}

    def answer(self) -> str:
        """In words, for the first condition and the middle of the dial."""
        first = self.conditions[0]
        planned = self.points(first, DIAL, OPTIMAL)
        where, both = planned.iloc[0], planned.iloc[len(planned) // 2]
        alone = self.points(first, DIAL).set_index("fidelity").loc[both["fidelity"]]
        ceiling = self.points(first, CEILING).iloc[0]
        return (
            f"By theory, in scenes of {first.scene_size} with a Zipf exponent of {first.exponent:g}, a projector whose "
            f"first guesses are {_percent(alone['first_guess'])} right saves {_percent(alone['theory_saving'])} of the "
            f"time to {self.settings['coverage']:.0%} of the words, and none could save more than "
            f"{_percent(ceiling['theory_saving'])}. Choosing where saves {_percent(where['theory_saving'])}, and both "
            f"together {_percent(both['theory_saving'])}."
        )

    def verdict(self) -> str:
        """`check`, in words."""
        check = self.check()
        if check["on_curve"] is None:
            verdict = "These lifetimes cannot say whether the two agree."
        else:
            gap, low, high = (f"{100 * check[key]:+.1f}" for key in ("gap", "gap_low", "gap_high"))
            meaning = "which could be chance" if check["on_curve"] else "so this projector falls off the curve"
            verdict = f"The gap is {gap} points ({low} to {high}), {meaning}."
        return (
            f"The trained projector of {self.settings['world']} is right on {_percent(check['first_guess'])} of first "
            f"guesses, and saves {_percent(check['saving'])} ({_interval(check)}) of its shuffled control's time. At "
            f"that accuracy the dial's curve has {_percent(check['dial_saving'])}. {verdict}"
        )

    def cells(self) -> tuple[list[str], list[list[object]]]:
        """A header and cells, for the terminal or a report."""
        return _HEADER, [_cells(point) for point in self.summary().to_dict("records")]

    def key(self) -> str:
        """How to read `cells`."""
        censored = self.summary()["censored"].sum()
        return (
            f"Times are median trials, by theory and in {self.settings['runs']:,} played lifetimes. A saving is a "
            "share of the time that passive takes with a useless projector: dial 0, or shuffled for the trained one. "
            "Intervals are at 95%. The dial's pictures and sentences are generated, and its theory is approximate, "
            "so that it can pass the ceiling by a point or two."
            + (f" {censored:,} lifetimes were censored, and count as longer than the rest." if censored else "")
        )

    def _blocks(self) -> Iterator[Block]:
        yield self.cells()
        yield self.key()
        yield ""
        yield self.answer()
        yield self.verdict()
        if self.folder is None:
            yield "Add --out DIR for a report with the figure."

    def _values(self) -> dict[str, Any]:
        rows = self.summary().to_dict("records")
        return {"rows": rows, "check": self.check(), "settings": self.settings, "report": self.report}


def _cells(point: dict[Any, Any]) -> list[object]:
    projector = point["projector"]
    return [
        point["scene_size"],
        f"{point['exponent']:g}",
        point["agent"],
        f"{DIAL} {point['fidelity']:g}" if projector == DIAL else projector,
        "told" if projector == CEILING else _percent(point["first_guess"]),
        _trials(point["theory_median"]),
        _percent(point["theory_saving"]),
        _trials(point["median"]),
        _percent(point["saving"]),
        _interval(point),
    ]


def _trials(median: float) -> str:
    return f"{median:,.0f}" if math.isfinite(median) else "-"


def _percent(share: float) -> str:
    return f"{share:z.0%}" if math.isfinite(share) else "-"


def _interval(point: dict[Any, Any]) -> str:
    if math.isnan(point["saving_low"]):
        return "no interval"
    return f"{_percent(point['saving_low'])} to {_percent(point['saving_high'])}"
