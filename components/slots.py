"""Saving and loading from inside a game. A `Run` answers each request after its tick."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

from ecs_game import Convert, event

# Windows and macOS take two names that differ only in case for one file.
SlotName: TypeAlias = Annotated[str, Convert(str.lower)]


@event
class SaveSlot:
    """Asks for the world to be saved under this name, as it is at the end of this tick."""

    name: SlotName = "game"


@event
class LoadSlot:
    """Asks for the world to become the one that was saved under this name."""

    name: SlotName = "game"


@event
class DeleteSlot:
    """Asks for a slot to be deleted. One that does not exist is no failure."""

    name: SlotName = "game"


@event
class SlotSaved:
    """The answer to a `SaveSlot` that worked."""

    name: SlotName = "game"


@event
class SlotLoaded:
    """The first tick of a loaded world gets this."""

    name: SlotName = "game"


@event
class SlotFailed:
    """Nothing was changed. `reason` is "missing", "damaged", "disk full" or "not written"."""

    name: SlotName
    reason: str
    message: str = ""


@dataclass(frozen=True)
class SlotsListed:
    """An event: the slots have changed. The run has already put these names in `Slots`."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Slots:
    """The resource behind `saved_slots`. A world has none until there is a slot."""

    names: tuple[str, ...] = ()
