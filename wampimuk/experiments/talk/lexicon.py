"""`lexicon`: what each learner makes of a corpus, and how much of that is right."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from wampimuk.analysis.lexicons import Lexicons
from wampimuk.analysis.pointing import Pointing
from wampimuk.base import limits
from wampimuk.base.errors import InputError, check_choice, check_number, check_whole
from wampimuk.base.keywords import Out, Overwrite, spelled_out
from wampimuk.base.progress import track
from wampimuk.engine.sources.corpus import Corpus, Talk
from wampimuk.experiments.results.stored import keeping, package_versions
from wampimuk.experiments.searching.folds import fold_count
from wampimuk.experiments.searching.parameter_space import ParameterSpace, make_spaces
from wampimuk.experiments.talk import tuning
from wampimuk.experiments.talk.cues import measure_cues
from wampimuk.experiments.talk.listening import Pairs, hear, joined
from wampimuk.experiments.talk.pointing import Captioned, is_captioned, point
from wampimuk.experiments.trials.participants import Participants
from wampimuk.learners.interface import learner_traits


class _Keywords(Talk, Captioned, total=False):
    """Those of talk, and those of captioned photographs."""


@spelled_out()
def lexicon(
    corpus: Any,
    learners: Annotated[
        Any, "A learner. A parameter that it sets stays so. Default: referential, or prototype for photographs."
    ] = None,
    *,
    tune: Annotated[bool, "Choose the parameters and the cut that do best on the gold lexicon."] = False,
    cut: Annotated[float | None, "Keep the pairs that score above this. Default: the learner's own lexicon."] = None,
    folds: Annotated[int | None, "Folds of words for the held-out figure; 0 for none. Default: 5."] = None,
    runs: Annotated[
        int | None,
        "Runs of a stochastic learner. Tuning searches on a fifth as many others. Default: 100, or 1 for photographs.",
    ] = None,
    seed: Annotated[int, "The seed of the runs, the search and the folds."] = 0,
    encoding: Annotated[str, "Encoding of the files."] = "utf-8-sig",
    out: Out = None,
    overwrite: Overwrite = False,
    **keywords: Unpack[_Keywords],
) -> Lexicons | Pointing:
    """Run learners over a corpus of utterances, each with the objects in view, and find the lexicon that each learned.

    `corpus` is a file, a folder or a DataFrame, and `gold` a file, a DataFrame or a dict. `learners` is one or a list
    of names, `module:Class` strings, classes or objects.

    If `corpus` is "entities", or a folder of captioned photographs laid out as Flickr30k Entities is, the learners hear
    its captions, and are asked to point in held-out photographs.
    """
    seed = check_whole("seed", seed, 0)
    cut = None if cut is None else check_number("cut", cut, -np.inf)
    for name in keywords:
        check_choice("option", name, _Keywords.__annotations__)
    given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    captioned = is_captioned(corpus)
    if runs is None:
        runs = 1 if captioned else 100
    runs = check_whole("runs", runs, 1, limits.RUNS)
    if learners is None:
        learners = "prototype" if captioned else "referential"
    _check_kind(corpus, captioned, given | {"tune": tune or None, "cut": cut, "folds": folds})
    if tune and "gold" not in given:
        raise InputError("tuning needs a gold lexicon: give --gold")
    if folds is not None and not tune:
        raise InputError("folds are for the held-out figure of --tune")
    result: Lexicons | Pointing
    with keeping(out, overwrite) as keep_results:
        if captioned:
            result = point(corpus, learners, runs, seed, encoding=encoding, **given)
        else:
            result = _lexicons(corpus, learners, tune, cut, folds, runs, seed, encoding=encoding, **given)
        keep_results(result)
    return result


def _check_kind(corpus: Any, captioned: bool, options: dict[str, Any]) -> None:
    """Refuse the options that are for the other kind of corpus."""
    for name, value in options.items():
        if value is None or name == "passes" or (name in Captioned.__annotations__) == captioned:
            continue
        if captioned:
            raise InputError(f"--{name} is for utterances with lists of objects, and {corpus} is captioned photographs")
        raise _needs_photographs(f"--{name}", corpus)


def _needs_photographs(what: str, corpus: Any) -> InputError:
    name = corpus if isinstance(corpus, str | Path) else "the corpus"
    return InputError(
        f"{what} needs captioned photographs, and {name} is neither entities nor a folder with Annotations/ID.xml, "
        "Sentences/ID.txt and the images"
    )


def _lexicons(
    corpus: Any, learners: Any, tune: bool, cut: float | None, folds: int | None, runs: int, seed: int, **talk: Any
) -> Lexicons:
    spaces = make_spaces(learners, {}, tune)
    for space in spaces:
        if learner_traits(space.make()).regions:
            raise _needs_photographs(space.label, corpus)
    source = Corpus(corpus, **talk)
    source.note_impossible("count as missed")
    folds = fold_count(folds, len({word for word, _ in source.possible})) if tune else 0
    split = tuning.make_folds(source, folds, seed) if tune else None
    found = {space.label: _learn(space, source, split, cut, runs, seed) for space in spaces}
    tables = {
        table: pd.concat({name: each[k] for name, each in found.items()}, names=["learner"])
        .reset_index(level="learner")
        .reset_index(drop=True)
        for k, table in enumerate(("runs", "pairs"), 1)
    }
    if source.cues and source.referring.any():
        tables["cues"] = measure_cues(source)
    sizes = {"words": len(source.gold.words), "objects": len(source.gold.objects), "gold": len(source.pairs)}
    about = {key: source.about[key] for key in ("name", "sha256")} | source.about["corpus"] | sizes
    settings = {"corpus": about, "learners": {name: each[0] for name, each in found.items()}, "tuned": bool(tune)}
    settings |= {"folds": folds, "seed": seed, "notes": source.notes, "versions": package_versions()}
    return Lexicons(settings, tables)


def _learn(
    space: ParameterSpace, corpus: Corpus, folds: tuning.Folds | None, cut: float | None, runs: int, seed: int
) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    """One learner's settings, and its rows of the tables `runs` and `pairs`."""
    learner = space.make()
    traits = learner_traits(learner)
    if traits.told and not corpus.pairs:
        raise InputError(f"{type(learner).__name__} is told each word's referent, so it needs a gold lexicon")
    participants = Participants([corpus.trials], space.example(), runs, 2 * seed, shared=False)
    runs = participants.count
    if cut is None and traits.cut and (folds is None or traits.cut in space.given):
        cut = check_number(traits.cut, getattr(learner, traits.cut, None), -np.inf)
    choices = [tuning.Choice({}, cut)]
    if folds:
        space = replace(space, bounds={name: ends for name, ends in space.bounds.items() if name != traits.cut})
        # The search has runs of its own, so that it cannot profit from the random numbers of the final scores.
        searching = Participants([corpus.trials], space.example(), -(-runs // 5), 2 * seed + 1, shared=False)
        choices = tuning.tune(space, corpus, searching, folds, cut, seed)

    tracked = track(choices, space.label, len(choices), minor=True)
    heard = [hear(corpus, participants, space.make(**each.parameters), each.cut) for each in tracked]
    table = _scores(heard[0], runs, len(corpus.pairs))
    if folds and len(heard) > 1:
        held_out = joined([each.where(folds.words[each.words] == k) for k, each in enumerate(heard[1:], 1)])
        table = table.join(_scores(held_out, runs, len(corpus.pairs)).add_prefix("held_out_"))

    parameters, cut = choices[0]
    own_cut = {traits.cut: cut} if folds and traits.cut and traits.cut not in space.given and cut is not None else {}
    settings = {"spec": space.spec(parameters | own_cut), "parameters": parameters, "cut": cut, "runs": runs}
    search = {"bounds": space.bounds, "fold_choices": [each._asdict() for each in choices[1:]]}
    return {**settings, **search}, table.reset_index(names="run"), _pairs(heard[0], corpus, runs)


def _scores(pairs: Pairs, runs: int, gold: int) -> pd.DataFrame:
    """A row for each run. An empty lexicon has a precision of 0."""
    size = np.bincount(pairs.runs, minlength=runs)
    right = np.bincount(pairs.runs, pairs.right, runs)
    table = pd.DataFrame({"size": size})
    if not gold:
        return table
    return table.assign(precision=right / np.maximum(size, 1), recall=right / gold, f=2 * right / (size + gold))


def _pairs(pairs: Pairs, corpus: Corpus, runs: int) -> pd.DataFrame:
    """A row for each pair that some run learned, or that is in the gold lexicon."""
    found = pd.DataFrame({"word": pairs.words, "object": pairs.objects, "score": pairs.scores})
    means = found.groupby(["word", "object"])["score"].agg(["size", "mean"])
    rows = {
        (corpus.gold.words[word], corpus.gold.objects[thing]): (size / runs, score)
        for (word, thing), size, score in means.itertuples()
    }
    gold = set(corpus.pairs)
    table = pd.DataFrame(
        [(*pair, *rows.get(pair, (0.0, np.nan)), pair in gold) for pair in sorted(gold.union(rows))],
        columns=["word", "object", "share", "score", "gold"],
    ).astype({"word": str, "object": str, "share": float, "score": float, "gold": bool})
    table = table.sort_values(["object", "share", "score"], ascending=[True, False, False])
    return table if gold else table.drop(columns="gold")
