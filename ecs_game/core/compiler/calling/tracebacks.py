"""Tracebacks as Python would have made them: the user's own lines, and none of the compiler's."""

import os
import sys
from collections.abc import Sequence
from types import TracebackType

from ecs_game.core.compiler.syntax.source import Place

_COMPILER = os.path.dirname(os.path.dirname(__file__))

# Says that some instructions are on the code's first line, with no columns to underline.
_NO_COLUMNS = bytes([0xEF, 0]) * 4


def through(trail: Sequence[Place], inner: TracebackType | None) -> TracebackType | None:
    """A frame for each place, and then those of `inner`."""
    if is_at(trail[-1], inner := without_the_compiler(inner)):
        trail = trail[:-1]  # Python has run that very line.
    for file, line, function in [
        each for each in trail[::-1] if not each.file.startswith(_COMPILER)
    ]:
        code = compile("frame()", file, "eval").replace(
            co_name=function, co_qualname=function, co_firstlineno=line, co_linetable=_NO_COLUMNS
        )
        inner = TracebackType(inner, eval(code, {"frame": sys._getframe}), 0, line)
    return inner


def is_at(place: Place, trace: TracebackType | None) -> bool:
    code = trace and trace.tb_frame.f_code
    return bool(code and (code.co_filename, code.co_name) == (place.file, place.function))


def without_the_compiler(trace: TracebackType | None) -> TracebackType | None:
    kept = []
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith(_COMPILER):
            kept.append(trace)
        trace = trace.tb_next
    for each in reversed(kept):
        trace = TracebackType(trace, each.tb_frame, each.tb_lasti, each.tb_lineno)
    return trace
