"""Copying an engine world into esper, and comparing the two afterwards."""

import gc
import itertools
import math
from typing import Any

import esper

from benchmarks.plain_esper import parts
from benchmarks.plain_esper.processors import RULES, Shared
from ecs_game import World, components as engine

_NUMBERS = itertools.count()


class Battle:
    """Use it in a `with` block: it is esper's current world until that ends."""

    def __init__(self, world: World) -> None:
        self._name, self._previous = f"baseline-{next(_NUMBERS)}", esper.current_world
        self._shared = Shared(world.hz)
        esper.switch_world(self._name)
        for place, rule in enumerate(RULES):
            esper.add_processor(rule(self._shared), priority=-place)
        for entity in world:
            given = {type(each).__name__: each for each in world.components(entity)}
            if esper.create_entity(*_copied(given, world.hz)) != entity:
                raise ValueError("the world's ids must count from 1, since ties go to the oldest")

    def __enter__(self) -> "Battle":
        return self

    def __exit__(self, *_: object) -> None:
        esper.switch_world(self._previous)
        esper.delete_world(self._name)

    @property
    def over(self) -> bool:
        return self._shared.over

    def tick(self, count: int = 1) -> None:
        # Nothing here makes cycles, and the collector would add more than half at 10,000 units.
        gc.disable()
        try:
            for _ in range(count):
                esper.process(1 / self._shared.hz)
        finally:
            gc.enable()

    def require_same_as(self, world: World) -> None:
        """Raise unless every unit and splat is exactly as in the engine's world."""
        units = esper.get_components(parts.Position, parts.Health)
        splats = esper.get_components(parts.Position, parts.Timer)
        rows, bursts = world.rows(engine.Health), world.rows(engine.Splat)
        x, y = world.column(engine.Position.x), world.column(engine.Position.y)
        health, ticks = world.column(engine.Health.current), world.column(engine.Timer.ticks)
        expected = zip(world.entities(rows), x[rows], y[rows], health[rows], strict=True)
        if sorted((e, p.x, p.y, h.current) for e, (p, h) in units) != list(expected):
            raise AssertionError(f"the units differ at tick {world.ticks}")
        if sorted((p.x, p.y, t.ticks) for _, (p, t) in splats) != sorted(
            zip(x[bursts], y[bursts], ticks[bursts], strict=True)
        ):
            raise AssertionError(f"the splats differ at tick {world.ticks}")


def _copied(given: dict[str, Any], hz: float) -> list[object]:
    def ticks(seconds: float) -> int:
        return math.ceil(round(seconds * hz, 9))

    place, health = given["Position"], given["Health"]
    level = given.get("Level", engine.Level()).value
    copied = [parts.Position(place.x, place.y), parts.Health(health.current, health.maximum)]
    if "Fighter" not in given:
        return [*copied, parts.Prop(level)]
    fighter, weapon = given["Fighter"], given.get("Weapon", engine.Weapon())
    factions = frozenset(given.get("FactionMember", engine.FactionMember()).factions)
    arms = weapon.damage, weapon.range, ticks(weapon.cooldown)
    copied += parts.Velocity(), parts.Fighter(fighter.speed, fighter.sight, factions, level, *arms)
    if (healer := given.get("Healer")) and healer.amount:
        copied.append(parts.Healer(healer.amount, ticks(healer.cooldown)))
    return copied
