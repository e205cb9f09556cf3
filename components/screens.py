"""A game's screens, such as its title, a level and a pause menu."""

from dataclasses import dataclass

from ecs_game import component, event


@dataclass(frozen=True)
class Screens:
    """A resource: `world[Screens] = Screens("title")` says where a game starts."""

    current: str = ""
    beneath: tuple[str, ...] = ()
    """Those that are open under it, from the bottom up."""
    entered: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    """These two hold for one tick."""
    started: bool = False
    """Whether the first screen has been entered."""

    __kept_by__ = "screens"


@component
class OnScreen:
    """The entity is despawned when this screen is left. In the name, `*` stands for anything."""

    name: str


@event
class ShowScreen:
    """Leaves every open screen for this one, or with `over`, opens it on top of them."""

    name: str
    over: bool = False


@event
class CloseScreen:
    """Leaves the current screen for the one beneath it, if there is one."""
