"""A bare C loop over four arrays: what moving costs with no ECS at all."""

import ctypes
import functools
import shutil
import subprocess
from pathlib import Path
from typing import Any, ClassVar

from benchmarks.peers.environment import FOLDER
from benchmarks.peers.simulation import DT, Base, Totals, Values

_SOURCE = Path(__file__).with_name("move.c")
_COMPILER = shutil.which("cc")


@functools.cache
def _loop() -> Any:
    assert _COMPILER
    built = FOLDER / "move.so"
    # The engine compiles for the processor it runs on, so C is allowed to as well.
    flags = ["-O3", "-march=native", "-shared", "-fPIC"]
    subprocess.run([_COMPILER, *flags, _SOURCE, "-o", built], check=True)
    loop = ctypes.CDLL(str(built)).move
    loop.argtypes, loop.restype = [ctypes.c_size_t, *[ctypes.c_void_p] * 4, ctypes.c_double], None
    return loop


class Simulation(Base):
    cannot: ClassVar = {
        **dict.fromkeys(["spawn", "churn", "tag", "memory", "churned_memory"], "only moves"),
        **({} if _COMPILER else {"move": "needs a C compiler named cc"}),
    }

    def __init__(self, capacity: int, tags: bool) -> None:
        self.loop = _loop()

    def spawn(self, values: Values) -> range:
        self.columns = [column.copy() for column in values]
        self.arguments = len(values.x), *(each.ctypes.data for each in self.columns[:4]), DT
        return range(len(values.x))

    def move(self) -> None:
        self.loop(*self.arguments)

    def totals(self) -> Totals:
        x, y, _, _, health, *_ = (float(column.sum()) for column in self.columns)
        return len(self.columns[0]), x, y, health
