"""The window, screenshots and recordings. pyglet is not imported until something is drawn."""

from ecs_game.view.display import has_display
from ecs_game.view.recording import Recording
from ecs_game.view.screenshots import check_screenshot, screenshot
from ecs_game.view.showing import show

__all__ = ["Recording", "check_screenshot", "has_display", "screenshot", "show"]
