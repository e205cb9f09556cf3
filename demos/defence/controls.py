"""From keys and clicks to commands. A key does what its button does."""

import math

from ecs_game import World
from ecs_game.components import (
    Clicked,
    GamepadPressed,
    KeyPressed,
    LoadSlot,
    MouseMoved,
    MousePressed,
    MouseReleased,
    Pace,
    Quit,
    SaveSlot,
    SlotFailed,
    SlotSaved,
    Terrain,
)
from ecs_game.demos.defence.building import blueprint, objection, tower_at
from ecs_game.demos.defence.game import TOUGHNESS, restart
from ecs_game.demos.defence.ground import Cell
from ecs_game.demos.defence.things import (
    Build,
    CallWave,
    Campaign,
    Game,
    Hand,
    Order,
    Screen,
    Sell,
    Stomp,
    Trouble,
    Upgrade,
)

KEYS = {
    "enter": "play",
    "escape": "back",
    "space": "wave",
    "u": "upgrade",
    "x": "sell",
    "q": "stomp",
    "f": "fast",
    "a": "steward",
    "m": "music",
}
_GAMEPAD = {"start": "back", "b": "back"}
_TROUBLES = {
    "missing": "The saved game is gone.",
    "damaged": "The saved game is damaged.",
    "disk full": "Not saved: the disk is full.",
}
_FAST = 3.0


def listen(world: World) -> None:
    game = world[Game]
    keys = KEYS | {str(place): f"buy {name}" for place, name in enumerate(world[Campaign].shop, 1)}
    commands = [keys.get(press.key, "") for press in world.read(KeyPressed)]
    commands += [_GAMEPAD.get(press.button, "") for press in world.read(GamepadPressed)]
    for failure in world.read(SlotFailed):
        world[Trouble] = Trouble(_TROUBLES.get(failure.reason, "The game could not be saved."))
    if world.read(SlotSaved) and game.screen is Screen.PAUSED:
        commands.insert(0, "title")
    for command in commands + [click.name for click in world.read(Clicked)]:
        if Trouble in world:
            del world[Trouble]
        if command == "music":
            game.music = not game.music
        elif game.screen is Screen.PLAYING:
            _play(world, command)
        else:
            _choose(world, command)
    presses, releases = world.read(MousePressed), world.read(MouseReleased)
    moves = world.read(MouseMoved)
    if game.screen is Screen.PLAYING:
        for press in presses:
            _press(world, press)
        for point in releases or moves:
            _drag(world, world[Terrain].cell_at(point.x, point.y))
    if releases:
        world[Hand].dragged_to = None


def _choose(world: World, command: str) -> None:
    """On a menu."""
    game = world[Game]
    if game.screen is Screen.PAUSED and command in ("play", "back"):
        game.screen = Screen.PLAYING
    elif command in ("play", "again", *TOUGHNESS):
        game.toughness, game.steward = TOUGHNESS.get(command, game.toughness), False
        restart(world, Screen.PLAYING)
    elif command in ("title", "back") and game.screen is not Screen.TITLE:
        game.toughness = TOUGHNESS["normal"]
        restart(world, Screen.TITLE)
    elif command == "save" and game.screen is Screen.PAUSED:
        world.send(SaveSlot())
    elif command == "continue":
        world.send(LoadSlot())
    elif command == "quit":
        world.send(Quit())


def _play(world: World, command: str) -> None:
    game, hand = world[Game], world[Hand]
    match command.split(" ", 1):
        case ["buy", name]:
            world[Hand] = Hand("" if hand.tool == name else name)
        case ["back"] if hand.tool or hand.selected in world:
            world[Hand] = Hand()
        case ["back" | "menu"]:
            game.screen = Screen.PAUSED
        case ["upgrade"] if hand.selected:
            world.send(Upgrade(hand.selected))
        case ["sell"] if hand.selected:
            world.send(Sell(hand.selected))
        case ["wave"]:
            world.send(CallWave())
        case ["stomp"]:
            world.send(Stomp())
        case ["fast"]:
            world[Pace] = Pace(_FAST if world[Pace].speed == 1 else 1)
        case ["steward"]:
            game.steward = not game.steward


def _press(world: World, press: MousePressed) -> None:
    hand, cell = world[Hand], (math.floor(press.x), math.floor(press.y))
    if press.button == "left" and (tower := tower_at(world, cell)):
        world[Hand] = Hand(selected=tower)
    elif press.button == "left" and hand.tool:
        world.send(Build(hand.tool, *cell))
        hand.dragged_to = None if blueprint(world, hand.tool)[1] else cell
    elif hand.tool or hand.selected in world:
        world[Hand] = Hand()
    else:
        world.send(Order(press.x, press.y))


def _drag(world: World, end: Cell) -> None:
    """Passing over a place that will not do is no mistake, so it is not refused aloud."""
    hand = world[Hand]
    while (at := hand.dragged_to) and at != end:
        across, up = end[0] - at[0], end[1] - at[1]
        if abs(across) > abs(up):
            hand.dragged_to = at[0] + across // abs(across), at[1]
        else:
            hand.dragged_to = at[0], at[1] + up // abs(up)
        if not objection(world, hand.tool, hand.dragged_to):
            world.send(Build(hand.tool, *hand.dragged_to))
