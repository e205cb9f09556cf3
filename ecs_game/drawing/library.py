"""The images and sounds that one world can name."""

import functools
import os
from collections.abc import Hashable, Sequence

from ecs_game import World
from ecs_game.drawing.assets import File, Folders, folders_of
from ecs_game.drawing.fonts import Font, Typeface, typeface_of
from ecs_game.drawing.pictures import Picture
from ecs_game.drawing.sheets import Sheet, picture_of
from ecs_game.drawing.sounds import Cue, Sound, check_volume, clip_of, is_due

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

    def typeface(self, font: File | Font, bold: bool = False) -> Typeface:
        """A file is as the last Font declared for it says."""
        if not isinstance(font, Font):
            declared = self._world.declared(Font) if self._world else []
            font = {each.file: each for each in declared}.get(font) or Font(font)
        return typeface_of(font, bold, self.folders)

    def cue(
        self, sound: File | Sound, volume: float = 1.0, loop: bool = False, key: Hashable = None
    ) -> Cue:
        """A file has the volume and voices of the last Sound declared for it."""
        check_volume(volume)
        if not isinstance(sound, Sound):
            sound = self._sounds.get(os.fspath(sound)) or Sound(sound)
        name = os.fspath(sound.file)
        return Cue(
            name, volume * sound.volume, loop, key, sound.voices, clip_of(name, self.folders)
        )

    def cues_of_events(self, inputs: Sequence[object] = ()) -> list[Cue]:
        """Between ticks: for the events of the last one, and the inputs that it was given."""
        world = self._world
        due = (
            [each for each in world.declared(Sound) if is_due(each, world, inputs)] if world else []
        )
        return [self.cue(sound, key=sound) for sound in due]

    @functools.cached_property
    def _sounds(self) -> dict[File, Sound]:
        return {sound.file: sound for sound in self._world.declared(Sound)} if self._world else {}

    @functools.cached_property
    def _declared(self) -> dict[str, Sheet]:
        return {sheet.name: sheet for sheet in self._world.declared(Sheet)} if self._world else {}
