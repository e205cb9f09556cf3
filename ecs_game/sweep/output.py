"""The CSV file: held by one sweep at a time, added to a row at a time, and never overwritten."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ecs_game import InputError
from ecs_game.files import naming_failures, require_writable
from ecs_game.sweep.rows import Layout, Report, Row, as_line, cells_in

_LONGEST_LINE = 1 << 24
_RUNS_A_BLOCK = 4096


class Output:
    """Read `earlier_rows` to its end, and then `add` the runs that are `missing`."""

    def __init__(self, file: BinaryIO, path: Path, layout: Layout, seeds: range) -> None:
        self._file, self._path, self._layout, self._seeds = file, path, layout, seeds
        # One bit for each run that is done, and no memory at all for those to come.
        self._done: defaultdict[int, int] = defaultdict(int)
        self._whole_bytes = 0

    def earlier_rows(self) -> Iterator[tuple[int, Row]]:
        """What the file holds. Nothing is changed until all of it has proved to be this sweep's."""
        self._file.seek(0)
        with open(self._file.fileno(), "rb", closefd=False) as buffered:
            lines = iter(lambda: buffered.readline(_LONGEST_LINE), b"")
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    self._require_torn(number, line)
                    break
                self._whole_bytes += len(line)
                if number == 1:
                    self._require_header(line)
                elif line.strip():
                    yield self._row(number, line)
        if self._whole_bytes < os.fstat(self._file.fileno()).st_size:
            self._file.truncate(self._whole_bytes)

    def missing(self) -> Iterator[tuple[int, int]]:
        """The seed and setting of each run to do. Seed by seed, so half a sweep covers the grid."""
        for seed in self._seeds:
            for setting in range(len(self._layout.grid)):
                block, bit = self._place(seed, setting)
                if not self._done.get(block, 0) & bit:
                    yield seed, setting

    def add(self, seed: int, setting: int, report: Report) -> Row:
        """Write a row, and give it as it will read back."""
        cells = self._layout.cells(seed, setting, report)
        data = (b"" if self._whole_bytes else as_line(self._layout.header)) + as_line(cells)
        self._whole_bytes += len(data)
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise InputError(
                f"cannot write {self._path}: {error.strerror}; the rows so far are kept"
            ) from None
        return self._layout.row(cells)[1]

    def _place(self, seed: int, setting: int) -> tuple[int, int]:
        run = self._seeds.index(seed) * len(self._layout.grid) + setting
        return run // _RUNS_A_BLOCK, 1 << run % _RUNS_A_BLOCK

    def _row(self, number: int, line: bytes) -> tuple[int, Row]:
        try:
            cells = cells_in(line)
        except ValueError:
            cells = []
        self._require_same_sweep(cells)
        try:
            setting, row = self._layout.row(cells)
            if cells[-1] != self._layout.sweep_id:
                raise ValueError("no sweep's id")
        except (ValueError, KeyError):
            raise InputError(
                f"{self._path}: line {number} is damaged; delete the line, and it is run again"
            ) from None
        if row.seed not in self._seeds:
            raise self._refusal(f"holds a different sweep: it has the seed {row.seed}")
        block, bit = self._place(row.seed, setting)
        if self._done[block] & bit:
            raise InputError(f"{self._path}: line {number} repeats an earlier run; delete the line")
        self._done[block] |= bit
        return setting, row

    def _require_header(self, line: bytes) -> None:
        cells = []
        with contextlib.suppress(ValueError):
            cells = cells_in(line)
        if cells[:1] + cells[-1:] != ["seed", "sweep"]:
            raise self._refusal("is not the output of a sweep")
        if cells != self._layout.header:
            raise self._refusal("holds a different sweep: it has other columns")

    def _require_torn(self, number: int, line: bytes) -> None:
        """A last line with no end may be dropped only if this sweep could have been writing it."""
        if number == 1:
            if not as_line(self._layout.header).startswith(line):
                raise self._refusal("is not the output of this sweep")
        elif len(line) == _LONGEST_LINE:
            raise self._refusal("is not the output of a sweep")
        else:
            self._require_same_sweep(line.decode(errors="replace").rstrip().split(","))

    def _require_same_sweep(self, cells: list[str]) -> None:
        ours, theirs = self._layout.sweep_id, "".join(cells[-1:])
        if theirs != ours and re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{8}", theirs):
            same_code = theirs[:8] == ours[:8]
            cause = "other settings" if same_code else "another scene, plugin file or engine"
            raise self._refusal(f"holds a different sweep: it was made with {cause}")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self._path} {cause}; choose another output file, or delete this one")


@contextlib.contextmanager
def open_output(path: Path, layout: Layout, seeds: range) -> Iterator[Output]:
    import filelock  # Slow to import, and a worker never needs it.

    require_writable(path)
    lock = path.resolve().with_name(f".{path.resolve().name}.lock")
    with naming_failures(path):
        try:
            held = filelock.FileLock(lock).acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"another sweep is writing {path}; wait, or choose another") from None
        is_new, file = not os.path.lexists(path), path.open("a+b", buffering=0)
    with held, file:
        try:
            yield Output(file, path, layout, seeds)
        finally:
            with contextlib.suppress(OSError):
                os.fsync(file.fileno())
                file.close()
                if is_new and not path.stat().st_size:
                    path.unlink()
                lock.unlink()


def written_rows(path: Path, layout: Layout) -> Iterator[Row]:
    with path.open("rb") as file:
        next(file, None)
        for line in file:
            if line.endswith(b"\n") and line.strip():
                yield layout.row(cells_in(line))[1]
