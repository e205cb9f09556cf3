"""The picture of a map. Lengths are in cells, from the map's lower left corner."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Tiles:
    """The picture of a map: layers of tiles, from the bottom one up."""

    images: NDArray[np.uint8]
    """Indexed `[tile, row from the top, column, RGBA]`."""
    layers: NDArray[np.int32]
    """Indexed `[layer, y, x]`: a tile, or -1 for none."""

    def _parts(self) -> list[Any]:
        """All that it shows, as arrays and as values with an exact `repr`."""
        return [self.images, self.layers]


@dataclass(frozen=True)
class Cycle:
    """The pictures that an animated one shows in turn. A frame that takes no time is the last."""

    frames: tuple[int, ...]
    milliseconds: tuple[int, ...]


@dataclass(frozen=True)
class TileLayer:
    """One of `Tiles.layers`, and how far it is moved."""

    index: int
    x: float = 0.0
    y: float = 0.0


@dataclass(frozen=True, eq=False)
class Pieces:
    """Parts of images, anywhere. Later ones cover earlier ones."""

    cuttings: NDArray[np.int32]
    """Each one's row in `Scenery.cuttings`."""
    places: NDArray[np.float32]
    """Each one's middle as x and y, its width and height, negative if flipped, and its angle."""
    tints: NDArray[np.uint8]
    """The RGBA of each, or one for all."""


@dataclass(frozen=True, eq=False)
class Scenery(Tiles):
    """The picture of a map that is more than still tiles in their cells."""

    _: KW_ONLY
    planes: tuple[TileLayer | Pieces, ...]
    """What is drawn, from the bottom up."""
    files: tuple[bytes, ...]
    """Images as they were saved, which a snapshot or a digest takes far sooner than pixels."""
    cuttings: NDArray[np.int32]
    """Each row is a file, its clear colour or -1, and a left, top, width and height in pixels."""
    tile_cycles: dict[int, Cycle]
    cutting_cycles: dict[int, Cycle]
    background: tuple[int, ...] | None

    def _parts(self) -> list[Any]:
        planes = [part for plane in self.planes for part in vars(plane).values()]
        files = [np.frombuffer(file, np.uint8) for file in self.files]
        rest = self.cuttings, self.tile_cycles, self.cutting_cycles, self.background
        return [*super()._parts(), *planes, *files, *rest]
