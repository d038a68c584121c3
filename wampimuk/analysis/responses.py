"""Learners set against each participant's responses: the scores, and their report."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wampimuk.analysis import statistics
from wampimuk.analysis.printing import Block, captioned, with_interval
from wampimuk.analysis.reports.page import Page, axes_for
from wampimuk.analysis.reports.people import by_condition
from wampimuk.analysis.reports.summaries import Table, table_of
from wampimuk.analysis.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BASELINES = ("chance", "constant")
POOLED = "all"  # the one group, when participants are fitted together

_RESAMPLES = 2000
_SHOWN_GROUPS = 12  # of more, only the median is shown
_TITLES = {"responses": "Tests", "choices": "Choices of what to have named"}
_MEASURES = {"responses": "Accuracy", "choices": "Share of choices that were targets"}
_PEOPLE = ["participants", "people", "low", "high"]  # the columns of `conditions` that are no learner's


class ResponseFit(Result):
    """What `fit` returns for a trial log. docs/formats.md describes its tables."""

    kind = "responses"

    def summary(self, table: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """Mean log-likelihoods a response. Intervals are from resampling participants. `table` may be "choices"."""
        rows = self.tables[table or self._scored[0]]
        column = "held_out" if self.settings["folds"] else "log_likelihood"
        resampled = _resampled_means(rows, column)
        ends = [(1 - level) / 2, (1 + level) / 2]

        summary = rows.groupby("learner", sort=False)[["log_likelihood", "held_out"]].mean()
        summary[["low", "high"]] = resampled.quantile(ends).T
        for baseline in BASELINES:
            gains = resampled.sub(resampled[baseline], axis=0)
            summary[f"over_{baseline}"] = summary[column] - summary[column][baseline]
            summary[[f"over_{baseline}_low", f"over_{baseline}_high"]] = gains.quantile(ends).T
        specs = {name: learner["spec"] for name, learner in self.settings["learners"].items()}
        summary["fitted"] = summary.index.map(specs).fillna("")
        return summary.reset_index()

    def conditions(self, table: str | None = None) -> pd.DataFrame:
        """People's accuracy in each condition, with its 95% interval, and each learner's prediction of it."""
        rows = self.tables[table or self._scored[0]].dropna(subset="right")
        counts = _each_response_once(rows).groupby(["condition", "participant"])["right"].agg(["sum", "size"])
        shares = {}
        for condition, participants in counts.groupby("condition"):
            share = statistics.share(participants["sum"].to_numpy(), participants["size"].to_numpy())
            shares[condition] = (len(participants), *share)
        people = pd.DataFrame.from_dict(shares, "index", columns=_PEOPLE)
        column = "held_out_model" if self.settings["folds"] else "model"
        models = rows.pivot_table(column, "condition", "learner", sort=False)
        return people.join(models).rename_axis("condition").reset_index()

    def observed(self, table: str = "responses") -> dict[str, float]:
        """People's accuracy, by condition."""
        if table not in self.tables:
            return {}
        return self.conditions(table).set_index("condition")["people"].to_dict()

    def plot(self, table: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """People against each learner, by condition."""
        table = table or self._scored[0]
        conditions = self.conditions(table).set_index("condition")
        return by_condition(axes_for(ax), conditions.drop(columns=_PEOPLE), conditions, _MEASURES[table])

    def describe(self) -> str:
        settings = self.settings
        participants = _each_response_once(self.tables[self._scored[0]])["participant"].nunique()
        how = "to all together" if settings["by"] == "pooled" else f"by {settings['by']}"
        text = (
            f"Learners against {participants:,} participants in {settings['data']}, fitted {how}. Scores are mean "
            "log-likelihoods a response: higher is better. The constant picks a target as often as people do."
        )
        if settings["folds"]:
            text += f" Held-out scores are from {settings['folds']} folds of participants."
        return text

    def sections(self) -> list[tuple[str, Table]]:
        """The tables that are printed, each with its caption."""
        sections = []
        for table in self._scored:
            caption = f"{_TITLES[table]}, with 95% bootstrap intervals over participants."
            sections.append((caption, self._scores_table(table)))
            conditions = self.conditions(table)
            if len(conditions):
                caption = f"{_MEASURES[table]}, by condition. low and high end people's 95% interval."
                sections.append((caption, _conditions_table(conditions)))
        parameters = [*self._learners_parameters(), *self._askers_parameters()]
        if parameters:
            sections.append(("Fitted parameters.", (["learner", "group", "parameters"], parameters)))
        return sections

    def write_report(self, folder: Path) -> Path:
        page = Page(folder, "Learners against participants")
        page.paragraph(self.describe())
        for note in self.settings["notes"]:
            page.paragraph(f"Note: {note}.")
        caption = "Bars are people, with 95% intervals over participants. Each mark is a learner on the same trials"
        caption += ", with parameters that were fitted to other participants." if self.settings["folds"] else "."
        for table in self._scored:
            if len(self.conditions(table)):
                with page.figure(f"{table}-by-condition", caption) as figure:
                    self.plot(table, figure.subplots())
        for caption, section in self.sections():
            page.table(*section, caption)
        return page.write()

    @property
    def _scored(self) -> list[str]:
        """Those of "responses" and "choices" that the log had."""
        return [table for table in _MEASURES if table in self.tables]

    def _scores_table(self, table: str) -> Table:
        header = ["learner", "fitted"]
        if self.settings["folds"]:
            header.append("held out")
        header += [f"over {baseline}" for baseline in BASELINES]
        return header, [self._scores_row(row) for row in self.summary(table).to_dict("records")]

    def _scores_row(self, row: dict[str, Any]) -> list[str]:
        cells = [row["learner"]]
        if self.settings["folds"]:
            cells.append(f"{row['log_likelihood']:.3f}")
            cells.append(with_interval(row["held_out"], row["low"], row["high"]))
        else:
            cells.append(with_interval(row["log_likelihood"], row["low"], row["high"]))
        for baseline in BASELINES:
            gain = f"over_{baseline}"
            if row["learner"] == baseline:
                cells.append("")
            else:
                cells.append(with_interval(row[gain], row[f"{gain}_low"], row[f"{gain}_high"]))
        return cells

    def _learners_parameters(self) -> Iterator[list[str]]:
        for name, learner in self.settings["learners"].items():
            groups = learner["groups"]
            if len(groups) > _SHOWN_GROUPS:
                groups = {"median": learner["parameters"]}
            for group, parameters in groups.items():
                if parameters:
                    yield [name, group, ", ".join(f"{key} {value:.3g}" for key, value in parameters.items())]

    def _askers_parameters(self) -> Iterator[list[str]]:
        for name, learner in self.settings["learners"].items():
            for asker, groups in learner.get("explore", {}).items():
                if len(groups) > _SHOWN_GROUPS:
                    groups = {"median": np.median(list(groups.values()))}
                for group, explore in groups.items():
                    yield [f"{asker} with {name}", group, f"explore {explore:.3g}"]

    def _shown(self) -> pd.DataFrame:
        header, rows = self._scores_table(self._scored[0])
        return pd.DataFrame(rows, columns=header)

    def _blocks(self) -> list[Block]:
        return [self.describe(), "", *captioned(self.sections())]

    def _values(self) -> dict[str, Any]:
        scores = self._scores_by_name("responses")
        learners = {}
        for name, learner in self.settings["learners"].items():
            fitted = {key: learner.get(key) for key in ("parameters", "groups", "unsettled")}
            learners[name] = scores.get(name, {"held_out": None}) | fitted
        baselines = {name: row for name, row in scores.items() if name not in learners}
        values = {"learners": learners, "baselines": baselines, "observed": self.observed()}
        if "choices" in self.tables:
            values["askers"] = self._scores_by_name("choices")
            values["chosen"] = self.observed("choices")
        return values | {"settings": self.settings, "report": self.report}

    def _scores_by_name(self, table: str) -> dict[str, Any]:
        """Each row of the summary, with what it predicts for each condition."""
        if table not in self.tables:
            return {}
        scores = self.summary(table).set_index("learner").to_dict("index")
        predicted = self.conditions(table).set_index("condition")
        for name, row in scores.items():
            row["predicted"] = predicted[name].to_dict() if name in predicted else {}
        return scores


def _each_response_once(rows: pd.DataFrame) -> pd.DataFrame:
    """A table repeats every response for each learner and baseline."""
    return rows[rows["learner"] == BASELINES[0]]


def _resampled_means(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """(resamples, learners): the mean of `column` over the responses of participants drawn with replacement."""
    sums = rows.pivot_table(column, "participant", "learner", "sum", sort=False)
    responses = _each_response_once(rows).groupby("participant").size()[sums.index].to_numpy()
    participants = len(sums)
    if participants == 1:  # who gives no interval
        return pd.DataFrame(np.nan, range(_RESAMPLES), sums.columns)
    chances = np.full(participants, 1 / participants)
    times_drawn = np.random.default_rng(0).multinomial(participants, chances, _RESAMPLES)
    means = times_drawn @ sums.to_numpy() / (times_drawn @ responses)[:, None]
    return pd.DataFrame(means, columns=sums.columns)


def _conditions_table(conditions: pd.DataFrame) -> Table:
    """Conditions go across if they are fewer than the figures that each has."""
    conditions = conditions.round(3)
    if len(conditions) < len(conditions.columns) - 1:
        conditions = conditions.set_index("condition").astype(object).T.rename_axis("").reset_index()
    return table_of(conditions)
