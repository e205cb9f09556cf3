"""Machine code is kept on disk, and is never stale."""

import linecache
import shutil
import subprocess
import sys

import pytest

from ecs_game import World, compiled
from tests.compiler import forms
from tests.compiler.forms import Spot
from tests.compiler.writing import module_of

SYSTEM = """\
import sys
import rates
from ecs_game import World, compiled, component

@component
class Tank:
    level: float = 0.0

@compiled
def fill(world):
    for _, tank in world.query(Tank):
        tank.level += rates.doubled(rates.RATE)

world = World()
tank = world.spawn(Tank())
world.add_system(fill)
world.tick()
assert rates.doubled(4) > 4
print(world.get(tank, Tank).level, *sorted({"llvmlite"} & set(sys.modules)))
"""
RATES = (
    "from ecs_game import compiled\nRATE = {}\n@compiled\ndef doubled(x, by={}): return x * by\n"
)


@pytest.fixture(autouse=True)
def always(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    monkeypatch.delenv("PYTHONPYCACHEPREFIX", raising=False)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "game").mkdir()
    (folder / "tanks.py").write_text(SYSTEM)
    (folder / "rates.py").write_text(RATES.format(1, 2))
    return folder


def start(folder):
    # Without bytecode, which Python would reuse after an edit within the same second.
    command = [sys.executable, "-B", "tanks.py"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)


def run(folder):
    return start(folder).communicate()[0].split()


def kept(folder):
    return sorted(folder.glob("__pycache__/*.compiled"))


def test_a_small_world_runs_without_any_compiler(folder, monkeypatch):
    monkeypatch.delenv("ECS_GAME_COMPILE")
    assert run(folder) == ["2.0"]


def test_the_cache_is_shared_and_survives_a_move_damage_and_edits_elsewhere(folder):
    both = [start(folder), start(folder)]
    assert [each.communicate()[0].split() for each in both] == [["2.0", "llvmlite"]] * 2
    assert sorted(f.suffix for f in (folder / "__pycache__").iterdir()) == [".compiled", ".program"]

    (file,) = kept(folder := shutil.move(folder, folder.with_name("moved")))
    code, written = file.read_bytes(), file.stat().st_mtime_ns
    assert run(folder)[0] == "2.0"
    assert file.stat().st_mtime_ns == written

    file.write_bytes(code[:-40] + bytes(40)[::-1] + b"!")
    assert run(folder)[0] == "2.0"
    assert file.read_bytes() == code

    (folder / "rates.py").write_text(RATES.format(5, 3))
    assert run(folder)[0] == "15.0"


STEP = 1.0


@compiled
def advance(world):
    for _, spot in world.query(Spot):
        spot.x += STEP + forms.Mood.CALM.value + STEPS[0]


STEPS = [0]


def test_a_constant_that_is_changed_while_running_is_followed(monkeypatch):
    world = World()
    spot = world.get(world.spawn(Spot()), Spot)
    world.add_system(advance)
    world.tick()
    monkeypatch.setitem(globals(), "STEP", 10)
    world.tick()
    monkeypatch.setitem(globals(), "STEPS", steps := [100])
    world.tick()
    steps[0] = 1000
    world.tick()
    assert spot.x == 2 + 11 + 111 + 1011


class Pace:
    def step(self):
        return 1


class Stroll(Pace):
    pass


STROLL = Stroll()


@compiled
def stroll(world):
    for _, spot in world.query(Spot):
        spot.x += abs(STROLL.step())


def test_a_change_to_a_base_class_or_a_shadowed_built_in_is_followed(monkeypatch):
    world = World()
    spot = world.get(world.spawn(Spot()), Spot)
    world.add_system(stroll)
    world.tick(3)
    monkeypatch.setattr(Pace, "step", lambda self: -10)
    world.tick(3)
    monkeypatch.setitem(globals(), "abs", lambda number: 10 * number * number)
    world.tick(3)
    assert spot.x == 3 + 30 + 3000


def test_a_folder_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "__pycache__").write_text("in the way")
    text = (
        "from ecs_game import compiled\n@compiled\ndef answer(world): return 6 * 7 + len(world)\n"
    )
    assert module_of(tmp_path / "blocked.py", text).answer(World()) == 42


def test_a_cell_of_a_notebook_compiles_and_so_does_its_next_edition(monkeypatch):
    for number in (1, 2):
        text, name = f"@compiled\ndef count(world):\n    return {number}\n", f"<cell {number}>"
        monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
        exec(compile(text, name, "exec"), names := {"compiled": compiled})
        assert names["count"](World()) == number
        assert names["count"].__compiled__.system.programs


def test_a_misspelt_setting_is_refused(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "sometimes")
    with pytest.raises(ValueError, match="must be never, always or auto, not 'sometimes'"):
        World().add_system(advance)


@compiled
def drench(world):
    if forms.Weather in world:
        for _, spot in world.query(Spot):
            spot.y += world[forms.Weather].rain


def test_a_loop_that_waited_for_a_resource_is_compiled_once_that_is_there(monkeypatch):
    monkeypatch.delenv("ECS_GAME_COMPILE")
    world = World()
    world.add_system(drench)
    world.spawn_many(3000, Spot())
    world.tick()
    world[forms.Weather] = forms.Weather(rain=2)
    world.tick()
    assert drench.__compiled__.system.programs
    assert world.get(1, Spot).y == 2
