"""What makes every game a scene too: a look, the mouse, and the computer in the empty seats."""

from ecs_game import InputError, Phase, World
from ecs_game.components import Position, TickLimit
from ecs_game.drawing import Backdrop, Controls, Layer, Look, Status
from ecs_game.drawing.clicks import SingleClicks
from ecs_game.turns.game import Game
from ecs_game.turns.window import layout, look
from ecs_game.turns.window.seating import Seating, is_idle_spot, take_turns

_DECLARATIONS = (
    # A game's positions are not the window's, so the standard look has nothing to show.
    Look(look.draw, layer=Layer.GROUND, replaces=[Position]),
    Backdrop(look.BACKGROUND, grid=False, area=(0, 0, layout.WIDTH, layout.HEIGHT)),
    Controls(mouse="make a move, or change who plays a seat"),
    SingleClicks(ignores=is_idle_spot),
    Status(look.status),
)


def add_game(world: World, game: Game) -> None:
    """Make a world's scene a game, for `ecs-game play`, `run` and `serve`. Call it in `plugin`."""
    if not isinstance(game, Game):
        raise TypeError(f"add_game takes a Game, not {game!r}")
    if world.declared(Game):
        raise InputError("this world already has a game, and can hold only one")
    for declaration in (game, *_DECLARATIONS):
        world.declare(declaration)
    world.register(Seating)
    world[Seating] = Seating(people=(game.seats[0],))
    # People may think for as long as they like.
    world[TickLimit] = TickLimit(None)
    world.add_system(take_turns, Phase.INPUT)
