"""Finding a bad image, sound or font before the run, and not when it is first wanted."""

from contextlib import suppress

from ecs_game import InputError, World
from ecs_game.components import Position, Sprite
from ecs_game.drawing.assets import forget_changed
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.fonts import Font
from ecs_game.drawing.library import Library
from ecs_game.drawing.sheets import Sheet
from ecs_game.drawing.sounds import Clip, Sound
from ecs_game.drawing.sprites import draw_sprites
from ecs_game.scenes.prefabs import Prefabs, prefab


def check_files(world: World) -> list[Clip]:
    """Read each file that is declared, or named by a Sprite or a prefab, or raise InputError.

    It returns the sounds, for whoever will play them to decode.
    """
    forget_changed()
    canvas = Canvas()
    canvas.library = library = Library(world)
    for sheet in world.declared(Sheet):
        library.picture(sheet)
    for font in world.declared(Font):
        library.typeface(font)
        library.typeface(font, bold=True)
    draw_sprites(world, canvas)
    draw_sprites(_one_of_each_prefab(world), canvas)
    return [library.cue(sound).clip for sound in world.declared(Sound)]


def _one_of_each_prefab(world: World) -> World:
    sample = World()
    for name in (name for prefabs in world.declared(Prefabs) for name in prefabs.tables):
        # One that cannot be built alone is reported if it is ever spawned.
        with suppress(InputError):
            for part in prefab(world, name):
                if isinstance(part, Sprite):
                    sample.spawn(Position(), part)
    return sample
