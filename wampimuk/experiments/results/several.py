"""Several results in one folder, each in a subfolder."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from wampimuk.analysis.result import Result
from wampimuk.base.errors import InputError
from wampimuk.experiments.results.folders import add_report, claim, holds
from wampimuk.experiments.results.stored import write_results
from wampimuk.experiments.results.swapping import replacing
from wampimuk.registry import make_learner

R = TypeVar("R", bound=Result)

SharedReport = Callable[[Sequence[Any], Path], object]
"""Writes one report of several results into a folder."""


def for_each_learner(
    run: Callable[..., R],
    learners: Sequence[str],
    out: Path | None,
    overwrite: bool,
    shared_report: SharedReport | None = None,
) -> Iterator[R]:
    """`side_by_side`, with `run(learner=...)` for each. The learners are checked before any is run."""
    for learner in learners:
        make_learner(learner)
        if learners.count(learner) > 1:
            raise InputError(f"the learner {learner!r} is given twice")
    names = [re.sub(r"[^\w.=,]+", "-", learner).strip(".-")[:100] for learner in learners]
    if len({name.casefold() for name in names}) < len(names):
        names = [f"{number}-{name}" for number, name in enumerate(names, 1)]
    makers = {name: partial(run, learner=learner) for name, learner in zip(names, learners, strict=True)}
    return side_by_side(makers, out, overwrite, shared_report)


def side_by_side(
    makers: Mapping[str, Callable[[], R]],
    out: Path | None,
    overwrite: bool,
    shared_report: SharedReport | None = None,
) -> Iterator[R]:
    """Make, store and yield each in turn. Without a `shared_report`, each gets its own.

    Results that replace earlier ones stay staged until all are made, so that a failure leaves the earlier set whole.
    """
    if out is None:
        yield from (make() for make in makers.values())
        return
    with claim(out, "a report", overwrite), ExitStack() as until_the_end:
        for name in makers:
            until_the_end.enter_context(claim(out / name, "results", True))
        made = []
        for name, make in makers.items():
            result = make()
            folder = out / name
            with ExitStack() as at_once:
                stack = until_the_end if holds(folder) else at_once
                staged = stack.enter_context(replacing(folder))
                write_results(result, staged)
                if shared_report:
                    made.append(result)
                else:
                    add_report(staged, folder, result.write_report)
            if not shared_report:  # or else a report that is about to be removed would be announced
                result.folder = folder
            yield result
        with replacing(out, keep_exports=True) as staged:
            if shared_report:
                add_report(staged, out, partial(shared_report, made))
