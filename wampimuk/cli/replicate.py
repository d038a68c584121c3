"""`wampimuk replicate`: the papers' figures beside ours."""

from pathlib import Path
from typing import Annotated

import typer

from wampimuk.cli.flags import Seed
from wampimuk.cli.output import Json, Overwrite, print_json, print_table
from wampimuk.experiments.replication import Row, table

app = typer.Typer(help="Set the papers' figures beside ours.")

Data = Annotated[Path | None, typer.Option(help="Folder of real data. Default: WAMPIMUK_DATA, then the cache.")]
Out = Annotated[Path | None, typer.Option(help="Folder for the report and its figures.")]


@app.command()
def hidaka(
    data: Data = None,
    out: Out = None,
    runs: Annotated[int, typer.Option(help="Lifetimes for each agent in Figure 4.")] = 100,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Hidaka et al. (2017): Figures 1 to 4 and every number in the text."""
    from wampimuk.experiments.hidaka import replicate

    print_rows(replicate(data, out, runs, seed, overwrite), out, json)


def print_rows(rows: list[Row], out: Path | None, json: bool) -> None:
    page = out and out / "report.html"
    if json:
        print_json({"rows": [row._asdict() for row in rows], "report": page})
    else:
        print_table(*table(rows))
        print(f"Report: {page}" if page else "Add --out DIR for a report with the figures.")
