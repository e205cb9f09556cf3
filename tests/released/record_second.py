"""Writes recorded/5a51113/ from the second release. README.md says how to run it."""

import json
import tomllib

from ecs_game import load_scene
from ecs_game.components import KeyPressed, KeyReleased, MousePressed
from ecs_game.runs import Run
from tests.released import plays
from tests.released.files import MAPS, RECORDED, SECOND, write
from tests.released.record import ROOT, by_tick, listed, record_interface

ONWARD = 20
TICKS = {"battle": 800, "siege": 500, "duel": 900, "flocking": 30, "schelling": 20, "wolves": 30}
SMALLER = {
    "flocking": {"count": 150},
    "schelling": {"size": 12, "residents": 100},
    "wolves": {"size": 12, "sheep": 60, "wolves": 10},
}
INPUTS = {5: KeyPressed("up"), 9: KeyPressed("space"), 25: KeyReleased("up")}


def smaller(name):
    if name not in ("battle", "siege", "castle"):
        return SMALLER.get(name)
    groups = tomllib.loads((ROOT / "demos" / f"{name}.toml").read_text())["spawn"]
    counts = {group: keys["count"] for group, keys in groups.items() if "count" in keys}
    return {f"spawn.{group}.count": max(1, count // 25) for group, count in counts.items()}


def record_save(name, world):
    """Gives the digests at the save and a little later, from the world that was never saved."""
    run = Run(world, logged=True)
    inputs = INPUTS | ({12: MousePressed(30.0, 30.0)} if name == "flocking" else {})
    for tick in range(TICKS.get(name, 300)):
        if tick in inputs:
            run.send(inputs[tick])
        run.step()
    run.save(RECORDED / SECOND / f"{name}.save")
    digests = {world.ticks: world.digest()}
    world.tick(ONWARD)
    return digests | {world.ticks: world.digest()}


def main():
    record_interface(SECOND, f"{SECOND}/")
    write(f"{SECOND}/golden", json.loads((ROOT / "tests/platforms/golden.json").read_text()))
    demos = listed()["Scenes"] + listed()["Games"]
    worlds = {name: load_scene(name, seed=7, set=smaller(name)) for name in demos}
    for scene in sorted(MAPS.glob("*.toml")):
        write(f"{SECOND}/{scene.stem}", by_tick(plays.course_of(Run(load_scene(scene)), every=200)))
        worlds[scene.stem] = load_scene(scene)
    write(f"{SECOND}/saves", {name: record_save(name, world) for name, world in worlds.items()})


if __name__ == "__main__":
    main()
