"""Schedules and machines as Mermaid, written from their declarations."""

import itertools
import re
from collections import Counter
from enum import Enum

from ecs_game import World
from ecs_game.machines.conditions import name_of
from ecs_game.machines.machine import Machine

# Mermaid takes these for commands, in capitals too.
_KEYWORDS = "accdescr|acctitle|as|class|classdef|click|default|href|note|root|scale|state|style"
_IDENTIFIER = re.compile(f"(?!({_KEYWORDS})$)[a-z][a-z0-9_]*", re.IGNORECASE | re.ASCII)


def schedule_diagram(world: World) -> str:
    """A flowchart of the world's systems in running order, with a box for each phase."""
    lines, phases = ["flowchart LR"], []
    numbered = enumerate(world.systems, 1)
    for phase, systems in itertools.groupby(numbered, lambda item: item[1].phase):
        phases.append(phase.name)
        lines += [f"    subgraph {phase.name}", "        direction TB"]
        for place, (number, system) in enumerate(systems):
            link = f"s{number - 1} --> " if place else ""
            lines.append(f'        {link}s{number}["{_escaped(system.name)}"]')
        lines.append("    end")
    if len(phases) > 1:
        lines.append(f"    {' --> '.join(phases)}")
    if not phases:
        lines.append('    none["no systems"]')
    return "\n".join(lines)


def machine_diagram(machine: Machine) -> str:
    """A state diagram. Several transitions from one state are numbered in the order tried."""
    ids = {state: _identifier(state, place) for place, state in enumerate(machine.states)}
    lines = []
    for state in machine.states:
        if (label := _label(machine, state)) != ids[state]:
            lines.append(f'state "{label}" as {ids[state]}')
    lines.append(f"[*] --> {ids[machine.initial]}")
    ways_out, seen = Counter(each.source for each in machine.transitions), Counter[Enum]()
    for source, guard, target in machine.transitions:
        seen[source] += 1
        rank = f"({seen[source]}) " if ways_out[source] > 1 else ""
        lines.append(f"{ids[source]} --> {ids[target]}: {rank}{_escaped(str(guard))}")
    return "\n    ".join(["stateDiagram-v2", *lines])


def _identifier(state: Enum, place: int) -> str:
    return state.name if _IDENTIFIER.fullmatch(state.name) else f"_{place}"


def _label(machine: Machine, state: Enum) -> str:
    behaviours = {"entry": machine.on_enter, "do": machine.during, "exit": machine.on_exit}
    lines = [state.name]
    lines += [f"{word} / {name_of(of[state])}" for word, of in behaviours.items() if state in of]
    return "<br>".join(map(_escaped, lines))


def _escaped(text: str) -> str:
    """Names come from plugins, so all but a few harmless characters become entity codes."""
    return re.sub(r"[^\w .,()/=!+-]", lambda found: f"#{ord(found[0])};", text)
