"""Recording a lifetime's trials, and opening them again as a source. docs/formats.md describes the tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from wampimuk.analysis.childhoods import Childhoods
from wampimuk.analysis.results import Results
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice
from wampimuk.engine.observer import Glimpse
from wampimuk.engine.sources.drawn import Drawn
from wampimuk.engine.sources.source import Block, Listed, Source
from wampimuk.experiments.results.stored import load_results, made_in
from wampimuk.experiments.simulate.observers import Keeper, rows
from wampimuk.worlds.options import ANY_WORLD, Options
from wampimuk.worlds.world import World

T = TypeVar("T")

_KINDS = ("word", "object", "sentence", "image")  # of column, in the order of a `Block`


class Recorded(NamedTuple):
    trials: Block
    visits: np.ndarray  # the trials before each


class Recorder(Keeper):
    """The tables `trials` and `visits`. It refuses to keep too many numbers."""

    wants_trials = True

    def __init__(self) -> None:
        self._total = 0

    def reset(self, run: int, rng: np.random.Generator) -> None:
        self._blocks: list[Block] = []
        self._visits: list[tuple[int, int]] = []
        self._trials = self._size = 0

    def visit(self, dwell: int) -> None:
        self._visits.append((self._trials, dwell))

    def see(self, block: Block) -> None:
        self._blocks.append(Block(*(part.copy() for part in block._replace(cells=block.cells[:, :0]))))
        self._trials += len(block.words)
        self._size = _check_size(self._size + sum(part.size for part in self._blocks[-1]))

    def conclude(self, glimpse: Glimpse) -> Recorded:
        if not self._trials:
            raise InputError("there is nothing to record: a lifetime had no trial")
        visits = self._visits or [(0, self._trials)]
        ends = [start for start, _ in visits[1:]] + [self._trials]
        starts = [np.arange(start, end, dwell) for (start, dwell), end in zip(visits, ends, strict=True)]
        return Recorded(Block(*map(np.concatenate, zip(*self._blocks, strict=True))), np.concatenate(starts))

    def counted(self, lifetimes: Iterable[T], find: Any) -> Iterator[T]:
        """Pass on lifetimes, which may come from other processes, until `find` gives too many recorded numbers."""
        for each in lifetimes:
            self._total = _check_size(self._total + sum(part.size for part in find(each).trials))
            yield each

    def tables(self, kept: Mapping[str, Sequence[Recorded]], source: Source) -> dict[str, pd.DataFrame]:
        lives, names = [each for runs in kept.values() for each in runs], _names(source)
        places, *parts = map(np.concatenate, zip(*(each.trials for each in lives), strict=True))

        def named(kind: str, numbers: np.ndarray) -> Any:
            if kind in names:
                return pd.Categorical.from_codes(numbers, names[kind])
            return pd.arrays.IntegerArray(np.ascontiguousarray(numbers), numbers < 0)

        trials = rows({agent: [each.trials.words for each in runs] for agent, runs in kept.items()}, "trial")
        trials["situation"] = named("situation", places)
        for kind, part in zip(_KINDS, parts, strict=False):
            trials |= {f"{kind}_{k}": named(kind, column) for k, column in enumerate(part.T, 1)}
        weights = np.where(parts[1] < 0, np.nan, parts[-1]).T if parts[-1].size else ()
        trials |= {f"weight_{k}": column for k, column in enumerate(weights, 1)}

        offsets = np.cumsum([0, *(len(each.trials.words) for each in lives)])
        starts = np.concatenate([each.visits + offset for each, offset in zip(lives, offsets, strict=False)])
        low, high = np.minimum.reduceat(places, starts), np.maximum.reduceat(places, starts)
        visits = rows({agent: [each.visits for each in runs] for agent, runs in kept.items()}, "visit")
        visits |= {"first_trial": trials["trial"][starts], "trials": np.diff(starts, append=len(places))}
        visits["situation"] = named("situation", np.where(low == high, low, -1))
        return {"trials": pd.DataFrame(trials, copy=False), "visits": pd.DataFrame(visits)}


def _check_size(numbers: int) -> int:
    if numbers > limits.RECORDED:
        raise InputError(
            f"too many trials to record: the limit is {limits.RECORDED:,} situations, words and objects in all; "
            "use fewer --runs or shorter lifetimes, or keep only --acquisitions"
        )
    return numbers


def _names(source: Source) -> dict[str, pd.Index]:
    """What the numbers in a trial stand for. Chatter gets names that no word has."""
    gold, prefix = source.gold, "chatter "
    while any(word.startswith(prefix) for word in gold.words):
        prefix = "~" + prefix
    words = [*gold.words, *(f"{prefix}{rank + 1}" for rank in range(gold.chatter))]
    return {"situation": pd.Index(source.situations), "word": pd.Index(words), "object": pd.Index(gold.objects)}


class Recording:
    """Results or childhoods that hold their trials, opened for replay."""

    def __init__(self, given: Results | Childhoods | str | Path) -> None:
        found = load_results(given) if isinstance(given, str | Path) else given
        self.name = str(given) if isinstance(given, str | Path) else "earlier results"
        if not isinstance(found, Results | Childhoods) or "trials" not in found.tables:
            raise InputError(f"there are no trials to replay in {self.name}: run it with --record")
        self.results, self.recorded = found, found.settings
        # A learner that repeated the recorded one's random draws would act as that did, and so not be yoked at all.
        self.stream = self.recorded.get("learner_stream", 0) + (not self.recorded.get("deterministic"))

    def describe(self) -> dict[str, Any]:
        """What a replay adds to its settings."""
        return {"replay": {key: self.recorded[key] for key in ("learner", "seed")}, "learner_stream": self.stream}

    def settings(self, given: Mapping[str, Any], world: Any) -> dict[str, Any]:
        """The recorded options, and those for reading the world. Only what ends a lifetime can be changed."""
        given = {name: value for name, value in given.items() if name != "scene_size" or value is not None}
        options = {name: value for name, value in self.recorded["options"].items() if name != "reward"}
        for name, value in options.items():
            if name not in ("coverage", "max_trials", "learnable") and given.get(name, value) != value:
                raise InputError(f"the trials were recorded with {name} {value}, and a replay cannot change that")
        made = isinstance(world, World)
        reading = {k: v for k, v in self.recorded["world"]["reading"].items() if k in ANY_WORLD or not made}
        return {**options, **reading, **given, "asker": "random"}  # what was asked is in the trials

    def source(self, agent: str, runs: int, world: World, options: Options) -> Listed:
        """It gives run i the trials of this agent's recorded run i."""
        if not made_in(self.results, world):
            raise InputError(f"the trials were recorded in another world: {self.recorded['world']['name']}")
        if runs > self.recorded["runs"]:
            raise InputError(f"{runs:,} runs were asked for, and only {self.recorded['runs']:,} were recorded")
        table = self.results.tables["trials"]
        table = table[table["agent"] == check_choice("recorded agent", agent, self.recorded["agents"])]
        table, drawn = table[table["run"] < runs].sort_values(["run", "trial"]), Drawn(world, options)
        try:
            block = _numbers(table, drawn, world)
        except (KeyError, InputError) as error:
            raise InputError(
                f"the trials in {self.name} do not fit this world: it or they have been changed"
            ) from error
        ends = np.searchsorted(table["run"], np.arange(runs + 1))
        if not np.diff(ends).all():
            raise InputError(f"{self.name} is damaged: a run of {agent} has no trials")
        return Listed(drawn.gold, [block.rows(ends[i], ends[i + 1]) for i in range(runs)], drawn)


