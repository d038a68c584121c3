"""Many lifetimes of a compiled learner, stepped in one compiled call."""

from typing import Any, NamedTuple, cast

import numpy as np

from wampimuk.base.compiled import Closure, Row, inline, invoke, prefetch
from wampimuk.base.sampling import advance, fill_slots, numbered, pick_slot, uniform_at
from wampimuk.envs.core.lifetime import Lifetime
from wampimuk.envs.core.loop import LOOP, STATE, TRIALS, TURN
from wampimuk.envs.learner import READY
from wampimuk.envs.options import visit_length
from wampimuk.envs.trials.drawn import world_arrays
from wampimuk.envs.trials.scenes import MIX, WorldArrays

_CLOCK, _TRIAL, _FEATURES = 0, 4, 5  # places in `Lifetime.arrays`
_WARMED, _RNG = (0, 1, 2, 3, 5, 6, 7), 10
_RESTING = MIX - 1
_LEAD = 3  # lifetimes
_LINE = 64  # bytes that a processor fetches at once
_visit_length = inline(visit_length)


class Plan(NamedTuple):
    """Each lifetime's visit."""

    before: np.ndarray  # its trials when the visit began
    situations: np.ndarray  # or MIX, or _RESTING if it has none
    mixes: np.ndarray  # (lifetimes, situations), if it chooses those
    sizes: np.ndarray  # the situations of its world


