"""`wampimuk replicate`: the papers' figures beside ours."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Set the papers' figures beside ours.")

Data = Annotated[Path | None, typer.Option(help="Folder of real data. Default: WAMPIMUK_DATA, then the cache.")]
Out = Annotated[Path | None, typer.Option(help="Folder for the report and its figures.")]
