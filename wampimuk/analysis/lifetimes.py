"""A simulation's tidy tables, and the statistics of them."""

from functools import cached_property

import numpy as np
import pandas as pd

from wampimuk.analysis import statistics
from wampimuk.analysis.result import Result
from wampimuk.base.errors import InputError, check_choice
from wampimuk.theories.distribution import LearningTime
from wampimuk.theories.floor import Floor
from wampimuk.theories.stored import TabulatedTime, restored

GUESSES = {"first_guess": "right", "first_guess_control": "control", "first_guess_chance": "chance"}


class Lifetimes(Result):
    """The statistics that a simulation's text and figures are made from."""

    @property
    def agents(self) -> list[str]:
        return list(self.settings["agents"])

    @property
    def runs(self) -> pd.DataFrame:
        """One row a lifetime: agent, run, trials, censored, known."""
        return self.tables["runs"]

    @property
    def baseline(self) -> str:
        """The agent that speed-ups are measured against: `passive`, or else the first."""
        return "passive" if "passive" in self.agents else self.agents[0]

    def rows(self, table: str, agent: str) -> pd.DataFrame:
        frame = self.tables[table]
        return frame[frame["agent"] == check_choice("agent", agent, self.agents)]

    def times(self, agent: str) -> np.ndarray:
        """Learning times in run order, with `inf` for a censored lifetime."""
        runs = self.rows("runs", agent)
        return np.where(runs["censored"], np.inf, runs["trials"])

    def marginal(self, agent: str) -> np.ndarray | None:
        """Each word's chance of being a trial's target, if the agent keeps a fixed mix."""
        probabilities = self.rows("marginals", agent)["probability"].to_numpy()
        return probabilities if len(probabilities) else None

    def counted_marginal(self, agent: str) -> np.ndarray | None:
        """`marginal` for the words that coverage counts."""
        rows, p = self.rows("marginals", agent), self.marginal(agent)
        return p[rows["counted"].to_numpy()] if p is not None and "counted" in rows else p

    @cached_property
    def pair_bounds(self) -> dict[str, pd.DataFrame]:
        """If theory bounds the time: for each fixed mix, the `lower` and `upper` trials for each share of lifetimes."""
        agents = self.tables["pair_bounds"]["agent"].unique() if "pair_bounds" in self.tables else ()
        return {agent: self.rows("pair_bounds", agent).set_index("share")[["lower", "upper"]] for agent in agents}

    @property
    def theory_applies(self) -> bool:
        """Whether `ideal` predicts these times. If not, no learner is quicker than it under the same mix."""
        settings = self.settings
        is_ideal = settings.get("ideal", settings["learner"] == "fast")
        return bool(is_ideal or "theory_times" in settings or restored(settings))

    @cached_property
    def ideal(self) -> dict[str, LearningTime]:
        """The time under each fixed mix by the learner's own theory, or else the `fast` learner's, with one label."""
        if "theory_times" in self.settings:
            return {agent: TabulatedTime(table) for agent, table in self.settings["theory_times"].items()}
        options = self.settings["options"]
        if options["labels"] > 1:
            return {}
        fixed = [agent for agent in self.agents if self.marginal(agent) is not None]
        time_from = restored(self.settings)
        if time_from:
            return {agent: time_from(self.rows("marginals", agent)) for agent in fixed}
        return {agent: LearningTime(self.counted_marginal(agent), options["coverage"]) for agent in fixed}

    @property
    def theories(self) -> dict[str, LearningTime]:
        """The time of each agent for which theory predicts it, and does not only bound it."""
        return self.ideal if self.theory_applies else {}

    @cached_property
    def theory_medians(self) -> dict[str, int]:
        return {agent: time.quantile(0.5) for agent, time in self.theories.items()}

    @property
    def floor(self) -> Floor | None:
        """What no agent can beat. It is kept where it holds, if some agent is missing from `theories`."""
        return Floor(**self.settings["floor"]) if "floor" in self.settings else None

    @property
    def same_limit(self) -> bool:
        """Whether every censored lifetime was stopped at `max_trials`, and none by the end of a list of trials."""
        return bool((self.runs["trials"][self.runs["censored"]] == self.settings["options"]["max_trials"]).all())

    def readings(self, table: str, agent: str) -> pd.DataFrame:
        """A table that has a row for each point of the curve, with trials down and runs across."""
        rows = self.rows(table, agent)
        if "measured_runs" not in self.settings:  # release 0.1.0 carried each run's last value on past its end
            rows = rows[rows["trial"] <= self.rows("runs", agent)["trials"].iloc[: rows["run"].max() + 1].min()]
        return rows.pivot(index="trial", columns="run", values=rows.columns[-1])

    def first_guesses(self, level: float = 0.95) -> pd.DataFrame:
        """The columns that the summary gains, a row for each agent; none if the learner made no first guesses."""
        rows: list[dict[str, float]] = []
        for agent in self.agents if "first_guesses" in self.tables else ():
            runs = self.rows("first_guesses", agent)
            rows.append({})
            for name, column in GUESSES.items():
                estimate = statistics.share(runs[column].to_numpy(), runs["words"].to_numpy(), level)
                rows[-1] |= zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True)
        return pd.DataFrame(rows)

    def accuracies(self, level: float = 0.95, trial: int | None = None) -> pd.DataFrame:
        """The columns that the summary gains from forced choice, at `trial` or the last that all the agents reached."""
        if "forced_choice" not in self.tables:
            return pd.DataFrame()
        runs = [self.readings("forced_choice", agent) for agent in self.agents]
        trial = trial or min(each.index[-1] for each in runs)
        rows = [np.ravel(statistics.mean(each.reindex([trial]).to_numpy(), level)).clip(0, 1) for each in runs]
        return pd.DataFrame(rows, columns=["accuracy", "accuracy_low", "accuracy_high"]).assign(accuracy_after=trial)

    def paired(self, level: float = 0.95) -> pd.DataFrame:
        """Each agent's learner beside its yoked partner: their medians, the ratio of those, and who won."""
        if "yoked" not in self.tables:
            raise InputError("these results have no yoked partner: give yoked a learner")
        rows = []
        for agent in self.agents:
            pairs = self.rows("yoked", agent)
            own, other = (np.where(pairs[f"{k}censored"], np.inf, pairs[f"{k}trials"]) for k in ("", "yoked_"))
            ratio = statistics.speed_up(other, own, pairs["yoked_trials"].max(), level)
            rows.append((agent, np.median(own), np.median(other), *ratio, (own < other).sum(), (own > other).sum()))
        names = "median", "yoked_median", "ratio", "ratio_low", "ratio_high", "sooner", "later"
        return pd.DataFrame(rows, columns=["agent", *names])

    def least_median(self, agent: str) -> int:
        """What a median that censoring leaves open is known to exceed."""
        return statistics.least_median(
            self.rows("runs", agent)["trials"].to_numpy(), self.settings["options"]["max_trials"]
        )

    def _median(self, agent: str, level: float) -> statistics.Estimate:
        middle = statistics.median(self.times(agent), level)
        if self.same_limit:
            return middle
        # Recordings run out at different trials, so a censored lifetime may be shorter than some that finished.
        least = statistics.median(self.rows("runs", agent)["trials"].to_numpy(), level)
        return statistics.Estimate(middle.value if middle.value == least.value else np.inf, least.low, middle.high)

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each agent's median and speed-up, with intervals. `inf` means beyond `max_trials`, and NaN too few runs."""
        stopped = self.runs["trials"][self.runs["censored"]]
        rows = []
        limit = stopped.min() if len(stopped) else self.settings["options"]["max_trials"]
        for agent in self.agents:
            times = self.times(agent)
            middle = self._median(agent, level)
            ratio = statistics.Estimate(1.0, 1.0, 1.0)
            if agent != self.baseline:
                ratio = statistics.speed_up(self.times(self.baseline), times, limit, level)
                if np.isinf(middle.value + self._median(self.baseline, level).value):
                    ratio = ratio._replace(value=np.nan)
            engine = self.settings["agents"][agent]["engine"]
            rows.append((agent, engine, len(times), int(np.isinf(times).sum()), *middle, *ratio))
        columns = ["agent", "engine", "runs", "censored", "median", "median_low", "median_high"]
        frame = pd.DataFrame(rows, columns=[*columns, "speed_up", "speed_up_low", "speed_up_high"])
        return frame.join(self.first_guesses(level)).join(self.accuracies(level))
