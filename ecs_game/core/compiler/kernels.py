"""Loops compiled by Numba, which is imported only when the first of them is called."""

import functools
from types import FunctionType
from typing import Any


@functools.cache
def dispatcher(function: Any, **options: bool) -> Any:
    """The same for the engine's own kernels, which may add options that change no result."""
    import numba

    from ecs_game.core.compiler.kernel_cache import KernelCache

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
