"""Add a save, and a record of its values, for each demo that has none.

Run as `python -m tests.saves.make_fixtures`. It never overwrites: the old files are the point.
"""

import json

from ecs_game import load_scene
from ecs_game.components import KeyPressed, KeyReleased
from ecs_game.runs import Run
from tests.saves import everything
from tests.saves.demos import DEMOS, length_of
from tests.saves.recorded import FIXTURES, values_of

_SMALLER = {
    "epidemic": {"people": 40},
    "schelling": {"size": 12, "residents": 100},
    "wolves": {"size": 12, "sheep": 60, "wolves": 10},
}


def add_fixture(name, folder=FIXTURES):
    save, record = folder / f"{name}.save", folder / f"{name}.json"
    if save.exists() or record.exists():
        return False
    world = everything.make() if name == "everything" else load_scene(name, set=_SMALLER.get(name))
    run, start = Run(world, logged=True), values_of(world)
    inputs = {5: KeyPressed("up"), 9: KeyPressed("space"), 25: KeyReleased("up")}
    for tick in range(length_of(name) if name in DEMOS else 30):
        if tick in inputs:
            run.send(inputs[tick])
        run.step()
    run.save(save)
    record.write_text(json.dumps({"start": start, "end": values_of(world)}, indent=0) + "\n")
    return True


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    for name in filter(add_fixture, [*DEMOS, "everything"]):
        print("added", name)
