"""Writes recorded/ from the first release. README.md says how to run it."""

import dataclasses
import importlib
import inspect
import json
import re
import subprocess
import tomllib
from contextlib import suppress
from pathlib import Path

import ecs_game
from docs import reference
from ecs_game import World, components, load_scene
from ecs_game.runs import Run
from tests.released import command_line, names, plays, routes
from tests.released.files import RECORDED, write

RELEASE = "2c24634"
ROOT = Path(ecs_game.__file__).parent.parent
OPERATORS = {
    f"__{name}__"
    for name in (
        *("getitem", "setitem", "delitem", "contains", "iter", "len", "bool", "call"),
        *("enter", "exit", "and", "or", "invert", "lt", "le", "gt", "ge"),
    )
}
# A tenth of each army, at a tick in the thick of the fight.
SAVES = {"battle": (10, 900), "siege": (10, 600), "skirmish": (1, 300)}


def public_names():
    for module_name in (*reference.MODULES, *plugin_modules()):
        module = importlib.import_module(module_name)
        for name in sorted(getattr(module, "__all__", ["plugin"])):
            value, path = getattr(module, name), f"{module_name}:{name}"
            if inspect.isfunction(value):
                yield path, names.describe(value)
            elif inspect.isclass(value) and value.__module__.startswith("ecs_game"):
                yield path, {} if name in reference._MADE_BY_THE_ENGINE else names.describe(value)
                yield from members(path, value)
            elif name != "MACHINE":
                yield path, {}


def plugin_modules():
    for package in ("systems", "demos"):
        for path in sorted((ROOT / package).iterdir()):
            name = f"ecs_game.{package}.{path.stem}"
            if path.stem in listed()["Plugins"] and name not in reference.MODULES:
                yield name


def members(path, kind):
    """Those that the reference lists, which are the ones with a docstring, and the operators."""
    found, prefix = {}, f"{kind.__name__}."
    internal = {each.removeprefix(prefix) for each in getattr(reference, "INTERNAL", ())}
    for base in reversed(kind.__mro__):
        for name, value in vars(base).items() if base.__module__.startswith("ecs_game") else ():
            function = getattr(value, "fget", None) or getattr(value, "__func__", value)
            if not inspect.isfunction(function):
                continue
            if name in OPERATORS:
                found[f"{path}.{name}"] = {}
            elif function.__doc__ and not name.startswith("_") and name not in internal:
                found[f"{path}.{name}"] = names.describe(getattr(kind, name))
    return found.items()


def columns():
    """The built-in fields that can be had as arrays."""
    for name in sorted(components.__all__):
        if dataclasses.is_dataclass(kind := getattr(components, name)):
            fields = [field.name for field in dataclasses.fields(kind)]
            with suppress(TypeError, AttributeError):
                if [World().column(getattr(kind, field)) for field in fields]:
                    yield name, fields


def commands():
    found = command_line.entries(command_line.ecs_game("--help"), "Commands")
    for command in ("ecs-game", *(f"ecs-game {name}" for name in found)):
        yield command, command_line.describe(command)


def listed():
    sections = command_line.ecs_game("list").split("\n\n")
    return {each.split()[0]: re.findall(r"^  (\w+)", each, flags=re.M) for each in sections}


def schedules():
    plugins = listed()["Plugins"]
    rules = [name for name in plugins if any((ROOT / "systems").glob(f"{name}*"))]
    worlds = {f"plugins {name}": World(name) for name in plugins}
    worlds[f"plugins {' '.join(rules)}"] = World(*rules)
    worlds |= {f"scene {name}": load_scene(name) for name in listed()["Scenes"] + listed()["Games"]}
    for name, world in worlds.items():
        yield name, [f"{each.phase.name} {each.name}" for each in world.systems]


def record_save(name):
    share, ticks = SAVES[name]
    groups = tomllib.loads((ROOT / "demos" / f"{name}.toml").read_text())["spawn"]
    counts = {f"spawn.{g}.count": max(1, groups[g].get("count", 1) // share) for g in groups}
    run = Run(load_scene(name, set=counts), logged=True)
    start = plays.state_of(run.world)
    for tick in range(ticks):
        # One input for the log, and one that is still unread when the world is saved.
        if tick == 20:
            run.send(components.Damage(next(iter(run.world)), 35.0))
        run.step()
    run.send(components.Damage(next(iter(run.world.query(components.Fighter)))[0], 15.0))
    run.save(RECORDED / f"{name}.save")
    # From the world that was never saved, so that a fault in loading cannot be recorded.
    onward = list(plays.course_of(Run(run.world), every=300))
    write(f"{name}-save", {"start": start, "saved": onward[0]} | by_tick(onward[1:]))


def by_tick(course):
    return {str(moment["tick"]): moment for moment in course}


def record_interface(release, folder=""):
    differs = ["git", "diff", "--quiet", release, "--", ".", ":!tests"]
    if subprocess.run(differs, cwd=ROOT).returncode:
        raise SystemExit(f"{ROOT} is not the release, {release}")
    write(f"{folder}names", dict(public_names()))
    write(f"{folder}columns", dict(columns()))
    write(f"{folder}commands", dict(commands()))
    write(f"{folder}listed", listed())
    write(f"{folder}schedules", dict(schedules()))
    write(f"{folder}routes", routes.visit())
    printed = command_line.ecs_game("run", "skirmish", "--headless", "--json")
    summary = {key: value for key, value in json.loads(printed).items() if key != "digest"}
    write(f"{folder}summary", summary)


def main():
    record_interface(RELEASE)
    for name in plays.SCENES:
        course = plays.course_of(Run(load_scene(name)), every=300)
        write(name, by_tick(course))
        record_save(name)


if __name__ == "__main__":
    main()
