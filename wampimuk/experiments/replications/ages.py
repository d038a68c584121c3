"""The accumulator against the ages at which children say their words."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special

from wampimuk.analysis.reports.page import COLOURS, Page
from wampimuk.analysis.wordbank import match_items
from wampimuk.base.errors import InputError, check_whole
from wampimuk.base.storage import data_folder, write_text
from wampimuk.datasets.people.norms import read_concreteness, read_usage
from wampimuk.datasets.people.wordbank import CLASSES, read_wordbank
from wampimuk.datasets.public.conversions import spreadsheet_text
from wampimuk.datasets.public.downloads import DATASETS
from wampimuk.envs.childhood.routine import YEAR
from wampimuk.experiments.childhoods import childhood
from wampimuk.experiments.replications.rows import Row, table
from wampimuk.experiments.results.folders import claim, try_to_publish
from wampimuk.theories.accrual import EffectiveHearings, time_for
from wampimuk.worlds.loading import load_world
from wampimuk.worlds.world import World

_NEEDED = "childes", "wordbank", "concreteness"
_PACE, _YEARS, _FOLDS, _AT = 1200, 4, 5, 24  # words an hour, about Hart and Risley's (1995) mean; the age of `chance`
_MONTH = _PACE * 8 * YEAR / 12  # trials
_HITS = 1, 2, 5, 10
_FULL = "accumulator, all cues"


@dataclass(frozen=True)
class Fitted:
    """The log of a word's chance at _AT months is `weights` times its cues, the first of which is 1."""

    hits: int
    growth: float
    weights: np.ndarray

    def months(self, cues: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Each word's median age."""
        chances = np.exp(np.clip(cues @ self.weights, -200, 200))
        accrual = EffectiveHearings(self.hits, chances, self.growth, _AT * _MONTH)
        accrual = accrual if self.growth else accrual._replace(chances=np.minimum(accrual.chances, 1))
        return time_for(accrual, special.gammaincinv(self.hits, 0.5) / shares) / _MONTH


def replicate(data: Path | None, out: Path | None, runs: int = 11, seed: int = 0, overwrite: bool = False) -> list[Row]:
    """Held-out errors, and a childhood with the fitted values. With `out`, a report and that learner's `ease.csv`."""
    runs, seed, folder = check_whole("runs", runs), check_whole("seed", seed, 0), data_folder(data)
    if missing := [name for name in _NEEDED if not DATASETS[name].present(folder)]:
        raise InputError(f"{folder} lacks {', '.join(missing)}: run `wampimuk data fetch {missing[0]}`, or give --data")
    counts, wordbank, norms = (folder / DATASETS[name].files[0] for name in _NEEDED)
    with claim(out, "a report", overwrite), tempfile.TemporaryDirectory() as scratch:
        world = load_world(counts)
        items = match_items(read_wordbank(wordbank), world.words).reset_index(drop=True)
        cues, shares = _cues(items, world, counts, norms)
        ages, folds = items["children"].to_numpy(), np.random.default_rng(seed).permutation(len(items)) % _FOLDS
        held_out = pd.DataFrame(np.nan, items.index, list(_models(cues, shares, ages, folds >= 0)))
        for fold in range(_FOLDS):
            for name, months in _models(cues, shares, ages, folds != fold).items():
                held_out.loc[folds == fold, name] = months[folds == fold]
        fitted = fit_ages(cues.to_numpy(), shares, ages)
        ease = np.exp(cues.to_numpy()[:, 1:] @ fitted.weights[1:])
        listed = [
            (spreadsheet_text(world.words[k]), each)
            for words, each in zip(items["words"], ease, strict=True)
            for k in words
        ]
        write_text(
            path := Path(scratch, "ease.csv"), pd.DataFrame(listed, columns=["word", "ease"]).to_csv(index=False)
        )
        spec = f"accumulator:hits={fitted.hits},chance={np.exp(fitted.weights[0]):.4g},growth={fitted.growth:.4g}"
        spec += f",at={_AT * _MONTH:.0f},ease="
        routine = {"years": _YEARS, "trials_an_hour": _PACE}
        lived = childhood(world, learner=f"{spec}{path}", routine=routine, runs=runs, seed=seed).tables["acquisitions"]
        months = lived["months"].fillna(12 * _YEARS).to_numpy().reshape(runs, -1)
        simulated = np.array([np.median(months[:, words].min(axis=1)) for words in items["words"]])
        rows = [row for name in held_out for row in _scores(f"{name}, held out", held_out[name].to_numpy(), ages)]
        rows += [*_scores("simulated childhoods, fitted to all words", simulated, ages)]
        rows += [
            Row(
                "median age of the items, in simulated childhoods",
                None,
                np.median(simulated),
                note=f"children: {np.median(ages):.1f}",
            )
        ]
        rows += [Row("hits", None, fitted.hits, note=f"{spec}ease.csv"), Row("growth", None, fitted.growth)]
        rows += [Row(f"log chance: {name}", None, weight) for name, weight in zip(cues, fitted.weights, strict=True)]

        def draw(staged: Path) -> None:
            _write_report(items.assign(months=held_out[_FULL]), rows, staged)
            write_text(staged / path.name, path.read_text(encoding="utf-8"))

        try_to_publish(out, draw)
    return rows


def _cues(items: pd.DataFrame, world: World, counts: Path, norms: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """Those that are numbers are standardised. With them comes each item's share of the talk."""
    usage, rated = read_usage(counts).reindex(world.words).fillna(0).to_numpy(), read_concreteness(norms)
    count, length, final, solo = np.array([usage[words].sum(axis=0) for words in items["words"]]).T
    spelled = [world.words[max(words, key=lambda k: usage[k, 0])].lower() for words in items["words"]]
    numbers = pd.DataFrame(
        {
            "sentence length": length / count,
            "share at the end": np.log((final + 1) / (count + 1)),
            "share alone": np.log((solo + 1) / (count + 1)),
            "concreteness": [
                rated.get(word.replace("+", " ").replace("_", " "), rated.get(word.replace("+", ""), np.nan))
                for word in spelled
            ],
            "letters": [len(word) for word in spelled],
        }
    )
    classes = pd.DataFrame({name: items["class"] == name for name in CLASSES[1:]}, dtype=float)
    cues = pd.concat(
        [pd.Series(1.0, items.index, name="a noun"), classes, ((numbers - numbers.mean()) / numbers.std()).fillna(0)],
        axis=1,
    )
    p = world.marginal(world.uniform_mix)
    return cues, np.array([p[words].sum() for words in items["words"]])


def fit_ages(cues: np.ndarray, shares: np.ndarray, ages: np.ndarray, grows: bool = True) -> Fitted:
    """By least squares in months, for each number of hits. While no chance reaches 1, log age is linear in the cues."""
    found = []
    for hits in _HITS:
        slopes = np.linalg.lstsq(np.c_[np.log(shares), cues], np.log(ages / _AT), rcond=None)[0]
        power = float(np.clip(-1 / slopes[0], 1.1, 30)) if grows else 1.0
        needed = np.log(special.gammaincinv(hits, 0.5) * power / shares / _AT / _MONTH) - power * np.log(ages / _AT)

        def model(point: np.ndarray, hits: int = hits) -> Fitted:
            return Fitted(hits, float(np.clip(point[0], 0.01, 100)) * grows, point[1:])

        start = np.r_[power - 1, np.linalg.lstsq(cues, needed, rcond=None)[0]]
        best = optimize.least_squares(lambda point: model(point).months(cues, shares) - ages, start)
        found.append((best.cost, model(best.x)))
    return min(found, key=lambda each: each[0] * (1 + 1e-6 * each[1].hits))[1]


def _models(cues: pd.DataFrame, shares: np.ndarray, ages: np.ndarray, train: np.ndarray) -> dict[str, np.ndarray]:
    """Every word's age by each model, fitted to the words in `train`."""
    every, linear = cues.to_numpy(), np.c_[cues, np.log(shares)]

    def accumulated(columns: int, grows: bool) -> np.ndarray:
        return fit_ages(every[train, :columns], shares[train], ages[train], grows).months(every[:, :columns], shares)

    return {
        "a constant": np.full(len(ages), np.median(ages[train])),
        "accumulator, frequency alone": accumulated(1, False),
        "accumulator, class and growth": accumulated(len(CLASSES), True),
        _FULL: accumulated(every.shape[1], True),
        "least squares, all cues": linear @ np.linalg.lstsq(linear[train], ages[train], rcond=None)[0],
    }


def _scores(name: str, months: np.ndarray, ages: np.ndarray) -> Iterator[Row]:
    errors = np.abs(months - ages)
    reach = 1.96 * errors.std(ddof=1) / np.sqrt(len(errors))
    yield Row(f"{name}: mean error in months", None, errors.mean(), errors.mean() - reach, errors.mean() + reach)
    if len(np.unique(months)) > _FOLDS:
        yield Row(f"{name}: rank correlation", None, pd.Series(months).corr(pd.Series(ages), "spearman"))


def _write_report(items: pd.DataFrame, rows: list[Row], folder: Path) -> Path:
    page = Page(folder, "The accumulator against children's ages")
    page.paragraph(
        f"Real data: the age at which half of the children in Wordbank (Frank et al. 2017) say each of {len(items):,} "
        f"words, and the words' counts in CHILDES (MacWhinney 2000), heard at {_PACE:,} an hour for 8 hours a day. "
        "Wordbank measures saying a word, which comes later than knowing it. A fit with several cues is a description, "
        "and not a test of the mechanism: a plain regression on the same cues stands beside it."
    )
    with page.figure(
        "ages", f"Each dot is a word, predicted by a fit to the other {_FOLDS - 1} of {_FOLDS} folds."
    ) as figure:
        axes = figure.subplots()
        axes.plot(*[[items["children"].min(), items["children"].max()]] * 2, color="grey", linewidth=0.8)
        for name, colour in zip(CLASSES, COLOURS, strict=False):
            own = items[items["class"] == name]
            axes.scatter(own["months"], own["children"], 10, colour, alpha=0.7, linewidths=0, label=name)
        axes.set(xlabel="The accumulator's median age (months)", ylabel="Children's age (months)", aspect="equal")
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
    page.table(*table(rows, paper=False), "Intervals are at 95%, over words.")
    return page.write()
