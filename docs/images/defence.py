"""Makes the picture of the tower defence, beside this file: python docs/images/defence.py"""

from pathlib import Path

from ecs_game import load_scene
from ecs_game.demos.defence.building import tower_at
from ecs_game.demos.defence.effects import Bolt
from ecs_game.demos.defence.things import Build, Invasion, Shot, Upgrade
from ecs_game.view import screenshot

WALLS = [(13, 10), (9, 3), (9, 4), (14, 9), (14, 8), (18, 8), (18, 6), (18, 5), (18, 4), (16, 5)]
TOWERS = {
    "archer": [(5, 9), (6, 4), (15, 9), (20, 8)],
    "frost": [(7, 8), (16, 7)],
    "cannon": [(9, 7), (18, 9)],
    "storm": [(7, 11), (13, 5)],
}


def main() -> None:
    start = {"resources.Game.screen": "playing", "resources.Campaign.gold": 2100}
    world = load_scene("defence", set=start)
    world.tick()
    for name, cells in {"palisade": WALLS, **TOWERS}.items():
        for cell in cells:
            world.send(Build(name, *cell))
    for first in (0, 1):
        world.tick()
        for cells in TOWERS.values():
            for cell in cells[first:2]:
                world.send(Upgrade(tower_at(world, cell)))
    world[Invasion] = Invasion(wave=11, wait=0.1)
    world.tick(520)
    world.run_until(lambda w: len(w.rows(Bolt)) > 2 and len(w.rows(Shot)) > 2, max_ticks=300)
    screenshot(world, Path(__file__).with_suffix(".png"))


if __name__ == "__main__":
    main()
