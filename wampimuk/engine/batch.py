"""Batched lifetimes: many lifetimes of a compiled learner, stepped in one compiled call."""

from typing import Any, NamedTuple

import numpy as np

from wampimuk.base.compiled import inline, kernel
from wampimuk.base.sampling import fill_slots
from wampimuk.engine.closure import Closure, Row, invoke
from wampimuk.engine.lifetime import Lifetime
from wampimuk.engine.loop import LOOP, STATE, TRIALS, TURN
from wampimuk.engine.prefetching import CACHE_LINE, prefetchers
from wampimuk.engine.sources.scenes import MIX
from wampimuk.learners.interface import READY
from wampimuk.worlds.options import visit_length

_RESTING = MIX - 1  # in place of a situation: no visit
_LEAD = 3  # a lifetime's memory is fetched while the one this far before it plays
_TURN_WORDS = 16  # the room for a copy of each learner's closure
_visit_length = inline(visit_length)


class Visits(NamedTuple):
    """The visit that each lifetime is to make."""

    start: np.ndarray  # (lifetimes,) its trials when the visit began
    situations: np.ndarray  # (lifetimes,) or MIX, or _RESTING
    mixes: np.ndarray  # (lifetimes, situations), with no columns unless actions are mixes
    sizes: np.ndarray  # (lifetimes,) the situations of its world
    dwell: int
    dwell_growth: float


class BatchedLifetimes:
    """Keeps some of the lifetimes' arrays in stacks, with a row for each lifetime: at least `clocks` and `features`.

    If they are `alike`, in one world and with no need of their own latest trials, it stacks all their arrays, and one
    loop serves them all. Loops of their own would outgrow the processor's caches, and take several times as long.
    Otherwise their worlds may have any number of situations up to `pad`.
    """

    def __init__(self, lifetimes: list[Lifetime], alike: bool, pad: int | None = None) -> None:
        self.lifetimes = lifetimes
        self.sizes = np.zeros(len(lifetimes), np.int64)  # the situations of each one's world
        self._alike = alike
        self._pad = pad
        first = lifetimes[0]

        arrays = first.arrays()
        if pad:
            for name in ("features", "mix"):
                arrays[name] = np.zeros((pad, *arrays[name].shape[1:]), arrays[name].dtype)
        # Compiled lifetimes play one after another, so they can share the arrays that hold nothing between visits.
        if alike:
            shared = ["trial", "mix"]
            stacked = [name for name in arrays if name not in shared]
        else:
            shared = ["mix"] if first.compiled else []
            stacked = ["clock", "features"]
        self._shared = {name: arrays[name] for name in shared}
        rows = {name: arrays[name] for name in stacked}
        rows["turn"] = np.zeros(_TURN_WORDS, np.int64)
        self._stacks = _new_stacks(rows, len(lifetimes))
        self._turns = self._stacks.pop("turn")
        self.clocks = self._stacks["clock"]
        self.features = self._stacks["features"]
        for number in range(len(lifetimes)):
            self.take_in(number)

        cursor = np.zeros(1, np.int64)  # the number of the lifetime that is playing
        self._common_loop = None
        if alike:
            current = {name: Row(stack, cursor) for name, stack in self._stacks.items()}
            self._common_loop = first.copy_using(self._shared | current).loop()
        self._bind_visits(cursor, arrays["mix"])
        self._with_askers = lifetimes if first.options.asker != "random" else []

    def _bind_visits(self, cursor: np.ndarray, mix: np.ndarray) -> None:
        first = self.lifetimes[0]
        count = len(self.lifetimes)
        chooses_mixes = first.options.action == "mix"
        self._visits = Visits(
            start=np.zeros(count, np.int64),
            situations=np.zeros(count, np.int64),
            mixes=np.zeros((count, len(mix) if chooses_mixes else 0)),
            sizes=self.sizes,
            dwell=first.options.dwell,
            dwell_growth=first.options.dwell_growth,
        )
        predict = fetch = None
        if self._alike and first.observation_features and not chooses_mixes:
            predict, fetch = prefetchers(first, self._stacks, self._visits.situations)
        self._make_visits = Closure(_make_visits, self.clocks, cursor, mix, self._visits, predict, fetch)

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchedLifetimes, (self.lifetimes, self._alike, self._pad)  # pickling turns the rows into copies

    def take_in(self, number: int) -> None:
        """Move into the stacks the arrays of the lifetime that now has this number."""
        lifetime = self.lifetimes[number]
        arrays = lifetime.arrays()
        for name, stack in self._stacks.items():
            size = len(arrays[name])
            stack[number, :size] = arrays[name]
            stack[number, size:] = 0
            arrays[name] = stack[number, :size]
        for name, shared in self._shared.items():
            arrays[name] = shared[: len(arrays[name])]
        self.sizes[number] = len(lifetime.world.situations)
        lifetime.use_arrays(arrays)
        lifetime.forget_closures()

    def features_in(self, orders: np.ndarray) -> np.ndarray:
        """A flat copy of each lifetime's features, with the situations in the order of its row of `orders`."""
        ordered = np.empty_like(self.features)
        _gather(self.features, orders, ordered)
        return ordered.reshape(len(ordered), -1)

    def visit(self, actions: np.ndarray, resting: np.ndarray) -> None:
        """Make one visit, to a situation or a mix, in each lifetime but those that `resting` lists."""
        visits = self._visits
        if visits.mixes.size:
            visits.situations[:] = MIX
            visits.mixes[:] = actions
        else:
            visits.situations[:] = actions
        if len(resting):
            visits.situations[resting] = _RESTING
        resuming = False
        while self._make_visits(resuming):
            self._make_ready()
            resuming = True
        for lifetime in self._with_askers:
            lifetime.source.check_reaction()

    def _make_ready(self) -> None:
        """Give a turn and a loop to each lifetime that is new, or whose learner needs more room."""
        clocks = self.clocks
        waiting = (clocks[:, STATE] != READY) | (clocks[:, LOOP] == 0)
        for number in np.flatnonzero(waiting).tolist():
            lifetime = self.lifetimes[number]
            clocks[number, TURN] = lifetime.turn().copy_to(self._turns[number])
            loop = self._common_loop or lifetime.loop()
            assert loop
            clocks[number, LOOP] = loop.address


