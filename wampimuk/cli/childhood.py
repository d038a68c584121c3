"""`wampimuk childhood`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import wampimuk
from wampimuk.cli.flags import Learner, Seed, WorldArgument, reading_flags, trial_flags
from wampimuk.cli.output import Json, Overwrite, print_json, print_table


@reading_flags
@trial_flags
def childhood(
    world: WorldArgument,
    routine: Annotated[
        Path | None, typer.Option(help="A TOML file of the days. Default: 18 years, 8 hours a day, 206 trials an hour.")
    ] = None,
    agent: Annotated[list[str] | None, typer.Option(help="An agent; give it again for more. Default: passive.")] = None,
    learner: Learner = "fast",
    years: Annotated[float | None, typer.Option(help="Years to live, in place of the routine's.")] = None,
    runs: Annotated[int, typer.Option(help="Children for each agent.")] = 10,
    seed: Seed = 0,
    jobs: Annotated[int, typer.Option(help="Processes to run on.")] = 1,
    wordbank: Annotated[Path | None, typer.Option(help="Wordbank's table, to set the ages against.")] = None,
    out: Annotated[Path | None, typer.Option(help="Folder for the results and their report.")] = None,
    overwrite: Overwrite = False,
    json: Json = False,
    **settings: Any,
) -> None:
    """Live through childhoods, and give vocabulary by age and each word's age of acquisition."""
    from wampimuk.analysis.wordbank import correlation_table

    running = {"years": years, "runs": runs, "seed": seed, "jobs": jobs, "out": out, "overwrite": overwrite}
    found = wampimuk.childhood(
        world, agent or "passive", routine=routine, learner=learner, wordbank=wordbank, **running, **settings
    )
    page, vocabulary, against = out and out / "report.html", found.vocabulary(), found.wordbank()
    if json:
        agents = found.summary().set_index("agent").to_dict("index")
        for name, row in agents.items():
            row["vocabulary"] = vocabulary[name].to_numpy()
            if against is not None:
                row["wordbank"] = against[against["agent"] == name].drop(columns="agent").to_dict("records")
        print_json(
            {"months": vocabulary.index.to_numpy(), "agents": agents, "settings": found.settings, "report": page}
        )
        return
    print(found.describe())
    print_table(*found.milestones())
    if against is not None:
        print("\nRank correlations with Wordbank's ages of acquisition:")
        print_table(*correlation_table(against))
    if page:
        print(f"Report: {page}")
