"""`simulate` and `childhood` for each learner that is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

from wampimuk.base.errors import InputError
from wampimuk.cli.output import print_result


def run_each(
    run: Callable[..., Any], learners: list[str], given: dict[str, Any], json: bool, shared_report: Any = None
) -> None:
    """Print each learner's result. Several get a subfolder each, and their text is printed as each one finishes."""
    from wampimuk.analysis.several import ByLearner
    from wampimuk.experiments.results.several import for_each_learner

    out = given.pop("out", None)
    if out is None and (given["record"] or given.get("acquisitions")):
        raise InputError("say with --out which folder the record goes in")
    if len(learners) == 1:
        print_result(run(learner=learners[0], out=out, **given), json)
        return
    coming = for_each_learner(partial(run, **given), learners, out, given["overwrite"], shared_report)
    finished = {}
    for learner, result in zip(learners, coming, strict=True):
        finished[learner] = result
        if not json:
            print_result(result, json)
            print()
    whole = ByLearner(finished, out)
    if json:
        print_result(whole, json)
    elif whole.report:
        print(f"Report: {whole.report}")
