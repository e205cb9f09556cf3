"""The window, screenshots and recordings. pyglet is not imported until something is drawn."""

from ecs_game.view.exploring.notebook import explore
from ecs_game.view.pane import Pane
from ecs_game.view.recording.notebooks import Animation, animate, picture
from ecs_game.view.recording.screenshots import check_screenshot as check_screenshot, screenshot
from ecs_game.view.recording.video import Recording
from ecs_game.view.rendering.display import has_display
from ecs_game.view.window.loop import show

# The other names here are for the engine's own use, and may change.
__all__ = [
    "Animation",
    "Pane",
    "Recording",
    "animate",
    "explore",
    "has_display",
    "picture",
    "screenshot",
    "show",
]
