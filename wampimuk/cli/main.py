"""The `wampimuk` command. Each command's module imports its heavy libraries inside the command."""

import logging
import sys
from collections.abc import Sequence

import typer

from wampimuk.base.errors import InputError
from wampimuk.base.progress import show_progress
from wampimuk.cli import childhood, data, fit, predictions, replicate, simulation, space, sweep, train

app = typer.Typer(help="Simulate word learning, and set learning times beside theory.", add_completion=False)
app.command()(simulation.demo)
app.command()(predictions.theory)
app.command()(predictions.plan)
app.command()(simulation.simulate)
app.command()(sweep.sweep)
app.command()(simulation.report)
app.command()(sweep.export)
app.command()(train.train)
app.command()(fit.fit)
app.command()(childhood.childhood)
app.add_typer(data.app, name="data")
app.add_typer(replicate.app, name="replicate")
app.add_typer(space.app, name="space")


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status. A user's mistake is one line on stderr and status 2."""
    try:
        with show_progress():
            return (
                typer.main.get_command(app).main(list(arguments) or ["--help"], "wampimuk", standalone_mode=False) or 0
            )
    except typer.TyperException as error:
        cause = error.format_message()
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else str(error)
    print("error:", *cause.split(), file=sys.stderr)
    return 2


def main() -> None:
    """The installed entry point."""
    logging.basicConfig(format="note: %(message)s")
    sys.exit(run(sys.argv[1:]))
