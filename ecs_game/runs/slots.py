"""The files behind a game's slots, and the answers to its requests."""

import errno
import functools
import logging
import os
import re
import shutil
import tempfile
import weakref
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs

from ecs_game import InputError, World
from ecs_game.components import (
    DeleteSlot,
    LoadSlot,
    Quit,
    SaveSlot,
    SlotFailed,
    SlotLoaded,
    SlotSaved,
    SlotsListed,
)
from ecs_game.core.atomic import naming_failures
from ecs_game.core.errors import plain
from ecs_game.saves.reading import load_into
from ecs_game.saves.writing import save_world
from ecs_game.slots import saved_slots

Request = SaveSlot | DeleteSlot | LoadSlot
REQUESTS: tuple[type[Request], ...] = (SaveSlot, DeleteSlot, LoadSlot)
"""In the order in which those of one tick are served."""
_PREFIX, _SUFFIX = "slot-", ".save"
"""Without the first, a slot named "con" could not be written on Windows."""
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def players_folder(title: str) -> Path:
    """Where the game of this title keeps its slots."""
    home = os.environ.get("ECS_GAME_DATA") or platformdirs.user_data_dir("ecs-game", False)
    return Path(home, re.sub(r"[^\w -]", "_", title[:60]).strip() or "_")


class SlotKeeper:
    """Without a folder, the slots last only as long as it does."""

    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        self.folder: Path | None = None
        self.loads = 0
        self._names: tuple[str, ...] = ()
        self._sent: list[Request] = []
        self._answers: dict[int, list[object]] = {}
        """By the tick that is to get them, since a window may look back before it goes on."""
        if folder is not None:
            self.open(Path(folder))

    def open(self, folder: Path) -> None:
        self.folder = folder.absolute()
        files = filter(os.path.isfile, folder.glob(f"{_PREFIX}*{_SUFFIX}"))
        newest = sorted(files, key=os.path.getmtime, reverse=True)
        self._names = tuple(unquote(file.stem.removeprefix(_PREFIX)) for file in newest)

    @property
    def is_asked(self) -> bool:
        """Whether it has anything to do after the next tick, whatever that sends."""
        return bool(self._sent or self._answers)

    def note_input(self, event: object) -> None:
        """A request that comes as an input has expired by the end of its tick."""
        if isinstance(event, Request):
            self._sent.append(event)

    def take_answers(self, world: World) -> list[object]:
        """The inputs for the next tick."""
        answers = self._answers.pop(world.ticks, [])
        if saved_slots(world) != self._names:
            answers.append(SlotsListed(self._names))
        return answers

    def serve(self, world: World, again: bool) -> bool:
        """After a tick, which asks nothing if it is played `again`. True if a slot was loaded."""
        sent, self._sent = self._sent, []
        asked = sent + [request for kind in REQUESTS for request in world.read(kind)]
        if again or not asked:
            return False
        answers: list[object] = []
        loads = self.loads
        for request in sorted(dict.fromkeys(asked), key=lambda each: REQUESTS.index(type(each))):
            try:
                if answer := self._served(request, world):
                    answers.append(answer)
            except InputError as error:
                answers.append(self._failure(request, error))
        self._answers = {world.ticks: answers}
        return self.loads > loads

    def _served(self, request: Request, world: World) -> object:
        name, path = request.name, self._path(request.name)
        if isinstance(request, LoadSlot):
            # A game that saved and quit in one tick must not quit again as it is loaded.
            load_into(world, path, dropping=(Quit, *REQUESTS))
            self.loads += 1
            return SlotLoaded(name)
        others = tuple(each for each in self._names if each != name)
        if isinstance(request, DeleteSlot):
            with naming_failures(path):
                path.unlink(missing_ok=True)
            self._names = others
            return None
        with naming_failures(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        save_world(world, path)
        self._names = (name, *others)
        return SlotSaved(name)

    def _failure(self, request: Request, error: InputError) -> SlotFailed:
        if not isinstance(request, LoadSlot):
            reason = "disk full" if getattr(error, "errno", None) in _FULL else "not written"
        elif os.path.isfile(self._path(request.name)):
            reason = "damaged"
        else:
            self._names = tuple(each for each in self._names if each != request.name)
            return SlotFailed(request.name, "missing", f"there is no slot named {request.name!r}")
        logging.getLogger("ecs_game").warning("%s", plain(str(error)))
        return SlotFailed(request.name, reason, str(error))

    def _path(self, name: str) -> Path:
        safe = re.sub(r"[^\w -]", lambda sign: quote(sign[0], safe=""), name)
        return (self.folder or self._scratch) / f"{_PREFIX}{safe}{_SUFFIX}"

    @functools.cached_property
    def _scratch(self) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="ecs-game-slots-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder
