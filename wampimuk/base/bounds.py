"""Checks the indices in the `njit` helpers that a user's rule calls, which Numba would compile unchecked.

While such a rule is compiled, each helper is given the type of a copy that checks. The user's own is left as it was.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numba
from numba.core.registry import CPUDispatcher
from numba.extending import typeof_impl

_checking = ContextVar("checking", default=False)
_copies: dict[Any, Any] = {}  # each helper's checked copy


@contextmanager
def checking_helpers() -> Iterator[None]:
    token = _checking.set(True)
    try:
        yield
    finally:
        _checking.reset(token)


@typeof_impl.register(CPUDispatcher)
def _type_of(helper: Any, _: Any) -> Any:
    is_library = str(helper.py_func.__module__).startswith(("numba.", "wampimuk."))
    return numba.types.Dispatcher(_checked(helper) if _checking.get() and not is_library else helper)


def _checked(helper: Any) -> Any:
    if helper not in _copies:
        options = helper.targetoptions | {"boundscheck": True, "parallel": False}  # no error can leave a parallel loop
        copy = _copies[helper] = numba.jit(locals=helper.locals, **options)(helper.py_func)
        if not helper._can_compile:  # it declares its types; compiled only now, in case it calls itself
            for signature in helper.nopython_signatures:
                copy.compile(signature)
            copy.disable_compile()
    return _copies[helper]
