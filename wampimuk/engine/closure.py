"""Closures, which compiled code calls by address. This is the package's unsafe code, so only the engine may import it.

A closure is a list of 64-bit words: the address of its compiled entry, then the numbers that describe its bound
arguments. The entry rebuilds the arguments from those, and calls the function. Nothing checks an address, so a closure
must be kept alive for as long as its address is in use. The layout of an array is not part of Numba's public interface.

An exception cannot leave an entry: Numba prints it, and the entry returns 0. Callers of a user's rule look for that 0,
but the package's own functions are trusted not to fail. With CHECK_INDICES they are not. An entry then returns
2 * result + 1, so that 0 can only mean failure, and a closure has a second word before its arguments: the address of
its function's failure flag, or 0 for a user's rule. `invoke` sets that flag and raises, so that each caller fails in
turn, and Python gets an IndexError that names them all.
"""

import ctypes
import functools
import itertools
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from wampimuk.base.bounds import checking_helpers
from wampimuk.base.compiled import (
    CALLED_FROM_PYTHON,
    CHECK_INDICES,
    KERNEL_OPTIONS,
    USER_OPTIONS,
    compile_now,
    digest,
    is_ours,
)
from wampimuk.base.errors import InputError

_WORD = ir.IntType(64)
_PASSED = 4  # the most whole numbers that a call can pass to a closure
_ENTRY_TYPES = (numba.int64,) * (1 + _PASSED)  # the closure's address, then those numbers
_ENTRY, _FAILURE_FLAG = range(2)  # a closure's first words
_FIRST_BOUND = 2 if CHECK_INDICES else 1
_failure_flags: dict[str, ctypes.c_int64] = {}  # by the name of a function of ours


