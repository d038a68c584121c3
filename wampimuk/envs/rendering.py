"""The latest trial and the progress so far, as text or as a picture."""

import textwrap

import numpy as np

from wampimuk.envs import state
from wampimuk.envs.lifetime import Lifetime

_WIDTH, _HEIGHT, _TILE, _MOST_TILES = 640, 320, 96, 6
_INK, _KNOWN, _UNKNOWN = (30, 30, 30), (0, 158, 115), (200, 200, 200)


def render(lifetime: Lifetime, mode: str) -> str | np.ndarray:
    world, trial = lifetime.world, lifetime.scratch.trials[0]
    situation, size, length = trial[state.HEAD, :3]
    things = trial[state.THINGS, :size]
    names = len(world.words)
    heard = [world.words[w] if w < names else f"chatter{w - names + 1}" for w in trial[state.WORDS, :length]]
    place = f"Trial {lifetime.trials:,} in {world.situations[situation]}" if lifetime.trials else "No trial yet"
    utterance = "Heard: " + " ".join(heard)
    progress = f"{lifetime.known:,} of {names:,} words known; the goal is {lifetime.rules.goal:,}"
    if mode == "rgb_array":
        return _picture(lifetime, things, place, utterance, progress)
    filled = 30 * lifetime.known // names
    scene = "Scene: " + " | ".join(world.words[thing] for thing in things)
    return f"{place}\n{scene}\n{utterance}\n[{'#' * filled:.<30}] {progress}\n"


def _picture(lifetime: Lifetime, things: np.ndarray, place: str, utterance: str, progress: str) -> np.ndarray:
    import cv2

    canvas = np.full((_HEIGHT, _WIDTH, 3), 255, np.uint8)

    def write(text: str, x: int, y: int, scale: float = 0.55) -> None:
        cv2.putText(canvas, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, _INK, 1, cv2.LINE_AA)

    more = f" ({_MOST_TILES} of {len(things)} objects shown)" if len(things) > _MOST_TILES else ""
    write(place + more, 12, 28)
    for k, thing in enumerate(things[:_MOST_TILES]):
        x, y = 12 + k * (_TILE + 8), 48
        canvas[y : y + _TILE, x : x + _TILE] = _tile(lifetime, k, thing)
        known = lifetime.life.words["acquired"][thing] > 0
        cv2.rectangle(canvas, (x, y), (x + _TILE, y + _TILE), _KNOWN if known else _UNKNOWN, 3)
        for line, text in enumerate(textwrap.wrap(lifetime.world.words[thing], 13, max_lines=2, placeholder="..")):
            write(text, x, y + _TILE + 18 + 16 * line, 0.42)
    write(utterance, 12, 222)
    cv2.rectangle(canvas, (12, 252), (_WIDTH - 12, 274), _UNKNOWN, -1)
    reach = 12 + (_WIDTH - 24) * lifetime.known // len(lifetime.world.words)
    cv2.rectangle(canvas, (12, 252), (reach, 274), _KNOWN, -1)
    write(progress, 12, 300)
    return canvas


def _tile(lifetime: Lifetime, place: int, thing: int) -> np.ndarray:
    """The object at this place in the scene: the image that the trial showed, or else a colour of its own."""
    if grounding := lifetime.world.grounding:
        from wampimuk.spaces.sift import resize

        return resize(grounding.percepts.pictures[lifetime.scratch.trials[0, state.IMAGES, place]], _TILE)
    return np.random.default_rng(thing).integers(90, 240, 3).astype(np.uint8)
