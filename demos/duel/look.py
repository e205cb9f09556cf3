"""What the players are shown: the field, and the last few things that happened."""

from ecs_game import World
from ecs_game.components import Damaged, Died, Healed, Health, Outcome
from ecs_game.demos.duel.pieces import (
    COLUMNS,
    ROWS,
    Duel,
    Figure,
    Step,
    Wait,
    actor_of,
    cell_of,
    party_of,
)
from ecs_game.turns import Display, Piece

_STORY_LINES = 4


def narrate(world: World) -> None:
    def name(entity: int | None) -> str:
        if entity is None or not world.has(entity, Figure):
            return "Something"
        return world.get(entity, Figure).name

    told = [f"{name(step.entity)} takes a step." for step in world.read(Step)]
    told += [f"{name(wait.entity)} waits." for wait in world.read(Wait)]
    for hit in world.read(Damaged):
        told.append(f"{name(hit.source)} hits {name(hit.target)} for {hit.amount:g}.")
    for heal in world.read(Healed):
        told.append(f"{name(heal.source)} heals {name(heal.target)} by {heal.amount:g}.")
    told += [f"{name(died.entity)} falls." for died in world.read(Died)]
    world[Duel].story = (*world[Duel].story, *told)[-_STORY_LINES:]


def display(world: World) -> Display:
    duel, actor = world[Duel], None if Outcome in world else actor_of(world)
    pieces = [
        Piece(
            cell_of(world, entity),
            figure.name[:1],
            party_of(world, entity),
            caption=f"{figure.name} {health.current:g}",
            bar=health.current / health.maximum,
            lit=entity == actor,
        )
        for entity, figure, health in world.query(Figure, Health)
    ]
    notes = list(duel.story)
    if actor is not None:
        notes.append(f"Turn {duel.turn + 1} of {duel.turns}: {world.get(actor, Figure).name} acts.")
    return Display(COLUMNS, ROWS, pieces, notes)
