"""Which screen a game is on, and the conditions that tie systems and looks to it."""

import functools
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from ecs_game import Phase, World, compiled, in_python
from ecs_game.components import CloseScreen, OnScreen, Screens, ShowScreen

__all__ = ["entering", "leaving", "on_screen", "plugin"]


def plugin(world: World) -> None:
    if Screens not in world:
        world[Screens] = Screens()
    world.add_system(switch, Phase.INPUT, last=True)


def on_screen(*names: str) -> Callable[[World], bool]:
    """A condition: one of these is the current screen. In a name, `*` stands for anything."""
    _require_names(names)
    return _condition(names, "current")


def entering(*names: str) -> Callable[[World], bool]:
    """A condition that holds once for each system, when one of these has just been opened."""
    _require_names(names)
    return _condition(names, "entered")


def leaving(*names: str) -> Callable[[World], bool]:
    """As `entering`, when one of these has just been left and its entities are gone."""
    _require_names(names)
    return _condition(names, "left")


@functools.cache
def _condition(names: tuple[str, ...], which: str) -> Callable[[World], bool]:
    fits: dict[str, bool] = {}

    @compiled(strict=True)
    def on_screen(world: World) -> bool:
        if (current := world[Screens].current) not in fits:
            _learn(fits, names, current)
        return fits[current]

    @compiled(strict=True)
    def entering(world: World) -> bool:
        return len(entered := world[Screens].entered) > 0 and _any_fits(names, entered)

    @compiled(strict=True)
    def leaving(world: World) -> bool:
        return len(left := world[Screens].left) > 0 and _any_fits(names, left)

    return {"current": on_screen, "entered": entering, "left": leaving}[which]


@in_python
def _learn(fits: dict[str, bool], patterns: tuple[str, ...], name: str) -> None:
    fits[name] = _any_fits(patterns, [name])


@compiled(strict=True)
def switch(world: World) -> None:
    """Close and show the screens that were asked for, and despawn what was on those left."""
    screens, closes, shows = world[Screens], world.read(CloseScreen), world.read(ShowScreen)
    if closes or shows or screens.entered or screens.left or not screens.started:
        _change(world, closes, shows)


@in_python
def _change(world: World, closes: list[CloseScreen], shows: list[ShowScreen]) -> None:
    screens = world[Screens]
    before = [*screens.beneath, screens.current]
    kept = before[: max(len(before) - len(closes), 1)]
    opened: list[str] = []
    for show in shows:
        if not show.over:
            kept, opened = [], [show.name]
        elif show.name not in (*kept, *opened):
            opened.append(show.name)
    left = before[len(kept) :]
    for entity, on in world.query(OnScreen) if left else ():
        if _any_fits([on.name], left):
            world.despawn(entity)
    *beneath, current = kept + opened
    entered = opened if screens.started else kept + opened
    world[Screens] = Screens(current, tuple(beneath), tuple(entered), tuple(left), started=True)


@in_python
def _any_fits(patterns: Iterable[str], names: Iterable[str]) -> bool:
    # Brackets and question marks are a name's own.
    plain = (each.replace("[", "[[]").replace("?", "[?]") for each in patterns)
    return any(fnmatchcase(name, pattern) for pattern in plain for name in names)


def _require_names(names: tuple[str, ...]) -> None:
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError('give the names of screens, as in when=on_screen("play")')
