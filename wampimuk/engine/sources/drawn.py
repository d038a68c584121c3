"""The source that draws trials from a world. `scenes` has its compiled rules."""

from typing import Any

import numpy as np

from wampimuk.base.errors import InputError
from wampimuk.base.sampling import SLOT, fill_slots
from wampimuk.engine.closure import Closure, invoke
from wampimuk.engine.sources import scenes
from wampimuk.engine.sources.layout import TARGET, WORD, new_trial, write_trial
from wampimuk.engine.sources.scenes import MIX, WorldArrays
from wampimuk.engine.sources.source import Block, Gold, Source
from wampimuk.engine.sources.whole_scenes import Album, add_regions, draw_photograph, make_album
from wampimuk.worlds.generators import zipf_law
from wampimuk.worlds.grounding import Grounding
from wampimuk.worlds.options import Options
from wampimuk.worlds.world import World


class Drawn(Source):
    def __init__(self, world: World, options: Options) -> None:
        chatter = options.chatter_words if options.chatter else 0
        self.gold = Gold(world.words, world.words, world.derived(_pairs), chatter)
        self.scene_size, self.utterance_size = options.widest_scene(world), options.labels + options.chatter
        self.situations, self.cued = world.situations, options.cue
        self.percepts = world.grounding.percepts if world.grounding else None
        self.plain = options.labels == 1 and not (options.chatter or options.absent or options.asks or world.grounding)
        self._world, self._options, self._situation = world, options, 0
        self.rng = np.zeros(6, np.uint64)  # a generator's state, then the key of the targets' stream
        self.mix = np.zeros(len(world.situations), SLOT)
        self.horizon = np.full(1, 2**62)  # a trial that is not to be passed over
        self._filler: tuple[np.ndarray, Closure] | None = None

    def reset(self, run: int, rng: np.random.Generator) -> None:
        self.rng[:] = rng.bit_generator.random_raw(len(self.rng))

    def go(self, choice: Any) -> int:
        """Check a choice, and return its situation, or MIX once the mix is ready to draw from."""
        situations = len(self.situations)
        if not (isinstance(choice, (int, np.integer)) and 0 <= choice < situations):
            weights = np.asarray(choice)
            if weights.shape == (situations,) and weights.dtype.kind in "fiub" and np.isfinite(weights).all():
                fill_slots(weights.astype(np.float64), self.mix)
                choice = MIX
            elif not (weights.shape == () and weights.dtype.kind in "iu" and 0 <= weights < situations):
                shown = repr(choice) if weights.size <= 5 else f"these {weights.size} values"
                raise InputError(
                    f"a choice is a situation from 0 to {situations - 1} or {situations} finite weights, not {shown}"
                )
        self._situation = int(choice)
        return self._situation

    def stages(self, trial: np.ndarray, known: np.ndarray | None) -> tuple[Closure, Closure]:
        """Given the judge's `known` words, `show` passes over the trials whose target is one of them."""
        return self._stages(trial, np.zeros(trial.shape[1], np.int32), known)

    def _stages(self, trial: np.ndarray, cells: np.ndarray, known: np.ndarray | None) -> tuple[Closure, Closure]:
        options, arrays, rng = self._options, self._world.derived(world_arrays), self.rng
        shown = np.zeros(1, np.int64)  # the photograph
        # Each piece is a closure of its own, so that only those that are needed get compiled.
        distractors = crowded = more = media = None
        if self._world.whole:
            distractors = Closure(draw_photograph, self._world.derived(album), rng, cells, shown, self.plain)
        elif (size := options.scene_size) > 1:
            widths = np.diff(arrays.start)
            drawing = arrays, np.zeros(widths.max(), np.bool_), rng, cells
            if widths.min() <= size or arrays.tail[arrays.start[:-1] + size].min() <= scenes.QUICK:
                crowded = Closure(scenes.draw_crowded, *drawing)
            distractors = Closure(scenes.draw_distractors, *drawing, size, self.plain, crowded)
        if self.utterance_size > 1 or options.absent:
            slots = np.zeros(self.gold.chatter, SLOT)
            fill_slots(zipf_law(len(slots), options.chatter_exponent), slots)
            speech = scenes.Speech(options.labels, options.chatter, options.absent, len(self.gold.words), slots)
            more = Closure(scenes.say_more, speech, rng, cells, trial)
        grounding = self._world.grounding
        if grounding:
            images = self._images(grounding, shown, trial)
            media = Closure(scenes.add_media, images, grounding.sentence_start, grounding.sentence_rows, rng, trial)
        return self._show(trial, cells, known, distractors), Closure(scenes.name, rng, cells, trial, more, media)

    def _images(self, grounding: Grounding, shown: np.ndarray, trial: np.ndarray) -> Closure:
        photographs = self._world.photographs
        if not (self._world.whole and photographs and grounding.regions):
            return Closure(scenes.add_images, grounding.image_start, grounding.image_rows, self.rng, trial)
        counts = photographs.counts
        return Closure(add_regions, counts.indptr, counts.indices, grounding.regions.rows, shown, trial)

    def _show(
        self, trial: np.ndarray, cells: np.ndarray, known: np.ndarray | None, distractors: Closure | None
    ) -> Closure:
        arrays = self._world.derived(world_arrays)
        targets = np.zeros((scenes.AHEAD, 2), np.int64)
        idle = np.zeros(0, WORD) if known is None else known
        return Closure(scenes.show, arrays, self.mix, targets, self.rng, cells, trial, idle, self.horizon, distractors)

    def fill(self, block: Block, start: int) -> int:
        if self._filler is None:
            trial = new_trial(self.scene_size, self.utterance_size)
            self._filler = trial, Closure(_fill, *self.stages(trial, None))
        writer = Closure(write_trial, block, self._filler[0])
        return self._filler[1](writer.address, self._situation, start, len(block.words))


def _fill(show: int, name: int, write: int, situation: int, start: int, count: int) -> int:
    for done in range(count):
        invoke(show, situation, start + done, done, count - done)
        invoke(name, TARGET)
        invoke(write, done)
    return count


def _pairs(world: World) -> np.ndarray:
    return np.arange(len(world.words), dtype=np.int32)


def album(world: World) -> Album:
    assert world.photographs
    return make_album(world.photographs, world.derived(world_arrays))


def world_arrays(world: World) -> WorldArrays:
    columns = world.probabilities
    start = columns.indptr.astype(np.int64)
    order = np.lexsort((-columns.data, np.repeat(np.arange(len(world.situations)), np.diff(start))))
    slots, chances = np.zeros(columns.nnz, SLOT), columns.data[order]
    slots["word"], tail = columns.indices[order], np.empty_like(chances)
    for first, end in zip(start[:-1].tolist(), start[1:].tolist(), strict=True):
        fill_slots(chances[first:end], slots[first:end])
        np.cumsum(chances[first:end][::-1], out=tail[first:end][::-1])
    return WorldArrays(start, slots, tail)
