"""The four switches under the field: toggling them, and drawing them."""

from ecs_game import Phase, World
from ecs_game.components import KeyPressed, MousePressed, Switches
from ecs_game.demos.switches.palette import DARK, DIM, FILL, ON, TEXT
from ecs_game.drawing import Canvas, Controls, Look

CENTRES = {"a": (100, -85), "b": (300, -85), "c": (500, -85), "d": (700, -85)}
WIDTH, HEIGHT = 170, 76
KEYS = {**{name: name for name in CENTRES}, **dict(zip("1234", CENTRES, strict=True))}


def plugin(world: World) -> None:
    world.add_system(toggle, Phase.INPUT)
    keys = {key: f"toggle switch {name}" for key, name in KEYS.items()}
    world.declare(Controls(keys, mouse="toggle a switch"))
    world.declare(Look(draw))


def toggle(world: World) -> None:
    """Flip each switch that was clicked, or whose key was pressed."""
    names = [KEYS[press.key] for press in world.read(KeyPressed) if press.key in KEYS]
    for click in world.read(MousePressed):
        names += [name for name in CENTRES if _is_on_switch(click, name)]
    for name in names:
        world.column(getattr(Switches, name))[world.rows(Switches)] ^= True


def _is_on_switch(click: MousePressed, name: str) -> bool:
    x, y = CENTRES[name]
    inside = abs(click.x - x) <= WIDTH / 2 and abs(click.y - y) <= HEIGHT / 2
    return inside and click.button == "left"


def draw(world: World, canvas: Canvas) -> None:
    rows = world.rows(Switches)
    for name, (x, y) in CENTRES.items():
        on = world.column(getattr(Switches, name))[rows].any()
        canvas.rectangles(x - WIDTH / 2, y - HEIGHT / 2, WIDTH, HEIGHT, FILL, rounding=14)
        canvas.text(name, x - 52, y + 2, 34, TEXT, bold=True)
        canvas.rectangles(x - 20, y - 21, 88, 42, ON if on else DARK, rounding=21)
        canvas.shapes(x + (47 if on else 1), y, 16, TEXT if on else DIM)
    canvas.text("Click a switch, or press A, B, C or D.", 1150, -72, 19, TEXT)
    canvas.text("The first arrow whose guard holds is taken.", 1150, -102, 19, DIM)
