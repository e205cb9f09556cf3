"""What is in the world only to be seen: poses, bursts, and words that float away."""

from ecs_game import World, compiled, component
from ecs_game.components import Activity, Damaged, Position, Sprite, Stunned, Timer, Velocity
from ecs_game.demos.defence.things import Foe, Happened, Hero, Hurt, Leapt, Slowed

BITS = "art/bits.json"
# For each kind of news: its burst, and the colour and seconds of its words.
_BURSTS = {"blast": "blast", "chill": "chill", "quake": "quake", "mend": "mend", "level": "mend"}
_BURSTS |= {"breach": "blast"} | dict.fromkeys(["kill", "build", "sale", "fall"], "puff")
_WORDS = {"kill": ("#ffd84d", 0.8), "refusal": ("#ffb0a6", 1.4), "fall": ("#ffb0a6", 2.5)}
_STRIKE_SECONDS = 0.3


@component(requires=[Position])
class Words:
    text: str
    colour: str


@component
class Headline:
    text: str


@component
class Bolt:
    x: float
    y: float
    to_x: float
    to_y: float


def show_news(world: World) -> None:
    for news in world.read(Happened):
        if burst := _BURSTS.get(news.what):
            width = 6 if burst == "quake" else 3
            sprite = Sprite(BITS, burst, width, layer=20, started=world.ticks, loop=False)
            world.spawn(Position(news.x, news.y + 0.2), sprite, Timer(0.36, despawn=True))
        if news.what == "wave":
            world.spawn(Headline(news.text), Timer(2.5, despawn=True))
        elif news.text:
            colour, seconds = _WORDS.get(news.what, ("#fdf6e3", 1.2))
            words = Words(news.text, colour)
            world.spawn(Position(news.x, news.y), words, Timer(seconds, despawn=True))
    for leap in world.read(Leapt):
        world.spawn(Bolt(leap.x, leap.y, leap.to_x, leap.to_y), Timer(0.2, despawn=True))


def flinch(world: World) -> None:
    for hit in world.read(Damaged):
        world.add(hit.target, Hurt(), seconds=0.1)


@compiled
def pose(world: World) -> None:
    for entity, sprite, velocity in world.query(Sprite, Velocity):
        if abs(velocity.x) > 0.2 * abs(velocity.y):
            sprite.flip_x = velocity.x < 0
        frozen = "#9cd4ff" if world.has(entity, Slowed) else ""
        sprite.tint = "#ffb0a0" if world.has(entity, Hurt) else frozen
        if world.has(entity, Stunned):
            sprite.started = world.ticks


def pose_hero(world: World) -> None:
    for _, sprite, act, velocity, at, _ in world.query(Sprite, Activity, Velocity, Position, Hero):
        if act.acted_at is not None and (world.ticks - act.acted_at) * world.dt < _STRIKE_SECONDS:
            sprite.play("hero strikes", world.ticks, loop=False)
            sprite.flip_x = act.aim_x < at.x
        else:
            sprite.play("hero walks" if velocity.x or velocity.y else "hero", world.ticks)


def stand_still(world: World) -> None:
    """Animations go by the tick, and ticks go on behind a menu."""
    for kind in (Foe, Hero):
        world.column(Sprite.started)[world.rows(Sprite, kind)] = world.ticks
