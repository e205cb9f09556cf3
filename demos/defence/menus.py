"""The title, the pause menu and the two endings."""

import math

from ecs_game import World
from ecs_game.demos.defence.game import TOUGHNESS
from ecs_game.demos.defence.panels import FAINT, GOLD, GREEN, RED, SLATE, Pen
from ecs_game.demos.defence.things import Campaign, Game, Invasion, Screen, Trouble
from ecs_game.drawing import Canvas
from ecs_game.slots import saved_slots

LOGO = "art/logo.png"


def draw(world: World, canvas: Canvas) -> None:
    game = world[Game]
    if game.screen is Screen.TITLE:
        _draw_title(canvas, bool(saved_slots(world)))
    elif game.screen is not Screen.PLAYING:
        canvas.button("", -10, -10, canvas.width + 20, canvas.height + 20, colour="#14101ca0")
        pen = Pen(canvas, 0.55)
        if game.screen is Screen.PAUSED:
            _draw_pause(game, pen)
        else:
            _draw_ending(world, pen)
    if Trouble in world:
        pen = Pen(canvas, 0.31 if game.screen is Screen.TITLE else 0.24)
        pen.panel(-220, -20, 440, 40)
        pen.text(world[Trouble].text, 0, 0, 18, RED)


def _draw_title(canvas: Canvas, is_saved: bool) -> None:
    Pen(canvas, 1).image("", 0, -100 + 4 * math.sin(2 * canvas.tick / canvas.hz), 760, LOGO)
    pen = Pen(canvas, 0)
    more = 68 * is_saved
    pen.panel(-400, 20, 800, 124 + more)
    pen.text("Build towers, lead your hero, and let nothing into the keep.", 0, 118 + more, 18)
    row = enumerate([*TOUGHNESS, "quit"])
    boxes = {name: (-384 + 195 * place, 36, 183, 56) for place, name in row}
    if is_saved:
        boxes["continue"] = (-189, 104, 378, 56)
    first = "continue" if is_saved else "normal"
    # The one that is drawn first has the focus.
    for name in dict.fromkeys([first, *boxes]):
        colour = GREEN if name == first else SLATE
        pen.button(name, boxes[name], name.capitalize(), colour, menu=True)


def _draw_pause(game: Game, pen: Pen) -> None:
    pen.panel(-220, -214, 440, 374)
    pen.text("Paused", 0, 115, 38, GOLD)
    labels = {
        "play": "Go on",
        "again": "Start again",
        "music": "Music is on" if game.music else "Music is off",
        "title": "Give up",
        "save": "Save and leave",
    }
    for place, (name, label) in enumerate(labels.items()):
        colour = SLATE if place else GREEN
        pen.button(name, (-150, 26 - 54 * place, 300, 46), label, colour, menu=True)


def _draw_ending(world: World, pen: Pen) -> None:
    game, lives = world[Game], world[Campaign].lives
    pen.panel(-220, -160, 440, 320)
    if game.screen is Screen.WON:
        pen.text("The keep stands!", 0, 115, 36, GOLD)
        for place, share in enumerate((0, 0.5, 0.9)):
            pen.image("star", 90 * place - 90, 45, 144, lit=game.lives >= share * lives)
        summary = f"{game.kills} foes slain, and {game.lives} of {lives} lives kept"
    else:
        pen.text("The keep has fallen", 0, 115, 34, RED)
        pen.image("skull", 0, 45, 144)
        summary = f"{game.kills} foes slain, in {world[Invasion].wave} waves"
    pen.text(summary, 0, -12, 17, FAINT)
    pen.button("again", (-150, -86, 300, 46), "Play again", GREEN, menu=True)
    pen.button("title", (-150, -140, 300, 46), "Menu", menu=True)
