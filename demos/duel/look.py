"""What the players are shown: the field, the story, and whose turn it is."""

from ecs_game import World
from ecs_game.components import Health, Outcome
from ecs_game.demos.duel.pieces import COLUMNS, ROWS, Duel, Figure, actor_of, cell_of, party_of
from ecs_game.turns import Display, Piece
from ecs_game.turns.wording import brief


def display(world: World) -> Display:
    duel, actor = world[Duel], None if Outcome in world else actor_of(world)
    pieces = [
        Piece(
            cell_of(world, entity),
            figure.name[:1],
            party_of(world, entity),
            caption=f"{figure.name} {brief(health.current)}",
            bar=health.current / health.maximum,
            lit=entity == actor,
        )
        for entity, figure, health in world.query(Figure, Health)
    ]
    notes = list(duel.story)
    if actor is not None:
        notes.append(f"Turn {duel.turn + 1} of {duel.turns}: {world.get(actor, Figure).name} acts.")
    elif Outcome in world and world[Outcome].winner is None:
        if not any(piece.seat for piece in pieces):
            notes.append("Both parties have fallen.")
        elif duel.turn >= duel.turns:
            notes.append(f"Turn {duel.turns} was the last, and both parties still stand.")
    return Display(COLUMNS, ROWS, pieces, notes)
