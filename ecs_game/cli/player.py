"""The program that `ecs-game build` makes. Without Typer, it starts sooner and is 6 MB smaller."""

import argparse
import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ecs_game import InputError, load_scene
from ecs_game.cli import terminal
from ecs_game.cli.playing import play, report
from ecs_game.runs import Run
from ecs_game.scenes import parse_settings
from ecs_game.view.rendering.display import why_no_window


def main() -> None:
    parser = argparse.ArgumentParser(Path(sys.executable).stem, description="Play the game.")
    option = parser.add_argument
    option("--headless", action="store_true", help="Open no window, and go at full speed.")
    option("--ticks", type=count, metavar="N", help="Stop after N ticks.")
    option("--seed", type=count, metavar="N", help="Use this seed, not the scene's own.")
    option("--json", action="store_true", help="Print the result as one JSON object.")
    option("--screenshot", type=Path, metavar="PNG", help="Save a picture of the last tick.")
    terminal.accept_any_text()
    try:
        sys.exit(0 if _play(parser.parse_args()) else terminal.INTERRUPTED)
    except InputError as error:
        terminal.note(f"error: {error}")
        sys.exit(2)


def count(text: str) -> int:
    if (number := int(text)) < 0:
        raise ValueError(text)
    return number


def _play(given: argparse.Namespace) -> bool:
    if not given.headless and (cause := why_no_window()):
        raise InputError(f"cannot open a window: {cause}")
    inside = Path(vars(sys)["_MEIPASS"])
    plan = json.loads((inside / "ecs-game.json").read_text())
    scene, *plugins = (
        each.get("name") or inside / each["path"] for each in [plan["scene"], *plan["plugins"]]
    )
    screenshot = given.screenshot and given.screenshot.absolute()
    # It stands for the folder in which the game was built, from which the game may name its files.
    os.chdir(inside / plan["folder"])
    with redirect_stdout(sys.stderr if given.json else sys.stdout):
        world = load_scene(scene, *plugins, seed=given.seed, set=parse_settings(plan["settings"]))
        finished = play(run := Run(world, given.ticks), given.headless, screenshot, None)
    report(run, given.json)
    return finished
