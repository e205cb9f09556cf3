"""A sure mistake is refused by `add_system`, with its place, the cause and the mend."""

import pytest

from ecs_game import CompileError, World, compiled
from ecs_game.components import Blow
from tests.compiler.forms import Beast, meadow
from tests.compiler.writing import in_a_loop

BEFORE = """
@compiled
def misspell(beast): beast.aeg = 1
"""

REFUSED = {
    "global COUNT; COUNT = 1": "would not be saved or rewound; keep the value in a resource",
    "beast.enrgy = 1": "Beast has no field enrgy; did you mean energy?",
    "world[Weather].rian = 1": "has no field rian; did you mean rain?",
}


@pytest.fixture(autouse=True)
def by_default(monkeypatch):
    monkeypatch.delenv("ECS_GAME_COMPILE", raising=False)


def refusal(system):
    world = meadow()
    with pytest.raises(CompileError) as caught:
        world.add_system(compiled(system))
    assert not world.systems
    return str(caught.value)


@pytest.mark.parametrize("body", REFUSED)
def test_a_refusal_gives_the_file_the_line_the_cause_and_the_mend(tmp_path, body):
    system, first = in_a_loop(tmp_path, body)
    where, _, shown = refusal(system).partition("\n")
    assert where.startswith(f"{tmp_path / 'written.py'}, line {first}: cannot compile system")
    assert REFUSED[body] in where
    assert shown.strip() == body


def test_a_refusal_in_a_helper_names_its_caller_too(tmp_path):
    system, first = in_a_loop(tmp_path, "misspell(beast)", BEFORE)
    message = refusal(system)
    assert "cannot compile misspell: Beast has no field aeg; did you mean age?" in message
    assert message.endswith(f"called from {tmp_path / 'written.py'}, line {first}")


def test_a_system_cannot_wait():
    async def waits(world):
        pass

    def yields(world):
        yield

    for system in waits, yields:
        with pytest.raises((CompileError, TypeError), match=r"async|yield"):
            World().add_system(compiled(system))


def test_an_interceptor_is_refused_as_it_is_added():
    @compiled
    def soften(world, blow):
        blow.amont *= 0.5

    with pytest.raises(CompileError, match="Blow has no field amont; did you mean amount"):
        World().intercept(Blow, soften)


def test_never_refuses_nothing_so_that_it_can_be_debugged(monkeypatch):
    seen = []

    @compiled(strict=True)
    def system(world):
        seen.append({entity: str(beast) for entity, beast in world.query(Beast)})

    monkeypatch.setenv("ECS_GAME_COMPILE", "never")
    world = meadow()
    world.add_system(system)
    world.tick()
    assert seen == [{entity: str(beast) for entity, beast in world.query(Beast)}]
