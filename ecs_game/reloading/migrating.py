"""Moving a state to newer classes. It is saved and loaded in memory, so the rules are the same."""

import dataclasses
from typing import Any

from ecs_game import Snapshot, World
from ecs_game.core import tooling
from ecs_game.core.schema.component import schema_of
from ecs_game.core.values.forms import field_names
from ecs_game.reloading.renewal import Lookup, Renewal
from ecs_game.reloading.substitution import Substitution
from ecs_game.saves import documents
from ecs_game.saves.classes import Classes, Names, name_of
from ecs_game.saves.errors import Refusal
from ecs_game.saves.states import read_state, write_state


def kinds_in(state: Snapshot) -> set[type]:
    return {*state.columns, *state.objects, *state.resources, *state.events, *state.watched}


def is_outdated(state: Snapshot, newest: Lookup) -> bool:
    return any(newest(kind) is not kind for kind in kinds_in(state))


def migrated(state: Snapshot, newest: Lookup) -> Snapshot:
    """Raises Refusal if a value would be lost."""
    kinds = kinds_in(state)
    # A cell may have spawned some of the new class, before the others were moved.
    early = {kind for old in kinds if (kind := newest(old)) is not old} & kinds
    early &= {*state.columns, *state.objects}
    rest = dataclasses.replace(
        state,
        columns={kind: each for kind, each in state.columns.items() if kind not in early},
        objects={kind: each for kind, each in state.objects.items() if kind not in early},
        countdowns={kind: each for kind, each in state.countdowns.items() if kind not in early},
    )
    names = _Keys(newest)
    document, arrays = write_state(rest, documents.Setup([], [], []), names)
    moved = read_state(document, arrays, names.classes)
    required = [pair for kind in state.columns for pair in _newly_required(kind, newest(kind))]
    if not (early or required):
        return moved
    before, after = World(), World()
    before.restore(state)
    after.restore(moved)
    for kind in early:
        countdowns = state.countdowns.get(kind, {})
        for entity, value in before.query(kind):
            left = (countdowns[entity][0] + 1) / state.hz if entity in countdowns else None
            after.add(entity, value, seconds=left)
    for kind, value in required:
        after.add(after.entities(after.rows(kind, without=[type(value)])), value)
    return tooling.state(after).capture()


def with_local_classes(state: Snapshot, world: World) -> Snapshot:
    """Moved to the classes that the world's plugins defined as they were set up, if any did."""
    if not any("<locals>" in kind.__qualname__ for kind in kinds_in(state)):
        return state
    local = local_classes(world)

    def newest(old: Any) -> Any:
        return local.get((old.__module__, old.__qualname__), old) if isinstance(old, type) else old

    return migrated(state, newest) if is_outdated(state, newest) else state


def local_classes(world: World) -> dict[tuple[str, str], type]:
    """Those defined inside functions that its set-up mentions. Using a plugin makes them anew."""
    found: dict[tuple[str, str], type] = {}

    class Finder(Substitution):
        def replacement(self, value: Any) -> Any:
            if isinstance(value, type) and "<locals>" in value.__qualname__:
                found[value.__module__, value.__qualname__] = value
            return super().replacement(value)

    setup = tooling.setup(world)
    functions = [system.function for system in setup.schedule.systems.values()]
    kinds = [*setup.registered, *setup.interceptors, *setup.provided]
    Finder()([functions, kinds, world.declared(object)])
    return found


def _newly_required(old: type, new: type) -> list[tuple[type, object]]:
    before, now = schema_of(old), schema_of(new)
    had = {name_of(kind) for kind in before.requires} if before else set()
    pairs = []
    for kind in now.requires if now else ():
        try:
            pairs += [] if name_of(kind) in had else [(new, kind())]
        except TypeError:
            raise Refusal(f"{new.__name__} now requires {kind.__name__}, with no default") from None
    return pairs


class _Keys(Names):
    """Names every class that is asked about, and notes what the name is to mean."""

    def __init__(self, newest: Lookup) -> None:
        super().__init__({})
        self._newest, self._renewal = newest, Renewal(newest)
        self._saved: dict[str, documents.Class] = {}
        self.classes = Classes(self._saved, {})

    def __contains__(self, kind: type) -> bool:
        return self._newest(kind) is not None

    def key(self, kind: type) -> str:
        if (key := str(id(kind))) not in self._saved:
            if (new := self._newest(kind)) is None:
                raise Refusal(f"there is no longer a class {name_of(kind)}")
            self._saved[key] = documents.Class(name_of(kind), "", list(field_names(kind)))
            self.classes.found[key] = new
        return key

    def stand_in(self, value: object) -> str:
        self.classes.found[key := str(id(value))] = self._renewal(value)
        return key
