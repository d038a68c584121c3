"""Numba compilation, cached on disk.

Numba's own cache notices a change only in the file of the function called, not in the files of the functions that it
calls, and would then run old rules. So each cache is kept under a digest of all the compiled source it could reach.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from wampimuk.base.storage import cache_folder

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent.parent
_SIMULATION = ("envs", "agents", "experiments")


@functools.cache
def _cache_for(layers: tuple[str, ...]) -> str:
    sources = (path.read_bytes() for layer in layers for path in sorted((_PACKAGE / layer).rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if b"base.compiled" in text or b"NamedTuple" in text))
    return str(cache_folder() / "numba" / digest.hexdigest()[:16])


def _compile(function: F, **options: Any) -> F:
    layer = function.__module__.split(".")[1]
    # Numba reads this setting when a function is decorated, so other users of Numba never see our value.
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _cache_for(_SIMULATION if layer in _SIMULATION else (layer,))
    try:
        return cast(
            F, numba.njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
        )
    finally:
        numba.config.CACHE_DIR = theirs


def compiled(function: F) -> F:
    """Compile a function that may allocate arrays."""
    return _compile(function)


def kernel(function: F) -> F:
    """Compile a function that allocates nothing, and so is spared Numba's reference counting."""
    return _compile(function, _nrt=False)


def inline(function: F) -> F:
    """Compile a piece of a kernel, to be merged into its callers.

    Python runs it uncompiled, since building an entry for Python would take a third of the time to compile.
    """
    return cast(F, register_jitable(error_model="numpy", _nrt=False, forceinline=True)(function))


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In compiled code: ask the processor to start fetching `array[index]`. It changes no result."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        view = context.make_array(array)(context, builder, values[0])
        item = cgutils.get_item_pointer(context, builder, array, view, cgutils.unpack_tuple(builder, values[1]))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.bitcast(item, cgutils.voidptr_t), *map(cgutils.int32_t, (1, 3, 1))])

    return numba.void(array, index), emit


class Shortcut:
    """Repeats a call to a kernel without Numba's search by argument types, which costs more than a short visit does.

    Compiled code trusts its arguments, so the caller must pass another `key` object whenever their types may change.
    """

    def __init__(self) -> None:
        self._key: Any = self
        self._entry: Any = None

    def call(self, function: Any, key: Any, *arguments: Any) -> Any:
        if key is not self._key:
            self._key, self._entry = key, None
            return function(*arguments)
        if self._entry is None:
            self._entry = function.compile(tuple(map(numba.typeof, arguments)))
        return self._entry(*arguments)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Shortcut, ()
