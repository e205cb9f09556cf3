"""Telling Python's own modules from the user's."""

import enum
import os
import sys

_STANDARD_FOLDER = os.path.dirname(enum.__file__) + os.sep


def is_standard(module: object) -> bool:
    """Whether it is of the standard library. A game may have a `wave.py` of its own."""
    package = str(module).partition(".")[0]
    if package not in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return not file.endswith(".py") or file.startswith(_STANDARD_FOLDER)