class Closure:
    """`function` compiled, with its first arguments bound. The others, at most four, and its result are whole numbers.

    Python calls it as it is, and compiled code with `invoke(closure.address, ...)`, which needs to know nothing of the
    bound types. So the trial loop and each part are compiled once, and apart. Arrays are bound by reference; numbers,
    tuples and other closures (as their addresses, with 0 for None) by value. If it raises, its result is 0.
    """

    def __init__(self, function: Callable[..., int], *bound: Any) -> None:
        self._function = function
        self._bound = bound

    @functools.cached_property
    def address(self) -> int:
        """Asking for it compiles the function, if that has not been done."""
        packed: list[int] = []
        layout = _pack(self._bound, packed)
        words = [_entry(self._function, layout).address]
        if CHECK_INDICES:
            words.append(_failure_flag(self._function))
        words += packed
        self._words = (ctypes.c_int64 * len(words)).from_buffer_copy(struct.pack(f"{len(words)}q", *words))
        self._call = _caller()
        return ctypes.addressof(self._words)

    def __call__(self, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> int:
        address = self.address
        return self._call(address, a, b, c, d)

    def copy_to(self, row: np.ndarray) -> int:
        """Copy it to an int64 array if it fits there, and return its address. It must still be kept alive."""
        address = self.address
        if len(self._words) > len(row):
            return address
        row[: len(self._words)] = np.frombuffer(memoryview(self._words), np.int64)
        return row.ctypes.data

    def __reduce__(self) -> tuple[Any, ...]:
        return Closure, (self._function, *self._bound)


@dataclass(frozen=True)
class Row:
    """Bound in place of an array, it is `stack[cursor[0]]` at each call, so that one closure serves many lifetimes."""

    stack: np.ndarray
    cursor: np.ndarray  # (1,) int64


@intrinsic
def invoke(_: Any, address: Any, *passed: Any) -> Any:
    """In compiled code: call the closure at this address."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        closure, given = values
        numbers = [_WORD(0)] * _PASSED
        for k, kind in enumerate(passed):
            numbers[k] = context.cast(builder, builder.extract_value(given, k), kind, numba.int64)
        entry_type = ir.FunctionType(_WORD, [_WORD] * len(_ENTRY_TYPES))
        entry = builder.inttoptr(_load_word(builder, closure, _ENTRY), entry_type.as_pointer())
        result = builder.call(entry, [closure, *numbers])
        return _check_result(context, builder, closure, result) if CHECK_INDICES else result

    return numba.int64(numba.int64, numba.types.StarArgTuple.from_types(passed)), emit


def _check_result(context: Any, builder: Any, closure: Any, returned: Any) -> Any:
    """Emit the code that raises if a closure of ours failed, and otherwise gives its result."""
    flag = _load_word(builder, closure, _FAILURE_FLAG)
    failed = builder.icmp_signed("==", returned, _WORD(0))
    ours = builder.icmp_signed("!=", flag, _WORD(0))
    with builder.if_then(builder.and_(failed, ours), likely=False):
        builder.store(_WORD(1), builder.inttoptr(flag, _WORD.as_pointer()))
        context.call_conv.return_user_exc(builder, IndexError, ("a closure that it called has failed",))
    return builder.ashr(returned, _WORD(1))


def _load_word(builder: Any, address: Any, place: int) -> Any:
    """Emit the code that reads one of the words that start at this address."""
    words = builder.inttoptr(address, _WORD.as_pointer())
    return builder.load(builder.gep(words, [_WORD(place)]))


def _call(address: int, a: int, b: int, c: int, d: int) -> int:
    return invoke(address, a, b, c, d)


@functools.cache
def _caller() -> Callable[..., int]:
    """How Python calls a closure. ctypes takes several times as long."""
    dispatcher = compile_now(numba.njit, [_ENTRY_TYPES], _call, "call", KERNEL_OPTIONS | CALLED_FROM_PYTHON)
    call = dispatcher.get_overload(_ENTRY_TYPES)
    return functools.partial(_call_naming_failures, call) if CHECK_INDICES else call


def _call_naming_failures(call: Callable[..., int], *arguments: int) -> int:
    try:
        return call(*arguments)
    except IndexError:
        failed = [name for name, flag in _failure_flags.items() if flag.value]
        for name in failed:
            _failure_flags[name].value = 0
        raise IndexError(f"compiled code failed with the first error shown above, in {'; '.join(failed)}") from None


def _failure_flag(function: Any) -> int:
    """The address of the flag that says that this function has failed, or 0 if it calls a user's rule."""
    called = _with_its_rules(function)
    if not all(map(is_ours, called)):
        return 0
    name = " with ".join(f"{each.__module__}.{each.__qualname__}" for each in called)
    return ctypes.addressof(_failure_flags.setdefault(name, ctypes.c_int64()))


def _with_its_rules(function: Any) -> list[Any]:
    """A function, and those that it was made around."""
    return [function, *(cell.cell_contents for cell in function.__closure__ or ())]


def _pack(value: Any, words: list[int]) -> Any:
    """Add the numbers that describe a value to `words`, and return its layout: all that compiling must know of it."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        words += value.ctypes.data, *value.shape
        if not flags.c_contiguous:
            words += value.strides
        return np.ndarray, value.dtype, value.ndim, "C" if flags.c_contiguous else "A", not flags.writeable
    if isinstance(value, Row):
        words += value.cursor.ctypes.data, value.stack.strides[0]
        return Row, _pack(value.stack[0], words)
    if isinstance(value, tuple):
        return type(value), *[_pack(each, words) for each in value]
    if isinstance(value, float | np.floating):
        words += struct.unpack("q", struct.pack("d", value))
        return float
    if not (value is None or isinstance(value, int | np.integer | np.bool_ | Closure)):
        raise InputError(f"compiled code can hold arrays, numbers and tuples of those, not a {type(value).__name__}")
    words.append(value.address if isinstance(value, Closure) else int(value or 0))
    return int


def _numba_type(layout: Any) -> Any:
    if layout in (int, float):
        return numba.typeof(layout())
    kind, *parts = layout
    if kind is Row:
        return _numba_type(parts[0])
    if kind is np.ndarray:
        dtype, dimensions, order, read_only = parts
        return numba.types.Array(numba.from_dtype(dtype), dimensions, order, read_only)
    fields = [_numba_type(each) for each in parts]
    return numba.types.BaseTuple.from_types(fields, None if kind is tuple else kind)


def _unpack(context: Any, builder: Any, layout: Any, next_word: Callable[[], Any]) -> Any:
    """Emit the code that undoes `_pack`."""
    numba_type = _numba_type(layout)
    if layout in (int, float):
        return builder.bitcast(next_word(), context.get_value_type(numba_type))
    kind, *parts = layout
    if kind is np.ndarray:
        return _unpack_array(context, builder, numba_type, _WORD(0), next_word)
    if kind is Row:
        row = _load_word(builder, next_word(), 0)
        offset = builder.mul(row, next_word())
        return _unpack_array(context, builder, numba_type, offset, next_word)
    fields = [_unpack(context, builder, each, next_word) for each in parts]
    return context.make_tuple(builder, numba_type, fields)


def _unpack_array(context: Any, builder: Any, array_type: Any, offset: Any, next_word: Callable[[], Any]) -> Any:
    """The array starts `offset` bytes after the address that was packed."""
    array = context.make_array(array_type)(context, builder)
    item_size = _WORD(context.get_abi_sizeof(context.get_data_type(array_type.dtype)))
    data = builder.inttoptr(builder.add(next_word(), offset), array.data.type)
    shape = [next_word() for _ in range(array_type.ndim)]
    if array_type.layout == "C":
        strides: list[Any] = []
        stride = item_size
        for length in reversed(shape):
            strides.insert(0, stride)
            stride = builder.mul(stride, length)
    else:
        strides = [next_word() for _ in shape]
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None)
    return array._getvalue()


@functools.cache
def _entry(function: Any, layout: Any) -> Any:
    """The C function through which all closures of this function and layout are called."""
    called = _with_its_rules(function)
    name = digest([(each.__module__, each.__qualname__) for each in called], layout)
    enter = _write_entry(function, layout, name)
    signature = numba.int64(*_ENTRY_TYPES)
    if all(map(is_ours, called)):
        return compile_now(numba.cfunc, signature, enter, name, KERNEL_OPTIONS)
    try:
        with checking_helpers():
            return compile_now(numba.cfunc, signature, enter, None, USER_OPTIONS)
    except (numba.core.errors.NumbaError, numba.core.errors.UnsupportedBytecodeError) as error:
        raise InputError(f"Numba cannot compile the rule: {_cause(str(error))}") from error


def _write_entry(function: Any, layout: Any, name: str) -> Any:
    """The entry as a Python function, ready to be compiled.

    It is written out as text, since Numba merges only a call with plain arguments, and cannot safely cache a Python
    closure. It has a name of its own, since cached code from two processes must not share a symbol.
    """
    count = function.__code__.co_argcount
    listed = ", ".join(f"parts[{k}]" for k in range(count))
    lines = [
        f"def enter_{name}(address, a, b, c, d):",
        "    parts = arguments(address, (a, b, c, d))",
        f"    result = function({listed})",
        "    return 2 * result + 1" if CHECK_INDICES else "    return result",
    ]
    scope = {
        "__name__": __name__,
        "arguments": _argument_reader(layout, count),
        "function": numba.njit(inline="always")(function),
    }
    exec(compile("\n".join(lines), __file__, "exec"), scope)
    return scope[f"enter_{name}"]


def _argument_reader(layout: Any, count: int) -> Any:
    """An intrinsic that gives a function's `count` arguments: the bound ones, then those that the call passed."""
    bound = layout[1:]
    unbound = count - len(bound)
    tuple_type = numba.types.Tuple([*map(_numba_type, bound), *[numba.int64] * unbound])

    @intrinsic
    def arguments(_: Any, address: Any, passed: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            closure, given = values
            places = itertools.count(_FIRST_BOUND)

            def next_word() -> Any:
                return _load_word(builder, closure, next(places))

            parts = [_unpack(context, builder, each, next_word) for each in bound]
            parts += [builder.extract_value(given, k) for k in range(unbound)]
            return context.make_tuple(builder, tuple_type, parts)

        return tuple_type(address, passed), emit

    return arguments


def _cause(message: str) -> str:
    """Numba tells of each call on the way to a mistake, and then of each place on the way back."""
    inward, *outward = re.split(r'File "(.*", line \d+):', message)
    lines = inward.split("nopython frontend)")[-1].split("There are")[0]
    cause = " ".join(lines.split())
    return f'{cause} in "{outward[0]}' if outward else cause
