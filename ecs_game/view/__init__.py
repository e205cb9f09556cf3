"""The window, screenshots and recordings. pyglet is not imported until something is drawn."""

from ecs_game.view.display import has_display
from ecs_game.view.notebooks import Animation, animate, picture
from ecs_game.view.pane import Pane
from ecs_game.view.recording import Recording
from ecs_game.view.screenshots import check_screenshot as check_screenshot, screenshot
from ecs_game.view.showing import show

# The other names here are for the engine's own use, and may change.
__all__ = [
    "Animation",
    "Pane",
    "Recording",
    "animate",
    "has_display",
    "picture",
    "screenshot",
    "show",
]
