"""Makes the README's pictures, beside this file: python docs/images/battle.py"""

from pathlib import Path

from ecs_game import load_scene
from ecs_game.drawing import Backdrop
from ecs_game.view import Recording, screenshot


def main() -> None:
    world = load_scene("battle")
    world.tick(450)
    with Recording(Path(__file__).with_suffix(".gif"), speed=3) as recording:
        for _ in range(468):
            world.tick()
            recording.capture(world)

    world = load_scene("battle")
    world.declare(Backdrop(area=(60, 68, 140, 120)))
    world.tick(870)
    screenshot(world, Path(__file__).with_suffix(".png"))


if __name__ == "__main__":
    main()
