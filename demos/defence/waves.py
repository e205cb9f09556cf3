"""Letting the foes out."""

from ecs_game import World
from ecs_game.components import Health, Position
from ecs_game.demos.defence.looks import sprite
from ecs_game.demos.defence.things import CallWave, Campaign, Foe, Game, Happened, Invasion, Lair
from ecs_game.scenes import prefab

LULL_SECONDS = 24
_WAVE_SECONDS, _LONGEST_GAP = 16, 1.1
_CLEAR_LULL_SECONDS = 8
"""The longest that an empty field has to wait."""


def can_call(world: World) -> bool:
    invasion = world[Invasion]
    return not invasion.coming and invasion.wave < len(world[Campaign].waves)


def reward_for_calling(world: World) -> int:
    """A coin for each second that the player does without."""
    return int(world[Invasion].wait) if can_call(world) else 0


def invade(world: World) -> None:
    """The first wave waits to be called. The others can be, or else come after a lull."""
    invasion, waves, called = world[Invasion], world[Campaign].waves, bool(world.read(CallWave))
    invasion.wait = max(invasion.wait - world.dt, 0)
    if invasion.coming and invasion.wait == 0:
        lairs = [at for _, at, _ in world.query(Position, Lair)]
        lair = lairs[len(invasion.coming) % len(lairs)]
        spawn_foe(world, invasion.coming.pop(0), lair.x, lair.y)
        gap = min(_WAVE_SECONDS / sum(waves[invasion.wave - 1].values()), _LONGEST_GAP)
        invasion.wait = gap if invasion.coming else LULL_SECONDS
    elif can_call(world) and (called or (invasion.wave and invasion.wait == 0)):
        world[Game].gold += reward_for_calling(world) + 10 * min(invasion.wave, 3)
        world[Invasion] = Invasion(invasion.wave + 1, _mingled(waves[invasion.wave]))
        last = invasion.wave + 1 == len(waves)
        world.send(Happened("wave", text="The last wave!" if last else f"Wave {invasion.wave + 1}"))
    elif not len(world.rows(Foe)):
        invasion.wait = min(invasion.wait, _CLEAR_LULL_SECONDS)


def spawn_foe(world: World, name: str, x: float, y: float) -> None:
    parts = prefab(world, name, Position(x, y), sprite(name, world.ticks))
    earlier = world[Invasion].wave - 1
    growth = (1 + 0.1 * earlier + 0.022 * earlier * earlier) * world[Game].toughness
    for part in parts:
        if isinstance(part, Health):
            part.maximum = part.current = part.maximum * growth
        elif isinstance(part, Foe):
            part.lane = 0.44 * (world.rng.random() - 0.5)
    world.spawn(*parts)


def _mingled(wave: dict[str, int]) -> list[str]:
    """With each kind spread evenly through the wave."""
    turns = [((turn + 0.5) / count, name) for name, count in wave.items() for turn in range(count)]
    return [name for _, name in sorted(turns)]
