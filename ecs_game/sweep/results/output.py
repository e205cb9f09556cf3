"""The CSV file: held by one sweep at a time, added to a row at a time, and never overwritten."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from ecs_game import InputError
from ecs_game.core.atomic import naming_failures, require_writable
from ecs_game.core.errors import plain
from ecs_game.series.csv_cells import CellError, as_line
from ecs_game.sweep.results.rows import Layout, Report, Row
from ecs_game.sweep.results.spreadsheet import Sheet, SheetError

_RUNS_A_BLOCK = 4096


class Output:
    """Read `earlier_rows` to its end, and then `add` the runs that are `missing`."""

    def __init__(self, file: BinaryIO, path: Path, layout: Layout, seeds: Sequence[int]) -> None:
        self._file, self._path, self._layout, self._seeds = file, path, layout, seeds
        # A range finds a seed's number by arithmetic, and may be too long to list.
        self._numbers = None if isinstance(seeds, range) else {s: n for n, s in enumerate(seeds)}
        # One bit for each run that is done, and no memory at all for those to come.
        self._done: defaultdict[int, int] = defaultdict(int)
        with _refusing(path):
            self._sheet = Sheet(path, layout.header)

    def earlier_rows(self) -> Iterator[tuple[int, Row]]:
        """What the file holds. Nothing is changed until all of it has proved to be this sweep's."""
        with _refusing(self._path):
            for number, setting, row in _rows(self._sheet, self._layout, self._path):
                if row.seed not in (self._numbers or self._seeds):
                    raise SheetError(f"holds a different sweep: it has the seed {row.seed}")
                block, bit = self._place(row.seed, setting)
                if self._done[block] & bit:
                    raise InputError(
                        f"{self._path}: line {number} repeats an earlier run; delete the line"
                    )
                self._done[block] |= bit
                yield setting, row
            if self._sheet.is_own and self._sheet.unended:
                self._drop_torn_line()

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
        data = self._sheet.line(cells, self._layout.numeric)
        if not self._size():
            data = as_line(self._layout.header).encode() + data
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise InputError(
                f"cannot write {self._path}: {error.strerror}; the rows so far are kept"
            ) from None
        return self._layout.row(cells)[1]

    def _size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    def _place(self, seed: int, setting: int) -> tuple[int, int]:
        number = self._numbers[seed] if self._numbers else self._seeds.index(seed)
        run = number * len(self._layout.grid) + setting
        return run // _RUNS_A_BLOCK, 1 << run % _RUNS_A_BLOCK

    def _drop_torn_line(self) -> None:
        """A last line with no end is dropped only if this sweep could have been writing it."""
        line = self._sheet.unended
        _require_same_sweep(line.rstrip().rpartition(",")[2], self._layout)
        whole = self._size() - len(line.encode(errors="surrogateescape"))
        if not whole or re.match(r"\d+(,|$)", line):
            self._file.truncate(whole)
            self._sheet.unended = ""


@contextlib.contextmanager
def open_output(path: Path, layout: Layout, seeds: Sequence[int]) -> Iterator[Output]:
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
    with _refusing(path):
        yield from (row for _, _, row in _rows(Sheet(path, layout.header), layout, path))


def _rows(sheet: Sheet, layout: Layout, path: Path) -> Iterator[tuple[int, int, Row]]:
    """Each run's line number, setting and row."""
    for number, cells in sheet.records():
        seed, sweep_id = cells[0].strip(), cells[-1].strip()
        # An empty line, or one of the user's own, such as for totals.
        if not sweep_id and not seed.isdecimal():
            continue
        _require_same_sweep(sweep_id, layout)
        try:
            if sweep_id != layout.sweep_id:
                raise CellError("the sweep's id is not in its column")
            yield number, *layout.row(cells, sheet.decimal_mark)
        except CellError as error:
            mend = "mend it, or delete the line, and it is run again"
            raise InputError(plain(f"{path}: line {number} is damaged: {error}; {mend}")) from None


def _require_same_sweep(sweep_id: str, layout: Layout) -> None:
    if sweep_id != layout.sweep_id and re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{8}", sweep_id):
        same_code = sweep_id[:8] == layout.sweep_id[:8]
        cause = "other settings" if same_code else "another scene, plugin file or engine"
        raise SheetError(f"holds a different sweep: it was made with {cause}")


@contextlib.contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except SheetError as error:
        mend = "choose another output file, or delete this one"
        raise InputError(plain(f"{path} {error}; {mend}")) from None
