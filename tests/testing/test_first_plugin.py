"""The plugin and test that a newcomer writes first, run as they would run them."""

import json
import subprocess
import sys

import pytest

from tests.commands import ecs_game, ecs_game_process

POISON = """\
# poison.py: a whole plugin
from dataclasses import dataclass
from ecs_game import World
from ecs_game.components import Damage, Health

@dataclass
class Poison:
    per_second: float = 30.0

def sting(world: World) -> None:
    for entity, poison, _ in world.query(Poison, Health):
        world.send(Damage(entity, poison.per_second * world.dt))

def plugin(world: World) -> None:
    world.use("combat")
    world.add_system(sting)
"""
TEST_POISON = """\
import sys
import poison
from ecs_game.components import Died, Health

# test_poison.py: no window, no OpenGL, no clock
def test_poison_kills(world):
    world.use(poison)
    orc = world.spawn(Health(60), poison.Poison(60))
    deaths = world.record(Died)
    world.tick(60)
    assert deaths == [Died(orc)]

def test_a_fight(world):
    from ecs_game.components import Attack, Position, Weapon
    world.use("combat")
    knight, orc = (world.spawn(Health(60), Position(), Weapon(60)) for _ in range(2))
    world.send(Attack(knight, orc))
    world.tick()
    assert world.read(Died) == [Died(orc)]
    assert not {"pyglet", "llvmlite"} & set(sys.modules)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "poison.py").write_text(POISON)
    (tmp_path / "test_poison.py").write_text(TEST_POISON)
    return tmp_path


def test_a_headless_test_of_combat_passes_and_imports_neither_pyglet_nor_llvm(project):
    command = [sys.executable, "-m", "pytest", "-q"]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert "2 passed" in result.stdout, result.stdout


def test_the_file_joins_a_battle_whose_prefabs_can_then_name_its_component(project):
    def alive(result):
        return sum(json.loads(result.stdout)["alive"].values())

    run = "run", "battle", "--ticks", 2, "--json"
    poison = "--plugin", "poison.py", "--set", "prefabs.archer.Poison.per_second=1e6"
    poisoned = ecs_game_process(*run, *poison, cwd=project)
    assert 0 < alive(poisoned) < alive(ecs_game(*run, "--headless"))
