"""Finding a bad image or sound before the run, and not when it is first wanted."""

from ecs_game import World
from ecs_game.drawing.assets import forget_changed
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.library import Library
from ecs_game.drawing.sheets import Sheet
from ecs_game.drawing.sounds import Clip, Sound
from ecs_game.drawing.sprites import draw_sprites


def check_files(world: World) -> list[Clip]:
    """Read each file that is declared or that a Sprite names, or raise InputError.

    It returns the sounds, for whoever will play them to decode.
    """
    forget_changed()
    canvas = Canvas()
    canvas.library = library = Library(world)
    for sheet in world.declared(Sheet):
        library.picture(sheet)
    draw_sprites(world, canvas)
    return [library.cue(sound).clip for sound in world.declared(Sound)]
