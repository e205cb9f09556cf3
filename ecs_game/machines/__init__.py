"""State machines that are declared as one table, and run on columns."""

from ecs_game.machines.behaviours import Behaviour, for_each
from ecs_game.machines.conditions import always
from ecs_game.machines.guards import Guard
from ecs_game.machines.machine import Machine
from ecs_game.machines.mermaid import machine_diagram, schedule_diagram
from ecs_game.machines.notation import named_in, when
from ecs_game.machines.table import MachineError, Transition

__all__ = [
    "Behaviour",
    "Guard",
    "Machine",
    "MachineError",
    "Transition",
    "always",
    "for_each",
    "machine_diagram",
    "named_in",
    "schedule_diagram",
    "when",
]
