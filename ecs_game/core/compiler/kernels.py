"""Loops compiled by Numba, which is imported only when the first of them is called."""

import functools
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile a loop over arrays and numbers at its first call, and cache it on disk.

    Arithmetic stays exactly IEEE, so results repeat. It cannot call other `@compiled` functions.
    """
    kernel = functools.cache(lambda: jit(function))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return kernel()(*arguments)

    return cast(F, call)


def jit(function: F, inline: bool = False) -> F:
    """The engine's one set of Numba options, for modules that are themselves imported late."""
    import numba

    _announce_compiling()
    options = {"nogil": True, "error_model": "numpy", "inline": "always" if inline else "never"}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # No source file, or nowhere to write the cache.
        return cast(F, numba.njit(**options)(function))


def inlined(function: F) -> F:
    return jit(function, inline=True)


@functools.cache
def _announce_compiling() -> None:
    from numba.core import event

    @functools.cache
    def say_once() -> None:
        logging.getLogger("ecs_game").warning(
            "Compiling inner loops with Numba. This takes some seconds, and they are kept on disk."
        )

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            say_once()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Announcer())
