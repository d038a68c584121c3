"""`wampimuk point`: a saved learner points in a user's own photograph."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wampimuk.base.errors import InputError
from wampimuk.cli.output import Json, print_json, print_table


def point(
    learner: Annotated[Path, Argument(help="A file that Prototype.save wrote.")],
    word: Annotated[str, Argument(help="One of its words.")],
    photograph: Annotated[Path, Argument(help="An image file.")],
    box: Annotated[list[str], Option(help="LEFT,TOP,RIGHT,BOTTOM, in pixels from the top left corner. Repeat it.")],
    json: Json = False,
) -> None:
    """Ask a saved prototype learner which box of your photograph a word means."""
    from wampimuk.learners.prototype import Prototype

    boxes = [_corners(text) for text in box]
    pointed = Prototype.load(learner).point(word, photograph, boxes)
    if json:
        print_json(pointed._asdict() | {"boxes": boxes})
        return
    print(f"{pointed.word!r} (hearings: {pointed.hearings:,}) fits the box {box[pointed.box]} best.")
    print_table(["box", "score"], [(text, round(score, 3)) for text, score in zip(box, pointed.scores, strict=True)])


def _corners(text: str) -> list[float]:
    try:
        left, top, right, bottom = map(float, text.replace(",", " ").split())
    except ValueError:
        raise InputError(f"--box takes LEFT,TOP,RIGHT,BOTTOM in pixels, not {text!r}") from None
    return [left, top, right, bottom]
