"""What `play` and `serve` share: naming a game, and making worlds of it."""

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from ecs_game import InputError
from ecs_game.cli import options, saving

if TYPE_CHECKING:
    from ecs_game import World

Game = Annotated[
    str,
    typer.Argument(
        metavar="GAME", help="A game from `ecs-game list`, a .py or .toml file, or a game's save."
    ),
]
Seed = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Use this seed, not a new one each game.")
]


def opener(
    game: str, plugins: list[str] | None, seed: int | None, settings: list[str] | None
) -> Callable[[], "World"]:
    """A function that makes a new world of the game each time."""
    from ecs_game import World, turns
    from ecs_game.saves.recognising import is_save

    if saved := is_save(game):
        saving.refuse_scene_options(game, seed, settings)
    seeded = seed is not None or "seed" in map(str.casefold, options.settings_of(settings))

    def open_world() -> "World":
        if saved:
            world = World.load(game, *options.plugins_of(plugins))
        else:
            # With the scene's own seed, every game would have the same dice and the same replies.
            new_seed = seed if seeded else secrets.randbits(62)
            world = options.open_scene(game, plugins, new_seed, settings)
        if not world.declared(turns.Game):
            raise InputError(f"{game}: is a scene, but not a game; `ecs-game list` shows the games")
        return world

    return open_world
