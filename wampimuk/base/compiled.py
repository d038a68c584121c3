"""Numba compilation: functions, closures that compiled code calls by address, and a cache that is safe to share.

Numba's own cache misses changes in the functions that a function calls, and two processes can mix up the entries of one
index. So each function gets a folder of its own for each set of argument types, under a digest of the whole package and
of the processor. Nothing of a user's is cached. `_nrt` and the layout of an array are not part of Numba's public
interface, which is why its version has an upper bound.
"""

import contextlib
import ctypes
import functools
import gc
import hashlib
import re
import struct
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba.extending import intrinsic, overload, register_jitable

from wampimuk.base.bounds import checking_helpers
from wampimuk.base.errors import InputError
from wampimuk.base.ownership import file_hash
from wampimuk.base.progress import log
from wampimuk.base.storage import cache_folder, source_digest

F = TypeVar("F", bound=Callable[..., Any])

_SOURCE = source_digest(".")  # now, in case the package is upgraded under a running job
_BARE = {"error_model": "numpy", "_nrt": False}  # allocates nothing, and so is spared reference counting
_CHECKED = {"error_model": "numpy", "boundscheck": True}  # for a user's rule
_WORD = ir.IntType(64)
_PASSED = 4  # the most whole numbers that a call can pass to a closure
_compiling = threading.RLock()


@functools.cache
def _cache() -> Path | None:
    machine = numba.__version__, np.__version__, binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    folder = cache_folder() / "numba" / _digest(_SOURCE, machine, numba.config.CPU_NAME, numba.config.CPU_FEATURES)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        log.warning(f"cannot write to {cache_folder()}, so each run compiles afresh: set WAMPIMUK_CACHE to a folder")
        return None
    return folder


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _is_ours(function: Any) -> bool:
    return str(function.__module__).startswith("wampimuk.")


def _compile(decorator: Any, signature: Any, function: Any, name: str | None, options: dict[str, Any]) -> Any:
    """Compile now. With a `name`, which must stand for the function and its types, it is cached."""
    if numba.config.DISABLE_JIT:
        raise InputError("this needs Numba's compiler, which NUMBA_DISABLE_JIT turns off: unset that variable")
    with _compiling, contextlib.ExitStack() as stack:
        if gc.isenabled():  # compiling makes millions of objects, which the collector would scan again and again
            gc.disable()
            stack.callback(gc.enable)
        if name and (folder := _cache()):
            theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder / name)
            try:
                with contextlib.suppress(OSError), _verified(folder / name):  # a full disk only loses the entry
                    return decorator(signature, cache=True, **options)(function)
            finally:
                numba.config.CACHE_DIR = theirs
        return decorator(signature, **options)(function)


@contextlib.contextmanager
def _verified(entry: Path) -> Iterator[None]:
    """Remove an entry's damaged files, so that Numba writes them again, and vouch for those that it writes.

    Numba would run damaged machine code. A sound file has an empty one beside it, named by its hash.
    """

    def seals() -> dict[Path, Path]:
        return {path: path.with_name(file_hash(path)) for path in entry.glob("*/*.nb[ic]")}

    entry.mkdir(parents=True, exist_ok=True)  # or Numba would fall back on a folder with no digest
    for path, seal in seals().items():
        if not seal.exists():
            path.unlink(missing_ok=True)
    yield
    for seal in seals().values():
        if not seal.exists():
            seal.touch()


def compiled(function: F, **options: Any) -> F:
    """Compile a function for calls from Python or from compiled code. It may allocate arrays."""
    options, versions = {"error_model": "numpy", **options}, dict[Any, Any]()

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        key = tuple(map(_kind, arguments))
        if key not in versions:
            name = _digest(function.__module__, function.__qualname__, key) if _is_ours(function) else None
            entry = options | {"nogil": True, "no_cfunc_wrapper": True}
            # Not the dispatcher, which mistakes a named tuple for any other of the same name, as a user's copy has.
            types = tuple(map(numba.typeof, arguments))
            versions[key] = _compile(numba.njit, [types], function, name, entry).get_overload(types)
        return versions[key](*arguments)

    overload(call, jit_options=options, strict=False)(lambda *_: function)
    return cast(F, call)


