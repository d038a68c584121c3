"""Several results in one folder, each in a subfolder."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from wampimuk.analysis.results import Results
from wampimuk.experiments.results.folders import add_report, claim, holds
from wampimuk.experiments.results.stored import draw, write_results
from wampimuk.experiments.results.swapping import replacing


def side_by_side(
    makers: Mapping[str, Callable[[], Any]], out: Path | None, overwrite: bool, page: Any = None
) -> Iterator[Any]:
    """Make, store and yield each in turn. Simulations share one report, or `page`, and others get their own.

    Results that replace earlier ones stay staged until all are made, so that a failure leaves the earlier set whole.
    """
    from wampimuk.analysis.reports.simulation import write_report

    with claim(out, "a report", overwrite), ExitStack() as until_the_end:
        for name in makers:
            until_the_end.enter_context(claim(out and out / name, "results", True))
        simulations = []
        for name, make in makers.items():
            results = make()
            if out:
                with ExitStack() as at_once:
                    stack = until_the_end if holds(out / name) else at_once
                    staged = stack.enter_context(replacing(out / name))
                    write_results(results, staged)
                    if isinstance(results, Results):
                        simulations.append(results)
                    else:
                        add_report(staged, out / name, partial(draw, results))
            yield results
        if out:
            with replacing(out, keep_exports=True) as staged:
                if simulations:
                    add_report(staged, out, partial(page or write_report, simulations))
