"""The study as a result: its tables, and what they say."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from wampimuk.analysis.printing import Block
from wampimuk.analysis.reports.summaries import Table, show_trials
from wampimuk.analysis.result import Result
from wampimuk.experiments.replications.photographs.study import (
    AS_IT_IS,
    DEALT,
    EVEN_TEST,
    EXPERIMENTS,
    NATURAL,
    OPTIMAL,
    PASSIVE,
    TOLD,
)


class WholeLoop(Result):
    """`summary` has a row for each experiment and agent, `curves` their vocabularies, and `theory` each fixed mix."""

    def row(self, experiment: str, agent: str) -> dict[Any, Any]:
        return self.summary().set_index(["experiment", "agent"]).to_dict("index")[experiment, agent]

    def agents(self) -> pd.DataFrame:
        """Each agent in the world as it is, with any theory."""
        summary = self.summary()
        own = summary[summary["experiment"] == AS_IT_IS].drop(columns="experiment")
        return own.merge(self.tables["theory"], how="left", on="agent")

    def gaps(self) -> dict[str, float]:
        """In each experiment, the share of the words by which natural ends ahead. Dealing does not change natural."""
        gaps = {}
        for experiment in (AS_IT_IS, DEALT, EVEN_TEST, TOLD):
            natural = self.row(AS_IT_IS if experiment == DEALT else experiment, NATURAL)
            gaps[experiment] = natural["known"] - self.row(experiment, PASSIVE)["known"]
        return gaps

    def describe(self) -> str:
        settings = self.settings
        origin = "generated" if settings["generated"] else "real"
        return (
            f"The prototype learner in {settings['world']}: {settings['words']:,} words in {settings['photographs']:,} "
            f"{origin} photographs of {settings['situations']:,} places. A word is known while it picks its own kind "
            "among four held-out regions at least 60% of the time. Each row is from "
            f"{settings['runs']:,} lifetimes of {settings['trials']:,} trials, seed {settings['seed']}."
        )

    def agents_table(self) -> Table:
        goal = f"{self.settings['coverage']:.0%}"
        header = ["agent", "photographs", f"trials to {goal}", "in theory (approximate)", "known at the end"]
        rows = [
            [
                row["agent"],
                _photographs(row),
                self._trials(row["median"]),
                self._trials(row["theory_median"]),
                _percent(row["known"]),
                _percent(row["theory_known"]),
                f"{row['accuracy']:.3f}",
            ]
            for row in self.agents().to_dict("records")
        ]
        return [*header, "in theory (approximate)", "accuracy"], rows

    def experiments_table(self) -> Table:
        rows = []
        for experiment, agent in ((AS_IT_IS, PASSIVE), (AS_IT_IS, NATURAL), *EXPERIMENTS):
            row = self.row(experiment, agent)
            interval = f"{row['known_low']:.0%} to {row['known_high']:.0%}" if self.settings["runs"] > 1 else "-"
            known = _percent(row["known"])
            rows.append([experiment, agent, _photographs(row), known, interval, f"{row['accuracy']:.3f}"])
        return ["experiment", "agent", "photographs", "known at the end", "95% interval", "accuracy"], rows

    def key(self) -> str:
        return (
            "Photographs is the median word's effective number of them: how many equally likely ones would repeat as "
            "often as its own do. Trials are medians. Accuracy is the mean over the words at the end; chance is 0.25."
        )

    def why(self) -> list[tuple[str, str]]:
        """Each explanation as a question, with what it predicts and what was found."""
        gaps = {name: f"{100 * gap:z.0f} points" for name, gap in self.gaps().items()}
        return [
            (
                "How far is natural ahead of passive?",
                f"By {gaps[AS_IT_IS]} at the end. Its median word is heard in "
                f"{_photographs(self.row(AS_IT_IS, NATURAL))} effective photographs, and passive's in "
                f"{_photographs(self.row(AS_IT_IS, PASSIVE))}.",
            ),
            (
                "Is it that a few photographs are seen over and over?",
                "Dealing the photographs to the places at random keeps the repeats, and takes away any difference "
                f"in the kinds of scene. If repeats did no harm, the lead would vanish. It is {gaps[DEALT]}.",
            ),
            (
                "Is it that the test comes from natural's places?",
                "If that were all, passive would be ahead on a test that weighs every place alike. "
                f"There natural leads by {gaps[EVEN_TEST]}.",
            ),
            (
                "Is it that words lock on to their companions?",
                "If that were all, the lead would vanish for a learner that is told the right region. "
                f"It is {gaps[TOLD]}.",
            ),
        ]

    def advice(self) -> str:
        optimal, natural = self.row(AS_IT_IS, OPTIMAL), self.row(AS_IT_IS, NATURAL)
        return (
            "The agent optimal plans for words to be heard both often and in many photographs, from the counts of the "
            f"shown photographs alone. It takes {self._trials(optimal['median'])} trials to "
            f"{self.settings['coverage']:.0%} of the words and ends at {_percent(optimal['known'])}, against natural's "
            f"{self._trials(natural['median'])} and {_percent(natural['known'])}."
        )

    def verdict(self) -> str:
        """How well the theory does under the mixes that it was not calibrated on."""
        agents = self.agents()
        tested = agents[agents["calibrated_on"].eq(False)]
        times = "; ".join(
            f"{self._trials(row['theory_median'])} for {row['agent']}, which took {self._trials(row['median'])}"
            for row in tested.to_dict("records")
        )
        return (
            "The theory gives each word a chance of being known from its hearings and its effective photographs. It "
            "was calibrated on these lifetimes of passive and natural, so it knows the judge. Under the other mixes, "
            f"its vocabulary is out by up to {100 * tested['worst_error'].max():.0f} points, and its trials to "
            f"the goal are {times}."
        )

    def _trials(self, median: float) -> str:
        return show_trials(median, self.settings["trials"])

    def _blocks(self) -> Iterator[Block]:
        yield self.describe()
        yield self.agents_table()
        yield self.key()
        yield ""
        yield self.advice()
        yield self.verdict()
        yield ""
        yield self.experiments_table()
        for question, answer in self.why():
            yield f"{question} {answer}"
        if self.folder is None:
            yield "Add --out DIR for a report with the figures."

    def _values(self) -> dict[str, Any]:
        return {
            "agents": self.agents().set_index("agent").to_dict("index"),
            "rows": self.summary().to_dict("records"),
            "gaps": self.gaps(),
            "settings": self.settings,
            "report": self.report,
        }


def _percent(share: float) -> str:
    return f"{share:.0%}" if math.isfinite(share) else "-"


def _photographs(row: dict[Any, Any]) -> str:
    return f"{row['photographs']:,.0f}" if math.isfinite(row["photographs"]) else "-"