def _kind(value: Any) -> Any:
    """All that Numba's type for a value depends on, found far sooner."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return (type(value), *map(_kind, value)) if isinstance(value, tuple) else type(value)


def kernel(function: F) -> F:
    """Compile a function that allocates nothing."""
    return compiled(function, **_BARE)


def inline(function: F) -> F:
    """Compile a piece of a kernel, to be merged into its callers. Python runs it uncompiled."""
    return cast(F, register_jitable(forceinline=True, **_BARE)(function))


@functools.cache
def rule(function: F) -> F:
    """Make a plain function callable from a closure. A user's may allocate, and has its indices checked."""
    if numba.extending.is_jitted(function):
        return function
    return inline(function) if _is_ours(function) else cast(F, register_jitable(**_CHECKED)(function))


class Closure:
    """`function` compiled, with its first arguments bound. The others, at most four, and its result are whole numbers.

    Python calls it as it is, and compiled code with `invoke(closure.address, ...)`, which needs to know nothing of the
    bound types. So the trial loop and each part are compiled once, and apart. Arrays are bound by reference; numbers,
    tuples and other closures (as their addresses, with 0 for None) by value. If it raises, its result is 0.
    """

    def __init__(self, function: Callable[..., int], *bound: Any) -> None:
        self._parts = function, *bound

    @functools.cached_property
    def address(self) -> int:
        """Asking for it compiles the function, if that has not been done."""
        words = [0]
        entry = _entry(self._parts[0], _pack(self._parts[1:], words))
        words[0], self._call = entry.address, _caller()
        self._words = (ctypes.c_int64 * len(words)).from_buffer_copy(struct.pack(f"{len(words)}q", *words))
        return ctypes.addressof(self._words)

    def __call__(self, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> int:
        address = self.address
        return self._call(address, a, b, c, d)

    def copy_to(self, row: np.ndarray) -> int:
        """Copy it to an int64 array if it fits there, and return its address. It must still be kept alive."""
        if self.address and len(self._words) > len(row):
            return self.address
        row[: len(self._words)] = np.frombuffer(memoryview(self._words), np.int64)
        return row.ctypes.data

    def __reduce__(self) -> tuple[Any, ...]:
        return Closure, self._parts


def _call(address: int, a: int, b: int, c: int, d: int) -> int:
    return invoke(address, a, b, c, d)


@functools.cache
def _caller() -> Callable[..., int]:
    """How Python calls a closure. ctypes takes several times as long."""
    options, types = _BARE | {"nogil": True, "no_cfunc_wrapper": True}, (numba.int64,) * (1 + _PASSED)
    return _compile(numba.njit, [types], _call, "call", options).get_overload(types)


@dataclass(frozen=True)
class Row:
    """Bound in place of an array, it is `stack[cursor[0]]` at each call, so that one closure serves many lifetimes."""

    stack: np.ndarray
    cursor: np.ndarray  # (1,) int64


def _pack(value: Any, words: list[int]) -> Any:
    """Add the numbers that describe a value to `words`, and return its layout."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        words += value.ctypes.data, *value.shape, *(() if flags.c_contiguous else value.strides)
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


def _type(layout: Any) -> Any:
    if layout in (int, float):
        return numba.typeof(layout())
    if layout[0] is Row:
        return _type(layout[1])
    if layout[0] is np.ndarray:
        return numba.types.Array(numba.from_dtype(layout[1]), *layout[2:])
    return numba.types.BaseTuple.from_types([*map(_type, layout[1:])], None if layout[0] is tuple else layout[0])


def _unpack(context: Any, builder: Any, layout: Any, take: Callable[[], Any]) -> Any:
    """Emit the code that undoes `_pack`."""
    kind, offset = _type(layout), _WORD(0)
    if layout in (int, float):
        return builder.bitcast(take(), context.get_value_type(kind))
    if layout[0] is Row:
        offset = builder.mul(builder.load(builder.inttoptr(take(), _WORD.as_pointer())), take())
    elif layout[0] is not np.ndarray:
        return context.make_tuple(builder, kind, [_unpack(context, builder, each, take) for each in layout[1:]])
    array, size = context.make_array(kind)(context, builder), context.get_abi_sizeof(context.get_data_type(kind.dtype))
    data = builder.inttoptr(builder.add(take(), offset), array.data.type)
    shape, strides = [take() for _ in range(kind.ndim)], [_WORD(size)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    strides = strides[: kind.ndim] if kind.layout == "C" else [take() for _ in shape]
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=_WORD(size), meminfo=None)
    return array._getvalue()


@functools.cache
def _entry(function: Any, layout: Any) -> Any:
    bound = [*map(_type, layout[1:])]
    kind = numba.types.Tuple(bound + [numba.int64] * (function.__code__.co_argcount - len(bound)))

    @intrinsic
    def arguments(_: Any, address: Any, passed: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            start = builder.inttoptr(values[0], _WORD.as_pointer())
            words = (builder.load(builder.gep(start, [_WORD(k)])) for k in range(1, 10**6))
            parts = [_unpack(context, builder, each, words.__next__) for each in layout[1:]]
            parts += [builder.extract_value(values[1], k) for k in range(len(kind) - len(bound))]
            return context.make_tuple(builder, kind, parts)

        return kind(address, passed), emit

    called = [function, *(cell.cell_contents for cell in function.__closure__ or ())]
    ours = all(map(_is_ours, called))
    name = _digest([(each.__module__, each.__qualname__) for each in called], layout)
    # Written out, since Numba merges only a call with plain arguments, and cannot safely cache a Python closure. The
    # name is its own, since cached code from two processes must not share a symbol.
    each = ", ".join(f"parts[{k}]" for k in range(len(kind)))
    text = f"def enter_{name}(at, a, b, c, d):\n parts = arguments(at, (a, b, c, d))\n return function({each})"
    scope = {"__name__": __name__, "arguments": arguments, "function": numba.njit(inline="always")(function)}
    exec(compile(text, __file__, "exec"), scope)
    enter = scope[f"enter_{name}"]
    signature = numba.int64(*[numba.int64] * (1 + _PASSED))
    if ours:
        return _compile(numba.cfunc, signature, enter, name, _BARE)
    try:
        with checking_helpers():
            return _compile(numba.cfunc, signature, enter, None, _CHECKED)
    except (numba.core.errors.NumbaError, numba.core.errors.UnsupportedBytecodeError) as error:
        raise InputError(f"Numba cannot compile the rule: {_cause(str(error))}") from error


def _cause(message: str) -> str:
    """Numba tells of each call on the way to a mistake, and then of each place on the way back."""
    inward, *outward = re.split(r'File "(.*", line \d+):', message)
    lines = inward.split("nopython frontend)")[-1].split("There are")[0]
    return " ".join([*lines.split(), *(f'in "{place}' for place in outward[:1])])


@intrinsic
def invoke(_: Any, address: Any, *passed: Any) -> Any:
    """In compiled code: call the closure at this address."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        numbers = [builder.extract_value(values[1], k) for k in range(len(passed))]
        numbers = [context.cast(builder, each, kind, numba.int64) for each, kind in zip(numbers, passed, strict=True)]
        entry = ir.FunctionType(_WORD, [_WORD] * (1 + _PASSED)).as_pointer()
        function = builder.inttoptr(builder.load(builder.inttoptr(values[0], _WORD.as_pointer())), entry)
        return builder.call(function, [values[0], *numbers, *[_WORD(0)] * (_PASSED - len(passed))])

    return numba.int64(numba.int64, numba.types.StarArgTuple.from_types(passed)), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """In compiled code: ask the processor to start fetching what is at this address. It changes no result."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch.p0", (), kind)
        builder.call(hint, [builder.inttoptr(values[0], pointer), flag(0), flag(2), flag(1)])

    return numba.void(numba.int64), emit
