"""Random draws for the kernels.

Handing a NumPy generator to compiled code costs more than a whole environment step, so the kernels carry the state of
NumPy's SFC64 in a plain array and step it themselves.
"""

import numpy as np

from wampimuk.base.compiled import inline, kernel

SLOT = np.dtype([("cut", "f8"), ("alias", "i4"), ("word", "i4")])
"""One slot of Walker's alias table. It keeps the draw below `cut`, and passes the rest to slot `alias`."""

_U = np.uint64
Held = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


def stream(rng: np.random.Generator) -> np.ndarray:
    """A new state, (4,) uint64, drawn from `rng`."""
    return rng.bit_generator.random_raw(4)


@inline
def uniform(state: np.ndarray) -> float:
    """A number in [0, 1)."""
    chance, held = advance(hold(state))
    release(state, held)
    return chance


@inline
def hold(state: np.ndarray) -> Held:
    """The state as plain numbers, which stay in registers through a loop of draws. `release` must follow."""
    return state[0], state[1], state[2], state[3]


@inline
def advance(held: Held) -> tuple[float, Held]:
    a, b, c, count = held
    bits = a + b + count
    after = b ^ (b >> _U(11)), c + (c << _U(3)), ((c << _U(24)) | (c >> _U(40))) + bits, count + _U(1)
    return float(np.int64(bits >> _U(11))) * 2.0**-53, after


@inline
def release(state: np.ndarray, held: Held) -> None:
    state[0], state[1], state[2], state[3] = held


@inline
def uniform_at(state: np.ndarray, position: int) -> float:
    """The number at `position` of a stream whose key is the last two numbers of a state of six."""
    return float(np.int64(_bits_at(state, position) >> _U(11))) * 2.0**-53


@inline
def restart(state: np.ndarray, number: int) -> None:
    """Start the generator that has this number."""
    release(state, numbered(state, number))


@inline
def numbered(state: np.ndarray, number: int) -> Held:
    """The generator that has this number, from a part of the keyed stream that `uniform_at` never reaches."""
    first = -1 - 3 * number
    return _bits_at(state, first), _bits_at(state, first - 1), _bits_at(state, first - 2), _U(0)


@inline
def _bits_at(state: np.ndarray, position: int) -> np.uint64:
    """SplitMix64, keyed at both of its steps."""
    bits = state[4] + _U(position) * _U(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> _U(30)) * _U(0xBF58476D1CE4E5B9) + state[5]
    bits = (bits ^ bits >> _U(27)) * _U(0x94D049BB133111EB)
    return bits ^ bits >> _U(31)


@inline
def below(state: np.ndarray, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return int(uniform(state) * count)


@inline
def pick_slot(chance: float, slots: np.ndarray, first: int, count: int) -> int:
    """The index that a uniform number picks from the alias table in `slots[first:first + count]`."""
    spot = chance * count
    whole = int(spot)
    slot = slots[_U(first + whole)]
    # A mask from the sign bit: a comparison compiles to a branch, which the processor would often mispredict.
    keep = np.float64(spot - whole - slot["cut"]).view(np.int64) >> 63
    return first + slot["alias"] + ((whole - slot["alias"]) & keep)


@kernel
def fill_each(weights: np.ndarray, start: np.ndarray, slots: np.ndarray) -> None:
    """Build many alias tables, one after another. `start` has each one's first slot, and the end of the last."""
    for k in range(len(start) - 1):
        fill_slots(weights[start[k] : start[k + 1]], slots[start[k] : start[k + 1]])


@kernel
def fill_slots(weights: np.ndarray, slots: np.ndarray) -> None:
    """Build an alias table in one sweep. Negative weights count as zero, and all zeros as uniform."""
    count = len(weights)
    total, heaviest = 0.0, 0
    for i in range(count):
        total += max(weights[i], 0.0)
        if weights[i] > weights[heaviest]:
            heaviest = i
    for i in range(count):
        slots[i]["cut"] = max(weights[i], 0.0) / total * count if total > 0 else 1.0
        # What rounding leaves unpaired goes to the heaviest, never to a slot of weight zero.
        slots[i]["alias"] = heaviest
    heavy = 0
    for i in range(count):
        light = i
        while light <= i and slots[light]["cut"] < 1:
            while heavy < count and slots[heavy]["cut"] < 1:
                heavy += 1
            if heavy == count:
                return
            slots[light]["alias"] = heavy
            slots[heavy]["cut"] -= 1 - slots[light]["cut"]
            light = heavy  # if that left it light and the sweep has passed it, it is filled next
