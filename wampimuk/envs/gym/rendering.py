"""The latest trial and the progress so far, as text or as a picture."""

import textwrap
from typing import Any

import numpy as np

from wampimuk.base.errors import check_choice
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.sources import layout

RENDERING: dict[str, Any] = {
    "render_modes": ["ansi", "rgb_array", "human", "ansi_list", "rgb_array_list"],
    "render_fps": 4,
}

_WIDTH, _HEIGHT, _TILE, _MOST_TILES = 640, 320, 96, 6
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

    from wampimuk.base.fonts import font_for

    canvas = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    draw = ImageDraw.Draw(canvas)

    def write(pieces: list[str], x: float, y: int, size: int = 16) -> None:
        for piece in pieces:  # each may be in a script of its own
            font = font_for(piece, size)
            draw.text((x, y), piece, _INK, font, anchor="ls")
            x += font.getlength(piece) + size / 3

    more = [f"({_MOST_TILES} of {len(things)} objects shown)"] if len(things) > _MOST_TILES else []
    write(place + more, 12, 28)
    for k, thing in enumerate(things[:_MOST_TILES]):
        x, y, name = 12 + k * (_TILE + 8), 48, lifetime.world.words[thing]
        canvas.paste(Image.fromarray(_tile(lifetime, k, thing)), (x, y))
        known = lifetime.life.words["acquired"][thing] > 0
        draw.rectangle((x, y, x + _TILE, y + _TILE), outline=_KNOWN if known else _UNKNOWN, width=3)
        letters = max(3, int(len(name) * _TILE / max(1, font_for(name, 12).getlength(name))))
        for line, text in enumerate(textwrap.wrap(name, letters, max_lines=2, placeholder="..")):
            write([text], x, y + _TILE + 18 + 16 * line, 12)
    write(["Heard:", *heard], 12, 222)
    draw.rectangle((12, 252, _WIDTH - 12, 274), _UNKNOWN)
    draw.rectangle((12, 252, 12 + (_WIDTH - 24) * lifetime.known // lifetime.names, 274), _KNOWN)
    write([progress], 12, 300)
    return np.array(canvas)


def _tile(lifetime: Lifetime, place: int, thing: int) -> np.ndarray:
    """The object at this place in the scene: the image that the trial showed, or else a colour of its own."""
    if grounding := lifetime.world.grounding:
        from wampimuk.spaces.visual.sift import resize

        return resize(grounding.percepts.pictures[lifetime.life.trial[layout.IMAGES, place]], _TILE)
    return np.full((_TILE, _TILE, 3), np.random.default_rng(thing).integers(90, 240, 3), np.uint8)
