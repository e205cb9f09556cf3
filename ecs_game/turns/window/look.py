"""The look of any game: its board on the left, and the seats, buttons and notes beside it."""

import math

from ecs_game import World
from ecs_game.components import Outcome
from ecs_game.drawing import Canvas
from ecs_game.turns.colours import NOBODYS, change_colour, seat_colours
from ecs_game.turns.display import Piece, each_cell
from ecs_game.turns.game import display_of, game_of, offers_of, player_of, status_of
from ecs_game.turns.window.layout import NOTES, PANEL, SEATS, STAGE, Box, Layout, stacked
from ecs_game.turns.window.pen import fill, label, paragraphs
from ecs_game.turns.window.seating import Seating, is_person, seconds_to_autoplay
from ecs_game.turns.wording import described, signed, verdict

BACKGROUND = "#11161f"
_CARD, _TILE, _BUTTON, _BRIGHT, _DIM = "#1a212d", "#212a39", "#2c374a", "#e9edf4", "#93a0b4"
_HEADING = Box(STAGE.x, 676, STAGE.width, 48)
_HELP = Box(STAGE.x, 628, STAGE.width, 46)
_HINT = Box(NOTES.x, SEATS.y - 66, NOTES.width, 60)


def status(world: World) -> str:
    return status_of(world, player_of(game_of(world), world))


def draw(world: World, canvas: Canvas) -> None:
    picture = _Picture(world, canvas)
    picture.draw_heading()
    picture.draw_board()
    picture.draw_panel()


class _Picture:
    def __init__(self, world: World, canvas: Canvas) -> None:
        self.world, self.canvas, self.game = world, canvas, game_of(world)
        self.player, self.display = player_of(self.game, world), display_of(self.game, world)
        offers = offers_of(self.game, world) if is_person(world, self.player) else ()
        self.layout = Layout(self.display, offers)
        self.pointer = world[Seating].pointer
        self.hovered = self.layout.offer_at(*self.pointer) if self.pointer else None
        self.colours = seat_colours(self.game.seats)
        self.accent = self.colours.get(self.player, _BRIGHT)

    def draw_heading(self) -> None:
        # At the end the view's own banner stands here.
        if self.player is not None:
            text = status_of(self.world, self.player)
            label(self.canvas, text, _HEADING, 30, self.accent, bold=True)
            # A button says what it does, and a cell cannot.
            below, offer = self.game.help, self.hovered
            if offer and offer.cell:
                below = described(offer.label, offer.effect)
            paragraphs(self.canvas, [below], _HELP, 15, _DIM, centred=True)

    def draw_board(self) -> None:
        canvas = self.canvas
        for cell, piece in each_cell(self.display):
            whole, offer = self.layout.box_of(cell), self.layout.cells.get(cell)
            side = whole.width
            box, rounding = whole.inset(side * 0.035), side * 0.1
            change = offer.change if offer else None
            colour = self.accent if change is None else change_colour(change)
            # An outline, since a tint is how a lit piece looks.
            if offer and offer is self.hovered:
                fill(canvas, whole, _BRIGHT, side * 0.135)
            elif offer and piece:
                fill(canvas, whole.inset(side * 0.015), colour, side * 0.12, 0.9)
            fill(canvas, box, _TILE, rounding)
            if piece:
                self._draw_piece(piece, box)
            elif offer:
                canvas.shapes(*box.middle, side * 0.06, self.accent, opacity=0.5)
            if change is not None:
                self._draw_change(change, box)

    def _draw_change(self, change: float, box: Box) -> None:
        side = box.width
        badge = Box(box.x + side * 0.66, box.y + side * 0.8, side * 0.34, side * 0.2)
        fill(self.canvas, badge, change_colour(change), side * 0.1)
        label(self.canvas, signed(change), badge, side * 0.14, BACKGROUND, bold=True)

    def _draw_piece(self, piece: Piece, box: Box) -> None:
        canvas, side = self.canvas, box.width
        colour = self.colours.get(piece.seat, NOBODYS)
        if piece.lit:
            fill(canvas, box, colour, side * 0.107, 0.28)
        if not piece.caption and piece.bar is None:
            label(canvas, piece.text, box, side * 0.62, colour, bold=True)
            return
        disc = Box(box.x + side * 0.25, box.y + side * 0.41, side * 0.5, side * 0.5)
        canvas.shapes(*disc.middle, side * 0.25, colour)
        label(canvas, piece.text, disc, side * 0.29, BACKGROUND, bold=True)
        caption = Box(box.x + side * 0.03, box.y + side * 0.19, side * 0.94, side * 0.18)
        label(canvas, piece.caption, caption, side * 0.125, _BRIGHT)
        if piece.bar is not None:
            bar = Box(box.x + side * 0.14, box.y + side * 0.09, side * 0.72, side * 0.06)
            fill(canvas, bar, BACKGROUND, bar.height / 2)
            fill(canvas, bar._replace(width=bar.width * piece.bar), colour, bar.height / 2)

    def draw_panel(self) -> None:
        canvas = self.canvas
        fill(canvas, PANEL, _CARD, 14)
        canvas.text("Players", NOTES.x, SEATS.top + 20, 15, _DIM, align="left", bold=True)
        seats = self.game.seats
        for seat, box in zip(seats, stacked(SEATS, len(seats)), strict=True):
            hovered = self.player is not None and self.pointer and box.holds(*self.pointer)
            who = "person" if is_person(self.world, seat) else "computer"
            self._draw_button(f"{seat}: {who}", box, self.colours[seat], bool(hovered))
        paragraphs(canvas, [self._hint()], _HINT, 14, _DIM)
        for box, offer in self.layout.buttons:
            colour = _BRIGHT if offer.change is None else change_colour(offer.change)
            text = described(offer.label, offer.effect)
            self._draw_button(text, box, colour, offer is self.hovered)
        if self.display.columns and self.display.rows:
            paragraphs(canvas, self.display.notes, NOTES, 14, _BRIGHT)
        else:
            fill(canvas, STAGE, _CARD, 14)
            paragraphs(canvas, self.display.notes, STAGE.inset(40), 28, _BRIGHT, centred=True)

    def _draw_button(self, text: str, whole: Box, colour: str, hovered: bool) -> None:
        box = whole.inset(whole.height * 0.07)
        fill(self.canvas, box, _BUTTON, box.height * 0.2)
        if hovered:
            fill(self.canvas, box, self.accent, box.height * 0.2, 0.25)
        label(self.canvas, text, box.inset(4), min(17, box.height * 0.6), colour)

    def _hint(self) -> str:
        if self.player is None:
            people = {seat for seat in self.game.seats if is_person(self.world, seat)}
            yours = verdict(self.world[Outcome].winner, people, {*self.game.seats} - people)
            again = "Home goes back to the start, and Space plays on from there."
            return f"{yours}. {again}" if yours else again
        left = seconds_to_autoplay(self.world)
        if left is None or not self.world[Seating].people:
            return "Click a seat to change who plays it."
        if left:
            return f"Move the mouse to play, or the computer takes over in {math.ceil(left)} s."
        return "Move the mouse to join in."
