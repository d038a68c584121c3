"""The hidden record of the report, figures and exports that Wampimuk wrote in a folder, with their hashes."""

import json
from contextlib import suppress
from pathlib import Path

from wampimuk.analysis.result import REPORT
from wampimuk.base.ownership import file_hash
from wampimuk.base.storage import write_text

FIGURES = "figures"
RECORD = ".wampimuk.json"


def read_record(folder: Path) -> dict[str, str]:
    """Each file's hash, by its name in `folder`."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / RECORD).read_bytes()))
    return {}


def write_record(folder: Path, hashes: dict[str, str]) -> None:
    write_text(folder / RECORD, json.dumps(hashes, indent=1))


def name_in(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix()


def is_export(name: str) -> bool:
    """Whether a name in the record is a CSV file's, and not part of the report."""
    return name != REPORT and not name.startswith(f"{FIGURES}/")


def recorded_files(folder: Path) -> list[Path]:
    """The files that the record lists, and that have not been edited since."""
    record = read_record(folder)
    # The folder is listed, so that no name in a record can lead out of it.
    present = {name_in(folder, path): path for path in (*folder.glob(f"{FIGURES}/*"), *folder.glob("*"))}
    listed = {name: path for name, path in present.items() if name in record and path.is_file()}
    return [path for name, path in listed.items() if file_hash(path) == record[name]]


def report_files(folder: Path) -> list[Path]:
    """Those of `recorded_files` that are the page and its figures."""
    return [path for path in recorded_files(folder) if not is_export(name_in(folder, path))]
