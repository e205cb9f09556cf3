"""What a game shows, as plain values that a terminal, a window and a page can each draw."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TypeAlias

Cell: TypeAlias = tuple[int, int]
"""Column and row, from (0, 0) at the lower left."""


@dataclass(frozen=True, slots=True)
class Piece:
    """A character or two on a cell, in the colour of its `seat`."""

    cell: Cell
    text: str
    seat: str | None = None
    _: KW_ONLY
    caption: str = ""
    bar: float | None = None
    """A gauge from 0 to 1, such as health."""
    lit: bool = False

    def __post_init__(self) -> None:
        if self.bar is not None and not 0 <= self.bar <= 1:
            raise ValueError(f"Piece.bar must be from 0 to 1, not {self.bar!r}")


@dataclass(frozen=True, slots=True)
class Display:
    """A board, which may have no cells, and lines of text. Equal displays hash alike."""

    columns: int = 0
    rows: int = 0
    pieces: Sequence[Piece] = ()
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.columns < 0 or self.rows < 0:
            raise ValueError(f"a board cannot be {self.columns} by {self.rows}")
        by_cell: dict[Cell, Piece] = {}
        for piece in self.pieces:
            if not self.has(piece.cell):
                raise ValueError(f"{piece} is off the {self.columns} by {self.rows} board")
            # Of two on one cell, the later covers the earlier.
            by_cell[piece.cell] = piece
        notes = [self.notes] if isinstance(self.notes, str) else self.notes
        object.__setattr__(self, "pieces", tuple([by_cell[cell] for cell in sorted(by_cell)]))
        object.__setattr__(self, "notes", tuple(map(str, notes)))

    def __str__(self) -> str:
        return "\n".join(as_lines(self, {}))

    def has(self, cell: Cell) -> bool:
        """Whether a cell is on the board."""
        return 0 <= cell[0] < self.columns and 0 <= cell[1] < self.rows


def each_cell(display: Display) -> Iterator[tuple[Cell, Piece | None]]:
    """The cells in reading order, with what stands on each."""
    pieces = {piece.cell: piece for piece in display.pieces}
    for row in reversed(range(display.rows)):
        for column in range(display.columns):
            yield (column, row), pieces.get((column, row))


def changed_cells(before: Display, after: Display) -> set[Cell]:
    """Where a piece came, went or altered. A highlight that moves on is no change."""
    old, new = ({replace(p, lit=False) for p in each.pieces} for each in (before, after))
    return {piece.cell for piece in old ^ new}


def arrange(
    display: Display, cells: Iterable[Cell | None], changes: Iterable[float | None] = ()
) -> tuple[dict[Cell, int], list[int]]:
    """Where to click for the moves at these cells: the board's, and the buttons', by index.

    A cell that several moves share would be ambiguous, so they are buttons. A move onto a piece
    is both, since only its label says what it does there. If its change is 0 it is only a button:
    people tap a piece to select it, and would lose their turn.
    """
    idle = {index for index, change in enumerate(changes) if change == 0}
    listed = list(cells)
    uses, taken = Counter(listed), {piece.cell for piece in display.pieces}
    on_board = {
        cell: index
        for index, cell in enumerate(listed)
        if cell is not None and uses[cell] == 1 and display.has(cell)
        if not (index in idle and cell in taken)
    }
    buttons = [index for index, cell in enumerate(listed) if cell not in on_board or cell in taken]
    return on_board, buttons


def as_lines(display: Display, hints: Mapping[Cell, str]) -> list[str]:
    """The board, its captions and its notes as text, with `hints` in the empty cells."""
    texts = [
        hints.get(cell, "") if piece is None else f"[{piece.text}]" if piece.lit else piece.text
        for cell, piece in each_cell(display)
    ]
    lines = []
    if texts:
        width = max(3, *map(_width, texts))
        rule = f"+{'-' * width}" * display.columns + "+"
        lines.append(rule)
        for first in range(0, len(texts), display.columns):
            row = texts[first : first + display.columns]
            lines += ["".join(f"|{_centred(text, width)}" for text in row) + "|", rule]
    legends: dict[str | None, list[str]] = {}
    for piece in sorted(display.pieces, key=lambda piece: (piece.seat or "", piece.text)):
        if piece.caption:
            legends.setdefault(piece.seat, []).append(f"{piece.text} {piece.caption}")
    lines += [(f"{seat}: " if seat else "") + ", ".join(each) for seat, each in legends.items()]
    return [*lines, *display.notes]


def _width(text: str) -> int:
    """In a terminal's columns, of which an emoji or a Chinese character takes two."""
    if text.isascii():
        return len(text)
    spacing = [each for each in text if unicodedata.category(each) not in ("Mn", "Cf")]
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in spacing)


def _centred(text: str, width: int) -> str:
    return f"{text:^{width + len(text) - _width(text)}}"
