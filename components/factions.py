"""Sides: who belongs to which factions, and what belongs to none."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from ecs_game import Convert, component, event


def _name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a faction's name is text, not {name!r}")
    if not name.strip():
        raise ValueError("a faction's name cannot be blank")
    return name


def _sorted_names(names: object) -> tuple[str, ...]:
    several = isinstance(names, Iterable) and not isinstance(names, str | bytes | dict)
    return tuple(sorted(set(map(_name, names if several else [names]))))  # type: ignore[call-overload]


@component
class FactionMember:
    """One name or several, kept as a sorted tuple. Allies share at least one."""

    factions: Annotated[tuple[str, ...], Convert(_sorted_names)] = ()

    if TYPE_CHECKING:

        def __init__(self, factions: str | Iterable[str] = ()) -> None: ...


@component(excludes=[FactionMember])
class Neutral:
    """With `Health`, a prop: it can be destroyed, but cannot act, be healed or join a faction."""


@event
class Join:
    """Ask for an entity to join a faction."""

    entity: int
    faction: Annotated[str, Convert(_name)]


@event
class Leave:
    """Ask for an entity to leave a faction."""

    entity: int
    faction: Annotated[str, Convert(_name)]
