"""Paragraphs and tables as text, and values as strict JSON."""

import io
import json
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from wampimuk.base.numbers import show

if TYPE_CHECKING:
    from rich.console import Console

Table = tuple[Sequence[str], Iterable[Sequence[object]]]
"""A header, and rows of text and numbers."""

Block = str | Table
"""A paragraph or a table. The empty paragraph is a blank line."""

WIDTH = 200
"""The columns of text where there is no terminal to say."""


def as_text(blocks: Iterable[Block], console: "Console | None" = None) -> str:
    """The blocks, one under another. Tables are laid out for `console`, or else as plain text."""
    from rich.console import Console

    console = console or Console(file=io.StringIO(), width=WIDTH, force_terminal=False, force_jupyter=False)
    return "\n".join(block if isinstance(block, str) else _table_as_text(block, console) for block in blocks)


def _table_as_text(table: Table, console: "Console") -> str:
    """Text is never read as markup, and never cut short."""
    import rich.box
    import rich.table
    from rich.text import Text

    header, rows = table
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False)
    for name in header:
        grid.add_column(Text(name), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(show(cell)) for cell in row))
    with console.capture() as captured:
        console.print(grid)
    return captured.get().removesuffix("\n")


def captioned(sections: Iterable[tuple[str, Table]]) -> list[Block]:
    """Each table under its caption, with a blank line between them."""
    blocks: list[Block] = []
    for caption, table in sections:
        blocks += ["", caption, table]
    return blocks[1:]


def with_interval(value: float, low: float, high: float) -> str:
    """As in 0.512 (0.480 to 0.544), or the value alone if it has no interval."""
    if math.isfinite(low):
        return f"{value:z.3f} ({low:z.3f} to {high:z.3f})"
    return f"{value:z.3f}"


def as_json(value: Any) -> Any:
    """The value as strict JSON: an array is a list, a path is text, and a number that is not finite is None."""
    text = json.dumps(value, default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item))
    return json.loads(text, parse_constant=lambda _: None)
