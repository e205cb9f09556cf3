"""A game's own font."""

import io
import os
from dataclasses import KW_ONLY, dataclass

from ecs_game import InputError
from ecs_game.drawing.assets import File, Folders, Reader, find, kept


@dataclass(frozen=True)
class Font:
    """A TrueType or OpenType file. The last one declared is used for the text of all looks."""

    file: File
    _: KW_ONLY
    bold: File | None = None
    """The file for bold text. Without one, bold text is as the rest."""
    crisp: bool = False
    """No grey at the letters' edges, for a pixel font."""

    def __post_init__(self) -> None:
        for file in (self.file, self.bold or ""):
            if not isinstance(file, str | os.PathLike):
                raise TypeError(f'a Font takes the name of a file, such as "a.ttf", not {file!r}')


@dataclass(frozen=True, eq=False, repr=False)
class Typeface:
    """A font once it is read."""

    name: str
    data: bytes
    crisp: bool


def typeface_of(font: Font, bold: bool, folders: Folders) -> Typeface:
    name = os.fspath(font.bold if bold and font.bold else font.file)

    def load(reader: Reader) -> Typeface:
        from PIL import ImageFont

        data = reader.read(path := find(name, folders))
        try:
            ImageFont.truetype(io.BytesIO(data), 16).getbbox("H")
        except OSError:
            raise InputError(f"{path}: is not a TrueType or OpenType font, or is damaged") from None
        return Typeface(name, data, font.crisp)

    return kept((Typeface, name, font.crisp, folders), load)
