"""Fetches early the memory that batched lifetimes will soon touch. It changes no result.

Many lifetimes outgrow the processor's caches, and this makes their step twice as quick.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from wampimuk.base.compiled import inline
from wampimuk.base.sampling import advance, numbered, pick_slot, uniform_at
from wampimuk.engine.closure import Closure
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.loop import TRIALS, TURN
from wampimuk.engine.sources.drawn import world_arrays
from wampimuk.engine.sources.scenes import WorldArrays

CACHE_LINE = 64  # bytes that a processor fetches at once


class Touched(NamedTuple):
    """Those of `Lifetime.arrays` that a trial touches, each as a stack with a row for each lifetime."""

    clock: np.ndarray
    words: np.ndarray
    numbers: np.ndarray
    beliefs: np.ndarray
    features: np.ndarray
    tallies: np.ndarray
    met: np.ndarray


def prefetchers(first: Lifetime, stacks: dict[str, np.ndarray], situations: np.ndarray) -> tuple[Closure, Closure]:
    """For lifetimes like `first`: what predicts all their next scenes, and what then fetches one lifetime's memory."""
    world = first.world.derived(world_arrays)
    predictable = first.options.scene_size if first.drawn.plain else 1  # objects of a scene
    draws = np.zeros((len(situations), predictable))
    cells = np.zeros(draws.shape, np.int64)
    touched = Touched._make(stacks[name] for name in Touched._fields)
    predict = Closure(_predict_scenes, world, stacks["clock"], stacks["rng"], situations, draws, cells)
    fetch = Closure(_fetch_lifetime, world.slots, cells, touched)
    return predict, fetch


def _predict_scenes(
    world: WorldArrays,
    clocks: np.ndarray,
    rngs: np.ndarray,
    situations: np.ndarray,
    draws: np.ndarray,
    cells: np.ndarray,
) -> int:
    """Find the cells that each lifetime's next scene will probably have, in loops whose waits for memory overlap.

    The random numbers are those that `scenes.show` and `scenes.draw_distractors` will use.
    """
    lifetimes, scene_size = cells.shape
    for number in range(lifetimes):
        trials = clocks[number, TRIALS]
        draws[number, 0] = uniform_at(rngs[number], 2 * trials + 1)
        if scene_size > 1:
            held = numbered(rngs[number], trials)
            for k in range(1, scene_size):
                draws[number, k], held = advance(held)
    for k in range(scene_size):
        for number in range(lifetimes):
            situation = max(situations[number], 0)  # a resting lifetime has none
            first, end = world.start[situation], world.start[situation + 1]
            cell = pick_slot(draws[number, k], world.slots, first, end - first)
            cells[number, k] = cell
            _prefetch(np.int64(world.slots.ctypes.data) + world.slots.itemsize * cell)
    return 0


def _fetch_lifetime(slots: np.ndarray, cells: np.ndarray, stacks: Touched, number: int, situation: int) -> int:
    """Start fetching what this lifetime's next trial will touch."""
    target = cells[number, 0]
    word = slots[target]["word"]
    _fetch(stacks.words, number, word)
    _fetch(stacks.beliefs, number, word)
    _fetch(stacks.beliefs, number, stacks.beliefs.shape[1] - 1)  # the head of the changed answers
    _fetch(stacks.met, number, target >> 3)
    _fetch(stacks.tallies, number, situation)
    _fetch(stacks.features, number, situation)
    for k in range(cells.shape[1]):
        _fetch(stacks.numbers, number, slots[cells[number, k]]["word"])
    turn = stacks.clock[number, TURN]
    _prefetch(turn)
    _prefetch(turn + CACHE_LINE)
    return 0


@inline
def _fetch(stack: np.ndarray, row: int, column: int) -> None:
    _prefetch(np.int64(stack.ctypes.data) + row * stack.strides[0] + column * stack.strides[1])


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """Ask the processor to start fetching what is at this address. A wrong address does no harm."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        flag = ir.IntType(32)
        hint_type = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", (), hint_type)
        for_reading, keep_in_outer_caches, is_data = flag(0), flag(2), flag(1)
        builder.call(hint, [builder.inttoptr(values[0], pointer), for_reading, keep_in_outer_caches, is_data])

    return numba.void(numba.int64), emit
