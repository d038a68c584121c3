"""The report, figures and exports that Wampimuk wrote in a folder. A hidden record lists them, with their hashes."""

import json
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from wampimuk.base.ownership import file_hash
from wampimuk.base.storage import write_text

REPORT, FIGURES, RECORD = "report.html", "figures", ".wampimuk.json"


def read_record(folder: Path) -> dict[str, str]:
    """Each file's hash, by its name in `folder`."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / RECORD).read_bytes()))
    return {}


def write_record(folder: Path, hashes: dict[str, str]) -> None:
    write_text(folder / RECORD, json.dumps(hashes, indent=1))


def name_in(folder: Path, path: Path) -> str:
    return path.relative_to(folder).as_posix()


def report_files(folder: Path) -> list[Path]:
    """The figures and then the page, as far as they are still what Wampimuk wrote."""
    record, report = read_record(folder), folder / REPORT
    page = report.read_bytes() if report.is_file() else b""

    def is_ours(path: Path) -> bool:
        if (name := name_in(folder, path)) in record:
            return record[name] == file_hash(path)
        # Release 0.1.0 kept no record, but its page can be recognised, and holds a copy of each figure.
        if path == report:
            return b'<link rel="icon" href="data:,">\n<title>' in page.replace(b"\r", b"") and b".scroll {" in page
        png = path.with_suffix(".png")
        return path.suffix in (".png", ".pdf") and png.is_file() and b',%b"' % b64encode(png.read_bytes()) in page

    return [path for path in (*folder.glob(f"{FIGURES}/*"), report) if path.is_file() and is_ours(path)]


def exported_files(folder: Path) -> list[Path]:
    """The CSV files that are still what Wampimuk wrote."""
    record = read_record(folder)
    listed = [path for path in folder.glob("*") if path.name in record and path.name != REPORT]
    return [path for path in listed if path.is_file() and file_hash(path) == record[path.name]]


def derived_files(folder: Path) -> list[Path]:
    return [*exported_files(folder), *report_files(folder)]