def _numbers(table: pd.DataFrame, source: Source, world: World) -> Block:
    names, block = _names(source), source.new_block(len(table))

    def numbers(kind: str, name: str) -> np.ndarray:
        if kind not in names:
            return table[name].to_numpy(np.int32, na_value=-1)
        codes = table[name].astype("category").cat.set_categories(names[kind]).cat.codes.to_numpy(np.int32)
        return np.where((codes < 0) & table[name].notna(), -2, codes)

    block.situations[:] = numbers("situation", "situation")
    for kind, part in zip(_KINDS, block[1:], strict=False):
        for k in range(part.shape[1]):
            part[:, k] = numbers(kind, f"{kind}_{k + 1}")
    if "weight_1" in table:
        columns = [f"weight_{k + 1}" for k in range(block.objects.shape[1])]
        block = block._replace(weights=np.array(table[columns], np.float32, order="C"))
    source.check(block)
    if (grounding := world.grounding) and not (
        _belong(block.images, block.objects, grounding.image_start, grounding.image_rows)
        and _belong(block.sentences, block.words, grounding.sentence_start, grounding.sentence_rows)
    ):
        raise InputError("an image or a sentence belongs to another word")
    return block


def _belong(media: np.ndarray, pairs: np.ndarray, start: np.ndarray, rows: np.ndarray) -> bool:
    """Whether each image or sentence is one of its pair's own. Chatter and padding have none."""
    real, owners = (pairs >= 0) & (pairs < len(start) - 1), np.repeat(np.arange(len(start) - 1), np.diff(start))
    owned = np.isin((pairs[real].astype(np.int64) << 32) + media[real], (owners << 32) + rows)
    return bool(owned.all() and (media[~real] == -1).all())
