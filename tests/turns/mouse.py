"""Playing a game's scene by mouse, without a window."""

from ecs_game.components import MousePressed
from ecs_game.drawing import Texts, paint


def place_of(world, text):
    """Where the look writes this text."""
    texts = paint(world).drawn(Texts)
    index = list(texts.text).index(text)
    return float(texts.x[index]), float(texts.y[index])


def click(world, point, button="left"):
    world.send(MousePressed(*point, button))
    world.tick()
