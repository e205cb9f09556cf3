"""Makes the pictures of the castle, beside this file: python docs/images/castle.py"""

from pathlib import Path

from PIL import Image

from ecs_game import World, load_scene
from ecs_game.components import Camera
from ecs_game.view import picture


def save(world: World, name: str, quality: int) -> None:
    Image.fromarray(picture(world)).save(
        Path(__file__).with_name(name), quality=quality, subsampling=0
    )


def main() -> None:
    world = load_scene("castle")
    world.tick(640)
    camera = world.spawn(Camera(138, 80, height=44))
    save(world, "castle-gate.jpg", 78)
    world.despawn(camera)
    world.tick(380)
    save(world, "castle.jpg", 88)


if __name__ == "__main__":
    main()
