"""Loops compiled by Numba, which is imported only when the first of them is called."""

import functools
import weakref
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_WRAPPERS: weakref.WeakSet[Any] = weakref.WeakSet()


def calls_kernel(wrapper: F) -> F:
    """Let a kernel call this function, by going straight to `jit(wrapper.__wrapped__)`."""
    _WRAPPERS.add(wrapper)
    return wrapper


def jit(function: F) -> F:
    """Compile with the engine's one set of Numba options. It imports Numba at once."""
    return cast(F, dispatcher(function))


@functools.cache
def dispatcher(function: Any, **options: bool) -> Any:
    """The same for the engine's own kernels, which may add options that change no result."""
    import numba

    from ecs_game.core.compiler.kernel_cache import KernelCache

    _teach_numba_the_wrappers()
    if numba.config.DISABLE_JIT:
        return function
    # A copy, since the cache renames it.
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__, copy.__module__ = function.__kwdefaults__, function.__module__
    kernel = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(copy)
    kernel._cache = KernelCache(kernel)  # noqa: SLF001
    return kernel


@functools.cache
def _teach_numba_the_wrappers() -> None:
    from numba.extending import typeof_impl

    otherwise = typeof_impl.dispatch(FunctionType)

    def type_of(function: Any, context: Any) -> Any:
        if function in _WRAPPERS:
            return typeof_impl(jit(function.__wrapped__), context)
        return otherwise(function, context)

    typeof_impl.register(FunctionType, type_of)
