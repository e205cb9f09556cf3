"""Seeded random programs give one history, undecorated, interpreted and compiled.

For a long run: `python -m tests.compiler.test_generated FIRST_SEED COUNT`.
"""

import itertools
import runpy
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import pytest

from ecs_game import ChildOf, compiled
from ecs_game.core.compiler.calling import compiling, recalling
from ecs_game.core.compiler.llvm import cache
from ecs_game.core.compiler.passes import threads
from ecs_game.grids import Grid
from tests.compiler import generating
from tests.compiler.forms import Beast, Crown, Cry, Mark, Spot, Weather, meadow
from tests.compiler.props import Blow, Echo, Notes, meddle

ALTERED = f"{cache.engine_stamp()}, with threads for every loop"


def world_for(program, names):
    world = meadow()
    for n in range(program.crowd):
        world.spawn(Spot(n % 11 - 3.0, n / 50), *[Beast(n % 7, n % 5, n % 3 == 0)] * (n % 23 > 0))
    world[Notes], world[Grid] = Notes(), Grid(5, 4, wrap=True)
    world[Grid].scatter(world.rng, list(world))
    for kind in Mark, Beast, Crown, ChildOf:
        world.watch(kind)
    world.register(Echo, Cry)
    if "parry" in names:
        world.intercept(Blow, names["parry"])
    for name in program.systems:
        world.add_system(names[name], name=name)
    for target, test in program.conditions:
        world.run_when(target, names[test])
    return world


def state_of(world):
    """As text, which tells 1 from 1.0 and from True."""
    entities = [(entity, sorted(map(repr, world.components(entity)))) for entity in world]
    entities += [world.children(entity) for entity in world]
    return entities, repr(world[Weather]), repr(world[Notes]), world[Notes].line.tolist()


def history(program, path, decorator, modes):
    """The world after each part of the plan. After an error it is restored, and goes on."""
    names, seen = runpy.run_path(str(path), {"compiled": decorator}), []
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
        modes = itertools.cycle(modes)
        patch.setattr(threads, "WORTH_IT", 1)
        patch.setattr(cache, "engine_stamp", lambda: ALTERED)
        # So that a later history of this program takes it from disk.
        patch.setattr(recalling, "_may_do_better", lambda program: False)
        patch.setenv("ECS_GAME_THREADS", "3")
        patch.setenv("ECS_GAME_COMPILE", next(modes))
        world = world_for(program, names)
        snapshot = world.snapshot()
        for action in program.plan:
            try:
                match action:
                    case "tick" | "ticks":
                        world.tick(1 if action == "tick" else 3)
                    case "snapshot":
                        snapshot = world.snapshot()
                    case "restore":
                        world.restore(snapshot)
                    case "fork":
                        world = world.fork()
                    case "meddle":
                        meddle(world, len(seen))
                    case "change mode":
                        patch.setenv("ECS_GAME_COMPILE", next(modes))
                        world._compiled.forget()
                seen.append((action, state_of(world), world.digest()))
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                lines = [each.lineno for each in frames if each.filename == str(path)]
                seen.append(("error", state_of(world), repr(error), lines[-1:]))
                world.restore(snapshot)
    return [*seen, ("changed", world.changed(Mark), world.changed(Beast))]


def disagreement(seed, folder):
    """Where the forms first differ, if they do, and whether the program ever raises."""
    program, path = generating.program(seed), folder / f"program_{seed}.py"
    path.write_text(program.source)
    expected = history(program, path, lambda function: function, ["never"])
    raises = any(each[0] == "error" for each in expected)
    for modes in ["never"], ["always", "never"], ["always"]:
        if modes[1:] and "change mode" not in program.plan:
            continue
        for found, right in zip(history(program, path, compiled, modes), expected, strict=True):
            if found != right:
                return f"seed {seed}, {modes}:\n{found}\nand not\n{right}", raises
    return None, raises


@pytest.mark.parametrize("seeds", [range(n, n + 4) for n in range(0, 16, 4)], ids=str)
def test_generated_programs_agree_in_every_form(tmp_path, seeds):
    assert [found for seed in seeds if (found := disagreement(seed, tmp_path)[0])] == []


def _mistaking(field, right, wrong):
    def fault(function):
        for op in (op for block in function.blocks() for op in block.ops):
            if getattr(op, field) == right:
                setattr(op, field, wrong)

    return fault


def _dropping_stores(function):
    for block in function.blocks():
        block.ops = [op for op in block.ops if not (op.writes or "").startswith("column Spot.y")]


@pytest.mark.parametrize(
    "fault",
    [_mistaking("opcode", "fadd", "fsub"), _mistaking("detail", "olt", "ogt"), _dropping_stores],
    ids=["- for +", "> for <", "a lost store"],
)
def test_a_fault_planted_in_a_pass_is_caught(tmp_path, monkeypatch, fault):
    def faulty(program, optimise=compiling.optimise):
        """The engine's own functions stay right, as later tests go on using their machine code."""
        is_generated = any(str(tmp_path) in each.trail[0].file for each in program.exits)
        with monkeypatch.context() as patch:
            patch.setattr(compiling, "PASSES", [*compiling.PASSES, *[fault] * is_generated])
            optimise(program)

    monkeypatch.setattr(compiling, "optimise", faulty)
    assert any(disagreement(seed, tmp_path)[0] for seed in range(4, 200, 5))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            found, raises = disagreement(seed, Path(folder))
        print(found or f"seed {seed} agrees" + ", and raises" * raises, flush=True)
