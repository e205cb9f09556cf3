import re
from enum import Enum
from pathlib import Path

from ecs_game import World, component, load_scene
from ecs_game.machines import Machine, always, machine_diagram, schedule_diagram, when
from tests.commands import ecs_game

MANUAL = Path(__file__).parents[2] / "docs" / "machines.md"


def blocks(markdown):
    return re.findall(r"```mermaid\n(.*?)\n```", markdown, re.DOTALL)


def test_the_manual_shows_the_generated_movement_machine():
    _, machine = blocks(ecs_game("diagram", "switches").stdout)
    assert blocks(MANUAL.read_text()) == [machine]
    assert "NO --> U: (2) d\n" in machine


def test_the_systems_come_in_running_order_with_added_plugins():
    printed = ecs_game("diagram", "asteroids", "--plugin", "movement", "--set", "lives=1")
    schedule, *machines = blocks(printed.stdout)
    running = [system.name for system in load_scene("asteroids", "movement").systems]
    assert re.findall(r'\["(.*)"\]', schedule) == running
    assert schedule.endswith("INPUT --> UPDATE --> MOVE --> RESOLVE --> CLEANUP")
    assert len(machines) == 2


def test_an_unknown_scene_is_bad_input():
    printed = ecs_game("diagram", "swtiches")
    assert (printed.exit_code, printed.stdout) == (2, "")
    assert "did you mean switches?" in printed.stderr


def test_what_a_scene_prints_stays_out_of_the_page(tmp_path):
    (scene := tmp_path / "chatty.py").write_text("def scene(world):\n    print('hello')\n")
    printed = ecs_game("diagram", scene)
    assert "hello" not in printed.stdout
    assert blocks(printed.stdout) == ['flowchart LR\n    none["no systems"]']


def test_names_cannot_become_markup():
    world = World()
    world.add_system(print, name='<b>"x"]\n```\x1b')
    assert schedule_diagram(world).splitlines()[3].strip() == (
        's1["#60;b#62;#34;x#34;#93;#10;#96;#96;#96;#27;"]'
    )


def test_states_named_like_mermaids_commands_get_other_ids():
    Odd = Enum("Odd", ["DEFAULT", "two words", "FINE"])

    @component
    class Thing:
        state: Odd
        size: float

    small = when(Thing.size) < 2
    machine = Machine(Thing.state, [("DEFAULT", small, "two words"), ("two words", always, "FINE")])
    assert machine_diagram(machine).split("\n    ")[1:] == [
        'state "DEFAULT" as _0',
        'state "two words" as _1',
        "[*] --> _0",
        "_0 --> _1: Thing.size #60; 2",
        "_1 --> FINE: always",
    ]
