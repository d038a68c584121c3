"""`wampimuk demo`, `wampimuk simulate` and `wampimuk report`."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import wampimuk
from wampimuk.cli.flags import WorldArgument
from wampimuk.cli.learners import run_each
from wampimuk.cli.output import Json, Overwrite, page_in, print_json, print_page, print_table

if TYPE_CHECKING:
    from wampimuk.analysis.results import Results


def demo(
    out: Annotated[Path, typer.Option(help="Folder for the results and their report.")] = Path("demo"),
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Run some small studies on generated worlds, and write a page of their findings."""
    from wampimuk.experiments.demo import demo

    studies = demo(out, overwrite)
    if json:
        worlds = {name: as_json(each) for name, each in studies.items()}
        growing = worlds.pop("growing")
        return print_json(worlds["creatures"] | {"worlds": worlds, "growing": growing, "report": page_in(out)})
    for results in studies.values():
        print_summary(results)
        print()
    print_page(out)


def simulate(world: WorldArgument, agent: list[str], learner: list[str], json: Json = False, **given: Any) -> None:
    """Simulate lifetimes, and compare agents. --agent and --learner may be repeated."""
    run_each(partial(wampimuk.simulate, world, agent or None), learner, given, as_json if json else None, print_summary)


def report(
    results: Annotated[Path, typer.Argument(help="A folder of stored results.")],
    out: Annotated[Path | None, typer.Option(help="Folder for the report. Default: the results' own.")] = None,
    size: Annotated[str | None, typer.Option(help="Of each figure, in inches: a width, or as 3.5x2.6.")] = None,
    dpi: Annotated[int | None, typer.Option(help="Resolution of the PNG files. Default: 130.")] = None,
    style: Annotated[str | None, typer.Option(help="A Matplotlib style, by name or as a file.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Draw the report of stored results."""
    try:
        inches = None if size is None else [float(part) for part in re.split("[xX,]", size)]
    except ValueError:
        raise wampimuk.InputError(f"--size takes inches, as 3.5 or 3.5x2.6, not {size!r}") from None
    page = wampimuk.report(results, out, size=inches, dpi=dpi, style=style, overwrite=overwrite)
    if json:
        print_json({"report": page})
    else:
        print(f"Report: {page}")


def as_json(results: "Results") -> dict[str, Any]:
    from wampimuk.analysis.reports.accuracy import mean_accuracy

    agents = {}
    for row in results.summary().to_dict("records"):
        name = row.pop("agent")
        runs = results.rows("runs", name)
        times = [
            None if censored else trials for trials, censored in zip(runs["trials"], runs["censored"], strict=True)
        ]
        agents[name] = {"times": times, **row, "theory_median": results.theory_medians.get(name)}
        if "forced_choice" in results.tables:
            curve = mean_accuracy(results, name)
            agents[name]["forced_choice"] = {"trials": curve.index.to_numpy(), **curve.to_dict("list")}
    for row in results.paired().to_dict("records") if "yoked" in results.tables else ():
        agents[row["agent"]]["yoked"] = {key: value for key, value in row.items() if key != "agent"}
    return {"agents": agents, "baseline": results.baseline, "settings": results.settings}


def print_summary(results: "Results") -> None:
    from wampimuk.analysis.reports.accuracy import accuracy_table
    from wampimuk.analysis.reports.first_guesses import guess_table
    from wampimuk.analysis.reports.summaries import describe, knowledge, medians_table, paired_table

    print(describe(results))
    print_table(*medians_table(results))
    if len(results.agents) > 1:
        print(knowledge(results))
    if "yoked" in results.tables:
        print()
        print_table(*paired_table(results))
    if "first_guesses" in results.tables:
        print()
        print_table(*guess_table(results))
    if "forced_choice" in results.tables:
        print()
        print_table(*accuracy_table(results))
