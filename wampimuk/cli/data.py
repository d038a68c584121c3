"""`wampimuk data`: public data sets, and a look at how one's own are read."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from wampimuk.base.keywords import options_of
from wampimuk.cli.flags import with_flags
from wampimuk.cli.output import Json, Overwrite, print_json, print_table
from wampimuk.cli.replicate import Data
from wampimuk.worlds.options import Loading

app = typer.Typer(help="List and fetch public data sets, and convert your own.")


@app.command("list")
def list_datasets(data: Data = None, as_json: Json = False) -> None:
    """List the public data sets, with their credit and terms, and whether you have them."""
    from dataclasses import asdict

    from wampimuk.base.storage import data_folder
    from wampimuk.datasets.public.downloads import DATASETS

    folder = data_folder(data)
    rows = {
        name: {"present": item.present(folder), "contents": item.contents, "credit": item.credit, "terms": item.terms}
        for name, item in DATASETS.items()
    }
    if as_json:
        for name, item in DATASETS.items():
            rows[name] |= {"files": item.files, "downloads": [asdict(remote) for remote in item.remotes]}
        return print_json({"folder": folder, "datasets": rows})
    for name, item in DATASETS.items():
        rows[name]["present"] = "yes" if item.present(folder) else "no (get by hand)" if item.by_hand else "no"
    print_table(["name", "present", "contents", "credit", "terms"], ([name, *rows[name].values()] for name in rows))
    print(f"Data folder: {folder}")


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="A name from `wampimuk data list`.")],
    data: Data = None,
    mirror: Annotated[str | None, typer.Option(help="Address of a server laid out like the data folder.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Download a data set, check it, and convert it to the files that Wampimuk reads."""
    from wampimuk.base.storage import data_folder
    from wampimuk.datasets.public import downloads

    files = downloads.fetch(name, data, mirror=mirror, overwrite=overwrite)
    dataset = downloads.DATASETS[name.lower()]
    whole = path if (path := data_folder(data) / dataset.whole).is_file() else None
    if as_json:
        about = {"credit": dataset.credit, "terms": dataset.terms}
        return print_json({"name": name.lower(), "files": files, "whole_scenes": whole, **about})
    print(*files, sep="\n")
    if dataset.whole:
        print(f"For --scenes whole: {whole or 'fetch again, with --overwrite'}")
    print(f"Credit: {dataset.credit}", f"Terms: {dataset.terms}", sep="\n")


@app.command()
@partial(with_flags, options=options_of(Loading))
def convert(
    source: Annotated[
        Path, typer.Argument(help="A table, annotations (ADE20K, SUN, LabelMe, VOC, COCO) or transcripts.")
    ],
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    overwrite: Overwrite = False,
    as_json: Json = False,
    **settings: Any,
) -> None:
    """Write any source of counts as a clean scene,object,count table: exactly what a simulation would use.

    With --scenes whole it is scene,image,object,count.
    """
    from wampimuk.base.errors import InputError, check_choice
    from wampimuk.base.ownership import writing
    from wampimuk.base.progress import log
    from wampimuk.datasets.counts.sources import read_counts
    from wampimuk.datasets.public.conversions import write_counts

    if out.suffix.lower() != ".csv" or out.is_dir():
        raise InputError(f"--out must name a .csv file, not {out}")
    for key in ("ground", "images", "encoder", "corpus"):
        if settings.pop(key, None):
            raise InputError(f"a table holds no images or sentences: give --{key} to simulate")
    whole = check_choice("scenes", settings.pop("scenes", "drawn"), ("drawn", "whole")) == "whole"
    with writing(out, overwrite) as staged:
        counts = read_counts(source, whole, **settings)
        write_counts(counts, staged, whole)
    summary = {"words": len(counts.words), "situations": len(counts.situations), "total": counts.matrix.sum()}
    if counts.photographs:
        summary["photographs"] = len(counts.photographs.situations)
        if not whole:
            log.warning("%s: summed over its photographs; --scenes whole keeps them", source)
    if as_json:
        return print_json({**summary, "out": out})
    print_table([*summary, "out"], [[*summary.values(), out]])
