"""The images that one world can name."""

import functools
import os

from ecs_game import World
from ecs_game.drawing.assets import File, Folders, folders_of
from ecs_game.drawing.pictures import Picture
from ecs_game.drawing.sheets import Sheet, picture_of

_plain_sheet = functools.lru_cache(maxsize=1024)(Sheet)


class Library:
    """It is made for each frame, and asks the world nothing unless a file is named."""

    def __init__(self, world: World | None = None) -> None:
        self._world = world

    @functools.cached_property
    def folders(self) -> Folders:
        return folders_of(self._world) if self._world else ()

    def sheet(self, image: File | Sheet) -> Sheet:
        """The last one declared for this file, or else one that leaves it whole."""
        if isinstance(image, Sheet):
            return image
        if not isinstance(image, str | os.PathLike):
            raise TypeError(f"an image is a file's name or a Sheet, not {image!r}")
        return self._declared.get(name := os.fspath(image)) or _plain_sheet(name)

    def picture(self, image: File | Sheet) -> Picture:
        return picture_of(self.sheet(image), self.folders)

    @functools.cached_property
    def _declared(self) -> dict[str, Sheet]:
        return {sheet.name: sheet for sheet in self._world.declared(Sheet)} if self._world else {}