class Fleet:
    """Keeps the lifetimes' clocks and features in rows of two arrays.

    If they are `alike`, in one world and with no need of their own latest trials, it keeps all their arrays so, and one
    loop serves them all. Loops of their own would outgrow the processor's caches, and take several times as long.
    Otherwise their worlds may have any number of situations up to `pad`.
    """

    def __init__(self, lifetimes: list[Lifetime], alike: bool, pad: int | None = None) -> None:
        self.lifetimes, self._cursor, first = lifetimes, np.zeros(1, np.int64), lifetimes[0]
        arrays, self._loop = first.arrays(), None
        mix, self._pad, self.sizes = len(arrays) - 1, pad, np.zeros(len(lifetimes), np.int64)
        for k in (_FEATURES, mix) if pad else ():
            arrays[k] = np.zeros((pad or 0, *arrays[k].shape[1:]), arrays[k].dtype)
        self._shared = {k: arrays[k] for k in ((_TRIAL, mix) if alike else (mix,) * first.compiled)}
        stacked = set(range(len(arrays))) - set(self._shared) if alike else (_CLOCK, _FEATURES)
        self._stacks = _stacked({k: arrays[k] for k in stacked} | {-1: np.zeros(16, np.int64)}, len(lifetimes))
        self._turns = self._stacks.pop(-1)  # the learners' closures
        self.clocks, self.features = self._stacks[_CLOCK], self._stacks[_FEATURES]
        for c in range(len(lifetimes)):
            self.house(c)
        if alike:
            rows = [Row(self._stacks[k], self._cursor) if k in stacked else each for k, each in enumerate(arrays)]
            self._loop = first.moved(rows).loop()
        before, situations = np.zeros((2, len(lifetimes)), np.int64)
        self._plan = Plan(before, situations, np.zeros((len(lifetimes), 0)), self.sizes)
        if first.options.action == "mix":
            self._plan = self._plan._replace(mixes=np.zeros((len(lifetimes), len(arrays[mix]))))
        self._reacting = lifetimes if first.options.asker != "random" else []
        visits = first.options.dwell, first.options.dwell_growth
        hints = self._hints() if alike and first.senses and first.options.action != "mix" else (None, None)
        self._visit = Closure(_visit, self.clocks, self._cursor, arrays[mix], self._plan, *visits, *hints)

    def _hints(self) -> tuple[Closure, Closure]:
        """The closures that fetch memory early. They change no result."""
        first = self.lifetimes[0]
        world, stacks = first.world.derived(world_arrays), tuple(map(self._stacks.get, _WARMED))
        cells = np.zeros((len(self.lifetimes), first.options.scene_size if first.drawn.plain else 1), np.int64)
        drawing = self.clocks, self._stacks[_RNG], self._plan.situations, np.zeros(cells.shape), cells
        return Closure(_foresee, world, *drawing), Closure(_warm, world.slots, cells, stacks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fleet, (self.lifetimes, self._loop is not None, self._pad)  # pickling turns the rows into copies

    def house(self, c: int) -> None:
        """Take in the lifetime that is now number `c`."""
        arrays = self.lifetimes[c].arrays()
        for k, stack in self._stacks.items():
            size = len(arrays[k])
            stack[c, :size], stack[c, size:] = arrays[k], 0
            arrays[k] = stack[c, :size]
        for k, shared in self._shared.items():
            arrays[k] = shared[: len(arrays[k])]
        self.sizes[c] = len(self.lifetimes[c].world.situations)
        self.lifetimes[c].move(arrays)
        self.lifetimes[c].unwire()

    def visit(self, actions: np.ndarray, resting: np.ndarray) -> None:
        """Make one visit, to a situation or a mix, in each lifetime but those that `resting` lists."""
        clocks, plan = self.clocks, self._plan
        plan.situations[:] = MIX if plan.mixes.size else actions
        if plan.mixes.size:
            plan.mixes[:] = actions
        if len(resting):
            plan.situations[resting] = _RESTING
        again = False
        while self._visit(again):
            again = True
            for c in np.flatnonzero((clocks[:, STATE] != READY) | (clocks[:, LOOP] == 0)).tolist():
                clocks[c, TURN] = self.lifetimes[c].turn().copy_to(self._turns[c])
                clocks[c, LOOP] = cast(Closure, self._loop or self.lifetimes[c].loop()).address
        for lifetime in self._reacting:
            lifetime.source.check_reaction()


def _stacked(arrays: dict[int, np.ndarray], count: int) -> dict[int, np.ndarray]:
    """`count` rows like each array. They share one block, which is large enough for NumPy to ask for huge pages."""
    starts = np.cumsum([0, *(-(-count * each.nbytes // _LINE) * _LINE for each in arrays.values())])
    block = np.zeros(starts[-1] + _LINE, np.uint8)
    return {
        k: np.ndarray((count, *each.shape), each.dtype, block, start + -block.ctypes.data % _LINE)
        for (k, each), start in zip(arrays.items(), starts.tolist(), strict=False)
    }


def _visit(
    clocks: np.ndarray,
    cursor: np.ndarray,
    mix: np.ndarray,
    plan: Plan,
    dwell: int,
    growth: float,
    foresee: int,
    warm: int,
    again: bool,
) -> bool:
    """Make the visits, or `again` finish them. Return True if a lifetime needs Python first."""
    stopped, situations = False, plan.situations
    if foresee:
        invoke(foresee)
    for c in range(len(clocks)):
        if warm and c + _LEAD < len(clocks):
            invoke(warm, c + _LEAD, situations[c + _LEAD])
        if not again:
            plan.before[c] = clocks[c, TRIALS]
        length = _visit_length(dwell, growth, plan.before[c], plan.sizes[c]) if growth else dwell
        left, cursor[0] = plan.before[c] + length - clocks[c, TRIALS], c
        if left and situations[c] != _RESTING and clocks[c, STATE] == READY and clocks[c, LOOP]:
            if situations[c] == MIX:
                fill_slots(plan.mixes[c, : plan.sizes[c]], mix)
            invoke(clocks[c, LOOP], situations[c], left, 0)
        stopped |= clocks[c, STATE] != READY or not clocks[c, LOOP]
    return stopped


def _foresee(
    world: WorldArrays,
    clocks: np.ndarray,
    rng: np.ndarray,
    situations: np.ndarray,
    spots: np.ndarray,
    cells: np.ndarray,
) -> int:
    """Find the cells that each lifetime's next scene will probably have, in loops whose waits for memory overlap."""
    for c in range(len(cells)):
        spots[c, 0] = uniform_at(rng[c], 2 * clocks[c, TRIALS] + 1)
        if cells.shape[1] > 1:
            held = numbered(rng[c], clocks[c, TRIALS])
            for k in range(1, cells.shape[1]):
                spots[c, k], held = advance(held)
    for k in range(cells.shape[1]):
        for c in range(len(cells)):
            first, end = world.start[max(situations[c], 0)], world.start[max(situations[c], 0) + 1]
            cells[c, k] = pick_slot(spots[c, k], world.slots, first, end - first)
            prefetch(np.int64(world.slots.ctypes.data) + world.slots.itemsize * cells[c, k])
    return 0


def _warm(slots: np.ndarray, cells: np.ndarray, stacks: tuple[np.ndarray, ...], c: int, situation: int) -> int:
    """Start fetching what lifetime c's next trial will touch. The lifetimes outgrow the processor's caches, and this
    makes a step twice as quick.
    """
    clocks, words, numbers, beliefs, features, tallies, met = stacks
    word = slots[cells[c, 0]]["word"]
    _fetch(words, c, word)
    _fetch(beliefs, c, word)
    _fetch(beliefs, c, beliefs.shape[1] - 1)
    _fetch(met, c, cells[c, 0] >> 3)
    _fetch(tallies, c, situation)
    _fetch(features, c, situation)
    for k in range(cells.shape[1]):
        _fetch(numbers, c, slots[cells[c, k]]["word"])
    prefetch(clocks[c, TURN])
    prefetch(clocks[c, TURN] + _LINE)
    return 0


@inline
def _fetch(stack: np.ndarray, row: int, column: int) -> None:
    prefetch(np.int64(stack.ctypes.data) + row * stack.strides[0] + column * stack.strides[1])
