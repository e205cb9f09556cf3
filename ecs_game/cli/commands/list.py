"""`ecs-game list`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ecs_game.cli import terminal

if TYPE_CHECKING:
    from ecs_game.scenes import Listing


def command() -> None:
    """Show the scenes, games and plugins, built in and installed."""
    from ecs_game.scenes import list_plugins, list_scenes

    scenes = list_scenes()
    sections = {
        "Scenes (ecs-game run NAME)": [each for each in scenes if not each.game],
        "Games (ecs-game play|run|serve NAME)": [each for each in scenes if each.game],
        "Plugins (--plugin NAME, or world.use)": list_plugins(),
    }
    width = max(len(each.name) for listed in sections.values() for each in listed)
    terminal.say("\n\n".join(_section(*section, width) for section in sections.items()))


def _section(heading: str, listed: Sequence["Listing"], width: int) -> str:
    lines = [heading]
    for each in listed:
        remark = "broken: " if each.broken else ""
        origin = " (installed)" if each.installed and not each.broken else ""
        lines.append(terminal.plain(f"  {each.name:{width}}  {remark}{each.description}{origin}"))
    return "\n".join(lines)
