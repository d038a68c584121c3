"""`wampimuk demo`, `wampimuk simulate` and `wampimuk report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import wampimuk
from wampimuk.cli.flags import Learner, Seed, WorldArgument, environment_flags, reading_flags
from wampimuk.cli.output import Json, Overwrite, print_json, print_table

if TYPE_CHECKING:
    from wampimuk.analysis.results import Results


def demo(
    out: Annotated[Path, typer.Option(help="Folder for the results and their report.")] = Path("demo"),
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Run four agents on two generated worlds, and write a report."""
    from wampimuk.experiments.demo import demo

    simulations = demo(out, overwrite)
    if json:
        worlds = {results.settings["world"]["name"]: as_json(results) for results in simulations}
        print_json(as_json(simulations[0]) | {"worlds": worlds, "report": out / "report.html"})
        return
    for results in simulations:
        print_summary(results)
        print()
    print(f"Report: {out / 'report.html'}")


@reading_flags
@environment_flags
def simulate(
    world: WorldArgument,
    agent: Annotated[list[str] | None, typer.Option(help="An agent; give it again for more. Default: passive.")] = None,
    learner: Learner = "fast",
    runs: Annotated[int, typer.Option(help="Lifetimes for each agent.")] = 100,
    seed: Seed = 0,
    engine: Annotated[str, typer.Option(help="auto, kernel (play every trial) or env (step Gymnasium).")] = "auto",
    jobs: Annotated[int, typer.Option(help="Processes to run on.")] = 1,
    out: Annotated[Path | None, typer.Option(help="Folder for the results and their report.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **settings: Any,
) -> None:
    """Simulate lifetimes, and compare agents."""
    running = {"runs": runs, "seed": seed, "engine": engine, "jobs": jobs, "out": out, "overwrite": overwrite}
    results = wampimuk.simulate(world, agent or ["passive"], learner=learner, **running, **settings)
    page = out and out / "report.html"
    if json:
        print_json(as_json(results) | {"report": page})
    else:
        print_summary(results)
        if page:
            print(f"Report: {page}")


def report(
    results: Annotated[Path, typer.Argument(help="A folder of stored results.")],
    out: Annotated[Path | None, typer.Option(help="Folder for the report. Default: the results' own.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Draw the report of stored results."""
    page = wampimuk.report(results, out, overwrite=overwrite)
    if json:
        print_json({"report": page})
    else:
        print(f"Report: {page}")


def as_json(results: "Results") -> dict[str, Any]:
    agents = {}
    for row in results.summary().to_dict("records"):
        name = row.pop("agent")
        runs = results.rows("runs", name)
        times = [
            None if censored else trials for trials, censored in zip(runs["trials"], runs["censored"], strict=True)
        ]
        agents[name] = {"times": times, **row}
    return {"agents": agents, "baseline": results.baseline, "settings": results.settings}


def print_summary(results: "Results") -> None:
    from wampimuk.analysis.guesses import guess_table
    from wampimuk.analysis.summaries import describe, medians_table

    print(describe(results))
    print_table(*medians_table(results))
    if "first_guesses" in results.tables:
        print()
        print_table(*guess_table(results))
