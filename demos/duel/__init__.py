"""A party fight in turns, under the same combat and healing rules as the battles."""

from typing import Annotated

from ecs_game import Limits, Phase, World
from ecs_game.components import FactionMember, Healer, Health, Neutral, Weapon
from ecs_game.demos.duel import computer, look, rules, story
from ecs_game.demos.duel.pieces import COLUMNS, PARTIES, ROWS, Duel, Figure, position_at
from ecs_game.turns import Game, Turn, add_game, start

__all__ = ["new_game", "plugin", "scene"]

# The two names, the row, and what they share. Healing accepts anyone, so all have a little.
_ROLES = (
    (("Knight", "Brute"), 2, (Health(maximum=36), Weapon(damage=14), Healer(2))),
    (("Archer", "Ranger"), 4, (Health(maximum=20), Weapon(damage=7, range=7), Healer(2))),
    (("Healer", "Druid"), 0, (Health(maximum=22), Weapon(damage=6), Healer(6))),
)

GAME = Game(
    PARTIES,
    to_move=lambda world: world[Duel].party,
    offers=rules.offers,
    display=look.display,
    score=computer.score,
    help="The highlighted fighter steps, attacks or heals. The last party standing wins.",
)


def new_game(seed: int = 0) -> Turn:
    """The first turn of a duel. The seed places the trees."""
    world = World(plugin, seed=seed)
    scene(world)
    return start(world)


def plugin(world: World) -> None:
    world.use("combat")
    world.use("healing")
    add_game(world, GAME)
    world[Duel] = Duel()
    world.add_system(rules.walk, Phase.MOVE)
    world.add_system(story.remember, Phase.MOVE, before=rules.walk)
    world.add_system(story.narrate, Phase.CLEANUP)
    world.add_system(rules.bury, Phase.CLEANUP, after=story.narrate, last=True)
    world.add_system(rules.end_turn, Phase.CLEANUP, after=rules.bury)


def scene(world: World, *, turns: Annotated[int, Limits(at_least=1)] = 120) -> None:
    """Two parties of three step, attack and heal in turns."""
    world[Duel].turns = turns
    for names, row, role in _ROLES:
        cells = (0, row), (COLUMNS - 1, ROWS - 1 - row)
        for party, name, cell in zip(PARTIES, names, cells, strict=True):
            world.spawn(Figure(name), FactionMember(party), position_at(cell), *role)
    # Turned half a circle, like the parties, so that neither has the better ground.
    column, row = world.rng.integers([1, 0], [COLUMNS // 2, ROWS]).tolist()
    for name, cell in ("Oak", (column, row)), ("Pine", (COLUMNS - 1 - column, ROWS - 1 - row)):
        world.spawn(Figure(name), Neutral(), Health(maximum=14), position_at(cell))
