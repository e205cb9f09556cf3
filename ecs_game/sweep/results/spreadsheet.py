"""A sweep's file as it stands. A spreadsheet may have saved it again, in a form of its own."""

import csv
import itertools
import json
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from ecs_game.series.csv_cells import as_line, decimal_mark_in, text_in, with_decimal_mark

_LONGEST_LINE = 1 << 24
_LINES_OF_TITLE = 20
_DELIMITERS = ",;\t|"


class SheetError(ValueError):
    """What is wrong with the file, worded to follow its name."""


class Sheet:
    """Finds our columns among the file's, and spells new rows as the file spells its own."""

    def __init__(self, path: Path, header: Sequence[str]) -> None:
        self._path, self._header = path, header
        with path.open("rb") as file:
            start = file.read(len(own_header := as_line(header).encode()))
        self.is_own = own_header.startswith(start)
        """Whether the header is as we write it, or the beginning of that."""
        self.decimal_mark = "."
        self.unended = ""
        """The last line, if it has no line end. Known once `records` has been read through."""
        self._encoding: str = json.detect_encoding(start)
        if self._encoding in ("utf-16", "utf-32"):
            # Or each new line would get a byte-order mark, and perhaps the other order.
            self._encoding += "-le" if start.startswith(b"\xff") else "-be"
        self._delimiter, self._line_end, self._header_line = ",", "\n", 1
        self._places, self._width, self._is_padded = list(range(len(header))), len(header), False
        if not self.is_own:
            self._find_header()
        if self._delimiter != ",":
            marks = (decimal_mark_in(cell) for _, cells in self.records() for cell in cells)
            self.decimal_mark = next(filter(None, marks), "," if self._delimiter == ";" else ".")

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each line's number and our cells, in our order. Of our own file, only whole lines."""
        lines = itertools.islice(self._lines(), self._header_line, None)
        reader = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=self._is_padded)
        number = self._header_line + 1
        try:
            for cells in reader:
                cells += [""] * (self._width - len(cells))
                ours = [cells[place] for place in self._places]
                yield number, [cell.strip() for cell in ours] if self._is_padded else ours
                number = self._header_line + reader.line_num + 1
        except csv.Error:
            raise SheetError(f"has an unclosed quotation mark on line {number}") from None

    def line(self, ours: Sequence[str], numeric: Container[int]) -> bytes:
        """What adds a row. `numeric` are the places of the cells that may be fractions."""
        cells = [""] * self._width
        for index, (place, cell) in enumerate(zip(self._places, ours, strict=True)):
            cells[place] = with_decimal_mark(cell, self.decimal_mark) if index in numeric else cell
        text = self._line_end * bool(self.unended) + as_line(cells, self._delimiter, self._line_end)
        self.unended = ""
        return text.encode(self._encoding.removesuffix("-sig"))

    def _lines(self) -> Iterator[str]:
        # Bytes that are not UTF-8 do no harm in a column of the user's own.
        with self._path.open(encoding=self._encoding, errors="surrogateescape", newline="") as file:
            try:
                while line := file.readline(_LONGEST_LINE):
                    if len(line) == _LONGEST_LINE:
                        raise SheetError("is not the output of a sweep")
                    if not line.endswith(("\n", "\r")):
                        self.unended = line
                    if not (self.unended and self.is_own):
                        yield line.lstrip("\ufeff")
            except UnicodeError:
                raise SheetError("is not the output of a sweep, or is cut short") from None

    def _find_header(self) -> None:
        for number, line in enumerate(itertools.islice(self._lines(), _LINES_OF_TITLE), 1):
            for delimiter in _DELIMITERS:
                try:
                    names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                except csv.Error:
                    continue
                if {"seed", "ended"} <= {_folded(name) for name in names}:
                    self._header_line, self._delimiter, self._width = number, delimiter, len(names)
                    self._line_end = line[len(line.rstrip("\r\n")) :] or "\n"
                    self._is_padded = f"{delimiter} " in line or f" {delimiter}" in line
                    self._places = [_place_of(name, names) for name in self._header]
                    return
        raise SheetError("is not the output of a sweep")


def _place_of(wanted: str, names: list[str]) -> int:
    places = [place for place, name in enumerate(names) if name == wanted]
    places = places or [p for p, name in enumerate(names) if _folded(name) == _folded(wanted)]
    if not places:
        raise SheetError(
            f"has lost its column {wanted}, or holds a different sweep: one with other columns"
        )
    if len(places) > 1:
        raise SheetError(f"has {len(places)} columns named {wanted}")
    return places[0]


def _folded(name: str) -> str:
    return text_in(name.strip()).casefold()
