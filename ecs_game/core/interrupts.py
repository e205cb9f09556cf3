"""Ctrl-C, which Python may raise at any call, in the middle of clearing up too."""

import contextlib
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")
_THREAD = threading.local()


def pause() -> None:
    """Machine code calls it now and then, as Python looks for signals on entering a function."""
    if getattr(_THREAD, "causes", None):
        raise KeyboardInterrupt


@contextlib.contextmanager
def stopped_by(causes: list[BaseException]) -> Iterator[None]:
    """Only the main thread gets Ctrl-C. This one's machine code stops once the list has a cause."""
    earlier, _THREAD.causes = getattr(_THREAD, "causes", None), causes
    try:
        yield
    finally:
        _THREAD.causes = earlier


def surely(action: Callable[[], T], clear_up: Callable[[], None]) -> T:
    """As `try` and `finally`, but clearing up starts again if it is cut short. It may run twice."""
    try:
        result = action()
        clear_up()
    except BaseException:
        clear_up()
        raise
    return result


def end_cut_blocks(error: BaseException) -> None:
    """End each `with` block whose context manager the error caught entering or leaving.

    Its generator would otherwise clear up only once the traceback is dropped, which a notebook
    does not do before the next error.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is vars(contextlib):
            generator = getattr(frame.f_locals.get("self"), "gen", None)
            if getattr(generator, "gi_suspended", False):
                generator.close()  # type: ignore[union-attr]
