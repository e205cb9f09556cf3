"""The compiler beside Python, threads and files."""

import os
import shutil
import stat
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import ecs_game

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def python(folder, text, mode="always", **files):
    for name, content in {"main": text, **files}.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(content))
    env = os.environ | {"ECS_GAME_COMPILE": mode}
    env.pop("PYTHONPYCACHEPREFIX", None)
    done = subprocess.run(
        [sys.executable, "-B", "main.py"],
        cwd=folder,
        env=env,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr[-600:]
    return done.stdout.strip()


# Python's versions and syntax


TYPE_ONLY = """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from ecs_game import World
"""


RUN = """
import ecs_game, rules
from ecs_game.components import Position
world = ecs_game.World()
getattr(rules, "prepare", id)(world)
entity = world.spawn(Position(0, 0))
world.add_system(rules.push)
world.tick()
print(world.get(entity, Position).x)
"""


HEAD = (
    "import dataclasses\nfrom ecs_game import compiled\nfrom ecs_game.components import Position\n"
)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="deferred annotations")
def test_a_compiled_system_may_be_annotated_with_a_name_for_type_checkers(tmp_path):
    rules = (
        HEAD
        + TYPE_ONLY
        + """
@compiled
def push(world: World) -> None:
    for _, place in world.query(Position):
        place.x += 1
"""
    )
    assert python(tmp_path, RUN, rules=rules) == "1.0"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="PEP 695")
def test_a_compiled_helper_may_have_type_parameters(tmp_path):
    rules = (
        HEAD
        + """
@compiled
def twice[T: (int, float)](value: T) -> T:
    return value + value

@compiled
def push(world):
    for _, place in world.query(Position):
        place.x += twice(world.ticks + 1)
"""
    )
    assert python(tmp_path, RUN, mode="auto", rules=rules) == "2.0"


WIND = (
    HEAD
    + """
@dataclasses.dataclass
class Wind:
    speed: float = 2.0
    NAME = 0.5
    def force(self) -> float:
        return self.speed * self.NAME

def prepare(world):
    world[Wind] = Wind()

@compiled
def push(world):
    for _, place in world.query(Position):
        place.x += world[Wind].force()
"""
)


def test_machine_code_runs_the_method_that_was_imported_and_not_a_later_edit(tmp_path):
    edit = """
import pathlib, rules
path = pathlib.Path("rules.py")
path.write_text(path.read_text().replace("self.speed *", "100 * self.speed *"))
"""
    never, always = (python(tmp_path, edit + RUN, m, rules=WIND) for m in ("never", "always"))
    assert always == never


def test_the_built_in_plugins_work_when_the_engine_is_shipped_as_bytecode(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "demos")
    shutil.copytree(Path(ecs_game.__file__).parent, copy := tmp_path / "ecs_game", ignore=ignored)
    subprocess.run([sys.executable, "-m", "compileall", "-qb", copy], check=True)
    for source in copy.rglob("*.py"):
        source.unlink()
    python(tmp_path, "import ecs_game; ecs_game.World('motion').tick()", mode="auto")


# The compiler and the system


PUSH = (
    HEAD
    + """
@compiled
def push(world):
    for _, place in world.query(Position):
        place.x += 1
"""
)


@posix
def test_cached_machine_code_is_as_readable_as_bytecode(tmp_path):
    python(tmp_path, "import os; os.umask(0o022)" + RUN, rules=PUSH)
    [cached] = tmp_path.glob("__pycache__/*.compiled")
    assert stat.S_IMODE(cached.stat().st_mode) == 0o644


@posix
def test_a_child_forked_while_another_thread_compiles_can_compile(tmp_path):
    slow = HEAD + "@compiled\ndef push(world):\n    for _, p in world.query(Position):\n"
    slow += "        p.x = (p.x + p.y) % 3 + p.y // 7\n" * 60
    main = """
import os, signal, sys, threading, time, traceback
import ecs_game, quick, slow, warm

def play(system):
    world = ecs_game.World()
    world.add_system(system)
    world.tick()

def is_optimising():
    frame = sys._current_frames().get(thread.ident)
    return frame and any("newpassmanagers" in f.filename for f in traceback.extract_stack(frame))

play(warm.push)
(thread := threading.Thread(target=play, args=(slow.push,))).start()
while thread.is_alive() and not is_optimising():
    time.sleep(0.001)
if not (child := os.fork()):
    signal.alarm(10)
    play(quick.push)
    os._exit(0)
print("hung" if os.waitpid(child, 0)[1] else "finished")
"""
    assert python(tmp_path, main, slow=slow, quick=PUSH, warm=PUSH.replace("1", "2")) == "finished"


@posix
def test_a_loop_sees_what_a_signal_handler_writes_to_an_array(tmp_path):
    main = """
import signal, numpy as np
from ecs_game import World, compiled

@compiled
def think(world, stop, most):
    turns = 0
    while stop[0] == 0 and turns < most:
        turns += 1
    return turns

world, stop = World(), np.zeros(1, np.int64)
think(world, stop, 1)
signal.signal(signal.SIGALRM, lambda *_: stop.fill(1))
signal.setitimer(signal.ITIMER_REAL, 0.02)
print(think(world, stop, 2 * 10**9) < 2 * 10**9, stop[0])
"""
    assert python(tmp_path, main, "always") == python(tmp_path, main, "never") == "True 1"
