"""Steps and turns. Attacks and heals are the combat and healing plugins' affair."""

from collections.abc import Iterator

from ecs_game import World
from ecs_game.components import Attack, Dead, Heal, Health, Outcome, Stunned
from ecs_game.demos.duel.pieces import (
    COLUMNS,
    DIRECTIONS,
    PARTIES,
    ROWS,
    Duel,
    Figure,
    Step,
    Wait,
    actor_of,
    cell_of,
    members,
    position_at,
)
from ecs_game.systems import combat, healing
from ecs_game.turns import Offer
from ecs_game.turns.wording import brief


def offers(world: World) -> list[Offer]:
    """The actor's steps, and each attack and heal that its plugin would not refuse, or a pass."""
    if (actor := actor_of(world)) is None:
        return []
    return list(_moves(world, actor)) or [Offer("wait", Wait(actor))]


def _moves(world: World, actor: int) -> Iterator[Offer]:
    if world.has(actor, Stunned):
        return
    for direction, cell in free_neighbours(world, actor).items():
        yield Offer(f"step {direction}", Step(actor, cell), cell=cell, key=direction[0])
    for target, figure, health in world.query(Figure, Health):
        if combat.refusal(world, actor, target) is None:
            loss = min(combat.amount(world, actor, target), health.current)
            effect = f"deals {brief(loss)}, leaving {brief(health.current - loss)}"
            yield _action(world, f"attack {figure.name}", Attack(actor, target), effect, -loss)
    for target, figure, health in world.query(Figure, Health):
        if healing.refusal(world, actor, target) is None:
            gain = min(healing.amount(world, actor, target), health.maximum - health.current)
            effect = f"heals {brief(gain)}, to {brief(health.current + gain)}"
            yield _action(world, f"heal {figure.name}", Heal(actor, target), effect, gain)


def _action(world: World, label: str, event: Attack | Heal, effect: str, change: float) -> Offer:
    if not change:
        effect, change = "no effect", 0.0
    return Offer(label, event, cell=cell_of(world, event.target), effect=effect, change=change)


def free_neighbours(world: World, entity: int) -> dict[str, tuple[int, int]]:
    column, row = cell_of(world, entity)
    taken = {cell_of(world, other) for other, _ in world.query(Figure)}
    cells = {name: (column + across, row + up) for name, (across, up) in DIRECTIONS.items()}
    return {
        name: cell
        for name, cell in cells.items()
        if 0 <= cell[0] < COLUMNS and 0 <= cell[1] < ROWS and cell not in taken
    }


def walk(world: World) -> None:
    for step in world.read(Step):
        if step.entity in world and step.cell in free_neighbours(world, step.entity).values():
            world.add(step.entity, position_at(step.cell))


def bury(world: World) -> None:
    """Clear the fallen away. Combat would accept blows on them for ever."""
    world.despawn(world.entities(world.rows(Figure, Dead)))


def end_turn(world: World) -> None:
    """Pass to the other party after any action, and end when one is gone or time is up."""
    duel = world[Duel]
    actors = [step.entity for step in world.read(Step)]
    actors += [wait.entity for wait in world.read(Wait)]
    actors += [attack.source for attack in world.read(Attack)]
    actors += [heal.source for heal in world.read(Heal)]
    if actors:
        if world.has(actors[0], Figure):
            world.get(actors[0], Figure).acted_on = duel.turn
        duel.turn += 1
        duel.party = PARTIES[duel.turn % len(PARTIES)]
    standing = [party for party in PARTIES if members(world, party)]
    if len(standing) == 1:
        world[Outcome] = Outcome(standing[0], "victory")
    elif not standing or duel.turn >= duel.turns:
        world[Outcome] = Outcome(None, "tie")
