"""A world and its journal in words, for the report of a failing test."""

import dataclasses
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any

from ecs_game.components import (
    Attack,
    Damage,
    Explode,
    Fighter,
    Heal,
    Join,
    Leave,
    Offset,
    Recover,
    Refused,
    Timer,
    Velocity,
)
from ecs_game.core import tooling
from ecs_game.core.errors import plain
from ecs_game.core.schema.batch import Batch
from ecs_game.scenes import SceneInfo
from ecs_game.testing.journal import Entry, Journal

_SHOWN_OF_A_BATCH = 3
_WIDEST = 200
# Forgetting one of these plugins is the commonest reason why nothing happens.
_READ_BY = {
    Attack: "combat",
    Damage: "combat",
    Explode: "explosions",
    Heal: "healing",
    Join: "factions",
    Leave: "factions",
    Recover: "healing",
}
_WORKED_BY = {Fighter: "tactics", Offset: "motion", Timer: "timers", Velocity: "motion"}


def describe(journal: Journal) -> str:
    world = journal.world
    scenes = "".join(f"scene {info.name}, " for info in world.declared(SceneInfo))
    entities = f"{len(world):,} {'entity' if len(world) == 1 else 'entities'}"
    lines = [
        f"{scenes}seed {world.seed}, tick {world.ticks}, {entities}",
        f"plugins: {', '.join(world.plugins) or 'none'}",
    ]
    if failure := tooling.failure(world):
        lines.append(f"stopped {failure}")
    lines += ["last events:", *_table(journal.sends)] if journal.sends else ["no events"]
    if journal.refusals:
        lines += [f"last refusals, of {journal.totals[Refused]:,}:", *_table(journal.refusals)]
    idle = {kind: plugin for kind, plugin in _READ_BY.items() if journal.totals[kind]}
    idle |= {kind: plugin for kind, plugin in _WORKED_BY.items() if len(world.rows(kind))}
    lines += [
        f'note: {kind.__name__} does nothing without world.use("{plugin}")'
        for kind, plugin in idle.items()
        if plugin not in world.plugins
    ]
    return "\n".join(plain(line[:_WIDEST]) for line in lines)


def _table(entries: Iterable[Entry]) -> list[str]:
    rows = [
        ("recent" if entry.tick is None else f"tick {entry.tick}", entry.sender, text)
        for entry in entries
        for text in _texts(entry.events)
    ]
    ticks, senders = (max(len(row[column]) for row in rows) for column in (0, 1))
    return [f"  {tick:{ticks}}  {sender:{senders}}  {text}" for tick, sender, text in rows]


def _texts(events: object) -> Iterator[str]:
    if not isinstance(events, Batch):
        yield _text(events)
        return
    yield from map(_text, events[:_SHOWN_OF_A_BATCH])
    if len(events) > _SHOWN_OF_A_BATCH:
        yield f"... and {len(events) - _SHOWN_OF_A_BATCH:,} more"


def _text(event: Any) -> str:
    name = type(event).__name__
    try:
        if not dataclasses.is_dataclass(event):
            return repr(event)
        shown = [field for field in dataclasses.fields(event) if _worth_showing(event, field)]
        values = {field.name: getattr(event, field.name) for field in shown}
        return f"{name}({', '.join(f'{key}={_value(value)}' for key, value in values.items())})"
    except Exception as error:
        # Such as a stale view inside it. An exception here would end the whole session.
        return f"{name}(... cannot be shown: {type(error).__name__})"


def _worth_showing(event: object, field: dataclasses.Field[Any]) -> bool:
    """Optional fields that were left empty would only make the lines long."""
    value = getattr(event, field.name)
    empty = value is None or (isinstance(value, str) and not value)
    return field.repr and not (empty and value == field.default)


def _value(value: object) -> str:
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else str(value.name)
    return repr(value)