def _new_stacks(rows: dict[str, np.ndarray], count: int) -> dict[str, np.ndarray]:
    """For each array, `count` rows of zeros like it.

    They share one block, which is large enough for NumPy to ask for huge pages, and each starts on a cache line.
    """
    starts = {}
    size = 0
    for name, row in rows.items():
        starts[name] = size
        size += count * row.nbytes
        size += -size % CACHE_LINE
    block = np.zeros(size + CACHE_LINE, np.uint8)
    first_line = -block.ctypes.data % CACHE_LINE
    return {
        name: np.ndarray((count, *row.shape), row.dtype, buffer=block, offset=first_line + starts[name])
        for name, row in rows.items()
    }


@kernel
def _gather(features: np.ndarray, orders: np.ndarray, ordered: np.ndarray) -> None:
    for number in range(len(orders)):
        for place in range(orders.shape[1]):
            situation = np.uint64(orders[number, place])
            for k in range(features.shape[2]):
                ordered[number, place, k] = features[number, situation, k]


def _make_visits(
    clocks: np.ndarray, cursor: np.ndarray, mix: np.ndarray, visits: Visits, predict: int, fetch: int, resuming: bool
) -> bool:
    """Make the visits, or if `resuming` finish them. Return True if a lifetime needs Python first."""
    situations = visits.situations
    needs_python = False
    if predict:
        invoke(predict)
    for number in range(len(clocks)):
        if fetch and number + _LEAD < len(clocks):
            invoke(fetch, number + _LEAD, situations[number + _LEAD])
        if not resuming:
            visits.start[number] = clocks[number, TRIALS]
        length = visits.dwell
        if visits.dwell_growth:
            length = _visit_length(visits.dwell, visits.dwell_growth, visits.start[number], visits.sizes[number])
        left = visits.start[number] + length - clocks[number, TRIALS]
        if left and situations[number] != _RESTING and _is_ready(clocks, number):
            if situations[number] == MIX:
                fill_slots(visits.mixes[number, : visits.sizes[number]], mix)
            cursor[0] = number
            invoke(clocks[number, LOOP], situations[number], left, False)
        needs_python |= not _is_ready(clocks, number)
    return needs_python


@inline
def _is_ready(clocks: np.ndarray, number: int) -> bool:
    return clocks[number, STATE] == READY and clocks[number, LOOP] != 0
