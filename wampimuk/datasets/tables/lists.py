"""Names as programs write them into a cell: lists from Python, R and JSON, and whole numbers as decimals."""

import re

_LIST = re.compile(r"(?s)(?:c|list|set)?\((.*)\)|\[(.*)\]|\{(.*)\}")
_EMPTY = re.compile(r"(?:character|numeric|integer|logical|factor)\(0\)")  # R's vectors of no length
_MEMBER = re.compile(r"""(?<![^\s,(])(?:"([^"]*)"|'([^']*)'|([^\s,()]+)(?![^\s,]))""")  # in quotation marks, or bare
_ASIDES = re.compile(r"(?s)\([^(]*\).+")  # "(ball) (cup)" starts and ends like a list


def unwrapped(cell: str) -> str:
    """A list's members without the brackets round them. Any other cell stays as it is."""
    if _EMPTY.fullmatch(cell):
        return ""
    found = _LIST.fullmatch(cell)
    return "".join(found.groups("")) if found and not _ASIDES.fullmatch(cell) else cell


def quoted_names(cell: str) -> list[str]:
    """The names in a list such as ['red cup', 'hat'] or c("red cup", NA), or none if the cell is of another kind."""
    inside = unwrapped(cell)
    members = _MEMBER.findall(inside) if inside != cell else []
    if not any(double or single for double, single, _ in members):
        return []
    return ["".join(member) for member in members]


def without_decimals(name: str) -> str:
    """A program may have written 3 as 3.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", name)
