"""The latest trial and the progress so far, as text or as a picture."""

import textwrap
from typing import Any

import numpy as np

from wampimuk.base.errors import check_choice
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.sources import layout
from wampimuk.worlds.grounding import Regions

RENDERING: dict[str, Any] = {
    "render_modes": ["ansi", "rgb_array", "human", "ansi_list", "rgb_array_list"],
    "render_fps": 4,
}

_WIDTH, _HEIGHT, _TILE, _MOST_TILES = 640, 320, 96, 6
_PHOTOGRAPH_HEIGHT, _MARGINS = 384, 176  # the margins hold the text above and below it
_LABEL = 16  # the height of a name in a photograph
_INK, _KNOWN, _UNKNOWN = (30, 30, 30), (0, 158, 115), (200, 200, 200)


class Screen:
    """One copy of the environment, shown in one of Gymnasium's render modes."""

    def __init__(self, mode: str | None) -> None:
        self._mode = check_choice("render_mode", mode, RENDERING["render_modes"]) if mode else ""
        self._frames: list[Any] = []

    def record(self, lifetime: Lifetime) -> None:
        """Call after each reset and each step."""
        if self._mode == "human":
            print(_frame(lifetime, "ansi"))
        elif self._mode.endswith("_list"):
            if not lifetime.trials:
                self._frames = []
            self._frames.append(_frame(lifetime, self._mode.removesuffix("_list")))

    def render(self, lifetime: Lifetime) -> Any:
        if self._mode.endswith("_list"):
            frames, self._frames = self._frames, []
            return frames
        return None if self._mode in ("", "human") else _frame(lifetime, self._mode)


def _frame(lifetime: Lifetime, mode: str) -> str | np.ndarray:
    world, trial = lifetime.world, lifetime.life.trial
    situation, size, length = trial[layout.HEAD, :3]
    things = trial[layout.THINGS, :size]
    names = len(world.words)
    heard = [world.words[w] if w < names else f"chatter{w - names + 1}" for w in trial[layout.WORDS, :length]]
    place = [f"Trial {lifetime.trials:,} in", world.situations[situation]] if lifetime.trials else ["No trial yet"]
    progress = f"{lifetime.known:,} of {lifetime.names:,} words known; the goal is {lifetime.goal:,}"
    if mode == "rgb_array":
        return _picture(lifetime, things, place, heard, progress)
    filled = 30 * lifetime.known // lifetime.names
    scene = "Scene: " + " | ".join(world.words[thing] for thing in things)
    return f"{' '.join(place)}\n{scene}\nHeard: {' '.join(heard)}\n[{'#' * filled:.<30}] {progress}\n"


def _picture(lifetime: Lifetime, things: np.ndarray, place: list[str], heard: list[str], progress: str) -> np.ndarray:
    from PIL import Image, ImageDraw

    world = lifetime.world
    regions = world.grounding.regions if world.grounding and world.whole else None
    height = _PHOTOGRAPH_HEIGHT + _MARGINS if regions else _HEIGHT
    canvas = Image.new("RGB", (_WIDTH, height), "white")
    draw = ImageDraw.Draw(canvas)
    _write(draw, ["Heard:", *heard], 12, height - 98)
    draw.rectangle((12, height - 68, _WIDTH - 12, height - 46), _UNKNOWN)
    draw.rectangle((12, height - 68, 12 + (_WIDTH - 24) * lifetime.known // lifetime.names, height - 46), _KNOWN)
    _write(draw, [progress], 12, height - 20)
    if not regions:
        _draw_tiles(canvas, draw, lifetime, things)
        if len(things) > _MOST_TILES:
            place = [*place, f"({_MOST_TILES} of {len(things)} objects shown)"]
    elif len(things):
        canvas.paste(_photograph(lifetime, regions, things, heard), (12, 48))
    _write(draw, place, 12, 28)
    return np.array(canvas)


def _write(draw: Any, pieces: list[str], x: float, y: float, size: int = 16) -> None:
    from wampimuk.base.fonts import font_for

    for piece in pieces:  # each may be in a script of its own
        font = font_for(piece, size)
        draw.text((x, y), piece, _INK, font, anchor="ls")
        x += font.getlength(piece) + size / 3


def _colour(lifetime: Lifetime, thing: int) -> tuple[int, int, int]:
    return _KNOWN if lifetime.life.words["acquired"][thing] > 0 else _UNKNOWN


def _photograph(lifetime: Lifetime, regions: Regions, things: np.ndarray, heard: list[str]) -> Any:
    """The trial's photograph, with each object's box and name. Those that were named are drawn last, and thick."""
    from PIL import Image, ImageDraw, ImageOps

    from wampimuk.base.fonts import font_for

    images = lifetime.life.trial[layout.IMAGES, : len(things)]
    pixels = regions.photographs[regions.owners[images[0]]]
    photograph = ImageOps.contain(Image.fromarray(pixels), (_WIDTH - 24, _PHOTOGRAPH_HEIGHT))
    draw = ImageDraw.Draw(photograph)
    boxes = regions.corners[images] * (np.tile(photograph.size, 2) - 1)
    names = [lifetime.world.words[thing] for thing in things]
    for k in np.argsort(np.isin(names, heard), kind="stable"):
        colour = _colour(lifetime, things[k])
        draw.rectangle(boxes[k].tolist(), outline=colour, width=5 if names[k] in heard else 1)
        width = font_for(names[k], 12).getlength(names[k]) + 4
        left = min(boxes[k, 0], photograph.width - width)
        top = _label_top(*boxes[k, 1::2])
        draw.rectangle((left, top, left + width, top + _LABEL), colour)
        _write(draw, [names[k]], left + 2, top + 12, 12)
    return photograph


def _label_top(top: float, bottom: float) -> float:
    """Inside a tall box, and beside a low one, which it would hide."""
    if bottom - top > 3 * _LABEL:
        return top
    return top - _LABEL if top >= _LABEL else bottom


def _draw_tiles(canvas: Any, draw: Any, lifetime: Lifetime, things: np.ndarray) -> None:
    from PIL import Image

    from wampimuk.base.fonts import font_for

    for k, thing in enumerate(things[:_MOST_TILES]):
        x, y = 12 + k * (_TILE + 8), 48
        name = lifetime.world.words[thing]
        canvas.paste(Image.fromarray(_tile(lifetime, k, thing)), (x, y))
        draw.rectangle((x, y, x + _TILE, y + _TILE), outline=_colour(lifetime, thing), width=3)
        letters = max(3, int(len(name) * _TILE / max(1, font_for(name, 12).getlength(name))))
        for line, text in enumerate(textwrap.wrap(name, letters, max_lines=2, placeholder="..")):
            _write(draw, [text], x, y + _TILE + 18 + 16 * line, 12)


def _tile(lifetime: Lifetime, place: int, thing: int) -> np.ndarray:
    """The object at this place in the scene: the image that the trial showed, or else a colour of its own."""
    if grounding := lifetime.world.grounding:
        from wampimuk.spaces.visual.sift import resize

        return resize(grounding.percepts.pictures[lifetime.life.trial[layout.IMAGES, place]], _TILE)
    return np.full((_TILE, _TILE, 3), np.random.default_rng(thing).integers(90, 240, 3), np.uint8)
