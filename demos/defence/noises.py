"""What the game sounds like."""

from functools import partial

from ecs_game import World
from ecs_game.components import Damaged
from ecs_game.demos.defence.things import Game, Happened, Screen
from ecs_game.drawing import Canvas, Look, Sound

# For each file: its volume, and the news that it is heard for.
_HEARD = {
    "arrow": (0.12, "arrow"),
    "ball": (0.3, "ball"),
    "shard": (0.06, "shard"),
    "lightning": (0.1, "lightning"),
    "blast": (0.35, "blast"),
    "quake": (0.8, "quake"),
    "coin": (0.08, "kill sale"),
    "build": (0.35, "build"),
    "better": (0.25, "level"),
    "no": (0.25, "refusal"),
    "horn": (0.35, "wave"),
    "breach": (0.4, "breach fall"),
    "won": (0.4, "won"),
    "lost": (0.4, "lost"),
}
TUNE = Sound("sounds/tune.wav", volume=0.22)


def declare(world: World) -> None:
    for name, (volume, news) in _HEARD.items():
        is_news = partial(_is_one_of, news.split())
        world.declare(
            Sound(f"sounds/{name}.wav", on=Happened, when=is_news, volume=volume, voices=2)
        )
    world.declare(
        Sound("sounds/sword.wav", on=Damaged, when=lambda hit: hit.kind == "sword", volume=0.25)
    )
    world.declare(TUNE)
    world.declare(Look(play_music))


def play_music(world: World, canvas: Canvas) -> None:
    if world[Game].music and world[Game].screen not in (Screen.WON, Screen.LOST):
        canvas.sound(TUNE, loop=True)


def _is_one_of(kinds: list[str], news: Happened) -> bool:
    return news.what in kinds
