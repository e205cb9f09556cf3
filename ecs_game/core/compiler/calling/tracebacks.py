"""Putting the user's own lines into the traceback of an error that machine code met."""

import os
import sys
from collections.abc import Sequence
from types import TracebackType

from ecs_game.core.compiler.reading import Place

_COMPILER = os.path.dirname(os.path.dirname(__file__))


def traceback_through(trail: Sequence[Place], inner: TracebackType | None) -> TracebackType | None:
    """A frame for each place, and then those of `inner` that are not the compiler's own."""
    while inner and inner.tb_frame.f_code.co_filename.startswith(_COMPILER):
        inner = inner.tb_next
    if inner and trail and (inner.tb_frame.f_code.co_filename, inner.tb_lineno) == trail[-1][:2]:
        # Python has run that very line, as it does a `raise`.
        trail = trail[:-1]
    for file, line, function in reversed(trail):
        code = compile("frame()", file, "eval").replace(
            co_name=function, co_qualname=function, co_firstlineno=line, co_linetable=_NO_COLUMNS
        )
        frame = eval(code, {"frame": sys._getframe})
        inner = TracebackType(inner, frame, 0, line)
    return inner


# Says that some instructions are on the code's first line, with no columns to underline.
_NO_COLUMNS = bytes([0xEF, 0]) * 4
