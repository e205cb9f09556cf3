"""One value as a cell of CSV, and back from the spellings that spreadsheets give it."""

import csv
import io
import re
from collections.abc import Iterable

from ecs_game.core.errors import plain
from ecs_game.series.measuring import Reading

_LONGEST_TEXT = 2000
# Where a spreadsheet would see a formula. Some start a new cell at a semicolon, and some read
# the full-width signs as the plain ones. An apostrophe is guarded too, so that this can be undone.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@'\uff1d\uff0b\uff0d\uff20])""")
_GUARD = re.compile(r"(^|;)'")

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|inf|nan)", re.I | re.ASCII)
_PERHAPS_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
# What else a spreadsheet makes of a number: 50%, $1,200.00, 1-May, #NUM! or ####.
_FORMATTED = re.compile(
    r"(?=\D*\d)([\W\de]|jan|feb|mar|mrz|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])++"
    r"|#(#+|N/A|[A-Z/0]+[!?])",
    re.I,
)


class CellError(ValueError):
    """Why a line is not a run of this sweep, in words for the user."""


def one_line(text: str) -> str:
    """Text as a row holds it."""
    return plain(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}...")


def cell_of(value: Reading) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", one_line(value))
    return "" if value is None else repr(value)


def text_in(cell: str) -> str:
    return _GUARD.sub(r"\1", cell)


def measure_cell(value: Reading) -> str:
    """Text such as 007 or 3,4 is guarded, so that a bare one can only be a number, respelt."""
    cell = cell_of(value)
    if not isinstance(value, str) or cell.startswith("'") or not _is_like_a_number(cell):
        return cell
    return cell if "," not in cell and repr(number_in(cell, ".")) == cell else f"'{cell}"


def as_line(cells: Iterable[str], delimiter: str = ",", line_end: str = "\n") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter, lineterminator=line_end).writerow(cells)
    return line.getvalue()


def reading_in(cell: str, decimal_mark: str) -> Reading:
    if cell.startswith("'") or not _is_like_a_number(cell):
        return text_in(cell) or None
    if (number := number_in(cell, decimal_mark)) is None:
        raise CellError("is not a plain number")
    return number


def number_in(cell: str, decimal_mark: str) -> int | float | None:
    """Either decimal mark is read. The file's own settles only what 1,234 and 1.234 mean."""
    if not _NUMBER.fullmatch(cell := cell.strip()):
        return None
    if (doubtful := _PERHAPS_THOUSANDS.fullmatch(cell)) and doubtful[1] != decimal_mark:
        raise CellError("could be a fraction or thousands")
    return int(cell) if cell.lstrip("+-").isdecimal() else float(cell.replace(",", "."))


def whole_number_in(cell: str) -> int:
    # Not 1.000, which may be a thousand, nor 1.2E+15, which has lost digits.
    if not (found := re.fullmatch(r"\s*\+?(\d{1,19})([.,]00?)?\s*", cell)):
        raise CellError("is not a plain whole number")
    return int(found[1])


def decimal_mark_in(cell: str) -> str | None:
    """The point or the comma, if this cell is a number that leaves no doubt."""
    if not _NUMBER.fullmatch(cell) or _PERHAPS_THOUSANDS.fullmatch(cell):
        return None
    return next((mark for mark in ".," if mark in cell), None)


def with_decimal_mark(cell: str, mark: str) -> str:
    return cell.replace(".", mark) if _NUMBER.fullmatch(cell) else cell


def _is_like_a_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _FORMATTED.fullmatch(cell))
