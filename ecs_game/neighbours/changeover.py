"""When a small search should leave NumPy for Numba, which takes seconds to import and compile."""

import importlib
import sys
import time
from typing import Any

from ecs_game.core.compiler.setting import mode

_MOST_PAIRS = 250_000
"""NumPy looks at this many pairs in a few milliseconds."""
_SECONDS_WORTH_NUMBA = 1.0
_SECONDS_REMEMBERED = 10.0
"""Time spent before this is forgotten, so a game that is quick enough never stops to compile."""


class Changeover:
    """Chooses between NumPy and a module of kernels. Put the work in NumPy in a `with` of this."""

    def __init__(self, module: str) -> None:
        self._name = f"{__package__}.{module}"
        self._kernels: Any = None
        self._spent = self._since = self._began = 0.0

    def kernels(self, pairs: int) -> Any:
        """The module, or None while a search of this size is better off without it."""
        if self._kernels is None and self._pays(pairs):
            self._kernels = importlib.import_module(self._name)
        return self._kernels

    def _pays(self, pairs: int) -> bool:
        return (
            pairs > _MOST_PAIRS
            or self._spent > _SECONDS_WORTH_NUMBA
            or "numba" in sys.modules
            or mode() == "always"
        )

    def __enter__(self) -> None:
        self._began = time.perf_counter()
        if self._began - self._since > _SECONDS_REMEMBERED:
            self._spent, self._since = 0.0, self._began

    def __exit__(self, *_: object) -> None:
        self._spent += time.perf_counter() - self._began
