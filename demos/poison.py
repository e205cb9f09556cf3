"""Poisoned arrows, which go on hurting.

A plugin written one entity at a time, with compiled systems and a Timer for each victim.
Try `ecs-game run battle --plugin poison --set resources.Venom.damage=20`.
"""

from dataclasses import dataclass
from typing import Annotated

from ecs_game import Limits, NonNegative, Phase, Positive, World, compiled, component
from ecs_game.components import (
    Damage,
    Damaged,
    Dead,
    Neutral,
    Position,
    Shape,
    Timer,
    TimerFired,
    Weapon,
)
from ecs_game.drawing import Canvas, Look


@dataclass
class Venom:
    """A resource: what is on the arrows. Any weapon that reaches `min_range` carries it."""

    damage: NonNegative = 8.0
    doses: Annotated[int, Limits(at_least=1)] = 5
    seconds_apart: Positive = 1.0
    min_range: NonNegative = 10.0


@component
class Poisoned:
    doses_left: int
    timer: int


def plugin(world: World) -> None:
    world.use("combat")
    world.use("timers")
    world[Venom] = Venom()
    world.add_system(hurt)
    world.add_system(infect, Phase.RESOLVE, after="combat")
    world.declare(Look(draw))


@compiled
def infect(world: World) -> None:
    """Poison whoever an arrow has hit. Another hit renews the poison; it does not add to it."""
    venom, victims = world[Venom], []
    for hit in world.read(Damaged):
        if hit.source is not None and shoots(world, hit.source):
            victims.append(hit.target)
    previous = 0
    for victim in sorted(victims):
        if world.has(victim, Poisoned):
            world.get(victim, Poisoned).doses_left = venom.doses
        elif victim != previous and not world.has(victim, Neutral):
            # On an entity of its own, so that it leaves any Timer of the victim's alone.
            timer = Timer(venom.seconds_apart, repeat=True, target=victim, name="poison")
            world.add(victim, Poisoned(venom.doses, world.spawn(timer)))
        previous = victim


@compiled
def shoots(world: World, entity: int) -> bool:
    return world.has(entity, Weapon) and world.get(entity, Weapon).range >= world[Venom].min_range


@compiled
def hurt(world: World) -> None:
    """Give a dose each time a victim's timer fires, until there are none left."""
    for fired in world.read(TimerFired):
        victim = fired.target
        if fired.name != "poison" or victim is None:
            continue
        if not world.has(victim, Poisoned) or world.get(victim, Poisoned).timer != fired.entity:
            # Another plugin has cured it, by removing the component.
            world.despawn(fired.entity)
        elif (poisoned := world.get(victim, Poisoned)).doses_left > 0:
            world.send(Damage(victim, world[Venom].damage))
            poisoned.doses_left -= 1
            if poisoned.doses_left == 0:
                world.remove(victim, Poisoned)
                world.despawn(fired.entity)


def draw(world: World, canvas: Canvas) -> None:
    rows = world.rows(Position, Poisoned, without=[Dead])
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    canvas.shapes(x, y, 0.9, "chartreuse", shape=Shape.RING, opacity=0.8)
