"""`ecs-game diagram`."""

import sys
from contextlib import redirect_stdout

from ecs_game.cli import options, terminal


def command(
    scene: options.Scene, settings: options.Settings = None, plugins: options.Plugins = None
) -> None:
    """Print a scene's order of systems and its state machines. It is Mermaid, in Markdown."""
    from ecs_game.machines import Machine, machine_diagram, schedule_diagram

    # What a plugin prints must not spoil the page.
    with redirect_stdout(sys.stderr):
        world = options.open_scene(scene, plugins, None, settings)
    diagrams = [("Systems", schedule_diagram(world))]
    diagrams += [(f"`{each.field}`", machine_diagram(each)) for each in world.declared(Machine)]
    terminal.say("\n\n".join(f"## {title}\n\n```mermaid\n{text}\n```" for title, text in diagrams))
