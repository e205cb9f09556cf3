import pytest

from ecs_game import World, component
from ecs_game.components import Heading, Health
from ecs_game.machines import Machine, MachineError, always, when
from tests.machines.lamps import BRIGHT, DIM, OFF, Lamp, Light

up, down = when(Lamp.up), when(Lamp.down)
LADDER = [(OFF, up, DIM), (DIM, up, BRIGHT)]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ((BRIGHT, down, "DIMM"), "'DIMM' is not a state of Light; did you mean DIM"),
        ((Heading.R, down, OFF), "is not a state of Light; choose from BRIGHT, DIM, OFF"),
        (([DIM, 3], down, OFF), "3 is not a state of Light"),
        ((OFF, up & down, BRIGHT), "OFF can never go to BRIGHT on 'up and down': an earlier"),
        ((BRIGHT, down & ~down, OFF), "it never holds"),
        ((BRIGHT, ~always, OFF), "it never holds"),
    ],
)
def test_an_unknown_state_or_an_impossible_transition_is_refused(rule, message):
    with pytest.raises(MachineError, match=message):
        Machine(Lamp.light, [*LADDER, rule])


def test_a_transition_hidden_by_several_earlier_ones_together_is_refused():
    with pytest.raises(MachineError, match="OFF can never go to OFF on 'down'"):
        Machine(Lamp.light, [(OFF, up, DIM), (OFF, ~up, BRIGHT), (OFF, down, OFF)])


def test_states_that_only_reach_each_other_are_refused():
    with pytest.raises(MachineError, match="DIM, BRIGHT cannot be reached from OFF"):
        Machine(Lamp.light, [(DIM, up, BRIGHT), (BRIGHT, down, DIM), (DIM, down, OFF)])


def test_the_first_state_is_the_default_or_else_the_first_member():
    @component
    class Torch:
        bare: Light
        lit: Light = BRIGHT

    assert Machine(Torch.bare, LADDER).initial is OFF
    with pytest.raises(MachineError, match="OFF, DIM cannot be reached from BRIGHT"):
        Machine(Torch.lit, LADDER)


@pytest.mark.parametrize("option", ["during", "on_enter", "on_exit"])
def test_behaviours_need_a_known_state_and_a_function(option):
    with pytest.raises(MachineError, match="not a state of Light"):
        Machine(Lamp.light, LADDER, **{option: {Heading.U: print}})
    with pytest.raises(TypeError, match="DIM: a behaviour is a function"):
        Machine(Lamp.light, LADDER, **{option: {DIM: "glow"}})


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ((BRIGHT, OFF), r"is \(from, guard, to\)"),
        ((BRIGHT, Lamp.down, OFF), "make one with when"),
        ((BRIGHT, when(Health.current), OFF), "compare it with something"),
    ],
)
def test_a_row_of_the_wrong_shape_says_how_to_mend_it(rule, message):
    with pytest.raises(TypeError, match=message):
        Machine(Lamp.light, [*LADDER, rule])


@pytest.mark.parametrize("field", [Lamp.up, Lamp, Light, OFF])
def test_the_state_must_be_an_enum_field(field):
    with pytest.raises(TypeError, match="enum field"):
        Machine(field, LADDER)


def test_states_can_be_given_by_name_and_several_at_once():
    machine = Machine(Lamp.light, [*LADDER, ({"BRIGHT", DIM}, down, "OFF")])
    assert machine.transitions[2:] == ((DIM, down, OFF), (BRIGHT, down, OFF))


def test_adding_a_machine_names_its_system_and_offers_it_to_tools():
    machine = Machine(Lamp.light, LADDER)

    def lamps(world):
        machine.add_to(world)
        world.add_system(print, before=machine.system)

    world = World(lamps)
    assert [system.name for system in world.systems] == ["lamps.print", "lamps.light"]
    assert world.declared(Machine) == [machine]
    with pytest.raises(MachineError, match=r"already has a machine on Lamp\.light"):
        Machine(Lamp.light, LADDER).add_to(world)
