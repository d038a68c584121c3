"""`wampimuk replicate`: the papers' figures beside ours."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from wampimuk.base import keywords
from wampimuk.cli.output import Json, Overwrite, print_result
from wampimuk.experiments.replications.rows import Row

app = typer.Typer(help="Set the papers' figures beside ours.")

Data = Annotated[Path | None, typer.Option(help="Folder of real data. Default: WAMPIMUK_DATA, then the cache.")]
Seed = Annotated[int, typer.Option(help=get_args(keywords.Seed)[1])]
Out = Annotated[Path | None, typer.Option(help="Folder for the report and its figures.")]
Photographed = Annotated[str | None, typer.Option(help="Any world with photographs. Default: ADE20K.")]


@app.command()
def hidaka(
    data: Data = None,
    out: Out = None,
    runs: Annotated[int, typer.Option(help="Lifetimes for each agent in Figure 4.")] = 100,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Hidaka et al. (2017): Figures 1 to 4 and every number in the text.

    Uses the paper's own table of scenes if you have it: `wampimuk data fetch sun`.
    """
    from wampimuk.experiments.replications.hidaka import replicate

    print_rows(replicate(data, out, runs, seed, overwrite), out, json)


@app.command()
def wampimuk(
    data: Data = None,
    out: Out = None,
    table: Annotated[list[int] | None, typer.Option(help="Only this table, from 2 to 7. May be repeated.")] = None,
    gap: Annotated[bool, typer.Option(help="Go from the paper's recipe to ours, one change at a time.")] = False,
    images: Annotated[int, typer.Option(help="Images of each CIFAR-100 concept; the paper has 600.")] = 300,
    pretrained_images: Annotated[int, typer.Option(help="How many of those DINOv2 encodes.")] = 150,
    pretrained: Annotated[bool, typer.Option(help="Include the best recipe, which needs DINOv2.")] = True,
    repeats: Annotated[int, typer.Option(help="Seeds or splits behind each interval.")] = 5,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Lazaridou et al. (2014): Tables 2 to 7, by the paper's recipe and by our best. Needs the real data."""
    from wampimuk.experiments.replications.lazaridou import replicate
    from wampimuk.experiments.replications.results import ReplicatedTables

    findings = replicate(
        data,
        out,
        table or (),
        explain=gap,
        images=images,
        pretrained_images=pretrained_images,
        pretrained=pretrained,
        repeats=repeats,
        seed=seed,
        overwrite=overwrite,
    )
    print_result(ReplicatedTables(findings, out), json)


@app.command()
def leaderboard(
    data: Data = None,
    out: Out = None,
    world: Annotated[
        list[str] | None, typer.Option(help="permuted, sunlike, creatures or ade20k. Default: all.")
    ] = None,
    agent: Annotated[list[str] | None, typer.Option(help="An agent, yours included. Default: all built in.")] = None,
    observe: Annotated[str, typer.Option(help="What rl:PATH and your own agents observe.")] = "experience",
    runs: Annotated[int, typer.Option(help="Scales the lifetimes: quick agents get more, and online fewer.")] = 100,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Every agent on fixed worlds, at 90%, 99% and full coverage."""
    from wampimuk.experiments.replications.leaderboard import VERSION, leaderboard
    from wampimuk.experiments.replications.results import Rankings

    board = leaderboard(
        data, out, worlds=world or (), agents=agent or (), observe=observe, runs=runs, seed=seed, overwrite=overwrite
    )
    print_result(Rankings(board.standings, VERSION, out), json)


@app.command()
def scenes(
    data: Data = None,
    out: Out = None,
    world: Photographed = None,
    runs: Annotated[int, typer.Option(help="Lifetimes for each agent.")] = 100,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Elimination on whole scenes: the hidden words, each agent against the bounds, and what drawn scenes get wrong."""
    from wampimuk.experiments.replications.scenes import replicate

    print_rows(replicate(data, out, world, runs, seed, overwrite), out, json, paper=False)


@app.command()
def asking(
    data: Data = None,
    out: Out = None,
    world: Photographed = None,
    runs: Annotated[int, typer.Option(help="Lifetimes for each learner, agent and asker.")] = 20,
    seed: Seed = 0,
    jobs: Annotated[int, typer.Option(help=get_args(keywords.Jobs)[1])] = 1,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Choosing where, choosing what, and both, on whole scenes."""
    from wampimuk.experiments.replications.asking import replicate

    print_rows(replicate(data, out, world, runs, seed, jobs, overwrite), out, json, paper=False)


@app.command()
def spurt(
    out: Out = None,
    world: Annotated[str, typer.Option(help="Any grounded world.")] = "creatures",
    absent: Annotated[float, typer.Option(help="Chance that the target is named but missing.")] = 0.0,
    runs: Annotated[int, typer.Option(help="Lifetimes for each learner.")] = 100,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """A projector that grows with the vocabulary, against a frozen and a shuffled one."""
    from wampimuk.experiments.replications.spurt import replicate

    print_rows(replicate(out, world, absent, runs, seed, overwrite), out, json, paper=False)


@app.command()
def worth(
    out: Out = None,
    world: Annotated[str, typer.Option(help="Any grounded world, for its situations and projector.")] = "creatures",
    scene_size: Annotated[
        list[int] | None, typer.Option(help="May be repeated. The first goes with every exponent. Default: 4, 2.")
    ] = None,
    exponent: Annotated[
        list[float] | None,
        typer.Option(help="Of Zipf's law. May be repeated. The first goes with every scene size. Default: 1, 0."),
    ] = None,
    runs: Annotated[int, typer.Option(help="Played lifetimes for each point.")] = 20,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """The time that a projector saves, by its first-guess accuracy, beside what choosing where saves."""
    from wampimuk.experiments.replications.worth import replicate

    print_result(replicate(out, world, scene_size or (), exponent or (), runs, seed, overwrite), json)


@app.command()
def photographs(
    out: Out = None,
    world: Annotated[str, typer.Option(help="Any world whose photographs have boxes, or creatures.")] = "miniplaces",
    trials: Annotated[float, typer.Option(help="In each lifetime.")] = 60_000,
    runs: Annotated[int, typer.Option(help="Lifetimes for each agent and each experiment.")] = 3,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Agents choose places for a learner that sees only regions, and why that changes what it can ever learn."""
    from wampimuk.experiments.replications.photographs import replicate

    print_result(replicate(out, world, trials, runs, seed, overwrite), json)


@app.command()
def looks(
    data: Data = None,
    out: Out = None,
    world: Annotated[str | None, typer.Option(help="Any world with photographs. Default: ADE20K and Flickr8k.")] = None,
    trials: Annotated[float, typer.Option(help="In each lifetime. Flickr8k's captions are heard once each.")] = 2e6,
    encoder: Annotated[str, typer.Option(help="For Flickr8k: dinov2, sift or random.")] = "dinov2",
    runs: Annotated[int, typer.Option(help="Lifetimes for each learner.")] = 10,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Words that are always seen with some other object, so that only looks can teach them."""
    from wampimuk.experiments.replications.looks import replicate

    print_rows(replicate(data, out, world, trials, encoder, runs, seed, overwrite), out, json, paper=False)


@app.command()
def integrated(out: Out = None, overwrite: Overwrite = False, json: Json = False) -> None:
    """Yurovsky and Frank (2015): one guess and a share of attention for the rest, against either alone."""
    from wampimuk.experiments.replications.integrated import replicate

    print_rows(replicate(out, overwrite), out, json)


@app.command()
def ages(
    data: Data = None,
    out: Out = None,
    runs: Annotated[int, typer.Option(help="Simulated children.")] = 11,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """The accumulator, fitted to the ages at which children say their words. Needs the real data."""
    from wampimuk.experiments.replications.ages import replicate

    print_rows(replicate(data, out, runs, seed, overwrite), out, json, paper=False)


def print_rows(rows: list[Row], out: Path | None, json: bool, paper: bool = True) -> None:
    from wampimuk.experiments.replications.results import Replication

    print_result(Replication(rows, out, paper), json)
